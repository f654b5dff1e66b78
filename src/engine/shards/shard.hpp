#pragma once

#include <memory>

#include "engine/operator_kind.hpp"

namespace wmark {

// A point in the stream that every shard meets between the same two events. Only barriers publish
// the rows of many groups, so when a row is published never depends on which shard holds it.
struct Barrier {
  enum class Kind : uint8_t {
    clock,  // Only the job's clock has moved.
    seal,
    seal_with_corrections,
    corrections,
    silence,  // See Operator::note_silence. It has moved the watermark from `silent_from`.
  };

  Kind kind = Kind::clock;
  Watermark watermark;
  Time clock = kNoTime;
  Time silent_from = kNoTime;
};

struct StateBytes {
  size_t open = 0;
  size_t sealed = 0;
};

// An operator with its state, for a range of key groups. One thread uses it at a time.
class Shard {
 public:
  explicit Shard(const OperatorKind& kind) : operator_(kind.make_operator(context_)) {}
  Shard(const Shard&) = delete;
  Shard& operator=(const Shard&) = delete;
  ~Shard() = default;

  void add(const SequencedEvents& input);
  void meet(const Barrier& barrier);

  [[nodiscard]] size_t open_bytes() const;
  // Adding up open tables takes time for each, so this does it only once enough events have come.
  [[nodiscard]] StateBytes recent_bytes();

  [[nodiscard]] OperatorContext& context() { return context_; }
  [[nodiscard]] Operator& operation() { return *operator_; }

 private:
  OperatorContext context_;
  std::unique_ptr<Operator> operator_;
  size_t events_since_measured_ = 0;
  size_t events_between_measures_ = 0;
  size_t measured_bytes_ = 0;
};

}  // namespace wmark
