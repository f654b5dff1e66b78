#include "input/tables/arrow_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/text.hpp"
#include "core/zone.hpp"

namespace wmark {
namespace {

void append_scaled(std::string& out, Int128 unscaled, int scale) {
  std::string digits = fmt::to_string(unscaled);
  if (unscaled < 0) {
    out += '-';
    digits.erase(0, 1);
  }
  const auto places = static_cast<size_t>(std::abs(scale));
  if (scale < 0 && unscaled != 0) digits.append(places, '0');
  if (scale > 0) {
    if (digits.size() <= places) digits.insert(0, places + 1 - digits.size(), '0');
    digits.insert(digits.size() - places, 1, '.');
  }
  out += digits;
}

// The number with the fewest digits that rounds to this 16-bit float, which is not zero.
double shortest_like_half(double half) {
  for (int digits = 1;; ++digits) {
    const std::string text = fmt::format("{:.{}g}", half, digits);
    double number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    const double spacing = std::ldexp(1, std::max(std::ilogb(number), -14) - 10);
    if (std::nearbyint(number / spacing) * spacing == half) return number;
  }
}

void append_floating(std::string& out, double number, int width) {
  const bool is_single = width == 4;
  if (!std::isfinite(number)) {
    out += std::isnan(number) ? "null" : number > 0 ? "\"inf\"" : "\"-inf\"";
    return;
  }
  // pandas makes floats of integers that have nulls among them. As keys, they must stay integers.
  if (number == std::trunc(number) && std::abs(number) < (is_single ? 0x1p24 : 0x1p53)) {
    out += fmt::to_string(static_cast<int64_t>(number));
    return;
  }
  if (width == 2) number = shortest_like_half(number);
  std::array<char, 32> text{};
  char* const limit = text.data() + text.size();
  out.append(text.data(), is_single
                              ? std::to_chars(text.data(), limit, static_cast<float>(number)).ptr
                              : std::to_chars(text.data(), limit, number).ptr);
}

void append_timestamp(std::string& out, const ArrowColumn& column, int64_t row,
                      bool keeps_nanoseconds) {
  static const Zone kUtc;
  const Time time = column.timestamp(row);
  if (time == kNoTime) {
    append_json_string(out, fmt::format("timestamp {}", column.integer(row)));
    return;
  }
  std::string text = kUtc.rfc3339(time);
  // As an id or a key, it must stay apart from its neighbours.
  const auto nanoseconds =
      column.tick == 0 ? static_cast<int64_t>(column.integer(row) - Int128{time} * 1000) : 0;
  if (keeps_nanoseconds && nanoseconds != 0)
    text = kUtc.format("%E4Y-%m-%dT%H:%M:%E6S", time) + fmt::format("{:03}Z", nanoseconds);
  if (!column.names_zone) text.resize(column.tick == kDay ? text.find('T') : text.size() - 1);
  append_json_string(out, text);
}

void append_time_of_day(std::string& out, Decimal seconds) {
  const int64_t whole = seconds.whole_part();
  const std::string fraction = (seconds - Decimal::whole(whole)).abs().to_string();
  out += fmt::format(R"("{:02}:{:02}:{:02}{}")", whole / 3600, whole / 60 % 60, whole % 60,
                     fraction.substr(1));
}

// Ledgers know a table by its first row's text, so that stays as it was before wm read these types.
ArrowColumn::Type type_in_fingerprint(const ArrowColumn& column) {
  using enum ArrowColumn::Type;
  if (column.type == duration || column.type == time_of_day) return integer;
  return column.type == floating && column.width == 2 ? unknown : column.type;
}

enum class JsonUse { reading, fingerprint };

void append_member(std::string& out, const ArrowColumn& record, size_t field, int64_t row,
                   JsonUse use);

ArrowColumn::Value value_for(JsonUse use, const ArrowColumn& column, int64_t row) {
  const bool hides_value =
      use == JsonUse::fingerprint && column.type == ArrowColumn::Type::run_end_encoded;
  return hides_value ? ArrowColumn::Value{&column, row} : column.at(row);
}

void append_value(std::string& out, ArrowColumn::Value value, JsonUse use) {
  using enum ArrowColumn::Type;
  const auto [column, row] = value;
  ArrowColumn::Type type = null;
  if (column != nullptr)
    type = use == JsonUse::reading ? column->type : type_in_fingerprint(*column);
  switch (type) {
    case null: out += "null"; break;
    case boolean: out += column->boolean(row) ? "true" : "false"; break;
    case integer: append_scaled(out, column->integer(row), 0); break;
    case floating: append_floating(out, column->floating(row), column->width); break;
    case timestamp: append_timestamp(out, *column, row, use == JsonUse::reading); break;
    case duration: out += column->seconds(row).to_string(); break;
    case time_of_day: append_time_of_day(out, column->seconds(row)); break;
    case text: append_json_string(out, column->text(row)); break;
    case decimal:
      if (const auto unscaled = column->unscaled(row)) {
        append_scaled(out, *unscaled, column->scale);
      } else {
        out += R"(["a decimal of more than 38 digits"])";
      }
      break;
    case bytes:
      out += '"';
      for (const char c : column->text(row)) out += fmt::format("{:02x}", static_cast<uint8_t>(c));
      out += '"';
      break;
    case list:
      out += '[';
      for (auto [item, end] = column->items(row); item < end; ++item) {
        append_value(out, value_for(use, column->children[0], item), use);
        if (item + 1 < end) out += ',';
      }
      out += ']';
      break;
    case record:
      out += '{';
      for (size_t field = 0; field < column->children.size(); ++field) {
        if (field > 0) out += ',';
        append_member(out, *column, field, row, use);
      }
      out += '}';
      break;
    // No field accepts an array, so whoever reads this is told.
    case run_end_encoded:
    case unknown: out += R"(["an Arrow type that is not read"])"; break;
  }
}

void append_member(std::string& out, const ArrowColumn& record, size_t field, int64_t row,
                   JsonUse use) {
  append_json_string(out, record.children[field].name);
  out += ':';
  append_value(out, value_for(use, record.children[field], record.offset() + row), use);
}

}  // namespace

void append_as_json(std::string& out, ArrowColumn::Value value) {
  append_value(out, value, JsonUse::reading);
}

void append_json_line(std::string& out, const ArrowColumn& table, std::span<const int> columns,
                      int64_t row) {
  out += '{';
  for (const int& column : columns) {
    if (table.at(row).column == nullptr) break;
    if (&column != columns.data()) out += ',';
    append_member(out, table, static_cast<size_t>(column), row, JsonUse::reading);
  }
  out += "}\n";
}

void append_json_member(std::string& out, const ArrowColumn& record, size_t field, int64_t row) {
  append_member(out, record, field, row, JsonUse::fingerprint);
}

}  // namespace wmark
