#include "engine/partitions.hpp"

namespace wmark {

std::string partition_name(const Partition& partition) {
  return split_key(partition.name, 1)[0].value_or("null");
}

Partitions::Id Partitions::add(Partition partition) {
  const auto id = names_.add(Key(partition.name));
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

void Partitions::wake(Id id) {
  all_[id].state = Partition::State::active;
  enter_heaps(id);
}

void Partitions::enter_heaps(Id id) {
  if ((heap_flags_[id] & kInByNewest) == 0) by_newest_.emplace(all_[id].newest, id);
  if ((heap_flags_[id] & kInByHeard) == 0) by_heard_.emplace(all_[id].last_heard, id);
  heap_flags_[id] = kInByNewest | kInByHeard;
}

const Partition* Partitions::top(Heap& heap, Time Partition::*value, uint8_t flag) {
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
