#include "input/decoded_block.hpp"

#include <algorithm>

namespace wmark {

void DecodedBlock::note_fields(const Decoder& decoder) {
  fields_present = decoder.fields_present();
  field_names.clear();
  if (batch.size() > 0 && std::ranges::count(fields_present, false) > 0)
    field_names = decoder.field_names(batch.text_of(batch.records[0]));
}

void DecodedBlock::note_order() {
  const std::vector<Time>& times = batch.ingest_time;
  is_in_ingest_order = !times.empty() && times[0] != kNoTime && std::ranges::is_sorted(times);
}

}  // namespace wmark
