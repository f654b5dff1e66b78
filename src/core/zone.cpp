#include "core/zone.hpp"

#include <absl/time/time.h>

#include "core/text.hpp"

namespace wmark {

struct Zone::Rules {
  absl::TimeZone zone;
};

Zone::Zone() : name_("UTC"), rules_(std::make_shared<Rules>(Rules{absl::UTCTimeZone()})) {}

Zone::Zone(const std::string& name) : name_(name) {
  absl::TimeZone zone;
  // Abseil reads "localtime" as the machine's zone, on which no result may depend.
  if (name == "localtime" || !absl::LoadTimeZone(name, &zone)) {
    throw Error(ErrorKind::usage,
                in_quotes(name) + " is not a time zone, such as UTC or Europe/Berlin");
  }
  rules_ = std::make_shared<Rules>(Rules{zone});
}

Zone::Instant Zone::from_local(Time reading) const {
  if (is_utc()) return {reading};
  const int64_t second = floor_div(reading, kSecond);
  const auto found = rules_->zone.At(absl::CivilSecond(1970) + second);
  return {absl::ToUnixMicros(found.pre) + (reading - second * kSecond),
          found.kind == absl::TimeZone::TimeInfo::REPEATED};
}

std::optional<Zone::Instant> Zone::from_local(Time reading, std::string_view abbreviation) const {
  const int64_t second = floor_div(reading, kSecond);
  const absl::CivilSecond shown = absl::CivilSecond(1970) + second;
  const auto found = rules_->zone.At(shown);
  const auto shows_it = [&](absl::Time instant) {
    const auto clock = rules_->zone.At(instant);
    return clock.cs == shown && clock.zone_abbr == abbreviation;
  };
  const bool is_earlier = shows_it(found.pre);
  const bool is_later = found.post != found.pre && shows_it(found.post);
  if (!is_earlier && !is_later) return std::nullopt;
  return Instant{
      absl::ToUnixMicros(is_earlier ? found.pre : found.post) + (reading - second * kSecond),
      is_earlier && is_later};
}

int64_t Zone::day_of(Time time) const {
  const int64_t day =
      absl::ToCivilDay(absl::FromUnixMicros(time), rules_->zone) - absl::CivilDay(1970);
  // Where clocks were set back across midnight, the date repeats but the new day has begun.
  return time >= midnight(day + 1) ? day + 1 : day;
}

Time Zone::midnight(int64_t day) const {
  return absl::ToUnixMicros(absl::FromCivil(absl::CivilDay(1970) + day, rules_->zone));
}

std::string Zone::rfc3339(Time time) const {
  return format(is_utc() ? "%E4Y-%m-%dT%H:%M:%E*SZ" : "%E4Y-%m-%dT%H:%M:%E*S%Ez", time);
}

std::string Zone::format(const std::string& pattern, Time time) const {
  return absl::FormatTime(pattern, absl::FromUnixMicros(time), rules_->zone);
}

}  // namespace wmark
