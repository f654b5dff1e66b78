#include "input/formats/json_times.hpp"

#include <simdjson.h>

#include <optional>

#include "core/calendar_forms.hpp"
#include "core/decimal_parser.hpp"

namespace wmark {
namespace {

constexpr Parsed<Time> kOtherObject{.problem =
                                        "is an object, but not {\"$date\"} or {\"seconds\", "
                                        "\"nanos\"}; name its field by a dotted path"};

// Writers quote 64-bit numbers, so that JavaScript does not round them.
std::optional<Int128> whole_number_in(simdjson::dom::element value) {
  if (int64_t number = 0; value.get(number) == simdjson::SUCCESS) return number;
  std::string_view text;
  if (value.get(text) != simdjson::SUCCESS) return std::nullopt;
  const auto number = parse_decimal(text);
  if (!number || number.value.units() % Decimal::kUnitsPerOne != 0) return std::nullopt;
  return number.value.units() / Decimal::kUnitsPerOne;
}

std::optional<Int128> mongo_date(simdjson::dom::element date) {
  if (std::string_view text; date.get(text) == simdjson::SUCCESS) {
    const auto clock = parse_calendar_form(text);
    if (clock && clock.value.offset) return clock.value.reading - *clock.value.offset;
  }
  simdjson::dom::element inner;
  const auto milliseconds =
      whole_number_in(date["$numberLong"].get(inner) == simdjson::SUCCESS ? inner : date);
  return milliseconds ? std::optional(*milliseconds * kMillisecond) : std::nullopt;
}

std::optional<Int128> time_in(simdjson::dom::object object) {
  std::optional<Int128> seconds;
  std::optional<Int128> nanos = 0;
  for (const auto [key, value] : object) {
    if (key == "$date") return object.size() == 1 ? mongo_date(value) : std::nullopt;
    if (key == "seconds" || key == "_seconds" || key == "epochSecond") {
      seconds = whole_number_in(value);
    } else if (key == "nanos" || key == "nanoseconds" || key == "_nanoseconds" || key == "nano" ||
               key == "nanoOfSecond") {
      nanos = whole_number_in(value);
    } else {
      return std::nullopt;  // As in {"hours", "minutes", "seconds"}.
    }
  }
  if (!seconds || !nanos || *nanos < 0 || *nanos >= 1'000'000'000) return std::nullopt;
  return *seconds * kSecond + *nanos / 1000;
}

}  // namespace

Parsed<Time> parse_time_object(std::string_view json) {
  thread_local simdjson::dom::parser parser;
  simdjson::dom::object object;
  // A lexeme's text is followed by more than simdjson's padding.
  if (parser.parse(json.data(), json.size(), false).get(object) != simdjson::SUCCESS)
    return kOtherObject;
  const std::optional<Int128> time = time_in(object);
  if (!time) return kOtherObject;
  if (*time <= -kTimeLimit || *time >= kTimeLimit) return {.problem = "is past the year 9999"};
  return {static_cast<Time>(*time)};
}

}  // namespace wmark
