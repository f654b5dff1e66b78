#include "ledger/ledger_writer.hpp"

#include <fmt/core.h>

#include <memory>

#include "ledger/queries/status.hpp"
#include "plan/differences.hpp"

namespace wmark {
namespace {

constexpr size_t kBytesPerSending = 1 << 20;
constexpr size_t kMostSendingsWaiting = 8;

const std::string& existing(const std::string& path, const Plan* plan) {
  if (plan == nullptr) static_cast<void>(open_ledger(path));
  return path;
}

const std::string& made_if_absent(const std::string& path, const Plan* plan) {
  const FileStamp stamp = stamp_of(path);
  const bool is_absent = stamp == FileStamp{} || (stamp.is_regular && stamp.size == 0);
  // Another job's ledger may be replaced if it has counted nothing, as after a mistyped flag.
  const auto is_unused = [&] {
    const Ledger ledger(path);
    return !describe_difference(ledger.plan(), *plan).empty() &&
           ledger.checkpoint().last_sequence == 0 && ledger.backfills().empty() &&
           read_status(ledger).counters.read() == 0;
  };
  if (plan != nullptr && (is_absent || is_unused())) create_ledger(path, *plan);
  return path;
}

const Ledger& fit_to_write(const Ledger& ledger, const Plan* plan) {
  const Database& database = ledger.database();
  const std::string difference = plan != nullptr ? describe_difference(ledger.plan(), *plan) : "";
  if (!difference.empty()) {
    throw Error(ErrorKind::usage, fmt::format("{} belongs to another job: {}; use a new ledger",
                                              database.path(), difference));
  }
  // Reading all of a large ledger would delay every start, so that is left to `wm verify`.
  constexpr int64_t kMostBytesChecked = 32 << 20;
  if (stamp_of(database.path()).size <= kMostBytesChecked) database.check_integrity();
  const int64_t last = ledger.checkpoint().last_sequence;
  if (database.integer("SELECT max(seq) FROM facts") != last)
    database.throw_damaged("its last rows are not those of its checkpoint");
  return ledger;
}

}  // namespace

LedgerWriter::LedgerWriter(const std::string& path, const Plan* plan)
    : lock_(existing(path, plan)),
      opening_guard_(made_if_absent(path, plan)),
      ledger_(path, Ledger::View::moving),
      guard_(std::move(opening_guard_)),
      tables_(path, fit_to_write(ledger_, plan).shape(), ledger_.checkpoint()),
      last_sequence_(ledger_.checkpoint().last_sequence),
      thread_(kMostSendingsWaiting) {}

void LedgerWriter::add(const Row& row) {
  ++last_sequence_;
  const size_t before = entries_.rows.bytes();
  entries_.rows.add(row);
  count_entry(entries_.rows.bytes() - before);
}

void LedgerWriter::add(LateEvent event) {
  event.next_sequence = last_sequence_ + 1;
  entries_.evidence[floor_div(event.event_time, kMinute)].add(event);
  count_entry(32 + event.id.size() + event.group.size());
}

void LedgerWriter::add(KeptBadRecord bad) {
  const size_t bytes = sizeof bad + bad.text.size() + bad.problem.size();
  entries_.bad_records.push_back(std::move(bad));
  count_entry(bytes);
}

void LedgerWriter::count_entry(size_t bytes) {
  entry_bytes_ += bytes;
  if (entry_bytes_ >= kBytesPerSending) send_entries();
}

void LedgerWriter::send_entries() {
  if (std::exchange(entry_bytes_, 0) == 0) return;
  const auto entries = std::make_shared<Entries>(std::exchange(entries_, {}));
  entries_.rows.reserve_like(entries->rows);
  thread_.add([this, entries] { tables_.write(*entries); });
}

void LedgerWriter::commit(Commit commit, std::function<void()> then) {
  send_entries();
  if (is_committing_) wait();
  is_committing_ = true;
  thread_.add([this, shared = std::make_shared<Commit>(std::move(commit)), then = std::move(then)] {
    tables_.commit(*shared);
    then();
    is_committing_ = false;
  });
}

void LedgerWriter::report(std::vector<std::string> problems) {
  thread_.add([this, problems = std::move(problems)] { tables_.report(problems); });
}

}  // namespace wmark
