#include "report/phrasebook.hpp"

#include <absl/strings/str_replace.h>

#include <array>

#include "core/text.hpp"

namespace wmark {
namespace {

struct SpokenUnit {
  Duration length;
  std::string_view english;
  std::string_view korean;
};

constexpr std::array<SpokenUnit, 4> kSpokenUnits{{{kDay, "day", "일"},
                                                  {kHour, "hour", "시간"},
                                                  {kMinute, "minute", "분"},
                                                  {kSecond, "second", "초"}}};

}  // namespace

void Phrasebook::set(std::string_view name, std::string value) {
  values_["{" + std::string(name) + "}"] = std::move(value);
}

std::string Phrasebook::say(std::string_view english, std::string_view korean) const {
  return absl::StrReplaceAll(std::string(is_korean_ ? korean : english), values_);
}

std::string Phrasebook::events(int64_t count) const {
  return is_korean_ ? with_thousands(count) + "건" : count_of(count, "event");
}

std::string Phrasebook::windows(int64_t count) const {
  return is_korean_ ? "윈도 " + with_thousands(count) + "개" : count_of(count, "window");
}

std::string Phrasebook::duration(Duration length) const {
  if (length < 0) return say("minus ", "마이너스 ") + duration(-length);
  if (length > 0 && length < kSecond) {
    return in_seconds(length * 1000).to_string() + say(" ms", "밀리초");
  }
  if (length < kMinute && length != kSecond) {
    return in_seconds(length).to_string() + say(" seconds", "초");
  }
  std::string text;
  int units = 0;
  for (const SpokenUnit& unit : kSpokenUnits) {
    if (units == 0 && length < unit.length) continue;
    if (const int64_t count = length / unit.length; count > 0) {
      if (units > 0) text += ' ';
      text +=
          is_korean_ ? with_thousands(count).append(unit.korean) : count_of(count, unit.english);
    }
    length %= unit.length;
    if (++units == 2) break;
  }
  return length == 0 ? text : say("about ", "약 ") + text;
}

}  // namespace wmark
