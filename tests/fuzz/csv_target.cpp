#include <csv.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "fuzz/targets.hpp"
#include "input/formats/csv_splitter.hpp"
#include "support/split.hpp"

namespace wmark::test {
namespace {

using Rows = std::vector<std::vector<std::string>>;

// Both sides drop blank lines and leave a last row open, so that they can be compared.
void end_row(Rows& rows) {
  if (rows.back().size() == 1 && rows.back()[0].empty()) rows.back().clear();
  if (!rows.back().empty()) rows.emplace_back();
}

std::optional<Rows> rows_by_libcsv(std::string_view text) {
  const auto on_lexeme = [](void* data, size_t size, void* rows) {
    static_cast<Rows*>(rows)->back().emplace_back(std::string_view(static_cast<char*>(data), size));
  };
  const auto on_row = [](int, void* rows) { end_row(*static_cast<Rows*>(rows)); };
  Rows rows(1);
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  const bool is_valid =
      csv_parse(&parser, text.data(), text.size(), on_lexeme, on_row, &rows) == text.size() &&
      csv_fini(&parser, on_lexeme, on_row, &rows) == 0;
  csv_free(&parser);
  return is_valid ? std::optional(rows) : std::nullopt;
}

Rows rows_of_tokens(std::string_view text, const CsvTokens& tokens) {
  Rows rows(1);
  Arena arena;
  uint32_t lexeme = 0;
  uint32_t begin = 0;
  for (const uint32_t row_end : tokens.row_ends) {
    for (; lexeme < row_end; begin = tokens.lexeme_ends[lexeme++] + 1) {
      rows.back().emplace_back(
          csv_value(text.substr(begin, tokens.lexeme_ends[lexeme] - begin), {}, arena));
    }
    end_row(rows);
  }
  return rows;
}

void check_cuts(std::string_view text, CsvDialect dialect, const CsvTokens& tokens, size_t piece) {
  std::vector<size_t> row_ends{0};
  for (const uint32_t lexemes : tokens.row_ends)
    row_ends.push_back(tokens.lexeme_ends[lexemes - 1] + 1);
  QuoteState state;
  for (size_t from = 0; from < text.size(); from += piece) {
    const std::string_view seen = text.substr(0, from + piece);
    const size_t last_end = std::ranges::upper_bound(row_ends, seen.size())[-1];
    const size_t expected = last_end > from ? last_end : 0;
    require(find_last_csv_row_end(seen, from, dialect, state) == expected,
            "rows end in the same places when the text comes in pieces");
  }
}

// libcsv ends a row at a lone carriage return, and lets a tab come before an opening quote.
bool is_read_differently(std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest[0] == '\t' || (rest[0] == '\r' && !rest.starts_with("\r\n"))) return true;
  }
  return false;
}

void check_csv(std::string_view text) {
  CsvTokens tokens;
  for (const Quoting quoting : {Quoting::none, Quoting::backslash, Quoting::doubled}) {
    const CsvDialect dialect{.quoting = quoting};
    tokenize_csv(text, dialect, tokens);
    for (const size_t piece : {1U, 7U, 100U}) check_cuts(text, dialect, tokens, piece);

    const CsvLayout layout{dialect, "a,b", {"a", "b"}, {1, 0}, TimeSyntax()};
    const Split split(*make_csv_splitter(layout), text, 2);
    require(split.batch.records.size() + split.batch.bad.size() <= tokens.row_ends.size(),
            "no row is both a record and bad");
  }

  if (is_read_differently(text)) return;
  if (const auto expected = rows_by_libcsv(text)) {
    require(!tokens.ends_inside_quotes, "every quote is closed");
    require(rows_of_tokens(text, tokens) == *expected, "the cells are libcsv's");
  }
}

std::string sample_csv(Random& random) {
  std::string text;
  for (size_t lexemes = random.below(60); lexemes > 0; --lexemes) {
    text +=
        random.pick({"", "1", "word", " two words ", R"("")", R"("a,b")", "\"a\nb\r\n\"", R"("""")",
                     R"( "say ""hi""" )", "\"a cell of some length, for a change\""});
    text += random.pick({",", ",", "\n", "\r\n"});
  }
  while (random.one_in(2)) mutate(random, text, "\"\", \na\\");
  return text;
}

}  // namespace

const FuzzTarget kCsvTarget{"csv", check_csv, sample_csv};

}  // namespace wmark::test
