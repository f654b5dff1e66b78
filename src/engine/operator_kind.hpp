#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/operator.hpp"
#include "plan/job_shape.hpp"

namespace wmark {

// Tells the sequencer's thread where an operator needs barriers, without a look at any shard.
class BarrierSchedule {
 public:
  BarrierSchedule() = default;
  BarrierSchedule(const BarrierSchedule&) = delete;
  BarrierSchedule& operator=(const BarrierSchedule&) = delete;
  virtual ~BarrierSchedule() = default;

  // The first watermark after this one at which any group could have a seal.
  [[nodiscard]] virtual Time next_barrier(Watermark watermark) const = 0;
  // Whether pending corrections go out at the barrier for this watermark. `next_seal` gives the
  // least Operator::next_seal, and has to wait for every shard.
  [[nodiscard]] virtual bool releases_corrections(Watermark watermark,
                                                  const std::function<Time()>& next_seal) = 0;
  // Shows it the events, so that it seldom needs `next_seal`.
  virtual void sample(const SequencedEvents& /*input*/) {}
};

// An event that came late, as a ledger keeps it.
struct LateEvidence {
  std::string_view group;
  std::string_view id;
  Time event_time = 0;
  Watermark watermark;
};

// What holds for an operator whatever its state: how its groups divide among shards, and what its
// rows mean. Code outside the operator asks this, and never which operator it has.
class OperatorKind {
 public:
  // `shape` must outlive the result, which is for one thread.
  [[nodiscard]] static std::unique_ptr<OperatorKind> of(const JobShape& shape);

  explicit OperatorKind(const JobShape& shape) : shape_(shape) {}
  OperatorKind(const OperatorKind&) = delete;
  OperatorKind& operator=(const OperatorKind&) = delete;
  virtual ~OperatorKind() = default;

  [[nodiscard]] virtual std::unique_ptr<Operator> make_operator(OperatorContext& context) const = 0;
  [[nodiscard]] virtual std::unique_ptr<BarrierSchedule> make_schedule() const = 0;
  // The earliest time at which an event can still change a row, or kNoTime if there is no bound.
  [[nodiscard]] virtual Time first_changeable(const LateRules& /*rules*/,
                                              Watermark /*watermark*/) const {
    return kNoTime;
  }

  // Sharding.

  // The fields of an event's first key. Events that agree in them meet in one shard.
  [[nodiscard]] virtual const std::vector<std::string>& key_fields() const { return shape_.by; }
  // How many of a batch's keys the operator reads, without OperatorContext::id_column.
  [[nodiscard]] virtual size_t key_columns() const;
  [[nodiscard]] virtual bool numbers_events() const { return false; }
  // Writes the key group of each key. See key_groups.hpp.
  virtual void key_groups_of(std::span<const Key> keys, uint8_t* groups) const;
  // The first key of the events behind a row of an open table, or nothing if every shard needs it.
  [[nodiscard]] virtual std::optional<std::string_view> owner_of(const TableId& /*table*/,
                                                                 std::string_view key) const {
    return key;
  }

  // Rows.

  enum class ValueType { count, number, time };
  [[nodiscard]] virtual ValueType type_of_value(size_t value) const;
  // Null unless its windows are the same for every group, and known without the events.
  [[nodiscard]] virtual const WindowSpec* fixed_windows() const { return nullptr; }
  // Whether a row stands for single events, and not for a group's totals. A window then gains
  // seals one at a time, and its rows do not add up to the events that were read.
  [[nodiscard]] virtual bool lists_events() const { return false; }
  // Whether a late event can withdraw a group's rows in favour of one with another window.
  [[nodiscard]] virtual bool merges_windows() const { return false; }
  // Whether some of the windows hold every event exactly once, and whether this is one of those.
  [[nodiscard]] virtual bool has_disjoint_windows() const { return true; }
  [[nodiscard]] virtual bool is_disjoint(Window /*window*/) const { return true; }
  // For a row that the end of input would publish: the range of time by which `show` picks it as
  // an open window, or nothing if it is not one.
  [[nodiscard]] virtual std::optional<Window> open_range_of(const Row& row) const;

  // The event times of the late events that can have changed this window.
  [[nodiscard]] virtual Window reach_of(Window window) const { return window; }
  // A row and the late events that can have changed it share a tag. An event that could not change
  // the window has none.
  [[nodiscard]] virtual std::vector<std::string> tags_of(std::string_view group,
                                                         ConstCells /*values*/) const {
    return {std::string(group)};
  }
  [[nodiscard]] virtual std::optional<std::string> tag_of(const LateEvidence& event,
                                                          Window /*window*/) const {
    return std::string(event.group);
  }

 protected:
  const JobShape& shape_;
};

}  // namespace wmark
