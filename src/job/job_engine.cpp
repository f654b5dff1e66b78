#include "job/job_engine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "engine/watermark_reason.hpp"
#include "job/sealed_spill.hpp"

namespace wmark {

std::string describe_memory(size_t bytes) {
  const bool is_large = bytes >= 1 << 20;
  return with_thousands(static_cast<int64_t>(bytes >> (is_large ? 20 : 10))) +
         (is_large ? " MiB" : " KiB");
}

JobEngine::JobEngine(const StreamJob& job, const EngineSpec& spec, EngineListener& listener,
                     const SavedState& saved)
    : memory_limit_(job.memory_limit), engine_(spec, listener, saved, sharding_for(job)) {
  if (job.ledger) return;
  const size_t limit = SealedSpill::limit_for(job.memory_limit, job.sealed_memory_limit);
  engine_.use_spills([&](size_t shares) { return std::make_unique<SealedSpill>(limit / shares); });
}

Sharding JobEngine::sharding_for(const StreamJob& job) {
  const ReadOptions& read = job.input.files.read;
  // A round holds no record's text, which --late-out needs once a shard has found the event late.
  if (!job.late_out.empty() || !job.right_late_out.empty()) return {};
  // Rounds in flight are not counted against --memory, and they delay its check.
  constexpr size_t kBytesPerEvent = 4096;
  // Adding an event to a fixed window takes less time than decoding and formatting it does, and a
  // shard that is not needed only costs the copying.
  const bool is_light = OperatorKind::of(job.engine.shape)->fixed_windows() != nullptr;
  return {.shards = is_light ? (read.threads + 1) / 2 : read.threads,
          .round_size = std::min(read.block_bytes / 4, job.memory_limit / kBytesPerEvent) + 1,
          .run = [this](size_t shard, std::function<void()> task) {
            // Shards::send limits the rounds in flight, so these queues never have to.
            while (threads_.size() <= shard) threads_.emplace_back(~size_t{0});
            threads_[shard].add(std::move(task));
          }};
}

std::optional<Error> JobEngine::memory_fault() {
  if (engine_.recent_bytes().open <= memory_limit_ || engine_.open_bytes() <= memory_limit_)
    return std::nullopt;
  return Error(ErrorKind::failure,
               fmt::format("the {} outgrew --memory of {}: {}",
                           count_of(engine_.open_windows(), "open window"),
                           describe_memory(memory_limit_), explain_memory(engine_)));
}

}  // namespace wmark
