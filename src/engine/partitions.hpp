#pragma once

#include <queue>
#include <set>
#include <string>
#include <vector>

#include "core/time.hpp"
#include "engine/state/key_table.hpp"

namespace wmark {

struct Partition {
  enum class State : uint8_t { active, idle, finished };

  std::string name;
  Time newest = kNoTime;
  Time last_heard = 0;  // On the idle-timeout clock.
  State state = State::active;
};

[[nodiscard]] constexpr std::string_view name_of(Partition::State state) {
  return std::array{"active", "idle", "finished"}[static_cast<size_t>(state)];
}

// The partition's name for display.
[[nodiscard]] std::string partition_name(const Partition& partition);

// Tracks each partition's progress. An update is O(1), or O(log n) for the slowest partition: the
// two heaps are lazy, and a stale entry is refreshed only when it reaches the top.
class Partitions {
 public:
  using Id = uint32_t;

  Id find_or_add(const Key& name, Time now) {
    const Id known = names_.find(name);
    return known != KeyTable::kAbsent ? known : add({std::string(name.text()), kNoTime, now});
  }
  Id add(Partition partition);

  // Records an event from partition `id`. Returns true if `slowest()` may have changed.
  bool hear(Id id, Time event_time, Time now) {
    Partition& partition = all_[id];
    partition.last_heard = now;
    const bool is_newer = event_time > partition.newest;
    if (partition.state != Partition::State::active) [[unlikely]] {
      wake(id, event_time);
      return true;
    }
    if (is_newer) partition.newest = event_time;
    return is_newer && by_newest_.top().second == id;
  }

  // Resets every partition's idle timer to `now`, for a newly started clock.
  void restart_silence(Time now);

  void set_idle(Id id) { set_state(id, Partition::State::idle); }
  void set_finished(Id id) { set_state(id, Partition::State::finished); }

  [[nodiscard]] bool has_idle() const { return !idle_newest_.empty(); }
  // The newest time of the idle partition that is furthest behind.
  [[nodiscard]] Time slowest_idle() const { return *idle_newest_.begin(); }

  // These return null if none is active.
  const Partition* slowest() { return top(by_newest_, &Partition::newest, kInByNewest); }
  const Partition* longest_silent() { return top(by_heard_, &Partition::last_heard, kInByHeard); }

  [[nodiscard]] Id id_of(const Partition& partition) const {
    return static_cast<Id>(&partition - all_.data());
  }
  [[nodiscard]] const std::vector<Partition>& all() const { return all_; }
  [[nodiscard]] size_t bytes() const;

 private:
  using Entry = std::pair<Time, Id>;
  using Heap = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;
  static constexpr uint8_t kInByNewest = 1;
  static constexpr uint8_t kInByHeard = 2;

  void set_state(Id id, Partition::State state);
  void wake(Id id, Time event_time);
  void enter_heaps(Id id);
  const Partition* top(Heap& heap, Time Partition::* value, uint8_t flag);

  std::vector<Partition> all_;
  std::vector<uint8_t> heap_flags_;
  KeyTable names_;
  Heap by_newest_;
  Heap by_heard_;
  std::multiset<Time> idle_newest_;
  size_t name_bytes_ = 0;
};

}  // namespace wmark
