#pragma once

#include "engine/state/open_tables.hpp"
#include "engine/windowing.hpp"

namespace wmark {

// The steps of cumulative windows that an idle timeout sealed. That was a guess, so unlike other
// steps they take corrections. They are kept as ranges of window ends, in order, in an open table.
class SilentSteps {
 public:
  SilentSteps(OpenTables& tables, const Windowing& windowing)
      : tables_(tables), windowing_(windowing) {}

  // Adds those that end after `from` and by `to`, which are later than all that it has.
  void add(Time from, Time to);
  void add_all_of(const SilentSteps& other);

  [[nodiscard]] bool has_any_of(Time first_end, Time last_end) const;
  [[nodiscard]] bool has(Window step) const { return has_any_of(step.end, step.end); }

 private:
  OpenTables& tables_;
  const Windowing& windowing_;
};

}  // namespace wmark
