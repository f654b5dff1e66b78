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

Time Zone::from_local(Time reading) const {
  if (is_utc()) return reading;
  const int64_t second = floor_div(reading, kSecond);
  const absl::Time instant = rules_->zone.At(absl::CivilSecond(1970) + second).pre;
  return absl::ToUnixMicros(instant) + (reading - second * kSecond);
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

std::optional<Time> Zone::parse(const std::string& pattern, std::string_view text) const {
  absl::Time time;
  if (!absl::ParseTime(pattern, {text.data(), text.size()}, rules_->zone, &time, nullptr)) {
    return std::nullopt;
  }
  return absl::ToUnixMicros(time);
}

}  // namespace wmark
