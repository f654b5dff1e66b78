#include "input/sources/counted_files.hpp"

#include <algorithm>
#include <array>

#include "core/checksum.hpp"
#include "core/text.hpp"
#include "input/formats/detect.hpp"
#include "input/position_encoding.hpp"
#include "input/sources/file_names.hpp"

namespace wmark {
namespace {

constexpr std::string_view kNotePrefix = "note:";

std::string prefix_of(std::optional<size_t> side) { return side == 1 ? "right:" : ""; }

// A file's name is an absolute path, and that of a table given in a call is like "<table>".
bool is_name_after(std::string_view prefix, std::string_view name) {
  return name.starts_with(prefix) && name.substr(prefix.size()).find_first_of("/<") == 0;
}

std::vector<uint64_t> places_of(const std::string& path, const FileStamp& stamp) {
  std::vector<uint64_t> places{checksum(without_archive_suffix(path))};
  if (stamp.inode != 0) places.push_back(static_cast<uint64_t>(stamp.inode));
  std::ranges::sort(places);
  return places;
}

bool has_substance(const CountedFile& file) {
  return file.content.has_samples() || file.is_from_format_1 || file.seen_size > file.offset;
}

}  // namespace

CountedFiles::CountedFiles(SourceHistory& history, std::optional<size_t> side)
    : history_(history), prefix_(prefix_of(side)) {
  const std::string note_prefix = std::string(kNotePrefix) + prefix_;
  std::vector<SourcePosition> of_format_1;
  for (const SourcePosition* position : history.positions()) {
    if (is_name_after(note_prefix, position->key.name)) {
      notes_[position->key.name.substr(note_prefix.size())] = FileNote::restored(*position);
    } else if (!is_name_after(prefix_, position->key.name)) {
      continue;
    } else if (CountedFile::is_in_format_1(*position)) {
      of_format_1.push_back(*position);
    } else {
      index(files_[position->key.number] = CountedFile::restored(*position, prefix_.size()));
    }
  }
  // Their keys were fingerprints, which two files can share.
  for (const SourcePosition& position : of_format_1) {
    history.forget(position.key);
    save(add(CountedFile::restored(position, prefix_.size())));
  }
}

CountedFile& CountedFiles::add(CountedFile file) {
  if (!files_.empty()) last_id_ = std::max(last_id_, files_.rbegin()->first);
  file.id = ++last_id_;
  return files_[last_id_] = std::move(file);
}

void CountedFiles::save(const CountedFile& file) {
  // What is being read is indexed already, by all that it will give.
  if (!is_being_read(file.id)) index(file);
  if (has_substance(file)) history_.record(file.saved(prefix_));
}

void CountedFiles::remove(uint64_t id) {
  history_.forget({prefix_ + at(id).first_path, id});
  reindex(id, {});
  keys_.erase(id);
  unfinished_.erase(id);
  files_.erase(id);
}

void CountedFiles::begin_reading(const CountedFile& file, ContentDigest expected) {
  expected_[file.id] = std::move(expected);
  index(file);
}

void CountedFiles::end_reading(CountedFile& file) {
  if (file.content.few_lines() == ContentDigest::kEdgeLines) file.seen_content = {};
  expected_.erase(file.id);
  has_substance(file) ? save(file) : remove(file.id);
}

const ContentDigest& CountedFiles::content_of(const CountedFile& file) const {
  const auto expected = expected_.find(file.id);
  const bool is_ahead =
      expected != expected_.end() && expected->second.size() > file.content.size();
  return is_ahead ? expected->second : file.content;
}

void CountedFiles::index(const CountedFile& file) {
  Keys keys{{file.fingerprint}};
  if (!file.is_replaced) keys.places = places_of(file.path, file.stamp);
  if (!file.is_replaced && name_before_rotation(file.path).empty())
    keys.names = {checksum(original_name(file.path))};
  for (const LineSample line :
       indexes_lines_ ? content_of(file).samples() : std::vector<LineSample>()) {
    if (keys.lines.empty() || keys.lines.back() != line.line()) keys.lines.push_back(line.line());
  }
  reindex(file.id, std::move(keys));
  if (file.seen_size > file.offset) {
    unfinished_.insert(file.id);
  } else {
    unfinished_.erase(file.id);
  }
}

// Touches only the keys that differ, since thousands of logs with the same first line share a key.
void CountedFiles::reindex(uint64_t id, Keys keys) {
  const auto update = [id](Index& index, const auto& before, const auto& after) {
    for (const uint64_t key : before) {
      if (std::ranges::binary_search(after, key)) continue;
      Ids& ids = index[key];
      ids.erase(std::ranges::find(ids, id));
      if (ids.empty()) index.erase(key);
    }
    for (const uint64_t key : after) {
      if (!std::ranges::binary_search(before, key)) index[key].push_back(id);
    }
  };
  Keys& old = keys_[id];
  update(by_fingerprint_, old.fingerprints, keys.fingerprints);
  update(by_place_, old.places, keys.places);
  update(by_name_, old.names, keys.names);
  update(by_line_, old.lines, keys.lines);
  old = std::move(keys);
}

CountedFiles::Ids CountedFiles::with_fingerprint(uint64_t fingerprint) const {
  const auto found = by_fingerprint_.find(fingerprint);
  return found == by_fingerprint_.end() ? Ids() : found->second;
}

CountedFiles::Ids CountedFiles::last_found_at(const std::string& path,
                                              const FileStamp& stamp) const {
  Ids ids;
  for (const uint64_t place : places_of(path, stamp)) {
    const auto found = by_place_.find(place);
    if (found == by_place_.end()) continue;
    for (const uint64_t id : found->second) {
      const CountedFile& file = files_.at(id);
      const bool is_there = file.stamp.is_same_file(stamp) ||
                            without_archive_suffix(file.path) == without_archive_suffix(path);
      if (is_there && std::ranges::count(ids, id) == 0) ids.push_back(id);
    }
  }
  return ids;
}

const CountedFiles::Index& CountedFiles::by_line() {
  if (!std::exchange(indexes_lines_, true)) {
    for (const auto& [id, file] : files_) index(file);
  }
  return by_line_;
}

CountedFiles::Ids CountedFiles::with_original_name(const std::string& path) const {
  const auto found = by_name_.find(checksum(original_name(path)));
  return found == by_name_.end() ? Ids() : found->second;
}

Time CountedFiles::first_named_at(const std::string& path, Time now) {
  const std::string name = "named:" + prefix_ + path;
  if (const SourcePosition* known = history_.find({name})) return body_of(*known).numbers[0];
  history_.record(encode_position({name}, PositionBody::of_number(now)));
  return now;
}

bool CountedFiles::set_note(const std::string& path, const std::optional<FileNote>& note) {
  const auto old = notes_.find(path);
  if (old == notes_.end() ? !note : note == old->second) return false;
  const std::string name = std::string(kNotePrefix) + prefix_ + path;
  const bool is_news = !note || old == notes_.end() || old->second.reason != note->reason;
  if (note) {
    history_.record((notes_[path] = *note).saved(name));
  } else {
    history_.forget({name});
    notes_.erase(old);
  }
  return is_news;
}

std::vector<SourceSummary> summarize_files(const std::vector<SourcePosition>& positions) {
  constexpr std::array kNoteStates{"copy", "waiting", "held back", "passed over"};
  std::vector<SourceSummary> all;
  SourceHistory history(positions);
  for (const size_t side : {0U, 1U}) {
    const CountedFiles files(history, side);
    std::map<std::string, FileNote> notes = files.notes();
    for (const auto& [id, file] : files.all()) {
      SourceSummary& summary = all.emplace_back();
      summary.name = prefix_of(side) + file.path;
      summary.kind = file.is_table ? "table" : "file";
      summary.state = file.is_replaced               ? "replaced"
                      : file.seen_size > file.offset ? "partly read"
                                                     : "read";
      summary.position = file.offset / (file.is_table ? kBytesPerTableRow : 1);
      if (!file.is_from_format_1) summary.records = file.records;
      if (file.records_passed_over > 0) {
        summary.reason = "a backfill or --pass-over accounted for " +
                         count_of(file.records_passed_over, "more record");
      } else if (without_archive_suffix(file.path) != file.first_path) {
        summary.reason = "first read as " + file.first_path;
      }
      if (const auto note = file.is_replaced ? notes.end() : notes.find(file.path);
          note != notes.end()) {
        summary.state = kNoteStates[static_cast<size_t>(note->second.kind)];
        summary.reason = note->second.reason;
        notes.erase(note);
      }
    }
    for (const auto& [path, note] : notes) {
      all.push_back({prefix_of(side) + path, "file", kNoteStates[static_cast<size_t>(note.kind)], 0,
                     0, note.reason});
    }
  }
  std::ranges::stable_sort(all, {}, &SourceSummary::name);
  return all;
}

}  // namespace wmark
