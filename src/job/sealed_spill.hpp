#pragma once

#include <algorithm>
#include <optional>

#include "ledger/temporary_archive.hpp"

namespace wmark {

// Moves sealed tables to a temporary file as they outgrow a limit, for a job that has no ledger.
class SealedSpill {
 public:
  // `memory` is what the job may use for open state.
  explicit SealedSpill(size_t memory, size_t most = size_t{256} << 20)
      : limit_(std::min(most, memory / 2)) {}

  void make_room(SealedTables& sealed) {
    if (sealed.bytes() <= limit_) return;
    if (!archive_) sealed.use_archive(archive_.emplace());
    archive_->add(sealed.evict_to(limit_ / 64 * 63));
  }

 private:
  size_t limit_;
  std::optional<TemporaryArchive> archive_;
};

}  // namespace wmark
