#include "input/file_reader.hpp"

#include <fmt/core.h>

#include <array>

#include "input/tables/catalog.hpp"

namespace wmark {

FileReader::FileReader(const std::string& path, const ReadOptions& options, Doorbell& news)
    : options_(options), source_{path}, is_at_first_record_(true), line_(1) {
  source_.name = file_.emplace(path).name();
  const bool is_regular = file_->stamp().is_regular;
  if (options.format == InputFormat::guess && is_regular && path != "-") {
    std::array<char, kTableSignatureBytes> head{};
    if (const auto format = table_format_in({head.data(), file_->read_start(head)})) {
      source_.open_table = [path, format] { return open_table_file(path, *format); };
      start_table(0);
      return;
    }
  }
  const auto open = [this, is_regular] {
    return std::make_unique<BlockReader>(bytes_of(*file_), SourceTraits{source_.name, !is_regular},
                                         options_);
  };
  start_text(open, is_regular ? nullptr : &news);
}

FileReader::FileReader(StableSource source, const ReadOptions& options, int64_t skipped,
                       int64_t line)
    : options_(options),
      source_(std::move(source)),
      is_at_first_record_(skipped == 0),
      line_(line) {
  if (source_.open_table) {
    start_table(skipped);
    return;
  }
  const auto open = [this, skipped] {
    std::unique_ptr<BlockReader> blocks = source_.open_blocks(options_);
    blocks->skip(skipped);
    return blocks;
  };
  start_text(open, nullptr);
}

Decoding& FileReader::decoding() {
  if (options_.decoding != nullptr) return *options_.decoding;
  own_decoding_ = std::make_unique<Decoding>(options_);
  return *own_decoding_;
}

void FileReader::start_table(int64_t skipped) {
  is_table_ = true;
  try {
    table_ = std::make_unique<TablePipeline>(source_.open_table(), source_.name, options_,
                                             *decoding().pool, skipped);
  } catch (const InputFault& fault) {
    throw DamagedSource(source_.name, fault);
  }
}

void FileReader::start_text(std::function<std::unique_ptr<BlockReader>()> open, Doorbell* news) {
  TextPipeline::Source source{.name = source_.name, .open = std::move(open), .news = news};
  if (news != nullptr) source.cancel = [this] { file_->cancel(); };
  text_.emplace(std::move(source), options_, decoding());
}

FileReader::State FileReader::advance() {
  if (current_ != nullptr && current_->batch.size() > 0) has_leading_records_ = false;
  if (current_ != nullptr) line_ += std::exchange(current_, nullptr)->lines;
  State state = State::ended;
  try {
    if (table_) current_ = table_->advance();
    if (text_) state = next_block();
  } catch (const InputFault& fault) {
    if (is_at_first_record_ && text_ && text_->format() != nullptr)
      line_ = text_->format()->first_line;
    throw DamagedSource(place(), fault);
  }
  if (current_ != nullptr) {
    current_->batch.first_line = line_;
    return State::ready;
  }
  if (state == State::ended) {
    text_.reset();
    table_.reset();
  }
  return state;
}

FileReader::State FileReader::next_block() {
  const State state = text_->advance();
  if (state != State::ready) return state;
  if (std::exchange(is_at_first_record_, false)) line_ = text_->format()->first_line;
  DecodedBlock& block = text_->current();
  if (source_.may_grow && block.may_be_unfinished) {
    unfinished_ = block.batch.text;
    return State::ended;
  }
  current_ = &block;
  return state;
}

int64_t FileReader::size() const {
  return file_ ? file_->stamp().size : source_.file ? source_.file->stamp().size : 0;
}

std::string FileReader::place() const { return fmt::format("{}:{}", source_.name, line_); }

}  // namespace wmark
