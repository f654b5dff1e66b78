#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input/decoder.hpp"
#include "input/tables/arrow_column.hpp"
#include "input/tables/table_source.hpp"

namespace wmark {

// The top-level columns that a command needs of a table.
[[nodiscard]] std::vector<int> needed_columns(const ArrowSchema& table, std::string_view source,
                                              const ReadOptions& options);

// A record batch, with the columns that the projection's fields resolve to.
struct BoundChunk {
  BoundChunk(TableChunk rows, std::string_view source, const ReadOptions& options);

  TableChunk chunk;
  ArrowColumn table;
  std::vector<int> needed;
  std::vector<std::vector<size_t>> paths;  // For each of the projection's fields.
  // For each field too: its dictionary as keys, if it is part of a key and has a plain one.
  std::vector<std::vector<Key>> dictionaries;
};

class TableLeaf;

// Turns rows of Arrow into a batch. Every thread has its own.
//
// Valid values are converted directly. If a block has any other, it is written as JSON Lines and
// given to the Decoder, so that bad records and their messages are decided in one place.
class TableDecoder {
 public:
  explicit TableDecoder(const ReadOptions& options);

  // The batch has its `source`. If it comes to have text, that is kept in `text`.
  void decode(const BoundChunk& chunk, int64_t begin, size_t rows, Batch& batch, std::string& text);
  // Under --unnest the schema does not say which fields the events have, and these do.
  [[nodiscard]] const Decoder* element_decoder() const {
    return !options_.unnest.empty() && text_decoder_ ? &*text_decoder_ : nullptr;
  }

 private:
  // These return false if the rows have to go through text.
  bool convert(Batch& batch);
  bool convert_times(const Field& field, Need need, std::vector<Time>& column);
  bool has_false_epochs(const TableLeaf& leaf);
  bool scale_times(const ArrowColumn& from, const int64_t* numbers, std::span<Time> times) const;
  bool convert_numbers(const NumberColumn& wanted, std::vector<Decimal>& column);
  bool convert_keys(const std::vector<Field>& parts, Arena& arena, std::vector<Key>& column);
  bool join_plain_keys(const std::vector<Field>& parts, const std::vector<TableLeaf>& leaves,
                       Arena& arena, std::span<Key> keys);
  [[nodiscard]] std::optional<std::string> key_from_path(const Field& field) const;
  bool append_key_text(ArrowColumn::Value value);
  [[nodiscard]] Parsed<Time> time_of(ArrowColumn::Value value);
  [[nodiscard]] Parsed<Decimal> number_of(ArrowColumn::Value value);

  void decode_as_text(Batch& batch, std::string& text);
  [[nodiscard]] TableLeaf leaf_of(const Field& field) const;

  const ReadOptions& options_;
  std::vector<Field> fields_;
  TimeParser times_;
  std::unique_ptr<Format> json_;
  ReadOptions text_options_;
  std::optional<Decoder> text_decoder_;
  std::string scratch_;
  std::vector<Key> part_keys_;

  const BoundChunk* chunk_ = nullptr;
  std::string_view source_;
  int64_t begin_ = 0;
  size_t rows_ = 0;
};

}  // namespace wmark
