#include "job/bad_records.hpp"

#include "core/text.hpp"

namespace wmark {

void BadRecords::take(const Batch& batch, const BadRecord& bad) {
  if (!skips_) throw StoppedAtBadRecord(describe(batch, bad));
  if (!bad.can_skip) {
    throw StoppedAtBadRecord(describe(batch, bad) +
                             "; it is not skipped, since other records could be lost or misread");
  }
  if (++count_ == 1) first_ = describe(batch, bad);
  if (kept_) kept_->copy(batch, bad.record);
}

void BadRecords::report(const Notify& notify) const {
  if (count_ > 0) notify("skipped " + count_of(count_, "bad record") + ", first " + first_);
}

}  // namespace wmark
