#include "input/sources/inspector.hpp"

#include <algorithm>
#include <array>

#include "input/formats/detect.hpp"
#include "input/sources/file_names.hpp"
#include "input/sources/tracked_reader.hpp"
#include "input/tables/catalog.hpp"

namespace wmark {
namespace {

constexpr int64_t kWholeFile = std::numeric_limits<int64_t>::max();
// A file that was cut short, or half copied, is not waited for longer than this.
constexpr Duration kLongestPause = kMinute;

bool groups_by_file(const Projection& projection) {
  return !projection.keys.empty() &&
         index_of(projection.keys[0], kFileField) < projection.keys[0].size();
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

bool holds(const std::map<int64_t, Probe>& probes, Extent extent) {
  const auto found = probes.find(extent.size);
  return found != probes.end() && found->second.checksum == extent.checksum;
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

// Runs a look at some other file, which proves nothing if that cannot be read.
template <typename Look>
void try_other_file(const Look& look) {
  try {
    look();
  } catch (const FileChanged&) {
  } catch (const InputFault&) {
  } catch (const Error&) {
  }
}

}  // namespace

std::string path_of(const StableSource& source) {
  return source.file ? absolute_path(source.file->path()) : source.name;
}

std::optional<StableSource> Inspector::open(const std::string& path,
                                            std::shared_ptr<RegularFile> file) const {
  StableSource source{path};
  if ((source.open_table = MountedTable::keep(path))) return source;
  if (!file) file = options_.system->open(path);
  if (!file) return std::nullopt;
  source.file = std::make_shared<FileSnapshot>(*options_.system, path, std::move(file));
  source.may_grow = options_.may_grow && !source.file->is_still();
  std::array<char, kTableSignatureBytes> head{};
  const auto format = table_format_in({head.data(), source.file->read_at(0, head)});
  if (format && options_.read.format == InputFormat::guess)
    source.open_table = [path, format] { return open_table_file(path, *format); };
  return source;
}

Inspection Inspector::inspect(const StableSource& source, LineMatches& matches) const {
  Inspection inspection{.start = scan_start(source, options_)};
  Comparisons all;
  for (const uint64_t id : counted_.with_fingerprint(inspection.start.fingerprint))
    comparison_with(id, source, all).has_same_first_record = true;
  if (source.file) {
    for (const uint64_t id : counted_.last_found_at(path_of(source), source.file->stamp()))
      comparison_with(id, source, all);
  }
  if (source.file && source.open_table) {
    for (const uint64_t id : listing_.vanished_tables())
      comparison_with(id, source, all).has_vanished =
          listing_.find(counted_.at(id).path) == nullptr;
  }
  const CountedFile* held = find_held(source, inspection.start, all);
  if (held == nullptr || all[held->id].kinship != Comparison::Kinship::same_file) matches.clear();
  scan_rest(source, held, matches, inspection, all);
  for (Comparison& original : inspection.evidence.originals) {
    compare_content(inspection, original);
    look_for_original(source, inspection, original);
  }
  return inspection;
}

Inspection Inspector::inspect_growth(const StableSource& source, const CountedFile& own,
                                     LineMatches& matches) const {
  Inspection inspection{.start = {own.fingerprint, source.padding}};
  Comparisons all;
  Comparison& itself = comparison_with(own.id, source, all);
  itself.kinship = Comparison::Kinship::same_file;
  itself.start = Comparison::Start::holds_all;
  scan_rest(source, &own, matches, inspection, all);
  for (Comparison& original : inspection.evidence.originals) {
    if (original.id != own.id) look_for_original(source, inspection, original);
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
  Comparison& original =
      entry->second = {.id = id,
                       .name = is_here ? counted.label : counted.path,
                       .size = content.size(),
                       .counted_size = counted.offset,
                       .few_lines = content.few_lines(),
                       .samples = content.sample_count(),
                       .is_being_read = counted_.is_being_read(id),
                       .is_only_backfilled = counted.records == 0 && !counted.backfilled.empty() &&
                                             !counted_.is_being_read(id),
                       .doubt = counted.backfilled.doubt(),
                       .kinship = kinship_of(source, counted),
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
      is_alone ? 0 : kWholeFile, has_others ? &counted_ : nullptr, matches);
  for (const auto& [id, original] : all) {
    const CountedFile& counted = counted_.at(id);
    if (original.start == Comparison::Start::holds_all && counted.offset < counted.content.size())
      drop_backfilled(unpadded, options_, counted, matches);
  }
  for (const auto& [line, match] : matches) {
    const CountedFiles::Ids* ids = counted_.with_line(match.sample);
    if (ids == nullptr || match.is_repeated) continue;
    for (const uint64_t id : *ids) {
      comparison_with(id, source, all)
          .shared.push_back({match.offset, counted_.content_of(counted_.at(id)).has(match.sample)});
    }
  }

  const ContentDigest& content = inspection.scan.content;
  const FileSnapshot* file = source.file.get();
  const bool is_left_alone =
      file == nullptr || file->taken_at() - file->stamp().changed_ns / 1000 >= kLongestPause;
  Evidence& evidence = inspection.evidence = {
      .name = source.name,
      .size = content.has_samples() ? content.size() : 0,
      .few_lines = content.few_lines(),
      .is_still = !source.may_grow || source.open_table || inspection.start.is_archive,
      .is_abandoned = is_left_alone || source.open_table,
      .follows = options_.follow,
      .groups_by_file = file != nullptr && groups_by_file(options_.read.projection),
      .dedupes = options_.dedupes};
  for (auto& [id, original] : all) evidence.originals.push_back(std::move(original));
}

void Inspector::compare_content(const Inspection& inspection, Comparison& original) const {
  const CountedFile& counted = counted_.at(original.id);
  const ContentDigest& known = counted_.content_of(counted);
  const ContentDigest& content = inspection.scan.content;
  original.common_first_lines = content.common_first_lines(known);
  if (original.start == Comparison::Start::holds_all) return;
  if (original.has_same_first_record && content.size() < known.size() &&
      content.agrees_with(known, inspection.scan.lacks_last_line_break)) {
    original.start = Comparison::Start::falls_short;
    original.is_short_for_sure =
        (content.few_lines() < ContentDigest::kEdgeLines && original.common_first_lines == content.few_lines()) ||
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
  for (size_t event = original.common_first_lines;
       event < std::min(times.size(), counted.first_times.size()); ++event) {
    original.repeats_times |=
        times[event] == counted.first_times[event] && times[event] < counted.newest;
  }
}

void Inspector::look_for_original(const StableSource& source, const Inspection& inspection,
                                  Comparison& original) const {
  using enum Comparison::Start;
  if (!source.file) return;
  FileSystem& system = *options_.system;
  const CountedFile& counted = counted_.at(original.id);
  const std::string own_path = path_of(source);
  const ListedFile* listed = counted.is_replaced ? nullptr : listing_.find(counted.stamp);
  for (const char* suffix : {"", ".gz", ".zst"}) {
    if (listed == nullptr) listed = listing_.find(counted.path + suffix);
  }
  const std::string path = listed != nullptr ? absolute_path(listed->path) : counted.path;
  const FileStamp stamp = system.stamp(path);
  original.is_present = stamp.is_regular && !stamp.is_same_file(source.file->stamp());
  original.is_rotation_of =
      are_related_names(own_path, counted.first_path) && !name_before_rotation(own_path).empty();
  if (original.is_present && !counted.is_replaced && !counted.is_table &&
      (original.start == holds_all ||
       (original.start == falls_short && !original.is_short_for_sure))) {
    try_other_file([&] {
      if (const auto file = open(path)) compare_with_original(*file, inspection, original);
    });
  }
  // A copy may end within a line that the live log has whole.
  if (original.start == holds_all && original.is_rotation_of && !original.has_all_of_file &&
      inspection.evidence.size > original.size && listing_.find(counted.first_path) != nullptr &&
      counted.first_path != own_path) {
    try_other_file([&] {
      const Extent extent = inspection.scan.content.extent();
      if (const auto log = open(counted.first_path))
        original.has_all_of_file = holds(probe(*log, options_, {extent.size}), extent);
    });
  }
  original.is_moved = original.is_present && stamp.is_same_file(counted.stamp);
  original.was_renamed =
      counted.was_renamed ||
      (original.is_moved && !name_before_rotation(path).empty() && path != counted.path);
  original.is_rotated =
      (original.is_moved || original.is_intact) && !name_before_rotation(path).empty();
  if (takes_place_of(original) && original.start != holds_all && !original.is_rotated) {
    original.is_rotated = has_rotated_copy(own_path, counted);
    // Rotation gives app.log.1 to one log after another, and in the end deletes each.
    original.is_moved |=
        original.is_rotation_of && !original.repeats_times &&
        (original.kinship == Comparison::Kinship::same_name || counted.stamp.born_ns == 0);
  }
}

void Inspector::compare_with_original(const StableSource& file, const Inspection& inspection,
                                      Comparison& original) const {
  const Extent known = counted_.content_of(counted_.at(original.id)).extent();
  const Extent extent = inspection.scan.content.extent();
  if (extent == known) return;  // An exact copy needs no more evidence.
  const std::map<int64_t, Probe> probes = probe(file, options_, {known.size, extent.size});
  original.is_intact = holds(probes, known);
  if (!original.is_intact) return;
  if (original.start == Comparison::Start::falls_short) {
    original.is_short_for_sure = holds(probes, extent);
    if (!original.is_short_for_sure) original.start = Comparison::Start::differs;
    return;
  }
  if (original.few_lines <= kMostBannerLines) {
    constexpr Duration kLongestBetweenWrites = 2 * kSecond;
    LineMatches unused;
    const ContentScan start = scan_content(file, options_, {}, 1 << 20, nullptr, unused);
    const size_t common = start.content.common_first_lines(inspection.scan.content);
    const bool is_fresh = file.file->taken_at() - file.file->stamp().modified_ns / 1000 < kLongestBetweenWrites;
    original.goes_on_alike = common > kMostBannerLines;
    original.is_undecided = common == start.content.few_lines() && file.may_grow &&
        (start.has_unfinished_line || (is_fresh && (options_.follow || file.file->has_writer())));
  }
  original.has_all_of_file = holds(probes, extent) && listing_.find(path_of(file)) != nullptr;
  original.is_growing =
      original.kinship == Comparison::Kinship::unrelated && file.file->has_writer();
}

bool Inspector::has_rotated_copy(const std::string& path, const CountedFile& counted) const {
  const ContentDigest& known = counted_.content_of(counted);
  bool is_found = false;
  for (const ListedFile& other : listing_.files()) {
    if (is_found || name_before_rotation(other.path).empty()) continue;
    const std::string other_path = absolute_path(other.path);
    if (other_path == path || !are_related_names(other_path, path)) continue;
    try_other_file([&] {
      const std::optional<StableSource> copy = open(other.path);
      if (!copy || scan_start(*copy, options_).fingerprint != counted.fingerprint) return;
      LineMatches unused;
      const ContentScan scan = scan_content(*copy, options_, {}, known.size(), nullptr, unused);
      is_found = scan.content.agrees_with(known, scan.lacks_last_line_break);
    });
  }
  return is_found;
}

}  // namespace wmark
