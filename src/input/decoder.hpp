#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/batch.hpp"
#include "core/time_parser.hpp"
#include "input/formats/format.hpp"
#include "input/options.hpp"
#include "input/path_fields.hpp"

namespace wmark {

// Turns a block of text into a batch, a column at a time. Every thread has its own.
class Decoder {
 public:
  Decoder(const Format& format, const ReadOptions& options);

  // Fills the batch from its `text` and `source`. Returns how many lines the text ends.
  uint32_t decode(Batch& batch);

  // Of the last block: for each of the projection's fields, whether any record had it.
  [[nodiscard]] std::vector<bool> fields_present() const;
  [[nodiscard]] std::vector<std::string> field_names(std::string_view record) const {
    return splitter_->field_names(record);
  }

 private:
  void fill_from_path(Batch& batch);
  void reject_other_encodings();
  void read_times(const Field& wanted, Need need, Batch& batch, std::vector<Time>& column);
  void look_for_false_epoch(size_t field, Batch& batch) const;
  void read_numbers(const NumberColumn& wanted, Batch& batch, std::vector<Decimal>& column);
  void read_keys(const std::vector<Field>& parts, Arena& arena, std::vector<Key>& column);
  void make_spelt_nulls_null(const std::vector<Field>& parts, Arena& arena,
                             std::vector<Key>& column) const;
  [[nodiscard]] Parsed<Decimal> read_amount(size_t row, size_t field, Batch& batch) const;
  [[nodiscard]] const TimeParser& parser_of(size_t field) const {
    return field == 0 ? event_times_ : other_times_;
  }
  [[nodiscard]] Parsed<Decimal> read_ordinal(size_t field, const Lexeme& lexeme) const;
  // A JSON number has a point, however the numbers in the input's strings are written.
  [[nodiscard]] DecimalMark mark_of(const Lexeme& lexeme) const {
    return lexeme.kind == Lexeme::Kind::literal ? DecimalMark::point : decimal_mark_;
  }
  void check_text(size_t row, size_t field);
  void reject(size_t row, size_t field, const char* problem);
  void reject_missing(size_t row, size_t field, const Batch& batch);
  void find_absent_at_end(Batch& batch) const;
  void remove_rejected_rows(Batch& batch);
  static void place_bad_records(Batch& batch);

  const ReadOptions& options_;
  const Projection& projection_;
  std::vector<Field> fields_;
  std::unique_ptr<Splitter> splitter_;
  DecimalMark decimal_mark_;
  bool is_recodable_;
  TimeParser event_times_;
  TimeParser
      other_times_;  // For times other than the event time, which need not fit --time-pattern.
  std::string source_;
  std::vector<std::optional<PathField>>
      from_path_;  // For each field, its value in `source_`'s path.
  LexemeTable lexemes_;
  size_t rows_ = 0;
  std::map<size_t, std::string> rejected_;  // The first problem of each row that has one.
  struct Missing {
    Record record;
    size_t field = 0;
    std::string problem;
  };
  std::optional<Missing> missing_;  // The last message about a missing field, for reuse.
};

}  // namespace wmark
