#pragma once

#include "engine/state/open_tables.hpp"
#include "engine/windowing.hpp"

namespace wmark {

// The cumulative window steps that an idle timeout sealed. A timeout is only a guess, so unlike
// other steps these accept corrections. Stored in an open table as sorted ranges of window ends.
class SilentSteps {
 public:
  SilentSteps(OpenTables& tables, const Windowing& windowing)
      : tables_(tables), windowing_(windowing) {}

  // Adds the steps that end in (from, to]. They must be later than all steps added so far.
  void add(Time from, Time to);
  void add_all_of(const SilentSteps& other);

  [[nodiscard]] bool has_any_of(Time first_end, Time last_end) const;
  [[nodiscard]] bool has(Window step) const { return has_any_of(step.end, step.end); }

 private:
  OpenTables& tables_;
  const Windowing& windowing_;
};

}  // namespace wmark
