#pragma once

#include "engine/row_buffer.hpp"

namespace wmark {

// An event with its verdict. `batch` has its columns, but its record only if there is one shard.
struct JudgedEvent {
  const Batch& batch;
  size_t row = 0;
  size_t side = 0;
  Verdict verdict;
  Watermark watermark;  // By which it was judged.
  Decimal amount;       // Zero for a null.
  std::string_view source;
  int64_t line = 0;  // Only under EngineSpec::is_saved.
};

// Takes what the engine puts out, in the stream's order, on the thread that calls the engine.
class EngineListener {
 public:
  EngineListener() = default;
  EngineListener(const EngineListener&) = delete;
  EngineListener& operator=(const EngineListener&) = delete;
  virtual ~EngineListener() = default;

  virtual void on_rows(const RowBuffer& rows) = 0;
  // For each late event.
  virtual void on_verdict(const JudgedEvent& /*event*/) {}
  // A temporary lateness has run out.
  virtual void on_lateness_restored(Duration /*lateness*/, Time /*at*/) {}
};

// For those that take rows one at a time.
class RowListener : public EngineListener {
 public:
  virtual void on_row(const Row& row) = 0;
  void on_rows(const RowBuffer& rows) final {
    rows.for_each([&](const Row& row) { on_row(row); });
  }
};

// For an engine that is only looked at.
class DeafListener : public EngineListener {
 public:
  void on_rows(const RowBuffer& /*rows*/) override {}
};

}  // namespace wmark
