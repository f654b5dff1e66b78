#include "input/formats/scan/csv_scan.hpp"

#include <algorithm>
#include <array>
#include <bit>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/formats/scan/csv_scan.cpp"
#include <hwy/foreach_target.h>

#include "input/formats/scan/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace wmark::HWY_NAMESPACE {
namespace {

[[gnu::noinline, gnu::cold]] bool follows_only_spaces(std::string_view text, size_t at,
                                                      CsvDialect dialect) {
  while (at > 0 && text[at - 1] == ' ') --at;
  return at == 0 || text[at - 1] == dialect.separator || text[at - 1] == dialect.newline;
}

struct ChunkMarks {
  uint64_t lexeme_ends = 0;  // Row ends among them.
  uint64_t row_ends = 0;
  uint64_t quoted_newlines = 0;
  uint64_t doubled_quotes = 0;
  uint64_t suspects = 0;
};

// The bytes that follow a backslash, unless that is itself one of them.
[[gnu::noinline]] uint64_t find_escaped(uint64_t backslashes, uint64_t last, QuoteState& state) {
  uint64_t escaped = state.is_escaped ? 1 : 0;
  state.is_escaped = false;
  for (; backslashes != 0; backslashes &= backslashes - 1) {
    const uint64_t bit = backslashes & -backslashes & ~escaped;
    escaped |= bit << 1;
    state.is_escaped = bit == last;
  }
  return escaped;
}

HWY_INLINE ChunkMarks mark_chunk(std::string_view text, const char* chunk, size_t offset,
                                 size_t size, CsvDialect dialect, QuoteState& state) {
  const uint64_t last = uint64_t{1} << (size - 1);
  uint64_t newlines = find_in_chunk(chunk, dialect.newline);
  uint64_t ends = newlines | find_in_chunk(chunk, dialect.separator);
  uint64_t quotes = find_in_chunk(chunk, '"');
  uint64_t escaped_newlines = 0;
  if (dialect.quoting != Quoting::doubled) [[unlikely]] {
    const uint64_t plain = dialect.quoting == Quoting::none
                               ? quotes
                               : find_escaped(find_in_chunk(chunk, '\\'), last, state);
    escaped_newlines = newlines & plain;
    newlines &= ~plain;
    ends &= ~plain;
    quotes &= ~plain;
  }
  const uint64_t lexeme_starts = ends << 1 | static_cast<uint64_t>(state.at_lexeme_start);
  state.at_lexeme_start = (ends & last) != 0;
  if (quotes == 0 && !state.inside && !state.just_closed) return {ends, newlines, escaped_newlines};

  uint64_t inside = 0;
  uint64_t after_closing = 0;
  // Parity takes every quote for real. Strike out the first that cannot be, and look again.
  for (uint64_t excused = lexeme_starts;;) {
    inside = running_parity(quotes) ^ (state.inside ? ~uint64_t{0} : 0);
    after_closing = (quotes & ~inside) << 1 | static_cast<uint64_t>(state.just_closed);
    const uint64_t strays = quotes & inside & ~(excused | after_closing);
    if (strays == 0) break;
    const auto bit = static_cast<size_t>(std::countr_zero(strays));
    if (follows_only_spaces(text, offset + bit, dialect)) {
      excused |= uint64_t{1} << bit;
    } else {
      quotes ^= uint64_t{1} << bit;
    }
  }
  state.inside = (inside & last) != 0;
  state.just_closed = (quotes & ~inside & last) != 0;
  after_closing &= last | (last - 1);
  return {.lexeme_ends = ends & ~inside,
          .row_ends = newlines & ~inside,
          .quoted_newlines = (newlines & inside) | escaped_newlines,
          .doubled_quotes = after_closing & quotes,
          .suspects = after_closing & ~(ends | quotes)};
}

}  // namespace

