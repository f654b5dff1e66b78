#include "job/row_follower.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "job/tracked_file.hpp"
#include "ledger/ledger.hpp"

namespace wmark {
namespace {

void check_same_format(const std::string& path, OutputFormat format) {
  std::string start(5, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  const std::array starts{std::string_view("{\"kin"), std::string_view("kind "),
                          std::string_view("kind,")};
  const auto* const held = std::ranges::find(starts, start);
  if (held == starts.end() || static_cast<OutputFormat>(held - starts.begin()) == format) return;
  throw Error(ErrorKind::usage,
              path + " holds rows in another --format; give the same, or another file");
}

class TextFollower : public RowFollower {
 public:
  TextFollower(const StreamJob& job, Output& console)
      : ledger_(job.ledger->path, Ledger::View::moving),
        out_(&console),
        sent_(ledger_.checkpoint().last_sequence) {
    if (job.rows_to != "-") {
      out_ = &file_.emplace(job.rows_to, ledger_).out();
      if (file_->out().stamp().size > 0) check_same_format(job.rows_to, job.style.format);
      sent_ = file_->last_sequence();
      position_ = file_->first_position();
    }
    rows_ = make_row_writer(*out_, ledger_.shape(),
                            {job.style, false, position_ && position_->length > 0});
  }

  void catch_up() override {
    const int64_t sent_before = sent_;
    ledger_.for_each_publication_after(sent_, [&](const Publication& publication) {
      sent_ = publication.last_sequence;
      if (publication.kind != RowKind::missed)
        ledger_.for_each_row(publication, [&](const Row& row) { rows_->write(row); });
    });
    if (sent_ == sent_before) return;
    rows_->flush();
    out_->flush();
    if (file_) position_ = file_->make_durable(sent_);
  }

  // Even if the run has made no rows, an older file of the same name must be replaced.
  void wait_until_sent(int64_t /*sequence*/) override {
    if (file_ && position_->length == 0) position_ = file_->make_durable(sent_);
  }

  [[nodiscard]] std::optional<OutputPosition> position() const override {
    return position_ ? std::optional(position_->saved()) : std::nullopt;
  }

 private:
  Ledger ledger_;
  std::optional<TrackedFile> file_;
  Output* out_;
  std::unique_ptr<RowWriter> rows_;
  int64_t sent_;
  std::optional<FileOutputPosition> position_;
};

}  // namespace

std::unique_ptr<RowFollower> make_row_follower(const StreamJob& job, Output& console) {
  if (is_kafka(job.rows_to)) return make_kafka_follower(job);
  return std::make_unique<TextFollower>(job, console);
}

}  // namespace wmark
