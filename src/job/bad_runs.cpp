#include "job/bad_runs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "job/bad_records.hpp"

namespace wmark {
namespace {

constexpr int64_t kLongRun = 100;
// How long a run is given to go on, before it is judged by what has come.
constexpr Duration kRunPatience = kSecond;
constexpr const char* kHowToGoOn = "put that right, or give --on-bad skip to go on";

}  // namespace

void BadRuns::check(const Batch& batch, const BadRecord& bad) const {
  const auto run = runs_.find(batch.source);
  const bool has_begun = run != runs_.end();
  // Looking ahead in the batch stops the job at the run's first record, where it can.
  const auto end = std::ranges::upper_bound(batch.bad, bad.before_row, {}, &BadRecord::before_row);
  const int64_t ahead = std::to_address(end) - &bad;
  if ((has_begun ? run->second.length : 0) + ahead < kLongRun) return;
  throw StoppedAtBadRecord(fmt::format("{}; {} or more records in a row are bad from here; {}",
                                       has_begun ? run->second.first : describe(batch, bad),
                                       kLongRun, kHowToGoOn));
}

bool BadRuns::would_raise_doubt(const Batch& batch, const BadRecord& bad) const {
  return bad.before_row == batch.size() && !has_suspect();
}

bool BadRuns::has_suspect() const {
  return runs_.contains(suspect_) && suspect_quiet_for_ < kRunPatience;
}

void BadRuns::note_skipped(const Batch& batch, const BadRecord& bad) {
  if (first_.empty()) first_ = describe(batch, bad);
  if (bad.before_row < batch.size()) return;
  if (!has_suspect()) suspect_ = batch.source;
  if (suspect_ == batch.source) suspect_quiet_for_ = 0;
  Run& run = runs_[std::string(batch.source)];
  if (run.length++ == 0) run.first = describe(batch, bad);
  silence_ = 0;
}

void BadRuns::end_run(std::string_view source) {
  if (const auto run = runs_.find(source); run != runs_.end()) runs_.erase(run);
}

// A long turn means that the job was held up, and not that the source was quiet.
void BadRuns::pass_turn(Duration length) {
  suspect_quiet_for_ += std::min(length, kRunPatience / 10);
}

void BadRuns::pass_silence(Duration length) {
  if (has_only_bad()) silence_ += length;
  if (silence_ >= kRunPatience) check_end();
}

void BadRuns::check_end() const {
  if (has_only_bad())
    throw StoppedAtBadRecord(first_ + "; no record has been good so far; " + kHowToGoOn);
}

std::optional<std::string> BadRuns::doubt() const {
  if (has_only_bad()) return first_ + "; no record has been good so far";
  if (!has_suspect()) return std::nullopt;
  return runs_.at(suspect_).first + "; no good record has followed it";
}

}  // namespace wmark
