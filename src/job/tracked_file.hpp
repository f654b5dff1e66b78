#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <string>

#include "job/output_positions.hpp"
#include "output/output.hpp"

namespace wmark {

// An output file of a job with a ledger. Each commit records the file's length. After a crash the
// file is truncated to that length, since the rest will be written again.
class TrackedFile {
 public:
  TrackedFile(const std::string& path, const Ledger& ledger)
      : position_{std::filesystem::absolute(path).lexically_normal(),
                  ledger.checkpoint().last_sequence},
        out_(path, Output::Mode::append) {
    if (ledger.checkpoint().engine_header.empty()) out_.replace_on_flush();
    const auto recorded = FileOutputPosition::find(ledger, position_.path);
    if (!recorded) return;
    position_.last_sequence = recorded->last_sequence;
    const FileStamp stamp = out_.stamp();
    if (stamp.size <= recorded->length) return;
    if (stamp.inode != recorded->inode || ledger.checkpoint().has_stopped) {
      throw Error(
          ErrorKind::usage,
          fmt::format("{0} holds more than this ledger has written to it, as after a restore "
                      "from a backup, so records could be written twice; cut it back with "
                      "`truncate -s {1} {0}`, or move it away",
                      path, recorded->length));
    }
    recorded->length == 0 ? out_.replace_on_flush() : out_.truncate(recorded->length);
  }

  [[nodiscard]] Output& out() { return out_; }
  // The sequence number of the last row that the file had when it was opened.
  [[nodiscard]] int64_t last_sequence() const { return position_.last_sequence; }

  [[nodiscard]] FileOutputPosition make_durable(int64_t last_sequence) {
    const FileStamp stamp = out_.stamp();
    out_.flush();
    return {position_.path, last_sequence, stamp.inode, stamp.is_regular ? out_.make_durable() : 0};
  }
  // Like `make_durable`, for a newly opened file. Does not yet replace an older file of this name.
  [[nodiscard]] FileOutputPosition first_position() {
    return out_.stamp().size > 0
               ? make_durable(last_sequence())
               : FileOutputPosition{position_.path, last_sequence(), out_.stamp().inode, 0};
  }

 private:
  FileOutputPosition position_;
  Output out_;
};

}  // namespace wmark
