#include "engine/deduplicator.hpp"

#include <algorithm>
#include <utility>

#include "core/serial.hpp"

namespace wmark {
namespace {

constexpr TableId kSeenValues{TableId::Kind::seen_values, 0};

}  // namespace

bool Deduplicator::is_repeat(const Batch& batch, size_t row, Watermark watermark) {
  constexpr size_t kLookAhead = 16;
  const std::vector<Key>& values = batch.keys[spec_.column];
  if (row + kLookAhead < values.size())
    __builtin_prefetch(&index_[home_of(hash_of(values[row + kLookAhead]))]);
  if (values[row].ends_in_null()) return false;
  if (count_ >= next_look_at_) forget_expired(watermark);
  return !remember(values[row], std::max(batch.event_time[row], watermark.time) + spec_.within,
                   watermark);
}

bool Deduplicator::remember(const Key& value, Time expiry, Watermark watermark) {
  if (count_ >= index_.size() / 3 * 2) grow_index();
  const uint32_t hash = hash_of(value);
  size_t place = home_of(hash);
  for (; index_[place].number != 0; place = after(place)) {
    if (index_[place].hash != hash || at(index_[place].number - 1).value != value) continue;
    if (!watermark.has_sealed(at(index_[place].number - 1).expiry)) return false;
    break;
  }
  index_[place] = {hash, static_cast<uint32_t>(count_ + 1)};
  if (count_++ % kChunkSize == 0) seen_.emplace_back().reserve(count_ == 1 ? 0 : kChunkSize);
  seen_.back().push_back({value.kept_in(long_values_), expiry});
  first_expiry_ = std::min(first_expiry_, expiry);
  return true;
}

void Deduplicator::grow_index() {
  if (index_.size() > std::numeric_limits<uint32_t>::max()) {
    throw Error(ErrorKind::failure,
                "--dedupe remembers at most 2.8 billion values; shorten --dedupe-within");
  }
  for (const Place& old : std::exchange(index_, Index(index_.size() * 2))) {
    if (old.number == 0) continue;
    size_t place = home_of(old.hash);
    while (index_[place].number != 0) place = after(place);
    index_[place] = old;
  }
}

void Deduplicator::forget_expired(Watermark watermark) {
  next_look_at_ = count_ + count_ / 2 + 64;
  if (!watermark.has_sealed(first_expiry_)) return;
  size_t expired = 0;
  for (size_t index = 0; index < count_; ++index)
    expired += watermark.has_sealed(at(index).expiry) ? 1 : 0;
  if (expired < count_ / 4) return;

  const Arena old_values = std::exchange(long_values_, {});
  std::vector<Chunk> old = std::exchange(seen_, {});
  std::ranges::fill(index_, Place{});
  count_ = saved_count_ = 0;
  first_expiry_ = kNever;
  log_is_outdated_ = true;
  for (Chunk& chunk : old) {
    for (const Seen& seen : std::exchange(chunk, {})) {
      if (!watermark.has_sealed(seen.expiry)) remember(seen.value, seen.expiry, watermark);
    }
  }
  next_look_at_ = count_ + count_ / 2 + 64;
}

size_t Deduplicator::bytes() const {
  return count_ * sizeof(Seen) + index_.size() * sizeof(Place) + long_values_.bytes();
}

void Deduplicator::save(OpenChanges& changes) {
  if (std::exchange(log_is_outdated_, false)) changes.dropped.push_back(kSeenValues);
  while (saved_count_ < count_) {
    SerialWriter out(changes.appended.emplace_back(SavedRows{kSeenValues}).rows);
    Time previous = 0;
    for (const size_t end = std::min(count_, saved_count_ + kChunkSize); saved_count_ < end;
         ++saved_count_) {
      out.text(at(saved_count_).value.text());
      out.integer(at(saved_count_).expiry - previous);
      previous = at(saved_count_).expiry;
    }
  }
}

void Deduplicator::restore(const std::vector<SavedRows>& log) {
  for (const SavedRows& piece : log) {
    if (piece.table != kSeenValues) continue;
    Time expiry = 0;
    for (SerialReader in(piece.rows); !in.done();) {
      const Key value(in.text());
      expiry += in.integer();
      remember(value, expiry, {kNever});  // A value that is here twice had expired in between.
    }
  }
  saved_count_ = count_;
}

}  // namespace wmark
