#include "input/tables/field_types.hpp"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "core/text.hpp"
#include "input/bytes/byte_source.hpp"
#include "input/tables/arrow_column.hpp"

namespace wmark {
namespace {

enum class FieldRole { time, amount, other };

// Metadata is a count of pairs, and then each key and value after its length.
std::string_view extension_of(const ArrowSchema& field) {
  const char* at = field.metadata;
  if (at == nullptr) return {};
  const auto take_number = [&] {
    int32_t number = 0;
    std::memcpy(&number, std::exchange(at, at + sizeof number), sizeof number);
    return static_cast<size_t>(number);
  };
  const auto take_text = [&] {
    const size_t size = take_number();
    return std::string_view(std::exchange(at, at + size), size);
  };
  for (size_t pairs = take_number(); pairs > 0; --pairs) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key == "ARROW:extension:name") return value;
  }
  return {};
}

std::string name_of_unknown(std::string_view format) {
  constexpr std::array<std::pair<std::string_view, const char*>, 3> kNames{
      {{"ti", "interval"}, {"+u", "union"}, {"+v", "list view"}}};
  for (const auto& [start, name] : kNames) {
    if (format.starts_with(start)) return name;
  }
  return in_quotes(format);
}

// Completes a sentence that begins with the field's name. Empty if the type can be read.
std::string problem_with_type(const ArrowSchema& field, FieldRole role, TimeUnit unit) {
  using enum ArrowFormat::Type;
  const auto not_read = [](const std::string& name) {
    return fmt::format(
        "has the Arrow type {}, which wm does not read; cast it to a timestamp, a number or a "
        "string",
        name);
  };
  const std::string_view format = field.format;
  const std::string_view extension = extension_of(field);
  if (extension == "pandas.period")
    return "is a pandas Period; make it a time with .dt.to_timestamp(), or text with .astype(str)";
  // Any other extension may give its bytes or numbers a meaning of its own.
  const bool is_as_stored = extension.empty() || extension == "arrow.uuid" ||
                            extension == "arrow.bool8" || format == "u" || format == "U" ||
                            format == "vu";
  if (!is_as_stored) return not_read(in_quotes(extension));
  if (field.dictionary != nullptr) return problem_with_type(*field.dictionary, role, unit);

  const ArrowFormat::Type type = ArrowFormat(format).type;
  if (type == run_end_encoded) return problem_with_type(*field.children[1], role, unit);
  if (type == unknown) return not_read(name_of_unknown(format));
  if (type == time_of_day && role == FieldRole::time)
    return "is an Arrow time of day, which has no date; add the date to make it a timestamp";
  if (type == time_of_day && role == FieldRole::amount)
    return "is an Arrow time of day, which is not a quantity; make it a duration or a number";
  if (type == bytes && role != FieldRole::other)
    return "is Arrow fixed-size binary, which is read only as a name; make it a number or a time";
  if (type == duration && role == FieldRole::time && unit != TimeUnit::by_magnitude &&
      unit != TimeUnit::seconds)
    return "is an Arrow duration, which is always read as seconds; leave out --time-unit";
  return "";
}

}  // namespace

void check_field_types(const ArrowSchema& table, const ReadOptions& options) {
  const auto check = [&](const Field& wanted, FieldRole role) {
    const ArrowSchema* field = &table;
    for (const size_t child : path_to_field(table, wanted.name)) field = field->children[child];
    if (field == &table) return;
    const std::string problem = problem_with_type(*field, role, options.times.unit);
    if (!problem.empty()) throw InputFault(printable(wanted.name) + ' ' + problem);
  };
  const Projection& projection = options.projection;
  check(projection.event_time, FieldRole::time);
  if (projection.ingest > Need::advisory) check(projection.ingest_time, FieldRole::time);
  for (const NumberColumn& number : projection.numbers) {
    const bool is_amount = number.kind == NumberColumn::Kind::amount;
    check(number.field, is_amount ? FieldRole::amount : FieldRole::time);
  }
  for (const std::vector<Field>& key : projection.keys) {
    for (const Field& part : key) {
      // An id that nobody asked for is only evidence, and serves as it is stored.
      if (!part.is_default) check(part, FieldRole::other);
    }
  }
}

}  // namespace wmark
