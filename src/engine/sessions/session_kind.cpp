#include "engine/sessions/session_kind.hpp"

#include "engine/sessions/session_operator.hpp"

namespace wmark {
namespace {

// Any watermark advance may seal a session in some shard, so every advance releases corrections.
class SessionSchedule final : public BarrierSchedule {
 public:
  [[nodiscard]] Time next_barrier(Watermark watermark) const override { return watermark.time + 1; }
  [[nodiscard]] bool releases_corrections(Watermark /*watermark*/,
                                          const std::function<Time()>& /*next_seal*/) override {
    return true;
  }
};

class SessionKind final : public OperatorKind {
 public:
  using OperatorKind::OperatorKind;

  [[nodiscard]] std::unique_ptr<Operator> make_operator(OperatorContext& context) const override {
    return std::make_unique<SessionOperator>(context, shape_);
  }
  [[nodiscard]] std::unique_ptr<BarrierSchedule> make_schedule() const override {
    return std::make_unique<SessionSchedule>();
  }

  [[nodiscard]] bool merges_windows() const override { return true; }
  // An open session that will replace published ones comes as a correction.
  [[nodiscard]] std::optional<Window> open_range_of(const Row& row) const override {
    return row.kind == RowKind::correction ? row.window : OperatorKind::open_range_of(row);
  }
};

}  // namespace

std::unique_ptr<OperatorKind> make_session_kind(const JobShape& shape) {
  return std::make_unique<SessionKind>(shape);
}

}  // namespace wmark
