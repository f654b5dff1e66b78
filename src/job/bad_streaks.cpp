#include "job/bad_streaks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "job/bad_records.hpp"

namespace wmark {
namespace {

constexpr int64_t kLongStreak = 100;
// How long a streak is given to go on, before it is judged by what has come.
constexpr Duration kRunPatience = kSecond;
constexpr const char* kHowToGoOn = "put that right, or give --on-bad skip to go on";

}  // namespace

void BadStreaks::check(const Batch& batch, const BadRecord& bad) const {
  const auto streak = streaks_.find(batch.source);
  const bool has_begun = streak != streaks_.end();
  // Looking ahead in the batch stops the job at the streak's first record, where it can.
  const auto end = std::ranges::upper_bound(batch.bad, bad.before_row, {}, &BadRecord::before_row);
  const int64_t ahead = std::to_address(end) - &bad;
  if ((has_begun ? streak->second.length : 0) + ahead < kLongStreak) return;
  throw StoppedAtBadRecord(fmt::format("{}; {} or more records in a row are bad from here; {}",
                                       has_begun ? streak->second.first : describe(batch, bad),
                                       kLongStreak, kHowToGoOn));
}

bool BadStreaks::would_raise_doubt(const Batch& batch, const BadRecord& bad) const {
  return bad.before_row == batch.size() && !has_suspect();
}

bool BadStreaks::has_suspect() const {
  return streaks_.contains(suspect_) && suspect_quiet_for_ < kRunPatience;
}

void BadStreaks::note_skipped(const Batch& batch, const BadRecord& bad) {
  if (first_.empty()) first_ = describe(batch, bad);
  if (bad.before_row < batch.size()) return;
  if (!has_suspect()) suspect_ = batch.source;
  if (suspect_ == batch.source) suspect_quiet_for_ = 0;
  Streak& streak = streaks_[std::string(batch.source)];
  if (streak.length++ == 0) streak.first = describe(batch, bad);
  silence_ = 0;
}

void BadStreaks::end_streak(std::string_view source) {
  if (const auto streak = streaks_.find(source); streak != streaks_.end()) streaks_.erase(streak);
}

// A long turn means that the job was held up, and not that the source was quiet.
void BadStreaks::pass_turn(Duration length) {
  suspect_quiet_for_ += std::min(length, kRunPatience / 10);
}

void BadStreaks::pass_silence(Duration length) {
  if (has_only_bad()) silence_ += length;
  if (silence_ >= kRunPatience) check_end();
}

void BadStreaks::check_end() const {
  if (has_only_bad())
    throw StoppedAtBadRecord(first_ + "; no record has been good so far; " + kHowToGoOn);
}

std::optional<std::string> BadStreaks::doubt() const {
  if (has_only_bad()) return first_ + "; no record has been good so far";
  if (!has_suspect()) return std::nullopt;
  return streaks_.at(suspect_).first + "; no good record has followed it";
}

}  // namespace wmark
