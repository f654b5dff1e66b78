#include "input/tables/memory_table.hpp"

namespace wmark {
namespace {

class KeptTable : public TableSource {
 public:
  KeptTable(std::shared_ptr<TableSource> origin,
            std::shared_ptr<const std::vector<TableChunk>> chunks)
      : origin_(std::move(origin)), chunks_(std::move(chunks)) {}

  const ArrowSchema& schema() override { return origin_->schema(); }
  Part next() override {
    if (next_ == chunks_->size()) return {};
    return [chunk = (*chunks_)[next_++]] { return std::vector{chunk}; };
  }

 private:
  std::shared_ptr<TableSource> origin_;
  std::shared_ptr<const std::vector<TableChunk>> chunks_;
  size_t next_ = 0;
};

}  // namespace

std::shared_ptr<TableSource> MemoryTable::replay() {
  if (!kept_) kept_ = std::make_shared<const std::vector<TableChunk>>(rows_->read_all());
  return std::make_shared<KeptTable>(rows_, kept_);
}

}  // namespace wmark
