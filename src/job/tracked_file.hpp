#pragma once

#include <filesystem>
#include <string>

#include "ledger/ledger.hpp"
#include "output/output.hpp"

namespace wmark {

// A file that a job with a ledger writes. Each commit records its length, and after a crash
// whatever lies past that is cut off, since it will be written again.
class TrackedFile {
 public:
  TrackedFile(const std::string& path, const Ledger& ledger)
      : position_{std::filesystem::absolute(path).lexically_normal(),
                  ledger.checkpoint().last_sequence},
        out_(path, ledger.checkpoint().engine_header.empty() ? Output::Mode::replace
                                                             : Output::Mode::append) {
    for (const OutputPosition& recorded : ledger.outputs()) {
      if (recorded.name != position_.name) continue;
      position_.last_sequence = recorded.last_sequence;
      const FileStamp stamp = out_.stamp();
      const bool has_excess = stamp.inode == recorded.inode && stamp.size > recorded.length;
      if (has_excess && !ledger.checkpoint().has_stopped) out_.truncate(recorded.length);
    }
  }

  [[nodiscard]] Output& out() { return out_; }
  // The last of the ledger's rows that it had when it was opened.
  [[nodiscard]] int64_t last_sequence() const { return position_.last_sequence; }

  [[nodiscard]] OutputPosition make_durable(int64_t last_sequence) {
    const FileStamp stamp = out_.stamp();
    out_.flush();
    return {position_.name, last_sequence, stamp.inode, stamp.is_regular ? out_.make_durable() : 0};
  }

 private:
  OutputPosition position_;
  Output out_;
};

}  // namespace wmark
