#include "input/decode_pipeline.hpp"

#include <algorithm>
#include <utility>

namespace wmark {

DecodePipeline::DecodePipeline(Source source, const ReadOptions& options)
    : source_(std::move(source)), options_(options) {
  if (is_live()) start_workers(options_.threads);
}

DecodePipeline::~DecodePipeline() {
  is_over_ = true;
  if (source_.cancel) source_.cancel();
  changed_.ring();
  workers_.clear();
}

DecodePipeline::State DecodePipeline::advance() {
  for (;;) {
    const uint64_t seen = changed_.rings();
    const State state = take_next();
    // A small file is over before threads would have paid for themselves.
    if (state == State::ready && ++delivered_ == 3 && !is_live()) {
      start_workers(options_.threads - 1);
    }
    if (state == State::ready || state == State::ended || is_live()) return state;
    if (!produce(decoder_, role_)) changed_.wait_briskly(seen, kSecond);
  }
}

DecodePipeline::State DecodePipeline::take_next() {
  if (current_) current_->decoded.block.window.reset();
  {
    const std::scoped_lock lock(mutex_);
    if (current_) spare_.push_back(std::move(current_));
    if (in_order_.empty() || !in_order_.front()->is_read) return State::starved;
    const Slot& next = *in_order_.front();
    if (!next.is_done) return State::decoding;
    if (next.failure) std::rethrow_exception(next.failure);
    if (next.is_end) return State::ended;
    current_ = std::move(in_order_.front());
    in_order_.pop_front();
    // Workers that found no room sleep until half of it is free again.
    if (in_order_.size() > most_slots() / 2) return State::ready;
  }
  changed_.ring();
  return State::ready;
}

void DecodePipeline::start_workers(size_t count) {
  const bool has_sole_reader = count > 0 && !is_live() && reader_->is_archive();
  if (has_sole_reader) role_ = Role::only_decodes;
  for (size_t worker = 0; worker < count; ++worker) {
    const Role role = has_sole_reader && worker == 0 ? Role::sole_reader : role_;
    workers_.emplace_back([this, role] { work(role); });
  }
}

void DecodePipeline::work(Role role) {
  std::unique_ptr<Decoder> decoder;
  for (uint64_t seen = changed_.rings(); !is_over_; seen = changed_.rings()) {
    if (produce(decoder, role)) continue;
    if (is_live() || is_full()) {
      changed_.wait(seen, kHour);
    } else {
      changed_.wait_briskly(seen, kHour);
    }
  }
}

bool DecodePipeline::is_full() {
  const std::scoped_lock lock(mutex_);
  return in_order_.size() >= most_slots();
}

DecodePipeline::Slot* DecodePipeline::claim_slot() {
  const std::scoped_lock lock(mutex_);
  if (is_reading_ || is_over_ || in_order_.size() >= most_slots()) return nullptr;
  if (spare_.empty()) spare_.push_back(std::make_unique<Slot>());
  Slot& slot = *in_order_.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  slot.is_read = slot.is_done = false;
  is_reading_ = true;
  return &slot;
}

DecodePipeline::Slot* DecodePipeline::claim_undecoded() {
  const std::scoped_lock lock(mutex_);
  for (const auto& slot : in_order_) {
    if (std::exchange(slot->awaits_decoder, false)) return slot.get();
  }
  return nullptr;
}

void DecodePipeline::attempt(Slot& slot, const std::function<void()>& step,
                             const std::function<void()>& announce) {
  try {
    step();
  } catch (...) {
    slot.failure = std::current_exception();
  }
  {
    const std::scoped_lock lock(mutex_);
    if (slot.is_end || slot.failure) is_over_ = true;
    announce();
  }
  changed_.ring();
}

bool DecodePipeline::produce(std::unique_ptr<Decoder>& decoder, Role role) {
  Slot* slot = role == Role::only_decodes ? nullptr : claim_slot();
  if (slot != nullptr) {
    const auto read = [&] {
      if (reader_ == nullptr) reader_ = &source_.open();
      slot->is_end = !reader_->read(slot->decoded.block);
    };
    attempt(*slot, read, [&] {
      slot->is_read = true;
      slot->awaits_decoder = role == Role::sole_reader;
      is_reading_ = false;
    });
    if (role == Role::sole_reader) return true;
  } else if (role != Role::reads_and_decodes) {
    slot = claim_undecoded();
  }
  if (slot == nullptr) return false;
  const auto decode_block = [&] {
    if (slot->is_end || slot->failure) return;
    if (!decoder) decoder = std::make_unique<Decoder>(format(), options_);
    decode(slot->decoded, *decoder);
  };
  attempt(*slot, decode_block, [&] { slot->is_done = true; });
  if (is_live()) source_.news->ring();
  return true;
}

void DecodePipeline::decode(DecodedBlock& decoded, Decoder& decoder) const {
  Batch& batch = decoded.batch;
  batch.source = source_.name;
  batch.header = format().header;
  batch.text = decoded.block.text;
  decoded.lines = decoder.decode(batch);
  decoded.block.check_intact();
  decoded.may_be_unfinished = decoded.block.is_unfinished(format(), batch);
  decoded.note_fields(decoder);
}

void DecodedBlock::note_fields(const Decoder& decoder) {
  fields_present = decoder.fields_present();
  field_names.clear();
  if (batch.size() > 0 && std::ranges::count(fields_present, false) > 0)
    field_names = decoder.field_names(batch.text_of(batch.records[0]));
}

}  // namespace wmark
