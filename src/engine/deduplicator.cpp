#include "engine/deduplicator.hpp"

#include <algorithm>
#include <utility>

#include "core/serial.hpp"

namespace wmark {

bool has_null_part(std::string_view text) {
  return text.starts_with(Key::kSeparator) || text.ends_with(Key::kSeparator) ||
         text.contains(Key::kNull[0]) || text.contains(std::string_view("\0\0", 2));
}

Deduplicator::Deduplicator(DedupeSpec spec, SealedTables& tables, FirstChangeable first_changeable,
                           size_t side)
    : spec_(spec),
      within_(spec.within.value_or(kDay)),
      log_{TableId::Kind::seen_values, 0, 2 * static_cast<int64_t>(side)},
      first_changeable_(std::move(first_changeable)),
      old_(tables, log_.detail + 1) {}

bool Deduplicator::is_repeat(const Batch& batch, size_t row, Watermark watermark) {
  constexpr size_t kLookAhead = 16;
  const std::vector<Key>& values = batch.keys[spec_.column];
  if (row + kLookAhead < values.size()) {
    index_.prefetch_place(HashIndex::hash_of(values[row + kLookAhead]));
    if (!old_.empty()) old_.look_ahead(values[row + kLookAhead]);
  }
  const Key& value = values[row];
  if (spec_.is_null(value)) return false;
  if (seen_.size() >= next_look_at_) make_room(watermark);
  const auto is_remembered = [&](HashIndex::Row known) {
    const Time expiry = seen_[known].expiry;
    return seen_[known].value == value &&
           (!watermark.has_sealed(expiry) || expiry > forgotten_through(watermark));
  };
  if (index_.find(HashIndex::hash_of(value), is_remembered) != HashIndex::kAbsent) return true;
  if (!old_.empty()) {
    const Time expiry = old_.expiry_of(value);
    if (expiry != kNoTime && expiry > forgotten_through(watermark)) return true;
  }
  remember(value, std::max(batch.event_time[row], watermark.time) + within_);
  return false;
}

// Ids that expire by this time are as if they had never come.
Time Deduplicator::forgotten_through(Watermark watermark) const {
  if (spec_.within || watermark.time == kNoTime) return watermark.time;
  const Time changeable = first_changeable_(watermark);
  return changeable == kNoTime ? kNoTime : std::min(watermark.time, changeable + within_ - 1);
}

void Deduplicator::remember(const Key& value, Time expiry) {
  index_.add(HashIndex::hash_of(value));
  seen_.push_back({value.kept_in(long_values_), expiry});
  first_expiry_ = std::min(first_expiry_, expiry);
}

void Deduplicator::make_room(Watermark watermark) {
  if (watermark.has_sealed(first_expiry_)) {
    const Time forgotten = forgotten_through(watermark);
    old_.forget_through(forgotten);
    size_t expired = 0;
    size_t needless = 0;
    for (const SeenId& seen : seen_) {
      expired += watermark.has_sealed(seen.expiry) ? 1 : 0;
      needless += seen.expiry <= forgotten ? 1 : 0;
    }
    // Every lot of old ids slows each look-up, so the more there are, the larger the next.
    constexpr size_t kLeastBytes = size_t{256} << 20;
    constexpr size_t kBytesPerId = 40;
    const size_t room = std::min(spec_.memory, std::max(kLeastBytes, 8 * old_.bytes()));
    if (needless > seen_.size() / 4) {
      keep_only_after(forgotten);
    } else if (expired > needless && expired > seen_.size() / 4 &&
               seen_.size() * kBytesPerId + long_values_.bytes() > room) {
      old_.add(seen_, forgotten, watermark.time, expired - needless);
      keep_only_after(watermark.time);
    }
  }
  next_look_at_ = seen_.size() + seen_.size() / 2 + 64;
}

void Deduplicator::keep_only_after(Time expiry) {
  const Arena old_values = std::exchange(long_values_, {});
  const std::span<const SeenId> all(seen_);
  seen_.truncate(0);  // Those that stay move towards the front.
  index_ = {};
  index_.reserve(all.size());
  saved_count_ = 0;
  first_expiry_ = kNever;
  log_is_outdated_ = true;
  for (const SeenId seen : all) {
    if (seen.expiry > expiry) remember(seen.value, seen.expiry);
  }
}

size_t Deduplicator::bytes() const {
  return seen_.size() * sizeof(SeenId) + index_.bytes() + long_values_.bytes() + old_.bytes();
}

void Deduplicator::save(OpenChanges& changes) {
  constexpr size_t kMostPerAppend = 1 << 18;
  if (std::exchange(log_is_outdated_, false)) changes.dropped.push_back(log_);
  while (saved_count_ < seen_.size()) {
    SerialWriter out(changes.appended.emplace_back(SavedRows{log_}).rows);
    const size_t count = std::min(seen_.size() - saved_count_, kMostPerAppend);
    for (Time previous = 0; const SeenId& seen : std::span(seen_).subspan(saved_count_, count)) {
      out.text(seen.value.text());
      out.integer(seen.expiry - std::exchange(previous, seen.expiry));
    }
    saved_count_ += count;
  }
  old_.save(changes);
}

void Deduplicator::restore(const std::vector<SavedRows>& log) {
  for (const SavedRows& saved : log) {
    if (saved.table.kind == log_.kind && saved.table.detail == log_.detail + 1) old_.restore(saved);
    if (saved.table != log_) continue;
    Time expiry = 0;
    for (SerialReader in(saved.rows); !in.done();) {
      const Key value(in.text());
      expiry += in.integer();
      remember(value, expiry);
    }
  }
  saved_count_ = seen_.size();
}

}  // namespace wmark
