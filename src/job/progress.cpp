#include "job/progress.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace wmark {

Progress::~Progress() {
  if (environment_.show_progress) environment_.show_progress("");
}

void Progress::update(int64_t events, const Input& input) {
  if (!environment_.show_progress || steady_clock() < next_update_) return;
  next_update_ = steady_clock() + 200 * kMillisecond;
  const std::optional<double> share = input.share_read();
  environment_.show_progress(count_of(events, "event") +
                             (share ? fmt::format(", {:.0f}%", *share * 100) : ""));
}

}  // namespace wmark
