#include "input/block_reader.hpp"

#include <algorithm>

#include "input/bytes/file_bytes.hpp"
#include "input/bytes/recoded_bytes.hpp"
#include "input/formats/detect.hpp"

namespace wmark {
namespace {

constexpr const char* kShrank =
    "the file was cut short, or its disk failed, while it was being read";

void end_text(Block& block, size_t size) {
  std::fill_n(&block.buffer[size], kTextPadding, '\0');
  block.text = {block.buffer.begin(), size};
}

// A failed upload can leave a .gz or .zst file too short even for its signature.
void refuse_archive_stub(PeekedBytes& bytes, std::string_view name) {
  constexpr size_t kSignatureBytes = 4;
  if (without_archive_suffix(name) == name) return;
  while (bytes.head().size() < kSignatureBytes) {
    if (!bytes.peek_more()) throw InputFault("the archive is cut short");
  }
}

// A writer that keeps its offset in a truncated log leaves a hole, which reads as zeros.
int64_t skip_zeros(PeekedBytes& bytes) {
  int64_t skipped = 0;
  // Text in UTF-16 or UTF-32 may begin with up to three.
  if (!bytes.starts_with(std::string_view("\0\0\0\0", 4))) return skipped;
  while (bytes.starts_with(std::string_view("\0", 1))) {
    const size_t zeros = std::min(bytes.head().find_first_not_of('\0'), bytes.head().size());
    bytes.skip(zeros);
    skipped += static_cast<int64_t>(zeros);
  }
  return skipped;
}

}  // namespace

void Block::check_intact() const {
  if (window && window->has_shrunk()) throw InputFault(kShrank);
}

BlockReader::BlockReader(std::unique_ptr<ByteSource> source, const SourceTraits& traits,
                         const ReadOptions& options)
    : source_(decompress(std::move(source))),
      block_bytes_(options.block_bytes),
      may_map_(!traits.is_growing) {
  SourceTraits plain = traits;
  plain.is_growing &= !source_.was_compressed;
  if (!plain.is_growing && !source_.was_compressed) refuse_archive_stub(*source_.bytes, plain.name);
  padding_ = skip_zeros(*source_.bytes);
  // A UTF-8 byte order mark overrides --encoding, which may be meant for the folder's other files.
  if (!options.encoding.empty() && !source_.bytes->starts_with(kByteOrderMark)) {
    source_.bytes = std::make_unique<PeekedBytes>(
        recode(std::move(source_.bytes), options.encoding, plain.is_growing));
  }
  format_ = detect_format(source_.bytes, plain, options);
}

bool BlockReader::read(Block& block) {
  if (!held_) return read_new(block);
  block = *std::exchange(held_, std::nullopt);
  return true;
}

bool BlockReader::read_new(Block& block) {
  if (ended_) return false;
  block.may_be_unfinished = false;
  block.window.reset();
  if (may_map_ && read_mapped(block)) return true;
  for (size_t size = carried_.size();;) {
    if (size > kMaxRecordBytes) {
      throw InputFault("a record is longer than the limit of 64 MiB" +
                       std::string(format_->long_record_hint()));
    }
    const size_t room = std::min(block_bytes_, kMaxRecordBytes + 1 - size);
    // The slack spares the buffer from growing when the next block carries a little more.
    if (block.buffer.size() < size + room + kTextPadding) {
      const size_t wanted = size + room + kTextPadding + size / 2 + room / 64;
      block.buffer.reserve(wanted);
      block.buffer.extend(wanted - block.buffer.size());
    }
    std::ranges::copy(carried_, block.buffer.begin());
    carried_.clear();

    const std::span<char> buffer(block.buffer.begin(), block.buffer.end());
    const size_t count = source_.bytes->read(buffer.subspan(size, room));
    if (count == 0) return finish(block, size);
    const size_t end = format_->find_last_record_end({buffer.data(), size + count}, size);
    size += count;
    if (end > 0) {
      carried_.assign(buffer.data() + end, size - end);
      end_text(block, end);
      return true;
    }
  }
}

bool BlockReader::read_mapped(Block& block) {
  while (scanned_ < rest_.size() || map_next_window()) {
    const size_t from = std::exchange(scanned_, std::min(scanned_ + block_bytes_, rest_.size()));
    const size_t end = format_->find_last_record_end({rest_.data(), scanned_}, from);
    if (end == 0) continue;
    block.window = window_;
    block.text = {rest_.data(), end};
    rest_ = rest_.subspan(end);
    scanned_ -= end;
    return true;
  }
  return false;
}

// Returns false, with the unfinished record in `carried_`, if the rest must be read.
bool BlockReader::map_next_window() {
  const size_t window_bytes = block_bytes_ * 64;
  const InputFile* file = source_.bytes->plain_file();
  if (file == nullptr) return false;
  if (window_) carried_.assign(rest_.data(), rest_.size());
  const bool has_shrunk =
      window_ && (window_->has_shrunk() || file->present_stamp().size < file->bytes_read());
  if (has_shrunk) throw InputFault(kShrank);
  const int64_t begin = file->bytes_read() - std::ssize(carried_);
  const int64_t left = file->stamp().size - begin - static_cast<int64_t>(kTextPadding);
  const bool pays =
      left >= static_cast<int64_t>(window_bytes / 8) && carried_.size() < window_bytes / 16;
  const size_t size = std::min(window_bytes, static_cast<size_t>(left));
  window_ = pays ? file->map(begin, size + kTextPadding) : nullptr;
  rest_ = window_ ? window_->bytes().first(size) : std::span<char>();
  may_map_ = window_ != nullptr;
  if (!may_map_) return false;
  scanned_ = std::exchange(carried_, {}).size();
  file->seek(begin + static_cast<int64_t>(size));
  return true;
}

bool BlockReader::finish(Block& block, size_t size) {
  ended_ = true;
  end_text(block, size);
  block.may_be_unfinished = !source_.was_compressed;
  return size > 0;
}

void BlockReader::skip(int64_t bytes) {
  if (bytes == 0 || source_.bytes->jump(bytes)) return;
  Block block;
  for (auto left = static_cast<size_t>(bytes); left > 0 && read_new(block);) {
    const size_t passed = std::min(left, block.text.size());
    block.text.remove_prefix(passed);
    left -= passed;
    if (!block.text.empty()) held_ = std::exchange(block, {});
  }
}

}  // namespace wmark
