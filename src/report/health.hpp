#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ledger/queries/status.hpp"

namespace wmark {

struct HealthLimits {
  std::optional<Duration> max_lag;
  std::optional<Decimal> max_late_percent;
  Duration recent = kHour;  // On the job's clock.
};

struct Health {
  Activity recent;
  std::vector<std::string> problems;
};

[[nodiscard]] Health check_health(Ledger& ledger, const Status& status, const HealthLimits& limits);

}  // namespace wmark
