#include "input/sources/inspector.hpp"

#include <algorithm>

#include "input/formats/detect.hpp"
#include "input/path_fields.hpp"
#include "input/sources/file_names.hpp"
#include "input/sources/original_search.hpp"
#include "input/sources/tracked_reader.hpp"

namespace wmark {
namespace {

// A file that was cut short, or half copied, is not waited for longer than this.
constexpr Duration kLongestPause = kMinute;

// The names of the folders, such as day=1 and day=2, in which the two differ.
std::vector<std::string> differing_partitions(const std::string& path, const std::string& other) {
  std::vector<std::string> names;
  for (const PathField& own : path_fields(path)) {
    const auto others = path_field(other, own.name);
    if (others && own.value != others->value) names.push_back(loose_name(own.name));
  }
  return names;
}

bool tells_apart(const Projection& projection, const std::vector<std::string>& partitions) {
  const auto is_among_them = [&](const Field& field) {
    return std::ranges::count(partitions, loose_name(field.name)) > 0;
  };
  return (!projection.keys.empty() &&
          index_of(projection.keys[0], kFileField) < projection.keys[0].size()) ||
         (!partitions.empty() && std::ranges::any_of(projection.fields(), is_among_them));
}

Comparison::Kinship kinship_of(const StableSource& source, const CountedFile& counted) {
  using enum Comparison::Kinship;
  // Tables that are given in calls have no names to go by.
  if (!source.file) return counted.path.starts_with('/') ? unrelated : related_name;
  const std::string path = path_of(source);
  const bool has_name = without_archive_suffix(path) == without_archive_suffix(counted.path);
  if (!counted.is_replaced) {
    // Without a time of birth, an equal inode may just have been used again.
    const bool is_same = counted.stamp.is_same_file(source.file->stamp());
    if (is_same && (has_name || counted.stamp.born_ns != 0)) return same_file;
    if (has_name) return same_name;
    if (is_same) return related_name;
  }
  return are_related_names(path, counted.path) || are_related_names(path, counted.first_path)
             ? related_name
             : unrelated;
}

// A backfill has settled those lines, whichever other files have them too.
void drop_backfilled(const StableSource& source, const FileOptions& options, CountedFile counted,
                     LineMatches& matches) {
  std::map<int64_t, uint64_t> by_offset;
  for (const auto& [line, match] : matches) by_offset[match.offset] = line;
  for (TrackedReader reader(source, options, counted, nullptr);
       !by_offset.empty() && reader.advance() == FileReader::State::ready;) {
    const Batch& batch = reader.current().batch;
    for (size_t row = 0; row < batch.size(); ++row) {
      if (!reader.is_backfilled(row)) continue;
      const Record& record = batch.records[row];
      const int64_t begin = reader.offset_of(record);
      const int64_t end = begin + (reader.is_table() ? 1 : record.end - record.begin);
      for (auto line = by_offset.lower_bound(begin); line != by_offset.end() && line->first < end;
           line = by_offset.erase(line)) {
        matches.erase(line->second);
      }
    }
  }
}

}  // namespace

Inspection Inspector::inspect(const StableSource& source, LineMatches& matches) const {
  Inspection inspection{.start = scan_start(source, options_)};
  Comparisons all;
  for (const uint64_t id : counted_.with_fingerprint(inspection.start.fingerprint))
    comparison_with(id, source, all).has_same_first_record = true;
  if (source.file) {
    for (const uint64_t id : counted_.last_found_at(path_of(source), source.file->stamp()))
      comparison_with(id, source, all);
    for (const uint64_t id : counted_.with_original_name(path_of(source)))
      comparison_with(id, source, all);
    for (const std::string& path : names_in_other_formats(path_of(source))) {
      for (const uint64_t id : counted_.with_original_name(path)) {
        const std::vector<Time>& times = inspection.start.times;
        if (!times.empty() && counted_.at(id).times.has_any_in(times[0], times[0] + 1))
          comparison_with(id, source, all).may_be_converted = true;
      }
    }
  }
  if (source.file && source.open_table) {
    for (const uint64_t id : listing_.vanished_tables())
      comparison_with(id, source, all).has_vanished =
          listing_.find(counted_.at(id).path) == nullptr;
  }
  const CountedFile* held = find_held(source, inspection.start, all);
  if (held == nullptr || all[held->id].kinship != Comparison::Kinship::same_file) matches.clear();
  scan_rest(source, held, matches, inspection, all);
  const OriginalSearch search(options_, counted_, listing_, source, inspection.scan.content);
  if (held == nullptr && !inspection.start.times.empty()) {
    for (const uint64_t id : search.may_enclose(inspection.start.times[0]))
      search.find_samples_in(comparison_with(id, source, all));
  }
  for (auto& [id, original] : all) {
    compare_content(inspection, original);
    search.locate(original);
    inspection.evidence.originals.push_back(std::move(original));
  }
  return inspection;
}

Inspection Inspector::inspect_growth(const StableSource& source, const CountedFile& own,
                                     const SourceStart& start, LineMatches& matches) const {
  Inspection inspection{.start = start};
  Comparisons all;
  Comparison& itself = comparison_with(own.id, source, all);
  itself.kinship = Comparison::Kinship::same_file;
  itself.start = Comparison::Start::holds_all;
  scan_rest(source, &own, matches, inspection, all);
  const OriginalSearch search(options_, counted_, listing_, source, inspection.scan.content);
  for (auto& [id, original] : all) {
    if (id != own.id) {
      original.common_first_lines = own.content.common_first_lines(counted_.at(id).content);
      search.locate(original);
    }
    inspection.evidence.originals.push_back(std::move(original));
  }
  return inspection;
}

Comparison& Inspector::comparison_with(uint64_t id, const StableSource& source,
                                       Comparisons& all) const {
  const auto [entry, is_new] = all.try_emplace(id);
  if (!is_new) return entry->second;
  const CountedFile& counted = counted_.at(id);
  const ContentDigest& content = counted_.content_of(counted);
  const bool is_here = !counted.label.empty() && absolute_path(counted.label) == counted.path;
  const auto partitions = differing_partitions(path_of(source), counted.path);
  Comparison& original = entry->second = {
      .id = id,
      .name = is_here ? counted.label : counted.path,
      .size = content.size(),
      .counted_size = counted.offset,
      .few_lines = content.few_lines(),
      .samples = content.sample_count(),
      .is_being_read = counted_.is_being_read(id),
      .is_only_backfilled =
          counted.records == 0 && !counted.backfilled.empty() && !counted_.is_being_read(id),
      .doubt = counted.backfilled.doubt(),
      .kinship = kinship_of(source, counted),
      .is_told_apart = source.file && tells_apart(options_.read.projection, partitions),
      .is_in_other_partition = !partitions.empty(),
      .is_replaced = counted.is_replaced};
  return original;
}

// Marks the originals that the source begins with. Returns the longest whose digest is worth
// extending, which spares reading that part a second time.
const CountedFile* Inspector::find_held(const StableSource& source, const SourceStart& start,
                                        Comparisons& all) const {
  const bool is_table_file = source.file && source.open_table;
  const auto is_probed = [&](const Comparison& original) {
    // A table's file has the fingerprint of all its bytes, which changes when it is written anew.
    return is_table_file ? !original.has_same_first_record && takes_place_of(original)
                         : original.has_same_first_record;
  };
  std::vector<int64_t> offsets;
  for (const auto& [id, original] : all) {
    if (is_probed(original)) offsets.push_back(original.size);
  }
  StableSource unpadded = source;
  unpadded.padding = start.padding;
  const std::map<int64_t, Probe> probes = probe(unpadded, options_, offsets);

  const CountedFile* longest = nullptr;
  for (auto& [id, original] : all) {
    const CountedFile& counted = counted_.at(id);
    if (is_probed(original) && holds(probes, counted_.content_of(counted).extent())) {
      original.extends_last_line = probes.at(original.size).splits_line;
    } else if (!original.has_same_first_record || !(is_table_file || original.size == 0)) {
      continue;
    }
    original.start = Comparison::Start::holds_all;
    const bool is_worth_it = original.few_lines == ContentDigest::kEdgeLines ||
                             original.kinship == Comparison::Kinship::same_file;
    // What a backfill left unread may have been counted from another file since.
    const bool is_all_read = counted.offset == counted.content.size();
    if (is_worth_it && is_all_read && original.samples > 0 && !original.extends_last_line &&
        (longest == nullptr || original.size > counted_.content_of(*longest).size())) {
      longest = &counted;
    }
  }
  return longest;
}

void Inspector::scan_rest(const StableSource& source, const CountedFile* held, LineMatches& matches,
                          Inspection& inspection, Comparisons& all) const {
  StableSource unpadded = source;
  unpadded.padding = inspection.start.padding;
  const bool has_others = counted_.all().size() > (held != nullptr ? 1 : 0);
  // With nothing to compare, now or while it is read, one block shows that it has records.
  const bool is_alone = !has_others && !reads_in_step_;
  inspection.scan = scan_content(
      unpadded, options_, held != nullptr ? counted_.content_of(*held) : ContentDigest(),
      is_alone ? 0 : kWholeFile, has_others ? &counted_.by_line() : nullptr, matches);
  for (const auto& [id, original] : all) {
    const CountedFile& counted = counted_.at(id);
    if (original.start != Comparison::Start::holds_all || counted.offset == counted.content.size())
      continue;
    absl::erase_if(matches,
                   [&](const auto& match) { return match.second.offset < counted.offset; });
    drop_backfilled(unpadded, options_, counted, matches);
  }
  for (const auto& [line, match] : matches) {
    const auto sampled = counted_.by_line().find(line);
    if (sampled == counted_.by_line().end() || match.is_repeated) continue;
    for (const uint64_t id : sampled->second) {
      Comparison::Overlap& shared = comparison_with(id, source, all).shared;
      ++shared.lines;
      shared.in_sequence += counted_.content_of(counted_.at(id)).has(match.sample) ? 1 : 0;
    }
  }

  const ContentDigest& content = inspection.scan.content;
  const FileSnapshot* file = source.file.get();
  const bool is_left_alone =
      file == nullptr || file->taken_at() - file->stamp().changed_ns / 1000 >= kLongestPause;
  inspection.evidence = {
      .name = source.name,
      .size = content.has_samples() ? content.size() : 0,
      .few_lines = content.few_lines(),
      .samples = content.sample_count(),
      .is_table = static_cast<bool>(source.open_table),
      .has_distinctive_lines = inspection.start.has_distinctive_lines,
      .is_still = !source.may_grow || source.open_table || inspection.start.is_archive,
      .is_abandoned = is_left_alone || source.open_table,
      .follows = options_.follow,
      .dedupes = options_.dedupes};
}

void Inspector::compare_content(const Inspection& inspection, Comparison& original) const {
  const CountedFile& counted = counted_.at(original.id);
  const ContentDigest& known = counted_.content_of(counted);
  const ContentDigest& content = inspection.scan.content;
  original.common_first_lines = content.common_first_lines(known);
  original.goes_on_alike = content.common_first_lines(counted.seen_content) > kMostBannerLines;
  if (original.start == Comparison::Start::holds_all) return;
  if (original.has_same_first_record && content.size() < known.size() &&
      content.agrees_with(known, inspection.scan.lacks_last_line_break)) {
    original.start = Comparison::Start::falls_short;
    original.is_short_for_sure = (content.few_lines() < ContentDigest::kEdgeLines &&
                                  original.common_first_lines == content.few_lines()) ||
                                 std::ranges::count(counted.earlier_ends, content.extent()) > 0;
  }
  if (counted.is_table) {
    const Time oldest = inspection.scan.oldest;
    const Time newest = inspection.scan.newest;
    original.repeats_times = (oldest <= counted.oldest && counted.newest <= newest) ||
                             (counted.oldest <= oldest && newest <= counted.newest);
    return;
  }
  const std::vector<Time>& times = inspection.start.times;
  const auto equal =
      static_cast<size_t>(std::ranges::mismatch(times, counted.first_times).in1 - times.begin());
  original.repeats_times = equal > original.common_first_lines && counted.oldest < counted.newest;
}

}  // namespace wmark
