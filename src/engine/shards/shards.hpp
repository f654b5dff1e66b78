#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "engine/shards/round.hpp"

namespace wmark {

// How an engine divides its work. The caller owns the threads.
struct Sharding {
  size_t shards = 1;
  size_t round_size = size_t{1} << 15;  // In events and barriers.
  // Runs one shard's tasks in order, on any thread. It is needed if there are several shards.
  std::function<void(size_t shard, std::function<void()> task)> run;
};

// All the shards of a job, behind the interface of one. Every call is on the sequencer's thread,
// and so is every call of the listener.
//
// A single shard works at once, on the caller's batch. Several work on Rounds, so their output
// comes during a later call. A round that `drain` cuts short is worked on the caller's thread, so
// a job with few events starts no thread.
class Shards final : private OperatorListener {
 public:
  Shards(const OperatorKind& kind, size_t key_columns, Sharding sharding, EngineListener& listener);
  ~Shards() override;

  void add(const SequencedEvents& input);
  void add(const Barrier& barrier);

  // Waits until the listener has had all the output so far.
  void drain();
  [[nodiscard]] bool is_drained() const { return running_.empty() && !filling_; }

  // These drain first.
  [[nodiscard]] std::deque<Shard>& each();
  [[nodiscard]] Operator::All operators();
  [[nodiscard]] Shard& holding(const Key& key);
  void save(StateChanges& changes);

  void restore(const std::vector<SavedRows>& log);

  [[nodiscard]] size_t count() const { return shards_.size(); }
  // As of the last round that has ended.
  [[nodiscard]] StateBytes recent_bytes();

 private:
  [[nodiscard]] size_t index_of(const Key& key) const;
  Round& filling();
  void send();
  void finish_oldest();
  void merge(std::unique_ptr<Round> round);
  void abandon();

  // For a single shard.
  template <typename Work>
  void work_at_once(Work work);
  void pass_rows_on();
  void on_rows() override;
  void on_verdict(const Batch& batch, size_t row, Verdict verdict) override;

  const OperatorKind& kind_;
  size_t key_columns_;
  Sharding sharding_;
  EngineListener& listener_;
  std::deque<Shard> shards_;
  std::vector<Operator*> operators_;

  std::unique_ptr<Round> filling_;
  std::deque<std::unique_ptr<Round>> running_;  // The oldest first.
  std::vector<std::unique_ptr<Round>> spare_;
  StateBytes bytes_;
  size_t whole_rows_ = 0;  // Of a single shard's `rows`, those that it has announced.
};

}  // namespace wmark
