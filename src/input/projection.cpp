#include "input/projection.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "core/text.hpp"
#include "input/formats/utf8.hpp"

namespace wmark {

size_t Projection::add_number(NumberColumn column) {
  numbers.push_back(std::move(column));
  return numbers.size() - 1;
}

size_t Projection::add_key(const std::vector<std::string>& names) {
  std::vector<Field>& parts = keys.emplace_back();
  for (const std::string& name : names) parts.push_back({name});
  return keys.size() - 1;
}

std::vector<Field> Projection::fields() const {
  std::vector<Field> all;
  const auto add = [&](const Field& field) {
    const size_t index = index_of(all, field.name);
    if (index == all.size()) all.push_back(field);
    all[index].is_default &= field.is_default;
  };
  add(event_time);
  if (ingest != Need::unused) add(ingest_time);
  for (const NumberColumn& column : numbers) add(column.field);
  for (const auto& parts : keys) std::ranges::for_each(parts, add);
  for (Field& field : all) field.is_default |= std::ranges::count(optional, field.name) > 0;
  return all;
}

size_t index_of(const std::vector<Field>& fields, std::string_view name) {
  return static_cast<size_t>(std::ranges::find(fields, name, &Field::name) - fields.begin());
}

std::string loose_name(std::string_view name) {
  std::string loose = absl::AsciiStrToLower(std::string(trim(name)));
  std::ranges::replace_if(loose, [](char c) { return c == ' ' || c == '-'; }, '_');
  return loose;
}

std::string list_fields(const std::vector<std::string>& names) {
  constexpr int64_t kMostListed = 40;
  if (names.empty()) return "it has no fields";
  std::string list = "the fields are ";
  for (size_t index = 0; index < std::min<size_t>(names.size(), kMostListed); ++index) {
    list += (index > 0 ? ", " : "") + in_quotes(as_utf8(names[index]));
  }
  const int64_t others = std::ssize(names) - kMostListed;
  if (others > 0) list += " and " + with_thousands(others) + " more";
  return list;
}

}  // namespace wmark
