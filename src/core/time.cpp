#include "core/time.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "core/decimal_parser.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

struct DurationUnit {
  std::string_view name;
  Duration length;
  std::array<std::string_view, 3> words;  // Each may take an s.
};

constexpr std::array<DurationUnit, 6> kDurationUnits{
    {{"d", kDay, {"day"}},
     {"h", kHour, {"hr", "hour"}},
     {"m", kMinute, {"min", "minute"}},
     {"s", kSecond, {"sec", "second"}},
     {"ms", kMillisecond, {"msec", "milli", "millisecond"}},
     {"us", 1, {"usec", "micro", "microsecond"}}}};

const DurationUnit* unit_named(std::string_view name) {
  // To pandas and ISO 8601, M is a month, and MS the start of one.
  if (name.empty() || name == "M" || name == "MS") return nullptr;
  const std::string lower = absl::AsciiStrToLower(std::string(name));
  const auto is_it = [&](std::string_view word) {
    return !word.empty() && (lower == word || lower == std::string(word) + 's');
  };
  const auto* unit = std::ranges::find_if(kDurationUnits, [&](const DurationUnit& any) {
    return lower == any.name || std::ranges::any_of(any.words, is_it);
  });
  return unit != kDurationUnits.end() ? unit : nullptr;
}

template <typename Clock>
int64_t microseconds_now() {
  using std::chrono::microseconds;
  return std::chrono::duration_cast<microseconds>(Clock::now().time_since_epoch()).count();
}

constexpr std::string_view kNumberCharacters = "0123456789.";

std::string_view take_up_to(std::string_view& text, size_t end) {
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

Time wall_clock() { return microseconds_now<std::chrono::system_clock>(); }

Duration steady_clock() { return microseconds_now<std::chrono::steady_clock>(); }

Parsed<Duration> parse_duration(std::string_view text) {
  constexpr Parsed<Duration> kMalformed{
      .problem = "is not a duration, such as 90, 0.25, 250ms, 5m, 1h30m or 1d"};
  constexpr Int128 kLimitUnits = Int128{kTimeLimit} * Decimal::kUnitsPerOne;
  text = trim(text);
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.empty()) return kMalformed;

  Int128 units = 0;
  for (bool first = true; !text.empty(); first = false) {
    const auto number = parse_decimal(take_up_to(text, text.find_first_not_of(kNumberCharacters)));
    std::string_view name = trim(take_up_to(text, text.find_first_of(kNumberCharacters)));
    if (name.empty() && first && text.empty()) name = "s";
    const auto* unit = unit_named(name);
    if (!number || unit == nullptr) return kMalformed;
    if (number.value.units() > (kLimitUnits - units) / unit->length) {
      return {.problem = "is longer than the limit of 8,000 years"};
    }
    units += number.value.units() * unit->length;
  }
  if (units % Decimal::kUnitsPerOne != 0) return {.problem = "is finer than a microsecond"};
  const Duration duration = Decimal::from_units(units).whole_part();
  return {negative ? -duration : duration};
}

std::string format_duration(Duration duration) {
  if (duration < 0) return "-" + format_duration(-duration);
  if (duration == 0) return "0s";
  if (duration < kSecond) return in_seconds(duration * 1000).to_string() + "ms";
  std::string text;
  for (const auto& [name, length, words] : kDurationUnits) {
    if (length <= kSecond || duration < length) continue;
    text.append(std::to_string(duration / length)).append(name);
    duration %= length;
  }
  return duration == 0 ? text : text + in_seconds(duration).to_string() + "s";
}

}  // namespace wmark
