#include "job/fed_job.hpp"

namespace wmark {
FedJob::FedJob(StreamJob job, Output& out, const Environment& environment)
    : SequencerFeed(false),
      out_(out),
      environment_(environment),
      job_(std::move(job)),
      rows_(make_row_writer(out, job_.engine.shape, {job_.style})),
      engine_(job_, job_.engine, *this) {
  sequencer().set_wall_clock(wall_clock());
  engine_->start();
}

template <typename Change>
void FedJob::change_engine(Change change) {
  if (fault_)
    throw Error(fault_->kind(), "the job cannot go on after this: " + std::string(fault_->what()));
  try {
    change();
  } catch (const Error& error) {
    fault_ = error;
    throw;
  }
}

void FedJob::on_events(const Events& events, size_t /*side*/) {
  for (const std::vector<Decimal>& numbers : events.batch->numbers) {
    for (const Decimal number : std::span(numbers).subspan(events.begin, events.size()))
      magnitude_ += (static_cast<UInt128>(number.or_zero().abs().units()) >> 64) + 1;
  }
  if (fault_ || magnitude_ < Decimal::kMaxUnits >> 64) {
    change_engine([&] { engine_->add(events); });
    return;
  }
  // A sum might overflow, so each event is tried first.
  for (size_t row = events.begin; row < events.end; ++row) {
    change_engine([&] { engine_->drain(); });
    engine_->check_sums(*events.batch, row);
    change_engine([&] { engine_->add({events.batch, row, row + 1}); });
  }
}

void FedJob::add(std::unique_ptr<TableSource> table) {
  const Notify tell_once = [this](const std::string& message) {
    if (told_.insert(message).second) environment_.notify(message);
  };
  InputOptions options = job_.input;
  options.sources = {InputSource("<batch>", std::move(table))};
  bad_records_.emplace(job_.bad_records.skips);
  Input input(std::move(options), tell_once);
  input.survey().assume_seen(fields_seen_);
  for (bool has_more = true; has_more;) {
    environment_.throw_if_stopped();
    change_engine([&] { sequencer().set_wall_clock(wall_clock()); });
    has_more = input.pump(*this, 100 * kMillisecond);
    change_engine([&] {
      if (!has_more) engine_->drain();
      // The caller cannot tell how much of its table has counted, so the job ends here.
      if (const auto too_large = engine_.memory_fault()) throw Error(*too_large);
    });
  }
  fields_seen_ = input.survey().fields_seen();
  input.survey().check_fields();
  bad_records_->report(environment_.notify);
  if (!input.survey().disorder().empty()) environment_.notify(input.survey().disorder());
  flush();
}

void FedJob::publish_corrections() {
  change_engine([&] { engine_->publish_corrections(); });
  flush();
}

void FedJob::seal_through(Time time) {
  change_engine([&] { engine_->seal_through(time); });
  flush();
}

void FedJob::finish() {
  change_engine([&] { engine_->seal_everything(); });
  flush();
}

void FedJob::flush() {
  rows_->flush();
  out_.flush();
}

void FedJob::on_bad_record(const Batch& batch, const BadRecord& bad) {
  bad_records_->take(batch, bad);
  engine_->count_bad_record();
}

void FedJob::on_file_end() {
  change_engine([&] { SequencerFeed::on_file_end(); });
}

}  // namespace wmark
