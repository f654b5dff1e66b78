#include "engine/windows/assembler.hpp"

namespace wmark {
namespace {

class GrowingAssembler : public Assembler {
 public:
  GrowingAssembler(OpenTables& tables, const CellLayout& layout)
      : tables_(tables), layout_(layout) {}

  StateTable& assemble(Window window) override {
    const auto slice = tables_.first(TableId::Kind::slice);
    const auto total = tables_.first(TableId::Kind::total);
    if (!slice || slice.id.time != window.end) return *total.table;

    StateTable arrived = tables_.take(slice.id);
    if (!total) return tables_.add({TableId::Kind::total, slice.id.detail}, std::move(arrived));
    for (StateTable::Index row = 0; row < arrived.size(); ++row) {
      const auto into = total.table->find_or_add(arrived.key(row), layout_.empty());
      layout_.merge(total.table->change(into), arrived.read(row));
    }
    return *total.table;
  }

  bool move_on(Window assembled, Window /*next*/) override {
    const TableId total = tables_.first(TableId::Kind::total).id;
    if (total.time == assembled.end) tables_.take(total);
    return total.time != assembled.end;
  }

  bool resume(Watermark /*watermark*/) override {
    return static_cast<bool>(tables_.first(TableId::Kind::total));
  }

  [[nodiscard]] size_t private_bytes() const override { return 0; }

 private:
  OpenTables& tables_;
  const CellLayout& layout_;
};

}  // namespace

std::unique_ptr<Assembler> make_growing_assembler(OpenTables& tables, const CellLayout& layout) {
  return std::make_unique<GrowingAssembler>(tables, layout);
}

}  // namespace wmark
