#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/large_memory.hpp"
#include "input/bytes/archive_bytes.hpp"
#include "input/bytes/mapped_window.hpp"
#include "input/formats/csv_format.hpp"
#include "input/formats/format.hpp"
#include "input/options.hpp"

namespace wmark {

// Whole records, followed by kTextPadding.
struct Block {
  LargeVector<char> buffer;
  std::shared_ptr<MappedWindow> window;  // Holds the text, if the buffer does not.
  std::string_view text;
  bool may_be_unfinished = false;  // The source ended in a line with no line break.

  // Throws if the file was truncated under the mapped text, which then reads as zeros.
  void check_intact() const;

  // Whether the block's last record may still be half written. `batch` is the decoded block.
  [[nodiscard]] bool is_unfinished(const Format& format, const Batch& batch) const {
    return may_be_unfinished && !(format.records_show_their_end && batch.bad.empty());
  }
};

// Cuts a source into blocks that can be decoded apart from one another.
class BlockReader {
 public:
  BlockReader(std::unique_ptr<ByteSource> source, const SourceTraits& traits,
              const ReadOptions& options);

  [[nodiscard]] const Format& format() const { return *format_; }
  [[nodiscard]] bool is_archive() const { return source_.was_compressed; }
  // How many zero bytes came before the text, and were passed over.
  [[nodiscard]] int64_t padding() const { return padding_; }

  void set_block_bytes(size_t bytes) { block_bytes_ = bytes; }

  // Returns false at the end.
  bool read(Block& block);

  // Passes over `bytes` of records. Call it before the first `read`.
  void skip(int64_t bytes);

 private:
  bool read_new(Block& block);
  bool read_mapped(Block& block);
  bool map_next_window();
  bool finish(Block& block, size_t size);

  PlainBytes source_;
  std::unique_ptr<Format> format_;
  size_t block_bytes_;
  std::string carried_;        // The start of a record that the last block did not finish.
  std::optional<Block> held_;  // What `skip` left of its last block.
  int64_t padding_ = 0;
  bool ended_ = false;

  // The bulk of a large file is mapped. `rest_` is what no block has taken of the window, of which
  // `scanned_` bytes have been searched for a record's end. The file's offset is at the end of
  // `rest_`.
  bool may_map_;
  std::shared_ptr<MappedWindow> window_;
  std::span<char> rest_;
  size_t scanned_ = 0;
};

}  // namespace wmark
