#pragma once

#include <algorithm>
#include <optional>

#include "ledger/temporary_archive.hpp"

namespace wmark {

// Moves sealed tables to a temporary file as they outgrow a limit, for a job that has no ledger.
class SealedSpill final : public Spill {
 public:
  // `memory` is what the job may use for open state.
  [[nodiscard]] static size_t limit_for(size_t memory, size_t most = size_t{256} << 20) {
    return std::min(most, memory / 2);
  }

  explicit SealedSpill(size_t limit) : Spill(limit) {}

  void evict_from(SealedTables& sealed) override {
    if (!archive_) sealed.use_archive(archive_.emplace());
    archive_->add(sealed.evict_to(limit() / 64 * 63));
  }

 private:
  std::optional<TemporaryArchive> archive_;
};

}  // namespace wmark
