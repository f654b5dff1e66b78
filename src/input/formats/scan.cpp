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

constexpr size_t kHalfChunk = 32;
constexpr hn::CappedTag<int8_t, kHalfChunk> kTag;

HWY_INLINE auto load(const char* bytes) {
  return hn::LoadU(kTag, reinterpret_cast<const int8_t*>(bytes));
}
HWY_INLINE auto repeat(int byte) { return hn::Set(kTag, static_cast<int8_t>(byte)); }

// A bit for each of `Size` bytes. `test(offset)` gives a mask for a vector's worth of them.
template <size_t Size, typename Test>
HWY_INLINE uint64_t bits_where(Test test) {
  uint64_t found = 0;
#pragma GCC unroll 4
  for (size_t offset = 0; offset < Size; offset += hn::Lanes(kTag)) {
    uint64_t bits = 0;
    hn::StoreMaskBits(kTag, test(offset), reinterpret_cast<uint8_t*>(&bits));
    found |= bits << offset;
  }
  return found;
}

HWY_INLINE uint64_t find_in_chunk(const char* chunk, char byte) {
  return bits_where<kChunk>([=](size_t at)
                                HWY_ATTR { return hn::Eq(load(chunk + at), repeat(byte)); });
}

template <typename Vector>
HWY_INLINE auto is_between(Vector bytes, int least, int most) {
  // Moves the range to the bottom of the signed bytes, where one comparison will do.
  return hn::Lt(hn::Add(bytes, repeat(0x80 - least)), repeat(0x80 + most - least + 1));
}

// The number of bytes that continue a value, up to kHalfChunk.
template <ShapeStep::Value Kind>
HWY_INLINE uint32_t value_bytes(const char* value) {
  const auto ends = static_cast<uint32_t>(bits_where<kHalfChunk>([=](size_t at) HWY_ATTR {
    const auto bytes = load(value + at);
    if constexpr (Kind != ShapeStep::Value::literal) {
      // The flipped bit puts the quote next to the control characters.
      const auto is_quote_or_control = is_between(hn::Xor(bytes, repeat(2)), 0, '"' ^ 2);
      return hn::Or(is_quote_or_control, hn::Eq(bytes, repeat('\\')));
    } else {
      return hn::Not(hn::Or(is_between(bytes, '-', '9'), is_between(bytes, 'a', 'z')));
    }
  }));
  return static_cast<uint32_t>(std::countr_zero(ends));
}

template <ShapeStep::Value Kind>
HWY_INLINE uint32_t long_value_length(const char* value) {
  uint32_t length = 0;
  for (;;) {
    const uint32_t more = value_bytes<Kind>(value + length);
    length += more;
    if (more == kHalfChunk) continue;
    const bool is_escape = value[length] == '\\' && static_cast<uint8_t>(value[length + 1]) >= ' ';
    if (Kind != ShapeStep::Value::unread_string || !is_escape) return length;
    length += 2;
  }
}

// Lines do not depend on one another, so the processor works on several at once.
template <ShapeStep::Value Kind>
void take_step_of_kind(std::string_view text, ShapeStep step, std::span<const uint32_t> from,
                       uint32_t* to) {
  const auto unmatched = static_cast<uint32_t>(text.size()) - 1;
  const auto fixed_bits = static_cast<uint32_t>((uint64_t{1} << step.size) - 1);
#pragma GCC unroll 2
  for (const uint32_t offset : from) {
    const char* const here = text.data() + offset;
    const auto equal = static_cast<uint32_t>(bits_where<kHalfChunk>(
        [&](size_t at) HWY_ATTR { return hn::Eq(load(here + at), load(step.bytes.data() + at)); }));
    uint32_t faults = ~equal & fixed_bits;
    uint32_t length = 0;
    if constexpr (Kind != ShapeStep::Value::none) {
      length = value_bytes<Kind>(here + step.size);
      const uint32_t least = Kind == ShapeStep::Value::literal ? 1 : 0;
      if (Kind == ShapeStep::Value::unread_string || length - least >= kHalfChunk - least)
          [[unlikely]] {
        // Only a value that begins within its line is sure to end there.
        if (faults == 0) length = long_value_length<Kind>(here + step.size);
        faults |= length < least ? 1 : 0;
      }
    }
    const uint32_t end = offset + step.size + length;
    *to++ = faults == 0 ? end : unmatched;
  }
}

