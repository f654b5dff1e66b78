#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace wmark {

// A time zone of the IANA database. A default one is UTC.
class Zone {
 public:
  Zone();
  // Throws a usage error for an unknown name.
  explicit Zone(const std::string& name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_utc() const { return name_ == "UTC"; }

  struct Instant {
    Time time = 0;
    bool is_ambiguous = false;  // The clocks were set back, and showed the reading twice.
  };

  // Converts a local time, encoded as if it were UTC, to an instant. A repeated local time gives
  // the earlier instant; a skipped one moves forward by the length of the gap.
  [[nodiscard]] Instant from_local(Time reading) const;
  // Also requires the zone to use `abbreviation`, such as CET, at that time. Otherwise nullopt.
  [[nodiscard]] std::optional<Instant> from_local(Time reading,
                                                  std::string_view abbreviation) const;

  // Local days are numbered from 1970-01-01.
  [[nodiscard]] int64_t day_of(Time time) const;
  [[nodiscard]] Time midnight(int64_t day) const;

  [[nodiscard]] std::string rfc3339(Time time) const;
  // Patterns are those of strftime, with Abseil's extensions.
  [[nodiscard]] std::string format(const std::string& pattern, Time time) const;

 private:
  struct Rules;
  std::string name_;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace wmark
