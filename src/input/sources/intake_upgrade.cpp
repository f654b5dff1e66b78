// How the intake takes over the files of a ledger of format 1.
#include <set>

#include "input/sources/intake.hpp"

namespace wmark {

// It comes before any ruling, since a file cannot be compared with one that has no digest.
void Intake::upgrade_listed_files() {
  std::set<uint64_t> fingerprints;
  for (const auto& [id, file] : counted_.all()) {
    if (file.is_from_format_1) fingerprints.insert(file.fingerprint);
  }
  for (const ListedFile& listed : listing_.files()) {
    if (fingerprints.empty() || !listed.stamp.is_regular || recall(listed, listed.stamp)) continue;
    try_other_file([&] {
      const std::optional<StableSource> source = open_source(listed.path, options_);
      if (!source || !fingerprints.contains(scan_start(*source, options_).fingerprint)) return;
      LineMatches matches;
      const Inspection inspection = inspector_.inspect(*source, matches);
      const Ruling ruling = rule_on(inspection.evidence);
      if (ruling.kind == Ruling::Kind::continues && counted_.at(ruling.base->id).is_from_format_1)
        counted_.save(take_in(*source, inspection, ruling.base));
    });
  }
}

// Format 1 had no digests, and a record for each name that the same bytes were found under.
void Intake::upgrade(const StableSource& source, const Evidence& evidence, CountedFile& file) {
  CountedFile whole{.id = file.id, .first_path = file.first_path, .is_table = file.is_table};
  StableSource to_its_end = source;
  to_its_end.may_grow = false;
  pass_through(to_its_end, options_, whole, file.offset);
  file = whole;
  for (const Comparison& other : evidence.originals) {
    if (other.id == file.id || other.samples > 0 || other.start != Comparison::Start::holds_all)
      continue;
    file.remember_end(counted_.at(other.id).content.extent());
    counted_.remove(other.id);
  }
}

}  // namespace wmark
