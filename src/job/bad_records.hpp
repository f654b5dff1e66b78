#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/batch.hpp"
#include "core/error.hpp"
#include "job/record_file.hpp"

namespace wmark {

struct BadRecordOptions {
  bool skips = false;
  std::string out_path;
  bool skips_only_odd = false;  // See BadStreaks.

  [[nodiscard]] bool skips_any() const { return skips && !skips_only_odd; }
};

// "orders.jsonl:4812: " followed by the problem.
[[nodiscard]] inline std::string describe(const Batch& batch, const BadRecord& bad) {
  return batch.place_of(bad.record) + ": " + bad.problem;
}

// Thrown before any part of a bad record is counted, so the state so far is valid.
class StoppedAtBadRecord : public Error {
 public:
  explicit StoppedAtBadRecord(const std::string& message) : Error(ErrorKind::bad_data, message) {}
};

// Throws at a bad record or, if `skips`, counts it and optionally copies it to a file.
class BadRecords {
 public:
  explicit BadRecords(bool skips) : skips_(skips) {}

  void keep_in(Output& out, const std::string& path, const ReadOptions& options) {
    kept_.emplace(out, path, options, RecordFile::Holds::bad_records);
  }
  void take(const Batch& batch, const BadRecord& bad);
  [[nodiscard]] int64_t count() const { return count_; }
  void report(const Notify& notify) const;

 private:
  bool skips_;
  std::optional<RecordFile> kept_;
  int64_t count_ = 0;
  std::string first_;
};

}  // namespace wmark
