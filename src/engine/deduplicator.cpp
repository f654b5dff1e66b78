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
    index_.prefetch_place(HashIndex::hash_of(values[row + kLookAhead]));
  const Key& value = values[row];
  if (value.ends_in_null()) return false;
  if (seen_.size() >= next_look_at_) forget_expired(watermark);
  const auto is_remembered = [&](HashIndex::Row known) {
    return seen_[known].value == value && !watermark.has_sealed(seen_[known].expiry);
  };
  if (index_.find(HashIndex::hash_of(value), is_remembered) != HashIndex::kAbsent) return true;
  remember(value, std::max(batch.event_time[row], watermark.time) + spec_.within);
  return false;
}

void Deduplicator::remember(const Key& value, Time expiry) {
  index_.add(HashIndex::hash_of(value));
  seen_.push_back({value.kept_in(long_values_), expiry});
  first_expiry_ = std::min(first_expiry_, expiry);
}

void Deduplicator::forget_expired(Watermark watermark) {
  const auto has_expired = [&](const Seen& seen) { return watermark.has_sealed(seen.expiry); };
  const auto expired =
      watermark.has_sealed(first_expiry_) ? std::ranges::count_if(seen_, has_expired) : 0;
  if (expired > std::ssize(seen_) / 4) {
    const Arena old_values = std::exchange(long_values_, {});
    const std::span<const Seen> old(seen_);
    seen_.truncate(0);  // Those that stay move towards the front.
    index_ = {};
    index_.reserve(old.size());
    saved_count_ = 0;
    first_expiry_ = kNever;
    log_is_outdated_ = true;
    for (const Seen seen : old) {
      if (!has_expired(seen)) remember(seen.value, seen.expiry);
    }
  }
  next_look_at_ = seen_.size() + seen_.size() / 2 + 64;
}

size_t Deduplicator::bytes() const {
  return seen_.size() * sizeof(Seen) + index_.bytes() + long_values_.bytes();
}

void Deduplicator::save(OpenChanges& changes) {
  constexpr size_t kMostInPiece = 1 << 18;
  if (std::exchange(log_is_outdated_, false)) changes.dropped.push_back(kSeenValues);
  while (saved_count_ < seen_.size()) {
    SerialWriter out(changes.appended.emplace_back(SavedRows{kSeenValues}).rows);
    const size_t count = std::min(seen_.size() - saved_count_, kMostInPiece);
    for (Time previous = 0; const Seen& seen : std::span(seen_).subspan(saved_count_, count)) {
      out.text(seen.value.text());
      out.integer(seen.expiry - std::exchange(previous, seen.expiry));
    }
    saved_count_ += count;
  }
}

void Deduplicator::restore(const std::vector<SavedRows>& log) {
  for (const SavedRows& piece : log) {
    if (piece.table != kSeenValues) continue;
    Time expiry = 0;
    for (SerialReader in(piece.rows); !in.done();) {
      const Key value(in.text());
      expiry += in.integer();
      remember(value, expiry);
    }
  }
  saved_count_ = seen_.size();
}

}  // namespace wmark
