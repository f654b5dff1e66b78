#include "input/sources/file_scan.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "core/checksum.hpp"
#include "core/text.hpp"
#include "input/sources/event_hashes.hpp"
#include "input/sources/file_names.hpp"
#include "input/tables/catalog.hpp"

namespace wmark {
namespace {

struct ScannedBlock {
  std::string_view text;
  bool is_unfinished = false;
  bool records_show_their_end = true;
  const Batch* rows = nullptr;  // Of a table.
};

Batch decoded(const Block& block, const Format& format, const StableSource& source,
              const ReadOptions& options) {
  Batch batch{.source = source.name, .text = block.text, .first_line = format.first_line};
  Decoder(format, options).decode(batch);
  return batch;
}

// Goes on for as long as `visit` returns true.
void for_each_scanned_block(const StableSource& source, const FileOptions& options, int64_t offset,
                            const std::function<bool(const ScannedBlock&)>& visit) {
  if (source.open_table) {
    std::string lines;
    FileReader reader(source, options.read, offset / kBytesPerTableRow);
    while (reader.advance() == FileReader::State::ready) {
      write_table_lines(reader.current(), hash_events(reader.current().batch, options), lines);
      if (!visit({.text = lines, .rows = &reader.current().batch})) return;
    }
    return;
  }
  const std::unique_ptr<BlockReader> blocks = source.open_blocks(options.read);
  const Format& format = blocks->format();
  blocks->skip(offset);
  for (Block block; blocks->read(block);) {
    const bool is_unfinished =
        source.may_grow && block.may_be_unfinished &&
        block.is_unfinished(format, decoded(block, format, source, options.read));
    if (!visit({block.text, is_unfinished, format.records_show_their_end})) return;
  }
}

uint64_t checksum_of_file(const FileSnapshot& file, uint64_t sum) {
  std::vector<char> bytes(size_t{256} << 10);
  for (int64_t offset = 0; offset < file.stamp().size; offset += std::ssize(bytes))
    sum = checksum({bytes.data(), file.read_at(offset, bytes)}, sum);
  return sum;
}

bool is_line_break(char byte) { return byte == '\n' || byte == '\r'; }

void match_lines(std::string_view text, const ContentDigest& before,
                 const CountedFiles::Index& wanted, LineMatches& matches) {
  const char line_break = line_break_in(text);
  LineSample sample = before.last_line();
  for (std::string_view rest = text, line; !(line = take_line(rest, line_break)).empty();) {
    sample = {line, sample};
    if (!wanted.contains(sample.line())) continue;
    const int64_t offset = before.size() + (line.data() - text.data());
    LineMatch& match = matches.try_emplace(sample.line(), LineMatch{sample, offset}).first->second;
    match.is_repeated |= match.offset != offset;
  }
}

// Rows of a date and a price recur by chance. Those with an id, or with many fields, do not.
bool has_distinctive_lines(const Batch& batch, std::string_view text, const FileOptions& options) {
  constexpr int kFewestFields = 5;
  const char line_break = line_break_in(text);
  std::set<std::string_view> lines;
  std::string_view last;
  for (std::string_view line; !(line = take_line(text, line_break)).empty(); last = line) {
    if (!lines.insert(line).second) return false;
  }
  const size_t id_column = options.identity_keys - 1;
  const bool has_id = batch.size() > 0 && id_column < batch.keys.size() &&
                      !batch.keys[id_column].back().text().starts_with(Key::kNull);
  const auto is_separator = [](char byte) { return byte == ',' || byte == ';' || byte == '\t'; };
  return has_id || std::ranges::count_if(last, is_separator) + 1 >= kFewestFields;
}

SourceStart scan_table_start(const StableSource& source, const FileOptions& options) {
  const uint64_t side = options.side.value_or(0);
  SourceStart start{source.file ? checksum_of_file(*source.file, side)
                                : first_row_fingerprint(*source.open_table(), options.read) + side};
  for_each_scanned_block(source, options, 0, [&](const ScannedBlock& block) {
    start.has_distinctive_lines = has_distinctive_lines(*block.rows, block.text, options);
    if (block.rows->size() > 0) start.times = {block.rows->event_time[0]};
    return false;
  });
  return start;
}

}  // namespace

std::string path_of(const StableSource& source) {
  return source.file ? absolute_path(source.file->path()) : source.name;
}

std::optional<StableSource> open_source(const std::string& path, const FileOptions& options,
                                        std::shared_ptr<RegularFile> file) {
  StableSource source{.name = path};
  if (!file) file = options.system->open(path);
  if (!file) return std::nullopt;
  source.file = std::make_shared<FileSnapshot>(*options.system, path, std::move(file));
  source.may_grow = options.may_grow && !source.file->is_still();
  std::array<char, kTableSignatureBytes> head{};
  const auto format = table_format_in({head.data(), source.file->read_at(0, head)});
  if (format && options.read.format == InputFormat::guess)
    source.open_table = [path, format] { return open_table_file(path, *format); };
  return source;
}

std::optional<StableSource> open_source(const ListedFile& listed, const FileOptions& options,
                                        std::shared_ptr<RegularFile> file) {
  if (!listed.table) return open_source(listed.path, options, std::move(file));
  const auto replay = [table = listed.table] { return table->replay(); };
  static_cast<void>(replay());  // A damaged stream fails here, and not in some later pass.
  return StableSource{.name = listed.path, .open_table = replay};
}

SourceStart scan_start(const StableSource& source, const FileOptions& options) {
  const uint64_t side = options.side.value_or(0);
  if (source.open_table) return scan_table_start(source, options);
  ReadOptions small = options.read;
  small.block_bytes = std::min<size_t>(small.block_bytes, 4 << 10);
  const std::unique_ptr<BlockReader> blocks = source.open_blocks(small);
  const Format& format = blocks->format();
  SourceStart start{.padding = source.padding + (blocks->is_archive() ? 0 : blocks->padding()),
                    .is_archive = blocks->is_archive(),
                    .is_array = format.is_array};
  constexpr size_t kMostBlocks = 256;
  bool has_line = false;
  Block block;
  for (size_t count = 0; count < kMostBlocks && start.times.empty() && blocks->read(block);
       count += has_line ? 1 : 0) {
    const std::string_view text = trim(block.text);
    if (!text.empty() && !std::exchange(has_line, true)) {
      start.fingerprint =
          checksum(trim(text.substr(0, text.find_first_of("\r\n"))), checksum(format.header)) +
          side;
    }
    const Batch batch = decoded(block, format, source, small);
    start.times = batch.event_time;
    start.has_distinctive_lines = has_distinctive_lines(batch, block.text, options);
    if (start.first_problem.empty() && !batch.bad.empty() && !block.may_be_unfinished)
      start.first_problem = batch.bad[0].problem;
  }
  if (!start.times.empty()) start.first_problem.clear();
  start.times.resize(std::min(start.times.size(), CountedFile::kFirstTimes));
  return start;
}

std::map<int64_t, Probe> probe(const StableSource& source, const FileOptions& options,
                               std::vector<int64_t> offsets) {
  std::map<int64_t, Probe> probes;
  std::erase(offsets, 0);
  if (offsets.empty()) return probes;
  std::ranges::sort(offsets, std::greater{});
  Extent passed;
  Probe* awaits_next_byte = nullptr;
  const auto visit = [&](const ScannedBlock& block) {
    for (std::string_view text = block.text; !text.empty();) {
      if (awaits_next_byte != nullptr)
        std::exchange(awaits_next_byte, nullptr)->splits_line = !is_line_break(text.front());
      if (offsets.empty()) return false;
      const std::string_view part =
          text.substr(0, static_cast<size_t>(offsets.back() - passed.size));
      text.remove_prefix(part.size());
      passed = {passed.size + std::ssize(part), checksum(part, passed.checksum)};
      if (passed.size < offsets.back()) continue;
      while (!offsets.empty() && offsets.back() == passed.size) offsets.pop_back();
      Probe& found = probes[passed.size] = {passed.checksum};
      const char last = part.back();
      const bool shows_end = block.records_show_their_end && (last == '}' || is_space(last));
      if (!is_line_break(last) && !shows_end) awaits_next_byte = &found;
    }
    return !offsets.empty() || awaits_next_byte != nullptr;
  };
  try {
    for_each_scanned_block(source, options, 0, visit);
  } catch (const InputFault&) {  // It reaches no further.
  }
  return probes;
}

bool holds(const std::map<int64_t, Probe>& probes, Extent extent) {
  const auto found = probes.find(extent.size);
  return found != probes.end() && found->second.checksum == extent.checksum;
}

ContentScan scan_content(const StableSource& source, const FileOptions& options,
                         ContentDigest start, int64_t limit, const CountedFiles::Index* wanted,
                         LineMatches& matches) {
  ContentScan scan{std::move(start)};
  const auto visit = [&](const ScannedBlock& block) {
    scan.has_unfinished_line = block.is_unfinished;
    if (block.is_unfinished) return false;
    if (wanted != nullptr) match_lines(block.text, scan.content, *wanted, matches);
    scan.content.add(block.text);
    scan.lacks_last_line_break = !is_space(block.text.back());
    if (block.rows != nullptr && block.rows->size() > 0) {
      const auto [oldest, newest] = std::ranges::minmax(block.rows->event_time);
      scan.oldest = std::min(scan.oldest, oldest);
      scan.newest = std::max(scan.newest, newest);
    }
    return scan.content.size() < limit;
  };
  try {
    for_each_scanned_block(source, options, scan.content.size(), visit);
  } catch (const InputFault& fault) {
    scan.fault = fault.what();
  }
  return scan;
}

}  // namespace wmark
