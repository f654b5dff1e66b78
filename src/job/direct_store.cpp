#include <deque>
#include <optional>

#include "core/task_thread.hpp"
#include "engine/row_buffer.hpp"
#include "job/job_engine.hpp"
#include "job/store.hpp"
#include "output/latest_row_writer.hpp"
#include "output/parallel_row_writer.hpp"
#include "output/whole_file.hpp"

namespace wmark {
namespace {

class DirectStore : public Store {
 public:
  DirectStore(const StreamJob& job, Output& console) : job_(job), console_(console) {}

  void begin(Engine& engine, Input& input) override {
    engine_ = &engine;
    survey_ = &input.survey();
    is_live_ = input.is_live();
    const bool needs_whole_file = job_.style.is_parquet && job_.rows_to != "-";
    Output& out =
        needs_whole_file ? whole_file_.emplace(job_.rows_to).out() : open_side_file(job_.rows_to);
    // Formatting is at most a quarter of the work.
    const size_t threads = job_.input.files.read.threads;
    rows_ = make_parallel_row_writer(out, job_.engine.shape, {job_.style}, threads / 4);
    if (!job_.emits_latest) return;
    auto latest = std::make_unique<LatestRowWriter>(std::move(rows_), threads);
    latest_ = latest.get();
    rows_ = std::move(latest);
  }

  Output& open_side_file(const std::string& path) override {
    if (path == "-") return console_;
    Output& file = files_.emplace_back(path, Output::Mode::append);
    file.replace_on_flush();
    return file;
  }

  void add_rows(const RowBuffer& rows) override {
    constexpr size_t kBytesPerHandover = 256 << 10;
    if (rows.count(RowKind::missed) > 0) {
      // Those are for the summary, and only a ledger keeps them.
      rows.for_each([&](const Row& row) {
        if (row.kind != RowKind::missed) waiting_.add(row);
      });
    } else {
      waiting_.append(rows);
    }
    if (waiting_.bytes() < kBytesPerHandover) return;
    // A field that has not come may be misspelt, and then no row should have been written.
    constexpr size_t kMostBytesHeld = 32 << 20;
    if ((is_live_ || waiting_.bytes() < kMostBytesHeld) && survey_->missing_field()) return;
    // Formatting rows takes about as long as making them, so it has a thread of its own.
    if (!writing_) writing_.emplace(4);
    const auto full = std::make_shared<RowBuffer>(std::exchange(waiting_, {}));
    waiting_.reserve_like(*full);
    writing_->add([this, full] { rows_->write_all(*full); });
  }

  void keep_up() override {
    if (is_live_ && engine_->records_read() > 0) flush();
    check_memory();
  }

  void hold(const std::string& /*doubt*/) override { check_memory(); }

  void set_obstacle(const std::string& cause) override { has_read_all_ = cause.empty(); }

  void finish() override {
    flush();
    // A job that was stopped also comes here, and its rows must not pass for the whole result.
    if (!has_read_all_) return;
    rows_->finish();
    console_.flush();
    if (whole_file_) whole_file_->commit();
  }

 private:
  void check_memory() const {
    if (latest_ == nullptr || latest_->bytes() <= job_.memory_limit) return;
    throw Error(ErrorKind::failure,
                "the rows that --emit latest holds until the end outgrew --memory of " +
                    describe_memory(job_.memory_limit) +
                    "; run the job with --ledger and --final, and then use `wm show`");
  }

  void flush() {
    if (writing_) writing_->wait_until_idle();
    rows_->write_all(std::exchange(waiting_, {}));
    rows_->flush();
    for (Output& file : files_) file.flush();
    console_.flush();
  }

  const StreamJob& job_;
  std::deque<Output> files_;
  std::optional<WholeFile> whole_file_;
  Output& console_;
  std::unique_ptr<RowWriter> rows_;
  const LatestRowWriter* latest_ = nullptr;  // `rows_`, under --emit latest.
  const Engine* engine_ = nullptr;
  const Survey* survey_ = nullptr;

  bool is_live_ = false;
  bool has_read_all_ = false;
  RowBuffer waiting_;
  std::optional<TaskThread> writing_;
};

}  // namespace

std::unique_ptr<Store> make_direct_store(const StreamJob& job, Output& console) {
  return std::make_unique<DirectStore>(job, console);
}

}  // namespace wmark
