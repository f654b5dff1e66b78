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

  // Fills in what has become of the original.
  void locate(Comparison& original) const;

  // An excerpt can lie between the samples of a larger file, but its own samples are found there.
  // These name the few files that are worth searching for them, and search one.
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
