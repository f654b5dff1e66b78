#include "options/arguments.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <charconv>

#include "core/decimal_parser.hpp"
#include "core/text.hpp"
#include "core/time_parser.hpp"

namespace wmark {
void throw_usage(const std::string& message) { throw Error(ErrorKind::usage, message); }

void Arguments::require(std::string_view name) const {
  if (has(name)) return;
  const std::string spelled = fmt::format("--{}", name);
  const bool shows_it = example.contains(spelled);
  throw_usage(spelled + " is required" + (shows_it ? ", as in: " + example : ""));
}

std::string Arguments::text(std::string_view name) const {
  require(name);
  return values.find(name)->second.back();
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  return has(name) ? values.find(name)->second : std::vector<std::string>();
}

std::vector<std::string> Arguments::list(std::string_view name) const {
  std::vector<std::string> items;
  for (const std::string& value : all(name)) {
    for (const std::string& item : std::vector<std::string>(absl::StrSplit(value, ','))) {
      if (trim(item).empty()) refuse(name, "has an empty name in it");
      items.emplace_back(trim(item));
    }
  }
  return items;
}

int64_t Arguments::integer(std::string_view name, int64_t least, int64_t fallback) const {
  if (!has(name)) return fallback;
  const std::string digits = text(name);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size() || value < least) {
    refuse(name, fmt::format("is not a whole number of {} or more", least));
  }
  return value;
}

Decimal Arguments::percent(std::string_view name) const {
  std::string share(trim(text(name)));
  const bool has_sign = share.ends_with('%');
  if (has_sign) share.pop_back();
  const auto number = parse_decimal(share);
  if (!number || number.value < Decimal() || number.value > Decimal::whole(100)) {
    refuse(name, "is not a share up to 100%, such as 99.9% or 0.999");
  }
  const bool is_fraction = !has_sign && number.value <= Decimal::whole(1);
  return Decimal::from_units(number.value.units() * (is_fraction ? 100 : 1));
}

int64_t Arguments::bytes(std::string_view name, int64_t fallback) const {
  if (!has(name)) return fallback;
  const std::string size = absl::AsciiStrToLower(std::string(trim(text(name))));
  const size_t unit_at = std::min(size.find_first_not_of("0123456789."), size.size());
  const auto number = parse_decimal(std::string_view(size).substr(0, unit_at));
  const std::string_view unit = trim(std::string_view(size).substr(unit_at));
  double scale = 1;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool matches = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    const double count = number.value.approximate() * scale;
    if (matches && number && count >= 1 && count < 1e18) return static_cast<int64_t>(count);
    scale *= 1024;
  }
  refuse(name, "is not a size, such as 512MiB or 4GiB");
}

Duration Arguments::duration(std::string_view name, Least least) const {
  const auto length = parse_duration(text(name));
  if (!length) refuse(name, length.problem);
  if (least == Least::above_zero && length.value <= 0) refuse(name, "must be above zero");
  if (least == Least::zero && length.value < 0) refuse(name, "must be zero or more");
  return length.value;
}

std::optional<Duration> Arguments::duration_or_off(std::string_view name, Least least,
                                                   std::optional<Duration> fallback) const {
  if (!has(name)) return fallback;
  if (text(name) == "off") return std::nullopt;
  return duration(name, least);
}

std::optional<Zone> Arguments::zone(std::string_view name) const {
  return has(name) ? std::optional(Zone(text(name))) : std::nullopt;
}

std::optional<Time> Arguments::time(std::string_view name, const Zone& local) const {
  if (!has(name)) return std::nullopt;
  if (const auto parsed = TimeParser({.zone = local}).parse(text(name))) return parsed.value;
  if (const auto ago = parse_duration(text(name))) return wall_clock() - ago.value;
  refuse(name, "is not a time such as 2026-01-31T09:00Z, a date, epoch seconds, or a duration ago");
}

void Arguments::refuse(std::string_view name, std::string_view problem) const {
  throw_usage(fmt::format("--{} {} {}", name, in_quotes(text(name)), problem));
}

void Arguments::refuse_choice(std::string_view name,
                              const std::vector<std::string_view>& words) const {
  std::string problem = "is not known; give ";
  for (size_t index = 0; index < words.size(); ++index) {
    if (index > 0) problem += index + 1 < words.size() ? ", " : " or ";
    problem += words[index];
  }
  refuse(name, problem);
}

}  // namespace wmark
