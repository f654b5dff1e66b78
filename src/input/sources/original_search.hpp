#pragma once

#include <string>
#include <vector>

#include "input/sources/file_scan.hpp"
#include "input/sources/ruling.hpp"
#include "input/sources/source_listing.hpp"

namespace wmark {

// Looks on disk for the files that counted records came from, to compare one source with them.
class OriginalSearch {
 public:
  // `content` is the source's.
  OriginalSearch(const FileOptions& options, CountedFiles& counted, const SourceListing& listing,
                 const StableSource& source, const ContentDigest& content)
      : options_(options),
        counted_(counted),
        listing_(listing),
        source_(source),
        content_(content) {}

  // Sets the Comparison's members that say where the original is now.
  void locate(Comparison& original) const;

  // An excerpt of a larger counted file may hold none of that file's sampled lines, so the larger
  // file is searched for the excerpt's. `may_enclose` picks the few that are worth it, and
  // `find_samples_in` searches one.
  [[nodiscard]] std::vector<uint64_t> may_enclose(Time first_time) const;
  void find_samples_in(Comparison& original) const;

 private:
  [[nodiscard]] std::string present_path_of(const CountedFile& counted) const;
  void compare_with(const StableSource& file, Comparison& original) const;
  [[nodiscard]] bool has_rotated_copy(const std::string& path, const CountedFile& counted) const;

  const FileOptions& options_;
  CountedFiles& counted_;
  const SourceListing& listing_;
  const StableSource& source_;
  const ContentDigest& content_;
};

}  // namespace wmark
