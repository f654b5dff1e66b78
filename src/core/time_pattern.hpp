#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time_cursor.hpp"

namespace wmark {

// A strict strptime pattern. Library versions accept some directives and then ignore them, and read
// 1022026 under %d%m%Y as 10 February.
class TimePattern {
 public:
  // Throws a usage error for a pattern that cannot mean one time.
  explicit TimePattern(std::string_view pattern);

  // True for %s, which stands for any epoch number. `match` does not handle it.
  [[nodiscard]] bool is_epoch() const { return is_epoch_; }
  [[nodiscard]] std::optional<ClockReading> match(std::string_view text) const;
  // True if `text`, which did not match, may be a corrupt value of this pattern. Such a value must
  // not be parsed by a fallback format.
  [[nodiscard]] bool resembles(std::string_view text) const;

 private:
  enum Part : uint8_t {
    year,
    short_year,
    century,
    iso_year,
    month,
    day,
    day_of_year,
    iso_week,
    sunday_week,
    monday_week,
    weekday,
    hour,
    half_day_hour,
    afternoon,
    minute,
    second,
    fraction,
    offset,
    zone_name,
    literal,
  };
  using Values = std::array<int64_t, literal>;

  struct Step {
    Part part = literal;
    char letter = 0;  // The directive's letter, or the literal byte.
    int least = 0;
    int most = 0;
    int width = 0;  // Zero unless it is a number.
    bool is_padded = false;
  };

  static std::optional<Step> step_for(char letter);
  void compile(std::string_view pattern);
  void find_spelt_offset();
  void check_parts() const;
  [[noreturn]] void refuse(std::string_view problem) const;
  static bool take(const Step& step, TimeCursor& cursor, Values& values);
  [[nodiscard]] std::optional<std::chrono::sys_days> date_of(const Values& values) const;
  [[nodiscard]] bool has_year() const { return has_[year] || has_[short_year] || has_[iso_year]; }

  std::string text_;
  std::vector<Step> steps_;
  std::bitset<literal> has_;
  bool is_epoch_ = false;
  std::optional<Duration> spelt_offset_;
  bool is_all_digits_ = false;
};

}  // namespace wmark