[[gnu::flatten]] size_t find_last_csv_row_end(std::string_view text, size_t from,
                                              CsvDialect dialect, QuoteState& carried) {
  if (!carried.inside && dialect.quoting != Quoting::backslash && from < text.size() &&
      text.find('"', from) == std::string_view::npos) {
    carried = {.at_lexeme_start =
                   text.back() == dialect.separator || text.back() == dialect.newline};
    const size_t last = text.substr(from).rfind(dialect.newline);
    return last == std::string_view::npos ? 0 : from + last + 1;
  }
  QuoteState state = carried;
  size_t end = 0;
  for_each_chunk(text, from, [&](const char* chunk, size_t offset, size_t size) HWY_ATTR {
    const uint64_t row_ends = mark_chunk(text, chunk, offset, size, dialect, state).row_ends;
    end = row_ends == 0 ? end : offset + kChunk - static_cast<size_t>(std::countl_zero(row_ends));
  });
  carried = state;
  return end;
}

[[gnu::flatten]] void tokenize_csv(std::string_view text, CsvDialect dialect, CsvTokens& tokens) {
  tokens.lexeme_ends.resize(std::max(tokens.lexeme_ends.size(), text.size() + kChunk));
  tokens.row_ends.clear();
  tokens.suspects.clear();
  uint32_t* const lexeme_ends = tokens.lexeme_ends.data();
  uint32_t lexemes = 0;
  uint64_t doubled_quotes = 0;
  uint64_t quoted_newlines = 0;
  QuoteState state;
  for_each_chunk(text, 0, [&](const char* chunk, size_t offset, size_t size) HWY_ATTR {
    const ChunkMarks marks = mark_chunk(text, chunk, offset, size, dialect, state);
    const auto lowest = [offset](uint64_t bits) HWY_ATTR {
      return static_cast<uint32_t>(offset) + static_cast<uint32_t>(std::countr_zero(bits));
    };
    // Writing four at a time, some past the end, spares a branch that cannot be predicted.
    uint32_t* out = lexeme_ends + lexemes;
    for (uint64_t bits = marks.lexeme_ends; bits != 0;) {
#pragma GCC unroll 4
      for (int step = 0; step < 4; ++step, bits &= bits - 1) *out++ = lowest(bits);
    }
    for (uint64_t bits = marks.row_ends; bits != 0; bits &= bits - 1) {
      const int up_to_here = std::popcount(marks.lexeme_ends & (bits ^ (bits - 1)));
      tokens.row_ends.push_back(lexemes + static_cast<uint32_t>(up_to_here));
    }
    for (uint64_t bits = marks.suspects; bits != 0; bits &= bits - 1) {
      if (text[lowest(bits)] != '\r') tokens.suspects.push_back(lowest(bits));
    }
    lexemes += static_cast<uint32_t>(std::popcount(marks.lexeme_ends));
    doubled_quotes |= marks.doubled_quotes;
    quoted_newlines |= marks.quoted_newlines;
  });
  if (!text.empty() &&
      (tokens.row_ends.empty() || lexeme_ends[tokens.row_ends.back() - 1] != text.size() - 1)) {
    lexeme_ends[lexemes++] = static_cast<uint32_t>(text.size());
    tokens.row_ends.push_back(lexemes);
  }
  tokens.has_doubled_quotes = doubled_quotes != 0;
  tokens.has_quoted_newlines = quoted_newlines != 0;
  tokens.ends_inside_quotes = state.inside;
}

}  // namespace wmark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace wmark {

size_t find_last_csv_row_end(std::string_view text, size_t from, CsvDialect dialect,
                             QuoteState& state) {
  return WMARK_BEST(find_last_csv_row_end)(text, from, dialect, state);
}

void tokenize_csv(std::string_view text, CsvDialect dialect, CsvTokens& tokens) {
  WMARK_BEST(tokenize_csv)(text, dialect, tokens);
}

}  // namespace wmark

#endif
