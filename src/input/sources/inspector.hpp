#pragma once

#include <optional>
#include <string>

#include "input/sources/file_scan.hpp"
#include "input/sources/ruling.hpp"
#include "input/sources/source_listing.hpp"

namespace wmark {

struct Inspection {
  Evidence evidence;
  SourceStart start;
  ContentScan scan;
};

// Compares a source with all that has been counted.
class Inspector {
 public:
  Inspector(const FileOptions& options, CountedFiles& counted, const SourceListing& listing,
            bool reads_in_step)
      : options_(options), counted_(counted), listing_(listing), reads_in_step_(reads_in_step) {}

  // `matches` holds the sampled lines that earlier inspections found in the same growing file. New
  // ones are added to it.
  [[nodiscard]] Inspection inspect(const StableSource& source, LineMatches& matches) const;
  // For a file that is known to begin with `own`, so that only the rest has to be read.
  [[nodiscard]] Inspection inspect_growth(const StableSource& source, const CountedFile& own,
                                          const SourceStart& start, LineMatches& matches) const;

 private:
  using Comparisons = std::map<uint64_t, Comparison>;

  Comparison& comparison_with(uint64_t id, const StableSource& source, Comparisons& all) const;
  const CountedFile* find_held(const StableSource& source, const SourceStart& start,
                               Comparisons& all) const;
  void scan_rest(const StableSource& source, const CountedFile* held, LineMatches& matches,
                 Inspection& inspection, Comparisons& all) const;
  void compare_content(const Inspection& inspection, Comparison& original) const;

  const FileOptions& options_;
  CountedFiles& counted_;
  const SourceListing& listing_;
  bool reads_in_step_;
};

}  // namespace wmark
