#include "input/formats/scan.hpp"

#include <algorithm>
#include <array>
#include <bit>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/formats/scan.cpp"
#define HWY_DISABLED_TARGETS (HWY_AVX2 - 1)  // The sets that are newer than AVX2.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wmark::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kChunk = 64;

// A bit for each of the chunk's bytes that equals `byte`.
HWY_INLINE uint64_t find_in_chunk(const char* chunk, char byte) {
  const hn::CappedTag<uint8_t, kChunk> tag;
  const auto wanted = hn::Set(tag, static_cast<uint8_t>(byte));
  uint64_t found = 0;
  for (size_t lane = 0; lane < kChunk; lane += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(chunk) + lane);
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(bytes, wanted), reinterpret_cast<uint8_t*>(&bits));
    found |= bits << lane;
  }
  return found;
}

// Calls `visit(chunk, offset, size)`. A short last chunk is padded with zeros.
template <typename Visit>
HWY_INLINE void for_each_chunk(std::string_view text, size_t from, Visit visit) {
  for (; from + kChunk <= text.size(); from += kChunk) visit(text.data() + from, from, kChunk);
  if (from == text.size()) return;
  std::array<char, kChunk> last{};
  visit(last.data(), from, text.copy(last.data(), kChunk, from));
}

// Each bit becomes the parity of the bits up to and including it.
HWY_INLINE uint64_t running_parity(uint64_t bits) {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ bits << 32;
}

bool follows_only_spaces(std::string_view text, size_t at, CsvDialect dialect) {
  while (at > 0 && text[at - 1] == ' ') --at;
  return at == 0 || text[at - 1] == dialect.separator || text[at - 1] == dialect.newline;
}

struct ChunkMarks {
  uint64_t cell_ends = 0;  // Row ends among them.
  uint64_t row_ends = 0;
  uint64_t quoted_newlines = 0;
  uint64_t doubled_quotes = 0;
  uint64_t suspects = 0;
};

HWY_INLINE ChunkMarks mark_chunk(std::string_view text, const char* chunk, size_t offset,
                                 size_t size, CsvDialect dialect, QuoteState& state) {
  const uint64_t last = uint64_t{1} << (size - 1);
  const uint64_t newlines = find_in_chunk(chunk, dialect.newline);
  const uint64_t ends = newlines | find_in_chunk(chunk, dialect.separator);
  uint64_t quotes = find_in_chunk(chunk, '"');
  const uint64_t cell_starts = ends << 1 | static_cast<uint64_t>(state.at_cell_start);
  state.at_cell_start = (ends & last) != 0;
  if (quotes == 0 && !state.inside && !state.just_closed) return {ends, newlines};

  uint64_t inside = 0;
  uint64_t after_closing = 0;
  // Parity takes every quote for real. Strike out the first that cannot be, and look again.
  for (uint64_t excused = cell_starts;;) {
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
  return {.cell_ends = ends & ~inside,
          .row_ends = newlines & ~inside,
          .quoted_newlines = newlines & inside,
          .doubled_quotes = after_closing & quotes,
          .suspects = after_closing & ~(ends | quotes)};
}

}  // namespace

size_t count_byte(std::string_view text, char byte) {
  size_t count = 0;
  for_each_chunk(text, 0, [&](const char* chunk, size_t, size_t) HWY_ATTR {
    count += static_cast<size_t>(std::popcount(find_in_chunk(chunk, byte)));
  });
  return count;
}

size_t find_last_csv_row_end(std::string_view text, size_t from, CsvDialect dialect,
                             QuoteState& carried) {
  QuoteState state = carried;
  size_t end = 0;
  for_each_chunk(text, from, [&](const char* chunk, size_t offset, size_t size) HWY_ATTR {
    const uint64_t row_ends = mark_chunk(text, chunk, offset, size, dialect, state).row_ends;
    end = row_ends == 0 ? end : offset + kChunk - static_cast<size_t>(std::countl_zero(row_ends));
  });
  carried = state;
  return end;
}

void tokenize_csv(std::string_view text, CsvDialect dialect, CsvTokens& tokens) {
  tokens.cell_ends.resize(std::max(tokens.cell_ends.size(), text.size() + kChunk));
  tokens.row_ends.clear();
  tokens.suspects.clear();
  uint32_t* const cell_ends = tokens.cell_ends.data();
  uint32_t cells = 0;
  uint64_t doubled_quotes = 0;
  uint64_t quoted_newlines = 0;
  QuoteState state;
  for_each_chunk(text, 0, [&](const char* chunk, size_t offset, size_t size) HWY_ATTR {
    const ChunkMarks marks = mark_chunk(text, chunk, offset, size, dialect, state);
    const auto lowest = [offset](uint64_t bits) HWY_ATTR {
      return static_cast<uint32_t>(offset) + static_cast<uint32_t>(std::countr_zero(bits));
    };
    // Writing four at a time, some past the end, spares a branch that cannot be predicted.
    uint32_t* out = cell_ends + cells;
    for (uint64_t bits = marks.cell_ends; bits != 0;) {
      for (int step = 0; step < 4; ++step, bits &= bits - 1) *out++ = lowest(bits);
    }
    for (uint64_t bits = marks.row_ends; bits != 0; bits &= bits - 1) {
      const int up_to_here = std::popcount(marks.cell_ends & (bits ^ (bits - 1)));
      tokens.row_ends.push_back(cells + static_cast<uint32_t>(up_to_here));
    }
    for (uint64_t bits = marks.suspects; bits != 0; bits &= bits - 1) {
      if (text[lowest(bits)] != '\r') tokens.suspects.push_back(lowest(bits));
    }
    cells += static_cast<uint32_t>(std::popcount(marks.cell_ends));
    doubled_quotes |= marks.doubled_quotes;
    quoted_newlines |= marks.quoted_newlines;
  });
  if (!text.empty() && (state.inside || text.back() != dialect.newline)) {
    cell_ends[cells++] = static_cast<uint32_t>(text.size());
    tokens.row_ends.push_back(cells);
  }
  tokens.has_doubled_quotes = doubled_quotes != 0;
  tokens.has_quoted_newlines = quoted_newlines != 0;
  tokens.ends_inside_quotes = state.inside;
}

}  // namespace wmark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

// Highway's own dispatch lives in libhwy, which in version 1.0 spends 4 ms calibrating a timer
// when it loads: longer than wm takes for a small file.
#if HWY_ARCH_X86 && (HWY_TARGETS & HWY_AVX2)
#define WMARK_BEST(function)                                                         \
  (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? N_AVX2::function \
                                                                    : HWY_STATIC_DISPATCH(function))
#else
#define WMARK_BEST(function) HWY_STATIC_DISPATCH(function)
#endif

namespace wmark {

size_t count_byte(std::string_view text, char byte) { return WMARK_BEST(count_byte)(text, byte); }

size_t find_last_csv_row_end(std::string_view text, size_t from, CsvDialect dialect,
                             QuoteState& state) {
  return WMARK_BEST(find_last_csv_row_end)(text, from, dialect, state);
}

void tokenize_csv(std::string_view text, CsvDialect dialect, CsvTokens& tokens) {
  WMARK_BEST(tokenize_csv)(text, dialect, tokens);
}

}  // namespace wmark

#endif
