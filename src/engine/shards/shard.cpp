#include "engine/shards/shard.hpp"

namespace wmark {

void Shard::add(const SequencedEvents& input) {
  context_.side = input.side;
  context_.watermark = input.watermarks[0];
  operator_->add(input);
  events_since_measured_ += input.events.size();
  context_.sealed.make_room();
}

void Shard::meet(const Barrier& barrier) {
  using enum Barrier::Kind;
  context_.clock = barrier.clock;
  if (barrier.kind == clock) return;
  if (barrier.kind == silence) {
    operator_->note_silence(barrier.silent_from, barrier.watermark.time);
    return;
  }
  context_.watermark = barrier.watermark;
  barrier.kind == corrections ? operator_->publish_corrections()
                              : operator_->seal(barrier.kind == seal_with_corrections);
  context_.sealed.make_room();
}

size_t Shard::open_bytes() const { return context_.open.bytes() + operator_->private_bytes(); }

StateBytes Shard::recent_bytes() {
  constexpr size_t kEventsPerTable = 16;
  if (events_since_measured_ > events_between_measures_) {
    measured_bytes_ = open_bytes();
    events_since_measured_ = 0;
    events_between_measures_ =
        kEventsPerTable * context_.open.count() + operator_->cost_of_measuring();
  }
  return {measured_bytes_, context_.sealed.bytes()};
}

}  // namespace wmark
