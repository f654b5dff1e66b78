#include "embed/fed_job.hpp"

#include "cli/commands/commands.hpp"
#include "cli/parser.hpp"
#include "cli/run_request.hpp"
#include "input/tables/catalog.hpp"

namespace wmark {
namespace {

constexpr const char* kFedTableName = "<batch>";

StreamJob read_fed_job(std::vector<std::string> flags, const Console& console) {
  flags.emplace_back(kFedTableName);
  const Arguments arguments = parse_arguments(run_command(), std::move(flags));
  for (const char* flag : {"ledger", "output", "summary", "late-out", "bad-out", "follow",
                           "order-by", "memory", "listen"}) {
    if (arguments.has(flag)) throw_usage(std::string("a Job has no --") + flag + "; use run");
  }
  StreamJob job = read_run_flags(arguments, console);
  if (job.input.sources.size() > 1) throw_usage("a Job takes only flags");
  if (job.engine.watermark.idle_timeout && !job.engine.replays) {
    throw_usage("a Job cannot tell silence from a busy caller, so --idle-timeout needs --replay");
  }
  return job;
}

}  // namespace

FedJob::FedJob(std::vector<std::string> flags, Console& console)
    : console_(console),
      job_(read_fed_job(std::move(flags), console)),
      rows_(make_row_writer(console.out, job_.engine.shape, {job_.style})) {
  engine_.emplace(job_.engine, static_cast<EngineListener&>(*this));
  engine_->set_wall_clock(wall_clock());
  engine_->start();
}

void FedJob::add(std::unique_ptr<TableSource> table) {
  const Notify tell_once = [this](const std::string& message) {
    if (told_.insert(message).second) console_.environment.notify(message);
  };
  const MountedTable mounted(kFedTableName, std::move(table));
  bad_records_.emplace(job_.bad_records.skips, nullptr);
  Input input(job_.input, tell_once);
  input.survey().assume_seen(fields_seen_);
  do {
    console_.environment.throw_if_stopped();
    engine_->set_wall_clock(wall_clock());
  } while (input.pump(*this, 100 * kMillisecond));
  fields_seen_ = input.survey().fields_seen();
  input.survey().check_fields();
  bad_records_->report(console_.environment.notify);
  if (!input.survey().disorder().empty()) console_.environment.notify(input.survey().disorder());
  flush();
}

void FedJob::publish_corrections() {
  engine_->publish_corrections();
  flush();
}

void FedJob::seal_through(Time time) {
  engine_->seal_through(time);
  flush();
}

void FedJob::finish() {
  engine_->seal_everything();
  flush();
}

void FedJob::flush() {
  rows_->flush();
  console_.out.flush();
}

void FedJob::on_bad_record(const Batch& batch, const BadRecord& bad) {
  bad_records_->take(batch, bad);
  engine_->count_bad_record();
}

void FedJob::on_file_end() {
  engine_->steer([](WatermarkTracker& tracker) { tracker.end_file(); });
}

}  // namespace wmark
