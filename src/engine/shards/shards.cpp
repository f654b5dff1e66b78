#include "engine/shards/shards.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/shards/key_groups.hpp"

namespace wmark {

Shards::Shards(const OperatorKind& kind, size_t key_columns, Sharding sharding,
               EngineListener& listener)
    : kind_(kind), key_columns_(key_columns), sharding_(std::move(sharding)), listener_(listener) {
  const size_t count = kind.key_fields().empty() ? 1 : std::min(sharding_.shards, kKeyGroups);
  while (shards_.size() < count) {
    Shard& shard = shards_.emplace_back(kind);
    shard.context().listener = this;
    operators_.push_back(&shard.operation());
  }
}

Shards::~Shards() { abandon(); }

// The rows before an error are passed on, as a round's are, but not one that it left half written.
template <typename Work>
void Shards::work_at_once(Work work) {
  try {
    work(shards_[0]);
  } catch (...) {
    const RowBuffer all = std::exchange(rows, {});
    for (RowBuffer::Reader reader(all); rows.size() < whole_rows_;) rows.add(reader.next());
    pass_rows_on();
    throw;
  }
  pass_rows_on();
}

void Shards::add(const SequencedEvents& input) {
  if (count() == 1) {
    work_at_once([&](Shard& shard) { shard.add(input); });
    return;
  }
  filling().add(input);
  if (filling_->size() >= sharding_.round_size) send();
}

void Shards::add(const Barrier& barrier) {
  if (count() == 1) {
    work_at_once([&](Shard& shard) { shard.meet(barrier); });
    return;
  }
  filling().add(barrier);
  if (filling_->size() >= sharding_.round_size) send();
}

void Shards::pass_rows_on() {
  if (rows.size() == 0) return;
  whole_rows_ = 0;
  listener_.on_rows(rows);
  rows.clear();
}

void Shards::on_rows() {
  constexpr size_t kMostRowsHeld = 1024;
  whole_rows_ = rows.size();
  if (rows.size() >= kMostRowsHeld) pass_rows_on();
}

void Shards::on_verdict(const Batch& batch, size_t row, Verdict verdict) {
  pass_rows_on();
  const OperatorContext& context = shards_[0].context();
  // Only a ledger keeps the line, and it is in memory that another core wrote.
  const int64_t line = context.is_saved ? batch.line_of(batch.records[row]) : 0;
  listener_.on_verdict({batch, row, context.side, verdict, context.watermark,
                        batch.numbers[0][row].or_zero(), batch.source, line});
}

Round& Shards::filling() {
  if (filling_) return *filling_;
  if (spare_.empty()) spare_.push_back(std::make_unique<Round>(kind_, count(), key_columns_));
  filling_ = std::move(spare_.back());
  spare_.pop_back();
  return *filling_;
}

void Shards::send() {
  constexpr size_t kMostRunning = 3;
  Round& round = *running_.emplace_back(std::move(filling_));
  for (size_t index = 0; index < count(); ++index) {
    auto task = std::make_shared<std::packaged_task<void()>>(
        [&round, index, &shard = shards_[index]] { round.work(index, shard); });
    round.running.push_back(task->get_future());
    sharding_.run(index, [task] { (*task)(); });
  }
  const auto is_ready = [](const std::future<void>& work) {
    return work.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  while (running_.size() > kMostRunning ||
         (!running_.empty() && std::ranges::all_of(running_[0]->running, is_ready)))
    finish_oldest();
}

void Shards::finish_oldest() {
  std::unique_ptr<Round> round = std::move(running_.front());
  running_.pop_front();
  for (const std::future<void>& work : std::exchange(round->running, {})) work.wait();
  merge(std::move(round));
}

void Shards::merge(std::unique_ptr<Round> round) {
  try {
    bytes_ = round->merge(listener_);
  } catch (...) {
    abandon();  // What came after the failure must never reach the listener.
    throw;
  }
  spare_.push_back(std::move(round));
}

void Shards::abandon() {
  for (const auto& round : std::exchange(running_, {})) {
    for (const std::future<void>& work : round->running) work.wait();
  }
  filling_.reset();
}

void Shards::drain() {
  // Below this, waking the threads takes longer than the work.
  constexpr size_t kLeastForThreads = 4096;
  pass_rows_on();  // A Recount's.
  if (filling_ && filling_->size() >= kLeastForThreads) send();
  while (!running_.empty()) finish_oldest();
  if (!filling_) return;
  for (size_t index = 0; index < count(); ++index) filling_->work(index, shards_[index]);
  merge(std::move(filling_));
}

std::deque<Shard>& Shards::each() {
  drain();
  return shards_;
}

Operator::All Shards::operators() {
  drain();
  return operators_;
}

size_t Shards::index_of(const Key& key) const {
  uint8_t group = 0;
  kind_.key_groups_of({&key, 1}, &group);
  return shard_of(group, count());
}

Shard& Shards::holding(const Key& key) { return each()[index_of(key)]; }

StateBytes Shards::recent_bytes() {
  if (!is_drained()) return bytes_;
  bytes_ = {};
  for (Shard& shard : shards_) {
    const StateBytes own = shard.recent_bytes();
    bytes_.open += own.open;
    bytes_.sealed += own.sealed;
  }
  return bytes_;
}

// The shards append to the same logs, so when one drops a log, all write their rows of it again.
void Shards::save(StateChanges& changes) {
  std::set<TableId> dropped;
  for (Shard& shard : each()) {
    shard.operation().prepare_save();
    shard.context().open.list_logs_to_drop(dropped);
  }
  changes.open.dropped.assign(dropped.begin(), dropped.end());
  for (Shard& shard : shards_) {
    shard.context().open.save(dropped, changes.open.appended);
    changes.sealed.append(shard.context().sealed.save());
  }
}

void Shards::restore(const std::vector<SavedRows>& log) {
  for (const SavedRows& saved : log) {
    if (saved.table.kind == TableId::Kind::seen_values) continue;  // The sequencer's.
    if (count() == 1) {
      shards_[0].context().open.restore(saved);
      continue;
    }
    std::vector<SavedRows> parts(count(), {saved.table, saved.width});
    for (SerialReader in(saved.rows); !in.done();) {
      const std::string_view key = in.text();
      const std::string_view cells = in.text();
      const auto owner = kind_.owner_of(saved.table, key);
      for (SavedRows& part : owner ? std::span(&parts[index_of(Key(*owner))], 1) : parts) {
        SerialWriter out(part.rows);
        out.text(key);
        out.text(cells);
      }
    }
    for (size_t index = 0; index < count(); ++index) {
      if (!parts[index].rows.empty()) shards_[index].context().open.restore(parts[index]);
    }
  }
}

}  // namespace wmark