// Calls `visit(chunk, offset, size)`. A short last chunk is padded with zeros.
template <typename Visit>
HWY_INLINE void for_each_chunk(std::string_view text, size_t from, Visit visit) {
  // The processor's own prefetching stops at the end of each page of a mapped file.
  constexpr size_t kPrefetchDistance = 2048;
  for (; from + kChunk <= text.size(); from += kChunk) {
    __builtin_prefetch(text.data() + from + kPrefetchDistance);
    visit(text.data() + from, from, kChunk);
  }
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

[[gnu::noinline, gnu::cold]] bool follows_only_spaces(std::string_view text, size_t at,
                                                      CsvDialect dialect) {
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

bool find_line_starts(std::string_view text, std::vector<uint32_t>& starts) {
  constexpr size_t kPiece = 4096;
  std::array<uint32_t, kPiece + 1> found;  // NOLINT(*-member-init): written before it is read
  auto any = repeat(0);
  starts.assign(1, 0);
  for (size_t piece = 0; piece < text.size(); piece += kPiece) {
    uint32_t* out = found.data();
    const auto visit = [&](const char* chunk, size_t offset, size_t) HWY_ATTR {
      uint64_t bits = bits_where<kChunk>([&](size_t at) HWY_ATTR {
        any = hn::Or(any, load(chunk + at));
        return hn::Eq(load(chunk + at), repeat('\n'));
      });
      // Whether a chunk has a line break cannot be predicted, so one is always written.
      do {
        *out = static_cast<uint32_t>(offset) + static_cast<uint32_t>(std::countr_zero(bits)) + 1;
        out += bits != 0 ? 1 : 0;
        bits &= bits - 1;
      } while (bits != 0);
    };
    for_each_chunk(text.substr(0, piece + kPiece), piece, visit);
    starts.insert(starts.end(), found.data(), out);
  }
  return hn::AllFalse(kTag, hn::Lt(any, repeat(0)));
}

void take_step(std::string_view text, const ShapeStep& step, std::span<const uint32_t> from,
               uint32_t* to) {
  using enum ShapeStep::Value;
  switch (step.value) {
    case none: take_step_of_kind<none>(text, step, from, to); break;
    case string: take_step_of_kind<string>(text, step, from, to); break;
    case unread_string: take_step_of_kind<unread_string>(text, step, from, to); break;
    case literal: take_step_of_kind<literal>(text, step, from, to); break;
  }
}

[[gnu::flatten]] size_t find_last_csv_row_end(std::string_view text, size_t from,
                                              CsvDialect dialect, QuoteState& carried) {
  if (!carried.inside && from < text.size() && text.find('"', from) == std::string_view::npos) {
    carried = {.at_cell_start = text.back() == dialect.separator || text.back() == dialect.newline};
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
#pragma GCC unroll 4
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
#define WMARK_BEST(function)                                        \
  (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") \
       ? N_AVX2::function                                           \
       : HWY_STATIC_DISPATCH(function))
#else
#define WMARK_BEST(function) HWY_STATIC_DISPATCH(function)
#endif

namespace wmark {

size_t count_byte(std::string_view text, char byte) { return WMARK_BEST(count_byte)(text, byte); }

bool find_line_starts(std::string_view text, std::vector<uint32_t>& starts) {
  return WMARK_BEST(find_line_starts)(text, starts);
}

void take_step(std::string_view text, const ShapeStep& step, std::span<const uint32_t> from,
               uint32_t* to) {
  WMARK_BEST(take_step)(text, step, from, to);
}

size_t find_last_csv_row_end(std::string_view text, size_t from, CsvDialect dialect,
                             QuoteState& state) {
  return WMARK_BEST(find_last_csv_row_end)(text, from, dialect, state);
}

void tokenize_csv(std::string_view text, CsvDialect dialect, CsvTokens& tokens) {
  WMARK_BEST(tokenize_csv)(text, dialect, tokens);
}

}  // namespace wmark

#endif
