#include "engine/partitions.hpp"

namespace wmark {

std::string partition_name(const Partition& partition) {
  return split_key(partition.name, 1)[0].value_or("null");
}

Partitions::Id Partitions::add(Partition partition) {
  const auto id = names_.add(Key(partition.name));
  if (partition.state == Partition::State::idle) idle_newest_.insert(partition.newest);
  name_bytes_ += partition.name.size();
  all_.push_back(std::move(partition));
  heap_flags_.push_back(0);
  enter_heaps(id);
  return id;
}

void Partitions::restart_silence(Time now) {
  by_heard_ = {};
  for (Id id = 0; id < all_.size(); ++id) {
    all_[id].last_heard = now;
    by_heard_.emplace(now, id);
    heap_flags_[id] |= kInByHeard;
  }
}

size_t Partitions::bytes() const {
  constexpr size_t kBytesPerNode = 48;
  return all_.capacity() * sizeof(Partition) + name_bytes_ + names_.bytes() +
         (by_newest_.size() + by_heard_.size()) * sizeof(Entry) +
         idle_newest_.size() * kBytesPerNode;
}

void Partitions::set_state(Id id, Partition::State state) {
  Partition& partition = all_[id];
  if (std::exchange(partition.state, state) == Partition::State::idle)
    idle_newest_.erase(idle_newest_.find(partition.newest));
  if (state == Partition::State::idle) idle_newest_.insert(partition.newest);
}

void Partitions::wake(Id id, Time event_time) {
  set_state(id, Partition::State::active);
  all_[id].newest = std::max(all_[id].newest, event_time);
  enter_heaps(id);
}

void Partitions::enter_heaps(Id id) {
  if ((heap_flags_[id] & kInByNewest) == 0) by_newest_.emplace(all_[id].newest, id);
  if ((heap_flags_[id] & kInByHeard) == 0) by_heard_.emplace(all_[id].last_heard, id);
  heap_flags_[id] = kInByNewest | kInByHeard;
}

const Partition* Partitions::top(Heap& heap, Time Partition::* value, uint8_t flag) {
  while (!heap.empty()) {
    const auto [recorded, id] = heap.top();
    const Partition& partition = all_[id];
    const bool is_active = partition.state == Partition::State::active;
    if (is_active && recorded == partition.*value) return &partition;
    heap.pop();
    if (is_active) {
      heap.emplace(partition.*value, id);
    } else {
      heap_flags_[id] &= static_cast<uint8_t>(~flag);
    }
  }
  return nullptr;
}

}  // namespace wmark
