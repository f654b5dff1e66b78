#include "core/false_epochs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "core/time_parser.hpp"

namespace wmark {
namespace {

constexpr size_t kLeadingTimes = 100;

struct DigitForm {
  size_t digits;
  const char* pattern;
  FalseEpoch form;
};

constexpr std::array<DigitForm, 5> kDigitForms{{
    {8, "%Y%m%d", {"a date", "--time-pattern %Y%m%d"}},
    {10, "%Y%m%d%H", {"a date and an hour", "--time-pattern %Y%m%d%H"}},
    {12, "%Y%m%d%H%M", {"a date and a time", "--time-pattern %Y%m%d%H%M"}},
    {14, "%Y%m%d%H%M%S", {"a date and a time", "--time-pattern %Y%m%d%H%M%S"}},
    {17, "%Y%m%d%H%M%S%f", {"a date and a time", "--time-pattern %Y%m%d%H%M%S%f"}},
}};
constexpr FalseEpoch kWithFraction{"a date and a time", "--time-pattern %Y%m%d%H%M%S.%f"};
constexpr FalseEpoch kSerialDay{"a spreadsheet's serial day", "--time-unit excel"};
constexpr FalseEpoch kTicks{".NET ticks", "--time-unit ticks"};

bool is_between(Decimal number, int64_t least, int64_t limit) {
  return number >= Decimal::whole(least) && number < Decimal::whole(limit);
}

// Only dates from 1990 to 2099 are looked for.
const FalseEpoch* form_of(Decimal number, bool is_csv) {
  if (is_csv && is_between(number, 32'874, 73'051)) return &kSerialDay;
  if (is_between(number, 627'667'488'000'000'000, 662'380'416'000'000'000)) return &kTicks;
  const std::string text = number.to_string();
  const std::string digits = text.substr(0, text.find('.'));
  const auto* found = std::ranges::find(kDigitForms, digits.size(), &DigitForm::digits);
  if (found == kDigitForms.end() || digits < "1990" || digits >= "2100") return nullptr;
  // Ten such digits are also epoch seconds in 2033 to 2036. Prefer that reading once it is past.
  if (found->digits == 10 && number <= in_seconds(wall_clock() + kDay)) return nullptr;
  if (!TimePattern(found->pattern).match(digits)) return nullptr;
  return digits.size() == 14 && text != digits ? &kWithFraction : &found->form;
}

}  // namespace

bool is_placeholder_date(Decimal number) {
  const std::string text = number.to_string();
  return text == "0" || text == "3155378975999999999" ||
         std::ranges::any_of(std::array{"9999123", "19000101", "19700101"},
                             [&](const char* start) { return text.starts_with(start); });
}

std::string FalseEpoch::describe(std::string_view field, Decimal number) const {
  const size_t digits = std::to_string(number.whole_part()).size();
  return fmt::format(
      "{} {} looks like {}, but as an epoch number it is in the year {}; give {}, or if it is an "
      "epoch number, --time-unit {}",
      printable(field), number.to_string(), looks_like,
      Zone().format("%Y", TimeParser().from_epoch(number).value), remedy,
      digits <= 11   ? "s"
      : digits <= 14 ? "ms"
      : digits <= 17 ? "us"
                     : "ns");
}

const FalseEpoch* find_false_epoch(size_t count, const NumberAt& number_at, bool is_csv) {
  const FalseEpoch* form = nullptr;
  bool has_placeholder = false;
  for (size_t index = 0; index < std::min(count, kLeadingTimes); ++index) {
    const std::optional<Parsed<Decimal>> number = number_at(index);
    if (!number) continue;
    if (!*number) return nullptr;
    if (is_placeholder_date(number->value)) {
      has_placeholder = true;
      continue;
    }
    const FalseEpoch* own = form_of(number->value, is_csv);
    if (own == nullptr ||
        (form != nullptr && own->looks_like != std::string_view(form->looks_like)))
      return nullptr;
    if (form != &kWithFraction) form = own;
  }
  // A placeholder such as 0 suggests seconds counted from zero, which pass through the range of
  // serial days.
  return form == &kSerialDay && has_placeholder ? nullptr : form;
}

}  // namespace wmark
