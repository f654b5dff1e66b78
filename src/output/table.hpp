#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/decimal.hpp"
#include "output/output.hpp"
#include "output/style.hpp"

namespace wmark {

// Rows for a person to read, or as CSV. Cells are added left to right.
class Table {
 public:
  Table(Output& out, const Style& style, const std::vector<std::string>& headings);

  Table& text(const std::optional<std::string>& value);
  Table& group(std::string_view key_text, size_t field_count);  // A cell for each field.
  Table& number(Decimal value);
  Table& number(int64_t value) { return number(Decimal::whole(value)); }
  Table& change(Decimal value);  // Shown to a person with its sign.
  Table& time(Time value);
  Table& duration(Duration value);
  Table& figure(std::string shown) { return add(std::move(shown), true); }  // Such as "12.5%".
  Table& blank() { return add({}, false); }

  // Columns are as wide as the rows so far need, so a long table does not have to be held whole.
  void flush();
  // Also prints the headings of a table that has no rows.
  void finish();

  // Prints a table of one row to a person as a list, a line for each column.
  void finish_as_list();

 private:
  struct Column {
    size_t width = 0;
    bool is_numeric = false;
  };

  [[nodiscard]] bool is_csv() const { return style_.format == OutputFormat::csv; }
  Table& add(std::string cell, bool is_numeric);
  [[nodiscard]] std::string line_of(const std::string* cells) const;

  Output& out_;
  const Style& style_;
  std::vector<std::string> headings_;
  std::vector<Column> columns_;
  std::vector<std::string> cells_;
  bool needs_headings_ = true;
};

}  // namespace wmark
