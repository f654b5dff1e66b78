#include "input/tables/table_pipeline.hpp"

#include <algorithm>

#include "input/path_fields.hpp"
#include "input/tables/field_types.hpp"

namespace wmark {

TablePipeline::TablePipeline(std::shared_ptr<TableSource> source, std::string name,
                             const ReadOptions& options, WorkerPool& pool, int64_t rows_to_skip)
    : source_(std::move(source)),
      name_(std::move(name)),
      options_(options),
      next_row_(rows_to_skip),
      decoders_(pool),
      parts_(pool, {ReadingThread::consumer, pool.threads() + 1},
             std::bind_front(&TablePipeline::list_part, this),
             std::bind_front(&TablePipeline::load_part, this)),
      blocks_(pool, {ReadingThread::consumer, pool.threads() * 8 + 8},
              std::bind_front(&TablePipeline::cut_block, this),
              std::bind_front(&TablePipeline::decode_block, this)) {
  const ArrowSchema& schema = source_->schema();
  if (std::string_view(schema.format) != "+s") throw InputFault("this is a column, not a table");
  check_field_types(schema, options);
  for (const Field& field : options.projection.fields()) {
    fields_present_.push_back(field.name == kFileField || path_field(name_, field.name) ||
                              !path_to_field(schema, field.name).empty());
  }
  for (int64_t column = 0; column < schema.n_children; ++column) {
    const char* const column_name = schema.children[column]->name;
    field_names_.emplace_back(column_name != nullptr ? column_name : "");
  }
  source_->select(needed_columns(schema, name_, options));
}

DecodedBlock* TablePipeline::advance() {
  if (RowBlock* used = blocks_.current()) used->chunk.reset();
  parts_.look_ahead();
  return blocks_.advance() == PipelineState::ready ? &blocks_.current()->decoded : nullptr;
}

ReadResult TablePipeline::list_part(LoadedPart& part) {
  part.load = source_->next();
  return part.load ? ReadResult::item : ReadResult::end;
}

void TablePipeline::load_part(LoadedPart& part, size_t /*thread*/) const {
  for (TableChunk& chunk : std::exchange(part.load, nullptr)())
    part.chunks.push_back(std::make_shared<BoundChunk>(std::move(chunk), name_, options_));
}

ReadResult TablePipeline::cut_block(RowBlock& block) {
  for (;;) {
    LoadedPart* const part = parts_.current();
    if (part == nullptr || part->chunks.empty()) {
      // The consumer waits for a part only when it has no block left.
      if (blocks_.items_ahead() > 0 && !parts_.is_next_done()) return ReadResult::nothing_yet;
      if (parts_.advance() != PipelineState::ready) return ReadResult::end;
    } else if (const int64_t size = part->chunks[0]->table.size(); next_row_ >= size) {
      next_row_ -= size;
      part->chunks.pop_front();
    } else {
      const auto most = static_cast<int64_t>(std::min<size_t>(options_.block_bytes / 32, 1 << 20));
      block.chunk = part->chunks[0];
      block.begin = next_row_;
      block.decoded.lines = static_cast<uint32_t>(std::min(size - next_row_, most + 1));
      next_row_ += block.decoded.lines;
      return ReadResult::item;
    }
  }
}

void TablePipeline::decode_block(RowBlock& block, size_t thread) {
  DecodedBlock& decoded = block.decoded;
  if (decoded.fields_present.empty()) {
    decoded.batch.source = name_;
    decoded.fields_present = fields_present_;
    decoded.field_names = field_names_;
  }
  TableDecoder& decoder = decoders_.of(thread, options_);
  decoder.decode(*block.chunk, block.begin, decoded.lines, decoded.batch, block.text);
  if (const Decoder* elements = decoder.element_decoder()) decoded.note_fields(*elements);
  decoded.note_order();
}

}  // namespace wmark
