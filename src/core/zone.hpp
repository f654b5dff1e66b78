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

  // The instant at which this zone's clocks show what UTC's show at `reading`. A reading that
  // occurs twice is the earlier instant, and one that is skipped moves forward by the skip.
  [[nodiscard]] Instant from_local(Time reading) const;
  // The same for a reading marked as CET or the like. Nothing if the clocks never showed that.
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
