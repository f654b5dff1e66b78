#include "core/overflow.hpp"

namespace wmark {

void throw_overflow_at(const Batch& batch, size_t row) {
  // In a Spark job the batch may have no records: they stayed on the machine that decoded them.
  const std::string place = row < batch.records.size()
                                ? batch.place_of(batch.records[row])
                                : "the event of " + in_seconds(batch.event_time[row]).to_string();
  throw EventOverflow(place, row);
}

}  // namespace wmark
