#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/batch.hpp"
#include "input/formats/csv_splitter.hpp"
#include "input/options.hpp"
#include "input/path_fields.hpp"
#include "output/output.hpp"

namespace wmark {

// Copies records to a UTF-8 file that wm can read again. Records from one kind of source are copied
// verbatim. CSV rows with a different header are mapped to the file's columns, and fields taken
// from a source's path are written explicitly.
class RecordFile {
 public:
  // A file of bad records accepts anything, if necessary verbatim under the record's own header.
  enum class Holds { events, bad_records };

  RecordFile(Output& out, std::string path, const ReadOptions& options, Holds holds);

  // Throws if an event does not fit the file's format or columns.
  void copy(const Batch& batch, const Record& record);

 private:
  using Values = std::vector<std::optional<std::string>>;  // Of `names_`.

  void adopt_existing();
  void look_at_source(const Batch& batch);
  [[nodiscard]] CsvLayout layout_of(std::string_view header) const;
  [[nodiscard]] bool is_number(const std::string& name) const;
  // Returns nullopt if the row's cell count differs from the header's.
  [[nodiscard]] std::optional<Values> values_of(std::string_view row) const;
  // Returns true if any value changed.
  bool respell_numbers(Values& values, bool has_commas) const;
  // These return why the record does not fit, or "".
  [[nodiscard]] std::string copy_json(std::string text);
  [[nodiscard]] std::string copy_row(const Batch& batch, const std::string& row);
  void begin_csv(const Batch& batch);
  void place_columns();
  void write_as_json(const Values& values);
  [[nodiscard]] std::string write_as_row(const Values& values);
  void append_cell(std::string& row, const std::optional<std::string>& value) const;
  void write_line(std::string_view line);

  Output& out_;
  std::string path_;
  const ReadOptions& options_;
  Holds holds_;

  bool is_json_ = false;
  std::optional<CsvLayout> columns_;  // Of the file, once it has a header.
  std::optional<bool> has_decimal_commas_;

  // Of the last record's source.
  std::string source_;
  CsvLayout layout_;
  std::vector<PathField> from_path_;
  std::vector<std::string> names_;  // Its columns, and then the fields from its path.
  std::vector<size_t> numbers_;     // Indexes in `names_` that the job reads as numbers.
  std::vector<size_t> places_;      // The file's column for each of `names_`; computed lazily.
};

}  // namespace wmark
