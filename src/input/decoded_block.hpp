#pragma once

#include <string>
#include <vector>

#include "core/batch.hpp"
#include "input/block_reader.hpp"
#include "input/decoder.hpp"

namespace wmark {

// A batch, with what the Survey and a reader's position need to know of it.
struct DecodedBlock {
  Block block;  // Empty for a table.
  Batch batch;
  uint32_t lines = 0;  // Or rows of a table.
  std::vector<bool> fields_present;
  std::vector<std::string> field_names;  // Of one record, given only if some field is absent.
  bool may_be_unfinished = false;
  bool is_in_ingest_order = false;  // Every event has an ingest time, and none goes back.

  // Takes the fields from the decoder that has just filled the batch.
  void note_fields(const Decoder& decoder);
  // Sets `is_in_ingest_order`, which spares the job's own thread a pass over the events.
  void note_order();
};

}  // namespace wmark
