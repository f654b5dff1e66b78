#include "input/sources/original_search.hpp"

#include <ranges>

#include "input/sources/file_names.hpp"

namespace wmark {

std::string OriginalSearch::present_path_of(const CountedFile& counted) const {
  const ListedFile* listed = counted.is_replaced ? nullptr : listing_.find(counted.stamp);
  for (const char* suffix : {"", ".gz", ".zst"}) {
    if (listed == nullptr) listed = listing_.find(counted.path + suffix);
  }
  return listed != nullptr ? absolute_path(listed->path) : counted.path;
}

void OriginalSearch::locate(Comparison& original) const {
  using enum Comparison::Start;
  if (!source_.file) return;
  FileSystem& system = *options_.system;
  const CountedFile& counted = counted_.at(original.id);
  const std::string own_path = path_of(source_);
  const std::string path = present_path_of(counted);
  const FileStamp stamp = system.stamp(path);
  original.is_present = stamp.is_regular && !stamp.is_same_file(source_.file->stamp());
  original.is_rotation_of =
      are_related_names(own_path, counted.first_path) && !name_before_rotation(own_path).empty();
  if (original.is_present && !counted.is_replaced && !counted.is_table &&
      (original.start == holds_all ||
       (original.start == falls_short && !original.is_short_for_sure))) {
    try_other_file([&] {
      if (const auto file = open_source(path, options_)) compare_with(*file, original);
    });
  }
  // A copy may end within a line that the live log has whole.
  if (original.start == holds_all && original.is_rotation_of && !original.has_all_of_file &&
      content_.size() > original.size && listing_.find(counted.first_path) != nullptr &&
      counted.first_path != own_path) {
    try_other_file([&] {
      const Extent extent = content_.extent();
      if (const auto log = open_source(counted.first_path, options_))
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

void OriginalSearch::compare_with(const StableSource& file, Comparison& original) const {
  const Extent known = counted_.content_of(counted_.at(original.id)).extent();
  const Extent extent = content_.extent();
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
    const size_t common = start.content.common_first_lines(content_);
    const bool is_fresh =
        file.file->taken_at() - file.file->stamp().modified_ns / 1000 < kLongestBetweenWrites;
    original.goes_on_alike |= common > kMostBannerLines;
    original.is_undecided =
        common == start.content.few_lines() && file.may_grow &&
        (start.has_unfinished_line || (is_fresh && (options_.follow || file.file->has_writer())));
  }
  original.has_all_of_file = holds(probes, extent) && listing_.find(path_of(file)) != nullptr;
  original.is_growing =
      original.kinship == Comparison::Kinship::unrelated && file.file->has_writer();
}

bool OriginalSearch::has_rotated_copy(const std::string& path, const CountedFile& counted) const {
  const ContentDigest& known = counted_.content_of(counted);
  bool is_found = false;
  for (const ListedFile& other : listing_.files()) {
    if (is_found || name_before_rotation(other.path).empty()) continue;
    const std::string other_path = absolute_path(other.path);
    if (other_path == path || !are_related_names(other_path, path)) continue;
    try_other_file([&] {
      const std::optional<StableSource> copy = open_source(other.path, options_);
      if (!copy || scan_start(*copy, options_).fingerprint != counted.fingerprint) return;
      LineMatches unused;
      const ContentScan scan = scan_content(*copy, options_, {}, known.size(), nullptr, unused);
      is_found = scan.content.agrees_with(known, scan.lacks_last_line_break);
    });
  }
  return is_found;
}

std::vector<uint64_t> OriginalSearch::may_enclose(Time first_time) const {
  constexpr size_t kRecentFiles = 64;
  constexpr size_t kMostSearched = 4;  // More with the same times are the parts of one stream.
  const int64_t most_bytes = std::max(content_.size() * 4, int64_t{64} << 20);
  std::vector<uint64_t> ids;
  for (const auto& [id, counted] :
       counted_.all() | std::views::reverse | std::views::take(kRecentFiles)) {
    const int64_t size = counted_.content_of(counted).size();
    if (size > content_.size() * 2 && size <= most_bytes && !counted.is_replaced &&
        counted.is_table == static_cast<bool>(source_.open_table) &&
        (counted_.is_being_read(id) || counted.times.has_any_in(first_time, first_time + 1))) {
      ids.push_back(id);
    }
  }
  if (ids.size() > kMostSearched) ids.clear();
  return ids;
}

void OriginalSearch::find_samples_in(Comparison& original) const {
  CountedFiles::Index wanted;
  for (const LineSample line : content_.samples()) wanted[line.line()];
  LineMatches matches;
  try_other_file([&] {
    const std::string path = present_path_of(counted_.at(original.id));
    const ListedFile* listed = listing_.find(absolute_path(path));
    const auto file = listed != nullptr && listed->table ? open_source(*listed, options_)
                                                         : open_source(path, options_);
    if (file && path_of(*file) != path_of(source_))
      static_cast<void>(scan_content(*file, options_, {}, original.size, &wanted, matches));
  });
  for (const auto& [line, match] : matches) {
    if (match.is_repeated || match.offset >= original.size) continue;
    ++original.found.lines;
    original.found.in_sequence += content_.has(match.sample) ? 1 : 0;
  }
}

}  // namespace wmark
