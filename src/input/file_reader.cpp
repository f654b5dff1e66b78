#include "input/file_reader.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "core/checksum.hpp"
#include "input/formats/detect.hpp"
#include "input/tables/catalog.hpp"

namespace wmark {

std::string recorded_name(const std::string& path) {
  if (path == "-") return "stdin";
  return std::filesystem::absolute(without_archive_suffix(path)).lexically_normal();
}

FileReader::FileReader(const std::string& path, const FileOptions& options, Doorbell& news,
                       Notify notify)
    : options_(options),
      news_(news),
      notify_(std::move(notify)),
      file_(MountedTable::find(path) ? InputFile::without_bytes(path) : InputFile(path)),
      is_tracked_(options.history != nullptr && file_.stamp().is_regular && path != "-"),
      may_grow_(options.may_grow && is_tracked_) {
  if (is_tracked_) {
    position_.name = (options_.side == 1 ? "right:" : "") + recorded_name(path);
    if (!options_.follow && options_.history->is_read_whole(position_.name, file_.stamp())) return;
  }
  try {
    if (open_table(path)) return;
    if (is_tracked_) resume();
  } catch (const InputFault& fault) {
    throw Error(ErrorKind::bad_data, file_.name() + ": " + fault.what());
  }
  start_pipeline();
}

BlockReader& FileReader::open_blocks() {
  if (blocks_) file_.seek(0);
  const SourceTraits traits{file_.name(), !file_.stamp().is_regular, may_grow_};
  return blocks_.emplace(bytes_of(file_), traits, options_.read);
}

void FileReader::resume() {
  position_.fingerprint = open_blocks().fingerprint() + options_.side.value_or(0);
  const auto alike = options_.history->with_fingerprint(position_.fingerprint);
  for (const SourcePosition& earlier : alike) {
    if (blocks_->skip(earlier.offset) == earlier.checksum) {
      position_ = {position_.name, earlier.fingerprint, earlier.offset, earlier.line,
                   earlier.checksum};
      has_records_ = true;
      return;
    }
    open_blocks();
  }
  check_unknown(alike);
}

void FileReader::check_unknown(const std::vector<SourcePosition>& alike) const {
  const bool has_changed = options_.history->knows_name(position_.name);
  if (!has_changed && alike.empty()) return;
  if (options_.follow && file_.stamp().size == 0) return;  // It is judged once it has content.
  const std::string finding =
      has_changed ? file_.name() + " has changed in the part that was already counted"
                  : fmt::format("{} begins like {}, which was already counted, but then differs",
                                file_.name(), alike[0].name);
  if (!options_.rotated) {
    throw Error(ErrorKind::bad_data,
                finding +
                    "; if it is a corrected export, give it to `wm backfill`; if it holds only new "
                    "events, pass --rotated");
  }
  notify_(finding + "; it is taken as rotated, and read from its start");
}

bool FileReader::open_table(const std::string& path) {
  std::shared_ptr<TableSource> table = MountedTable::find(path);
  const bool may_be_table =
      options_.read.format == InputFormat::guess && file_.stamp().is_regular && path != "-";
  if (const auto format = may_be_table ? table_format_of(path) : std::nullopt) {
    table = open_table_file(path, *format);
  }
  if (!table) return false;
  if (options_.follow) {
    throw Error(ErrorKind::usage, path + " is a table, which does not grow, so not --follow");
  }
  if (is_tracked_) resume_table();
  table_ = std::make_unique<TablePipeline>(std::move(table), path, options_.read, position_.offset);
  return true;
}

// Such a file is never appended to, so it is known by all of its bytes.
void FileReader::resume_table() {
  std::vector<char> bytes(size_t{256} << 10);
  position_.fingerprint = options_.side.value_or(0);
  while (const size_t count = file_.read(bytes)) {
    position_.fingerprint = checksum({bytes.data(), count}, position_.fingerprint);
  }
  const auto alike = options_.history->with_fingerprint(position_.fingerprint);
  if (alike.empty()) {
    check_unknown(alike);
    return;
  }
  position_.offset = alike[0].offset;
  position_.line = alike[0].line;
  has_records_ = true;
}

FileReader::State FileReader::next_rows() {
  try {
    current_ = table_->advance();
  } catch (const InputFault& fault) {
    throw Error(ErrorKind::bad_data, place() + ": " + fault.what());
  }
  if (current_ == nullptr) return State::ended;
  current_->batch.first_line = position_.line;
  has_records_ = true;
  return State::ready;
}

void FileReader::start_pipeline() {
  DecodePipeline::Source source{.name = file_.name(), .open = [this]() -> BlockReader& {
                                  return blocks_ ? *blocks_ : open_blocks();
                                }};
  if (!file_.stamp().is_regular) {
    source.cancel = [this] { file_.cancel(); };
    source.news = &news_;
  }
  pipeline_.emplace(std::move(source), options_.read);
}

FileReader::State FileReader::advance() {
  if (current_ != nullptr) position_ = position_at(nullptr);
  current_ = nullptr;
  if (!pipeline_ && !table_) return State::ended;
  const State state = table_ ? next_rows() : next_block();
  if (state == State::ended) {
    pipeline_.reset();
    table_.reset();
    if (unfinished_.empty()) position_.stamp = file_.stamp();
    save_position(nullptr);
  }
  return state;
}

FileReader::State FileReader::next_block() {
  State state = State::ended;
  const auto count_header_lines = [&] {
    if (position_.offset == 0 && blocks_) position_.line = blocks_->format().first_line;
  };
  try {
    state = pipeline_->advance();
  } catch (const InputFault& fault) {
    count_header_lines();
    throw Error(ErrorKind::bad_data, place() + ": " + fault.what());
  }
  if (state != State::ready) return state;
  count_header_lines();
  DecodedBlock& block = pipeline_->current();
  if (may_grow_ && block.may_be_unfinished) {
    unfinished_ = block.batch.text;
    return State::ended;
  }
  block.batch.first_line = position_.line;
  has_records_ |= block.batch.size() > 0 || !block.batch.bad.empty();
  current_ = &block;
  return state;
}

SourcePosition FileReader::position_at(const Record* untaken) const {
  SourcePosition position = position_;
  if (current_ == nullptr) return position;
  position.line += untaken != nullptr ? untaken->line : current_->lines;
  if (table_) {
    position.offset = position.line - 1;
    return position;
  }
  std::string_view taken = current_->batch.text;
  if (untaken != nullptr) taken = taken.substr(0, untaken->begin);
  position.offset += std::ssize(taken);
  if (is_tracked_) position.checksum = checksum(taken, position.checksum);
  return position;
}

void FileReader::save_position(const Record* untaken) {
  if (!is_tracked_ || !has_records_) return;
  const SourcePosition position = position_at(untaken);
  // A file whose first record was refused has not been counted, so it may yet be mended.
  if (position.offset > 0) options_.history->record(position);
}

std::string FileReader::place() const { return fmt::format("{}:{}", file_.name(), position_.line); }

void FileReader::go_on(bool to_the_end) {
  may_grow_ &= !to_the_end;
  position_.stamp = {};
  blocks_->go_on(std::exchange(unfinished_, {}));
  start_pipeline();
}

}  // namespace wmark
