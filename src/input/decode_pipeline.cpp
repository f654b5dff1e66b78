#include "input/decode_pipeline.hpp"

#include <algorithm>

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
    if (!produce(decoder_)) changed_.wait_briskly(seen, kSecond);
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
  }
  changed_.ring();
  return State::ready;
}

void DecodePipeline::start_workers(size_t count) {
  for (size_t worker = 0; worker < count; ++worker) workers_.emplace_back([this] { work(); });
}

void DecodePipeline::work() {
  std::unique_ptr<Decoder> decoder;
  for (uint64_t seen = changed_.rings(); !is_over_; seen = changed_.rings()) {
    if (produce(decoder)) continue;
    if (is_live()) {
      changed_.wait(seen, kHour);
    } else {
      changed_.wait_briskly(seen, kHour);
    }
  }
}

DecodePipeline::Slot* DecodePipeline::claim_slot() {
  const std::scoped_lock lock(mutex_);
  if (is_reading_ || is_over_ || in_order_.size() >= options_.threads * 2 + 4) return nullptr;
  if (spare_.empty()) spare_.push_back(std::make_unique<Slot>());
  Slot& slot = *in_order_.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  slot.is_read = slot.is_done = false;
  is_reading_ = true;
  return &slot;
}

bool DecodePipeline::produce(std::unique_ptr<Decoder>& decoder) {
  Slot* const slot = claim_slot();
  if (slot == nullptr) return false;
  const auto attempt = [&](const auto& step, const auto& announce) {
    try {
      step();
    } catch (...) {
      slot->failure = std::current_exception();
    }
    {
      const std::scoped_lock lock(mutex_);
      if (slot->is_end || slot->failure) is_over_ = true;
      announce();
    }
    changed_.ring();
  };
  attempt(
      [&] {
        if (reader_ == nullptr) reader_ = &source_.open();
        slot->is_end = !reader_->read(slot->decoded.block);
      },
      [&] {
        slot->is_read = true;
        is_reading_ = false;
      });
  attempt(
      [&] {
        if (slot->is_end || slot->failure) return;
        if (!decoder) decoder = std::make_unique<Decoder>(format(), options_);
        decode(slot->decoded, *decoder);
      },
      [&] { slot->is_done = true; });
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
  decoded.may_be_unfinished =
      decoded.block.may_be_unfinished && !(format().records_show_their_end && batch.bad.empty());
  decoded.fields_present = decoder.fields_present();
  decoded.field_names.clear();
  if (batch.size() > 0 && std::ranges::count(decoded.fields_present, false) > 0) {
    decoded.field_names = decoder.field_names(batch.text_of(batch.records[0]));
  }
}

}  // namespace wmark
