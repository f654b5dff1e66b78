#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/source_history.hpp"

// What a SourceHistory holds of topics. No name has a broker in it, since brokers come and go.
namespace wmark {

// `partition` is "orders/3".
[[nodiscard]] std::optional<int64_t> next_offset(const SourceHistory& history,
                                                 const std::string& partition);
void record_next_offset(SourceHistory& history, const std::string& partition, int64_t offset);

// Reading was at `from`, and had to go on at `to`.
[[nodiscard]] std::string describe_gap(const std::string& partition, int64_t from, int64_t to);
void record_gap(SourceHistory& history, const std::string& partition, int64_t from, int64_t to);
[[nodiscard]] std::vector<std::string> recorded_gaps(const std::vector<SourcePosition>& positions);

void record_reachability(SourceHistory& history, const std::string& topic, bool is_reachable);
[[nodiscard]] std::vector<std::string> unreachable_topics(
    const std::vector<SourcePosition>& positions);

}  // namespace wmark
