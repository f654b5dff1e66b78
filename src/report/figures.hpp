#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/lag_histogram.hpp"
#include "audit/lateness_curve.hpp"
#include "output/json_writer.hpp"

// Figures in the forms that the commands and the report share.
namespace wmark {

// "12.3%". Never rounds to 0% or 100%.
[[nodiscard]] std::string percent_of(int64_t part, int64_t whole);

// `part / whole`, from 0 to 1. Null if `whole` is zero.
[[nodiscard]] Decimal share_of(int64_t part, int64_t whole);

// A user's text, cut short between characters if it has more than `most_bytes`.
[[nodiscard]] std::string shortened(std::string_view text, size_t most_bytes = 120);

// Lags from `from` up to `to`. The first range may have no lower end: it then starts at kNoTime.
struct LagRange {
  Duration from = 0;
  Duration to = 0;
  int64_t events = 0;
};

// At most `most` ranges with round ends, about evenly spaced on a log scale.
[[nodiscard]] std::vector<LagRange> lag_ranges(const LagDistribution& lags, size_t most);

// Each of these writes members of an open object.
void write_lag_percentiles(JsonWriter& json, const LagDistribution& lags);
void write_curve_point(JsonWriter& json, const CurvePoint& point);
void write_curve(JsonWriter& json, const Curve& curve);
void write_late_share(JsonWriter& json, int64_t events, const Totals& late);

[[nodiscard]] std::string json_text(const Style& style,
                                    const std::function<void(JsonWriter&)>& write);

}  // namespace wmark
