#include <deque>
#include <optional>

#include "job/store.hpp"
#include "ledger/page_archive.hpp"

namespace wmark {
namespace {

class DirectStore : public Store {
 public:
  DirectStore(const StreamJob& job, Output& console) : job_(job), rows_out_(&console) {}

  void resume(EngineSpec& /*spec*/, SavedState& /*state*/, InputOptions& input) override {
    // A followed file is known by its content after rotation, even with no ledger.
    if (input.files.follow) input.files.history = &history_;
  }

  void begin(Engine& engine, Input& input) override {
    sealed_ = &engine.context().sealed;
    is_live_ = input.is_live();
    if (job_.rows_to != "-") rows_out_ = &open_side_file(job_.rows_to);
    rows_ = make_row_writer(*rows_out_, job_.engine.shape, {job_.style});
  }

  Output& open_side_file(const std::string& path) override { return files_.emplace_back(path); }

  void add_row(const Row& row) override { rows_->write(row); }

  void keep_up() override {
    if (is_live_) finish();
    if (sealed_->bytes() <= job_.sealed_memory_limit) return;
    if (!spill_) sealed_->use_archive(spill_.emplace().archive());
    spill_->apply(sealed_->save());
    sealed_->shrink_to(job_.sealed_memory_limit / 4 * 3, 0);
  }

  void finish() override {
    rows_->flush();
    for (Output& file : files_) file.flush();
    rows_out_->flush();
  }

 private:
  const StreamJob& job_;
  std::deque<Output> files_;
  Output* rows_out_;
  std::unique_ptr<RowWriter> rows_;
  SourceHistory history_;
  SealedTables* sealed_ = nullptr;
  std::optional<TemporaryArchive> spill_;
  bool is_live_ = false;
};

}  // namespace

std::unique_ptr<Store> make_direct_store(const StreamJob& job, Output& console) {
  return std::make_unique<DirectStore>(job, console);
}

}  // namespace wmark
