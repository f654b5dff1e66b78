#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "input/merge.hpp"

namespace wmark {

// Tells the job which followed files hold the watermark, under `--partition-by @file`.
class FilePartitions {
 public:
  FilePartitions(Merge& merge, std::optional<size_t> side) : merge_(merge), side_(side) {}

  // For a name that may hold the watermark already, such as that of a file being read.
  void note(const std::string& name) { missing_since_.try_emplace(name); }

  // `names` are all the files that may still get events.
  void update(const std::set<std::string>& names, Time now) {
    // Rotation leaves a log's name free for a moment, in which the watermark must not run ahead.
    constexpr Duration kLongestRotation = kSecond;
    for (const std::string& name : names) {
      if (!missing_since_.contains(name)) merge_.expect(name, side_);
      missing_since_[name].reset();
    }
    for (auto entry = missing_since_.begin(); entry != missing_since_.end();) {
      auto& [name, since] = *entry;
      if (!names.contains(name) && !since) since = now;
      const bool is_gone = since && now - *since >= kLongestRotation;
      if (is_gone) merge_.retire(name, side_);
      entry = is_gone ? missing_since_.erase(entry) : std::next(entry);
    }
    // Until a join's side has files, a partition named for the side holds the watermark.
    if (side_ && !names.empty() && !std::exchange(has_files_, true)) merge_.retire({}, side_);
  }

 private:
  Merge& merge_;
  std::optional<size_t> side_;
  std::map<std::string, std::optional<Time>> missing_since_;
  bool has_files_ = false;
};

}  // namespace wmark
