#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "input/formats/json_paths.hpp"
#include "input/formats/scan/json_scan.hpp"

namespace wmark {

// A string, with its quotes, or a literal, in a line that the parser has accepted.
struct JsonValue {
  std::string_view text;
  // The brackets and keys that lead to it, such as `{"items"[{"sku"`.
  std::string place;
  JsonPaths::Path path = JsonPaths::kUnwanted;
  std::vector<size_t> fields;  // The wanted fields that `path` matches.
};

// An automaton that accepts only valid JSON lines, built from examples.
//
// A state stands for the end of a value at some place. An edge is the fixed bytes from there to the
// next value, and that value. Since the place gives the open brackets, an edge that was valid in
// one line is valid in any line that reaches its state. So optional members are branches that join
// again, and the elements of an array are a loop.
class ShapeGraph {
 public:
  using StateId = uint32_t;
  static constexpr StateId kStart = 0;
  static constexpr StateId kEnd = 1;  // After the line break.

  struct Edge {
    ShapeStep step;
    std::string fixed;
    StateId target = kEnd;
    std::vector<size_t> fields;  // That take the step's value.
    // White space around the object, which is no part of its record.
    uint32_t leading_space = 0;
    uint32_t trailing_space = 0;
    size_t matches = 0;  // Recent ones.
  };

  struct State {
    std::vector<Edge> edges;  // The most taken first.
  };

  struct WantedField {
    // Only the parser ranks several spellings of a field, so the graph keeps to one.
    JsonPaths::Path path = JsonPaths::kUnwanted;
    bool has_escapes = false;
    bool may_be_absent = true;
  };

  explicit ShapeGraph(size_t fields) : fields_(fields) {}

  // Adds what the line, which ends with its line break, needs in order to match. Returns whether
  // anything changed.
  bool learn(std::string_view line, const std::vector<JsonValue>& values);
  // Updates `order` and `may_be_absent`, if `learn` has been called since the last time.
  void analyse();
  void sort_edges();

  // Whether a line could not be learnt for lack of room.
  [[nodiscard]] bool is_full() const { return is_full_; }
  // Whether the strings that it gives to wanted fields are sure to be ASCII.
  [[nodiscard]] bool gives_only_ascii() const { return gives_only_ascii_; }
  [[nodiscard]] size_t states() const { return states_.size(); }
  [[nodiscard]] bool has_branches() const { return edges_ >= states_.size(); }
  [[nodiscard]] State& state(StateId id) { return states_[id]; }
  [[nodiscard]] const WantedField& field(size_t index) const { return fields_[index]; }
  // The states before kEnd, so that all edges but those of loops lead forward.
  [[nodiscard]] const std::vector<StateId>& order() const { return order_; }

 private:
  [[nodiscard]] bool claim_fields(const std::vector<JsonValue>& values);
  bool admit_string(Edge& edge, std::string_view text);
  [[nodiscard]] StateId state_named(const std::string& name);
  // Null if there is no room.
  Edge* add_edges(StateId from, std::string_view fixed, ShapeStep::Value value, size_t length,
                  const std::string& place);
  Edge* add_edge(StateId from, std::string_view fixed, ShapeStep::Value value, size_t length,
                 const std::string& place);
  // The states that kStart reaches without an edge that stores `field`, each after its successors.
  [[nodiscard]] std::vector<StateId> reached_without(size_t field) const;

  std::vector<State> states_{2};
  absl::flat_hash_map<std::string, StateId> by_name_;
  std::vector<WantedField> fields_;
  std::vector<StateId> order_{kStart};
  size_t edges_ = 0;
  bool is_analysed_ = true;
  bool is_full_ = false;
  bool gives_only_ascii_ = true;
};

}  // namespace wmark
