#include "engine/shards/shard_output.hpp"

#include <algorithm>
#include <utility>

namespace wmark {

void ShardOutput::on_row(const Row& row) {
  const Place now = place();
  if (items_.empty() || items_.end()[-1].place != now) items_.push_back({now});
  ++items_.end()[-1].rows;
  rows_.add(row);
}

void ShardOutput::on_verdict(const Batch& /*batch*/, size_t row, Verdict verdict) {
  items_.push_back(
      {place(), 0, {static_cast<uint32_t>(row), static_cast<uint8_t>(context_->side), verdict}});
}

void ShardOutput::fail(std::exception_ptr failure) {
  failure_ = std::move(failure);
  items_.push_back({place()});
}

void ShardOutput::clear() {
  items_.truncate(0);
  rows_.clear();
}

struct ShardOutput::Reader {
  size_t shard;
  const ShardOutput* output;
  const Item* item;
  RowBuffer::Reader rows;
  size_t rows_left = 0;  // Of `item`, in `merge_rows`,
  Key group;             // and the group of the next.

  [[nodiscard]] bool is_done() const { return item == output->items_.end(); }
  [[nodiscard]] bool has_failed() const {
    return output->failure_ && item + 1 == output->items_.end();
  }
};

// Shards are few, so a scan finds the first as quickly as a heap would.
void ShardOutput::merge(std::span<ShardOutput* const> outputs, EngineListener& listener,
                        const std::function<void(size_t, const Judged&)>& take_verdict) {
  std::vector<Reader> readers;
  for (size_t shard = 0; shard < outputs.size(); ++shard) {
    const ShardOutput& output = *outputs[shard];
    readers.push_back({shard, &output, output.items_.begin(), RowBuffer::Reader(output.rows_)});
  }
  std::vector<Reader*> tied;
  while (true) {
    tied.clear();
    for (Reader& reader : readers) {
      if (reader.is_done()) continue;
      const auto order =
          tied.empty() ? std::strong_ordering::equal : reader.item->place <=> tied[0]->item->place;
      if (std::is_lt(order)) tied.clear();
      if (std::is_lteq(order)) tied.push_back(&reader);
    }
    if (tied.empty()) return;
    for (const Reader* reader : tied) {
      if (reader->has_failed()) std::rethrow_exception(reader->output->failure_);
    }
    // An event is in one shard, so only the rows of a barrier can tie.
    if (tied[0]->item->rows == 0) {
      take_verdict(tied[0]->shard, tied[0]->item++->judged);
    } else {
      merge_rows(tied, listener);
    }
  }
}

void ShardOutput::merge_rows(std::vector<Reader*>& tied, EngineListener& listener) {
  for (Reader* reader : tied) {
    reader->rows_left = reader->item++->rows;
    if (tied.size() > 1) reader->group = Key(reader->rows.next_group());
  }
  while (tied.size() > 1) {
    const auto first = std::ranges::min_element(tied, std::less{}, &Reader::group);
    Reader& reader = **first;
    listener.on_row(reader.rows.next());
    if (--reader.rows_left == 0) {
      tied.erase(first);
    } else {
      reader.group = Key(reader.rows.next_group());
    }
  }
  for (Reader& last = *tied[0]; last.rows_left > 0; --last.rows_left)
    listener.on_row(last.rows.next());
}

}  // namespace wmark
