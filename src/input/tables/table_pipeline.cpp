#include "input/tables/table_pipeline.hpp"

#include <algorithm>

#include "input/path_fields.hpp"
#include "input/tables/field_types.hpp"

namespace wmark {

TablePipeline::TablePipeline(std::shared_ptr<TableSource> source, std::string name,
                             const ReadOptions& options, int64_t rows_to_skip)
    : source_(std::move(source)),
      name_(std::move(name)),
      options_(options),
      decoder_(options),
      next_row_(rows_to_skip) {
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

TablePipeline::~TablePipeline() {
  is_over_ = true;
  changed_.ring();
  workers_.clear();
}

DecodedBlock* TablePipeline::advance() {
  if (current_) {
    current_->chunk.reset();
    const std::scoped_lock lock(mutex_);
    spare_.push_back(std::move(current_));
  }
  while (!current_) {
    list_pieces();
    const uint64_t seen = changed_.rings();
    {
      const std::scoped_lock lock(mutex_);
      if (in_order_.empty() && loads_.empty() && has_listed_all_) return nullptr;
      if (in_order_.empty() && loads_.empty()) continue;
      if (in_order_.empty() && loads_[0]->failure) std::rethrow_exception(loads_[0]->failure);
      if (!in_order_.empty() && in_order_[0]->is_done) {
        current_ = std::move(in_order_[0]);
        in_order_.pop_front();
      }
    }
    if (!current_ && !decode_slice(decoder_) && !load_piece()) changed_.wait_briskly(seen, kSecond);
  }
  // Workers that found no room sleep until half of it is free again.
  if (slices_ahead() <= most_slices() / 2) changed_.ring();
  if (current_->failure) std::rethrow_exception(current_->failure);
  // A small table is over before threads would have paid for themselves.
  if (++delivered_ == 3) {
    while (workers_.size() + 1 < options_.threads) workers_.emplace_back([this] { work(); });
  }
  return &current_->decoded;
}

size_t TablePipeline::slices_ahead() {
  const std::scoped_lock lock(mutex_);
  return in_order_.size();
}

void TablePipeline::list_pieces() {
  std::unique_lock lock(mutex_);
  while (!has_listed_all_ && loads_.size() <= options_.threads + 1) {
    lock.unlock();
    auto load = std::make_unique<Load>();
    try {
      load->piece = source_->next();
    } catch (...) {
      load->failure = std::current_exception();  // The rows before it come first.
    }
    has_listed_all_ = !load->piece;
    lock.lock();
    if (load->piece || load->failure) loads_.push_back(std::move(load));
    changed_.ring();
  }
}

void TablePipeline::work() {
  TableDecoder decoder(options_);
  for (uint64_t seen = changed_.rings(); !is_over_; seen = changed_.rings()) {
    if (decode_slice(decoder) || load_piece()) continue;
    slices_ahead() >= most_slices() ? changed_.wait(seen, kHour)
                                    : changed_.wait_briskly(seen, kHour);
  }
}

bool TablePipeline::load_piece() {
  std::unique_lock lock(mutex_);
  const auto next = std::ranges::find_if(loads_, [](const auto& load) { return !!load->piece; });
  if (next == loads_.end()) return false;
  Load& load = **next;
  TableSource::Piece piece = std::exchange(load.piece, nullptr);
  lock.unlock();
  std::exception_ptr failure;
  try {
    for (TableChunk& chunk : std::exchange(piece, nullptr)()) {
      load.chunks.push_back(std::make_shared<BoundChunk>(std::move(chunk), name_, options_));
    }
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  load.failure = failure;
  load.is_done = !failure;
  lock.unlock();
  changed_.ring();
  return true;
}

TablePipeline::Slice* TablePipeline::claim_slice() {
  // Releasing a chunk may wait for Python's lock, so that is done after ours is given up.
  std::vector<std::shared_ptr<const BoundChunk>> used_up;
  const std::scoped_lock lock(mutex_);
  while (!loads_.empty() && loads_[0]->is_done && in_order_.size() < most_slices()) {
    auto& chunks = loads_[0]->chunks;
    if (chunks.empty()) {
      loads_.pop_front();
      changed_.ring();
    } else if (const int64_t size = chunks[0]->table.size(); next_row_ >= size) {
      next_row_ -= size;
      used_up.push_back(std::move(chunks[0]));
      chunks.pop_front();
    } else {
      if (spare_.empty()) {
        DecodedBlock& fresh = spare_.emplace_back(std::make_unique<Slice>())->decoded;
        fresh.batch.source = name_;
        fresh.fields_present = fields_present_;
        fresh.field_names = field_names_;
      }
      Slice& slice = *in_order_.emplace_back(std::move(spare_.back()));
      spare_.pop_back();
      const auto most = static_cast<int64_t>(std::min<size_t>(options_.block_bytes / 32, 1 << 20));
      slice.chunk = chunks[0];
      slice.begin = next_row_;
      slice.decoded.lines = static_cast<uint32_t>(std::min(size - next_row_, most + 1));
      slice.is_done = false;
      next_row_ += slice.decoded.lines;
      return &slice;
    }
  }
  return nullptr;
}

bool TablePipeline::decode_slice(TableDecoder& decoder) {
  Slice* const slice = claim_slice();
  if (slice == nullptr) return false;
  try {
    decoder.decode(*slice->chunk, slice->begin, slice->decoded.lines, slice->decoded.batch,
                   slice->text);
    if (const Decoder* elements = decoder.element_decoder()) slice->decoded.note_fields(*elements);
  } catch (...) {
    slice->failure = std::current_exception();
  }
  {
    const std::scoped_lock lock(mutex_);
    slice->is_done = true;
  }
  changed_.ring();
  return true;
}

}  // namespace wmark
