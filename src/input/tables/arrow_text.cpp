#include "input/tables/arrow_text.hpp"

#include <fmt/format.h>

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

void append_floating(std::string& out, double number, bool is_single) {
  if (!std::isfinite(number)) {
    out += std::isnan(number) ? "null" : number > 0 ? "\"inf\"" : "\"-inf\"";
    return;
  }
  // pandas makes floats of integers that have nulls among them. As keys, they must stay integers.
  if (number == std::trunc(number) && std::abs(number) < (is_single ? 0x1p24 : 0x1p53)) {
    out += fmt::to_string(static_cast<int64_t>(number));
    return;
  }
  std::array<char, 32> text{};
  char* const limit = text.data() + text.size();
  out.append(text.data(), is_single
                              ? std::to_chars(text.data(), limit, static_cast<float>(number)).ptr
                              : std::to_chars(text.data(), limit, number).ptr);
}

void append_timestamp(std::string& out, const ArrowColumn& column, int64_t row) {
  static const Zone kUtc;
  const Time time = column.timestamp(row);
  if (time == kNoTime) {
    append_json_string(out, fmt::format("timestamp {}", column.integer(row)));
    return;
  }
  std::string text = kUtc.rfc3339(time);
  if (!column.names_zone) text.resize(column.tick == kDay ? text.find('T') : text.size() - 1);
  append_json_string(out, text);
}

}  // namespace

void append_as_json(std::string& out, ArrowColumn::Value value) {
  using enum ArrowColumn::Type;
  const auto [column, row] = value;
  switch (column != nullptr ? column->type : null) {
    case null: out += "null"; break;
    case boolean: out += column->boolean(row) ? "true" : "false"; break;
    case integer: append_scaled(out, column->integer(row), 0); break;
    case floating: append_floating(out, column->floating(row), column->width == 4); break;
    case timestamp: append_timestamp(out, *column, row); break;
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
        append_as_json(out, column->children[0].at(item));
        if (item + 1 < end) out += ',';
      }
      out += ']';
      break;
    case record:
      out += '{';
      for (size_t field = 0; field < column->children.size(); ++field) {
        if (field > 0) out += ',';
        append_json_member(out, *column, field, row);
      }
      out += '}';
      break;
    // No field accepts an array, so whoever reads this is told.
    case unknown: out += R"(["an Arrow type that is not read"])"; break;
  }
}

void append_json_member(std::string& out, const ArrowColumn& record, size_t field, int64_t row) {
  append_json_string(out, record.children[field].name);
  out += ':';
  append_as_json(out, record.children[field].at(record.offset() + row));
}

}  // namespace wmark
