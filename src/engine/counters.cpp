#include "engine/counters.hpp"

#include "core/text.hpp"

namespace wmark {

std::string describe_counters(const Counters& counters) {
  std::string text = "read " + with_thousands(counters.read()) + ": " +
                     with_thousands(counters.on_time) + " on time";
  const auto add_totals = [&](const Totals& totals, const char* name) {
    text += ", " + with_thousands(totals.events) + name;
    if (totals.events > 0 && !totals.amount.is_null())
      text += " (amount " + with_thousands(totals.amount.to_string()) + ")";
  };
  add_totals(counters.late, " late");
  add_totals(counters.dropped, " dropped");
  if (counters.future > 0) text += ", " + with_thousands(counters.future) + " from the future";
  if (counters.duplicates > 0) text += ", " + count_of(counters.duplicates, "duplicate");
  if (counters.bad > 0) text += ", " + with_thousands(counters.bad) + " bad";
  return text;
}

}  // namespace wmark
