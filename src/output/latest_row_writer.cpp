#include "output/latest_row_writer.hpp"

#include <algorithm>
#include <utility>

namespace wmark {

void LatestRowWriter::add(const Row& row, Bucket& bucket) const {
  bucket.entries.push_back({row.window, Key(row.group).kept_in(bucket.groups), row.watermark,
                            row.revision, static_cast<uint32_t>(bucket.numbers.size()), row.kind,
                            row.cause, !row.delta.empty()});
  Decimal* const numbers = bucket.numbers.extend(value_count_ + row.delta.size());
  std::ranges::copy(row.delta, std::ranges::copy(row.values, numbers).out);
}

template <typename Visit>
void LatestRowWriter::for_each_latest(const Bucket& bucket, Visit visit) {
  const auto is_before = [](const Entry* left, const Entry* right) {
    if (left->window.end != right->window.end) return left->window.end < right->window.end;
    if (left->window.start != right->window.start) return left->window.start < right->window.start;
    return left->group < right->group;
  };
  order_.clear();
  for (const Entry& entry : bucket.entries) order_.push_back(&entry);
  // The seals of a fixed window come first and in order, so only its corrections need sorting.
  const auto unsorted = std::ranges::is_sorted_until(order_, is_before);
  std::stable_sort(unsorted, order_.end(), is_before);
  std::ranges::inplace_merge(order_, unsorted, is_before);

  for (auto next = order_.begin(); next != order_.end();) {
    const Entry& entry = **next++;
    const bool is_replaced =
        next != order_.end() && (*next)->group == entry.group && (*next)->window == entry.window;
    if (is_replaced || entry.kind == RowKind::withdraw) continue;
    const Decimal* const values = &bucket.numbers[entry.numbers];
    visit(Row{entry.kind,
              entry.window,
              entry.group.text(),
              entry.revision,
              entry.cause,
              {values, value_count_},
              {values + value_count_, entry.has_delta ? value_count_ : 0},
              entry.watermark});
  }
}

void LatestRowWriter::write(const Row& row) {
  constexpr int kBucketBits = 20;
  constexpr size_t kLeastChanges = 1024;
  const Time key = row.window.end >> kBucketBits;
  if (last_ == nullptr || last_->first != key) last_ = &*buckets_.try_emplace(key).first;
  Bucket& bucket = last_->second;
  const size_t before = bucket.bytes();
  add(row, bucket);
  // Memory must follow the final rows, however often each is corrected.
  bucket.changes += row.revision > 1 || row.kind == RowKind::withdraw ? 1 : 0;
  if (bucket.changes > kLeastChanges + bucket.entries.size() / 2) {
    Bucket compact;
    for_each_latest(bucket, [&](const Row& latest) { add(latest, compact); });
    bucket = std::move(compact);
  }
  if (const size_t after = bucket.bytes(); after != before) bytes_ += after - before;
}

void LatestRowWriter::finish() {
  for (last_ = nullptr; !buckets_.empty(); buckets_.erase(buckets_.begin()))
    for_each_latest(buckets_.begin()->second, [&](const Row& row) { out_->write(row); });
  out_->finish();
}

}  // namespace wmark
