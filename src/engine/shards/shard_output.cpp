#include "engine/shards/shard_output.hpp"

#include <algorithm>
#include <utility>

namespace wmark {

void ShardOutput::on_rows() {
  const Place now = place();
  if (items_.empty() || items_.end()[-1].place != now) items_.push_back({now});
  items_.end()[-1].rows += rows.size() - std::exchange(rows_in_items_, rows.size());
}

void ShardOutput::on_verdict(const Batch& batch, size_t row, Verdict verdict) {
  items_.push_back({place()});
  verdicts_.push_back({batch.numbers[0][row].or_zero(), context_->watermark, positions_[row],
                       static_cast<uint32_t>(row), static_cast<uint8_t>(context_->side), verdict});
}

void ShardOutput::fail(std::exception_ptr failure) {
  failure_ = std::move(failure);
  items_.push_back({place()});
}

void ShardOutput::clear() {
  items_.truncate(0);
  verdicts_.truncate(0);
  rows.clear();
  rows_in_items_ = 0;
}

struct ShardOutput::Reader {
  size_t shard;
  const ShardOutput* output;
  const Item* item;
  const Judged* verdict;
  RowBuffer::Reader rows;
  size_t rows_left = 0;  // Of `item`, in `merge_rows`,
  Key group;             // and the group of the next.

  [[nodiscard]] bool is_done() const { return item == output->items_.end(); }
  [[nodiscard]] bool has_failed() const {
    return output->failure_ && item + 1 == output->items_.end();
  }
};

// Shards are few, so a scan finds the first as quickly as a heap would.
void ShardOutput::merge(std::span<ShardOutput* const> outputs, RowBuffer& merged,
                        EngineListener& listener,
                        const std::function<void(size_t, const Judged&)>& take_verdict) {
  std::vector<Reader> readers;
  for (size_t shard = 0; shard < outputs.size(); ++shard) {
    const ShardOutput& output = *outputs[shard];
    readers.push_back({shard, &output, output.items_.begin(), output.verdicts_.begin(),
                       RowBuffer::Reader(output.rows)});
  }
  const auto pass_rows_on = [&] {
    if (merged.size() > 0) listener.on_rows(merged);
    merged.clear();
  };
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
    const auto failed = std::ranges::find_if(tied, &Reader::has_failed);
    // An event is in one shard, so only the rows of a barrier can tie.
    if (failed == tied.end() && !tied.empty() && tied[0]->item->rows > 0) {
      merge_rows(tied, merged);
      continue;
    }
    pass_rows_on();
    if (tied.empty()) return;
    if (failed != tied.end()) std::rethrow_exception((*failed)->output->failure_);
    ++tied[0]->item;
    take_verdict(tied[0]->shard, *tied[0]->verdict++);
  }
}

void ShardOutput::merge_rows(std::vector<Reader*>& tied, RowBuffer& merged) {
  bool is_one_section = true;
  for (Reader* reader : tied) {
    reader->rows_left = reader->item++->rows;
    is_one_section &= reader->rows.enter_section() >= reader->rows_left &&
                      RowBuffer::is_like(reader->rows.section(), tied[0]->rows.section());
    if (tied.size() > 1) reader->group = Key(reader->rows.next_group());
  }
  if (is_one_section) merged.begin_section(tied[0]->rows.section());
  const auto take = [&](Reader& reader) {
    is_one_section ? merged.add_to_section(reader.rows) : merged.add(reader.rows.next());
  };
  while (tied.size() > 1) {
    size_t first = 0;
    for (size_t other = 1; other < tied.size(); ++other)
      first = tied[other]->group < tied[first]->group ? other : first;
    Reader& reader = *tied[first];
    take(reader);
    if (--reader.rows_left > 0) {
      reader.group = Key(reader.rows.next_group());
    } else {
      tied[first] = tied.back();
      tied.pop_back();
    }
  }
  for (Reader& last = *tied[0]; last.rows_left > 0; --last.rows_left) take(last);
}

}  // namespace wmark
