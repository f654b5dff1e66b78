#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wmark {

inline constexpr std::string_view kFileField = "@file";
// Under --unnest, this prefix names the outer record's field, even if the elements have one too.
inline constexpr std::string_view kOuterPrefix = "@outer.";

struct Field {
  std::string name;
  bool is_default = false;  // The user did not name it, so the input need not have it.
};

enum class Need {
  unused,
  advisory,  // Used only for warnings, so a bad value is no error.
  optional,
  required,
};

struct NumberColumn {
  enum class Kind {
    amount,   // May be null.
    ordinal,  // A number or a time, to sort by.
  };
  Field field;
  Kind kind = Kind::amount;
  bool is_expected = true;  // Warn if no event has it.
};

// What a command reads of each record. It gives the columns of a Batch, in order.
struct Projection {
  Field event_time{"event_time", true};
  Field ingest_time{"ingest_time", true};
  Need ingest = Need::unused;
  std::vector<NumberColumn> numbers;
  std::vector<std::vector<Field>> keys;
  std::vector<size_t> identities;     // The keys by which events are matched with each other.
  std::vector<std::string> optional;  // Fields that the user has declared sparse.

  // These return the new column's index.
  size_t add_number(NumberColumn column);
  size_t add_key(const std::vector<std::string>& names);
  size_t add_identity(const std::vector<std::string>& names) {
    return identities.emplace_back(add_key(names));
  }

  // Each field once, the event time first.
  [[nodiscard]] std::vector<Field> fields() const;
};

[[nodiscard]] size_t index_of(const std::vector<Field>& fields, std::string_view name);

// The form in which names are compared when no name matches exactly: "Event Time" is event_time.
[[nodiscard]] std::string loose_name(std::string_view name);

// "the fields are a, b, c", for a message about a field that is missing.
[[nodiscard]] std::string list_fields(const std::vector<std::string>& names);

}  // namespace wmark
