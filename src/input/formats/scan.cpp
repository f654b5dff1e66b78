#include "input/formats/scan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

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

// A bit for each of half a chunk's bytes that may stand at the step's places from `place` on.
HWY_INLINE uint32_t find_fitting(const char* bytes, const ShapeStep& step, size_t place) {
  return static_cast<uint32_t>(bits_where<kHalfChunk>([&](size_t at) HWY_ATTR {
    at += place;
    const auto flipped = hn::Xor(load(bytes + at), load(&step.flip[at]));
    const auto is_in = [&](const ShapeStep::Range& range) HWY_ATTR {
      return hn::Lt(hn::Add(flipped, load(&range.shift[at])), load(&range.limit[at]));
    };
    return hn::Or(is_in(step.ranges[0]), is_in(step.ranges[1]));
  }));
}

// Goes on within a value that is long or has escapes. Its line break will stop it at the latest.
HWY_INLINE uint32_t end_of_value(const char* here, uint32_t length, const ShapeStep& step) {
  static const ShapeStep kString("", ShapeStep::Value::string, 0);
  static const ShapeStep kLiteral("", ShapeStep::Value::literal, 0);
  const bool is_string = step.value == ShapeStep::Value::string;
  for (;;) {
    const auto more = static_cast<uint32_t>(
        std::countr_one(find_fitting(here + length, is_string ? kString : kLiteral, 0)));
    length += more;
    if (more == kHalfChunk) continue;
    const bool is_escape = here[length] == '\\' && static_cast<uint8_t>(here[length + 1]) >= ' ';
    if (!is_string || !is_escape) return length;
    length += 2;
  }
}

constexpr hn::CappedTag<int32_t, 8> kOffsetTag;

// For each of several words, how many of its low bits are set in a row. The lowest clear bit, as a
// floating-point number, has that for its exponent.
HWY_INLINE auto count_low_ones(const uint32_t* words) {
  const auto all = [](int32_t value) HWY_ATTR { return hn::Set(kOffsetTag, value); };
  const auto bits = hn::LoadU(kOffsetTag, reinterpret_cast<const int32_t*>(words));
  const auto lowest = hn::AndNot(bits, hn::Add(bits, all(1)));
  const auto as_float = hn::ConvertTo(hn::RebindToFloat<decltype(kOffsetTag)>(), lowest);
  const auto exponent = hn::And(hn::ShiftRight<23>(hn::BitCast(kOffsetTag, as_float)), all(0xFF));
  return hn::Min(hn::And(hn::Sub(exponent, all(127)), all(0xFF)), all(32));
}

// Lines do not depend on one another, so the processor works on several at once.
template <size_t Halves>
void take_step_in(ShapeWalk& walk, const ShapeStep& step, size_t lines,
                  const ShapeWalk::Offsets& from, ShapeWalk::Offsets& to) {
  constexpr uint32_t kWidth = Halves * kHalfChunk;
  const ShapeStep own = step;  // So that it can stay in registers.
  const char* const text = walk.text.data();
  const size_t stride = walk.prefetch_stride;
  const char* prefetched = std::exchange(walk.prefetched, walk.prefetched + stride * lines);
  std::array<ShapeWalk::Offsets, Halves>
      fitting;  // NOLINT(*-member-init): written before it is read
  for (auto& half : fitting) std::fill_n(&half[lines - 1], 8, 0);
#pragma GCC unroll 4
  for (size_t line = 0; line < lines; ++line, prefetched += stride) {
    __builtin_prefetch(prefetched);
    fitting[0][line] = find_fitting(text + from[line], own, 0);
    if constexpr (Halves == 2) fitting[1][line] = find_fitting(text + from[line], own, kHalfChunk);
  }

  const auto all = [](uint32_t value)
                       HWY_ATTR { return hn::Set(kOffsetTag, static_cast<int32_t>(value)); };
  const auto unmatched = static_cast<uint32_t>(walk.text.size()) - 1;
  const uint32_t least = step.size + (step.value == ShapeStep::Value::literal ? 1 : 0);
  auto longest = all(0);
  for (size_t line = 0; line < lines; line += hn::Lanes(kOffsetTag)) {
    auto length = count_low_ones(&fitting[0][line]);
    if constexpr (Halves == 2) {
      const auto goes_on = hn::Eq(length, all(kHalfChunk));
      length = hn::Add(length, hn::IfThenElseZero(goes_on, count_low_ones(&fitting[1][line])));
    }
    longest = hn::Max(longest, length);
    const auto end =
        hn::Add(length, hn::LoadU(kOffsetTag, reinterpret_cast<const int32_t*>(&from[line])));
    hn::StoreU(hn::IfThenElse(hn::Lt(length, all(least)), all(unmatched), end), kOffsetTag,
               reinterpret_cast<int32_t*>(&to[line]));
  }

  const bool may_have_escapes = walk.has_backslash && step.value == ShapeStep::Value::string;
  if (!may_have_escapes && hn::AllFalse(kOffsetTag, hn::Eq(longest, all(kWidth)))) return;
  for (size_t line = 0; line < lines; ++line) {
    const uint32_t length = to[line] - from[line];
    if (to[line] != unmatched && (length == kWidth || (may_have_escapes && text[to[line]] == '\\')))
      to[line] = from[line] + end_of_value(text + from[line], length, step);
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

void scan_lines(std::string_view text, size_t lines, LineScan& scan) {
  constexpr size_t kPiece = 2048;
  std::array<uint32_t, kPiece + 1> found;  // NOLINT(*-member-init): written before it is read
  auto any = repeat(0);
  auto backslashes = hn::FirstN(kTag, 0);
  while (scan.lines() < lines && scan.scanned < text.size()) {
    uint32_t* out = found.data();
    const auto visit = [&](const char* chunk, size_t offset, size_t) HWY_ATTR {
      uint64_t bits = bits_where<kChunk>([&](size_t at) HWY_ATTR {
        any = hn::Or(any, load(chunk + at));
        backslashes = hn::Or(backslashes, hn::Eq(load(chunk + at), repeat('\\')));
        return hn::Eq(load(chunk + at), repeat('\n'));
      });
      // Whether a chunk has a line break cannot be predicted, so one is always written.
      do {
        *out = static_cast<uint32_t>(offset) + static_cast<uint32_t>(std::countr_zero(bits)) + 1;
        out += bits != 0 ? 1 : 0;
        bits &= bits - 1;
      } while (bits != 0);
    };
    const size_t from = std::exchange(scan.scanned, std::min(scan.scanned + kPiece, text.size()));
    for_each_chunk(text.substr(0, scan.scanned), from, visit);
    scan.starts.insert(scan.starts.end(), found.data(), out);
  }
  scan.is_ascii &= hn::AllFalse(kTag, hn::Lt(any, repeat(0)));
  scan.has_backslash |= !hn::AllFalse(kTag, backslashes);
}

void take_step(ShapeWalk& walk, const ShapeStep& step, size_t lines, const ShapeWalk::Offsets& from,
               ShapeWalk::Offsets& to) {
  (step.is_wide ? take_step_in<2> : take_step_in<1>)(walk, step, lines, from, to);
}

size_t skip_plain_json(std::string_view text, size_t from, bool& in_string) {
  for (; from + kChunk <= text.size(); from += kChunk) {
    const char* const chunk = text.data() + from;
    const uint64_t quotes = find_in_chunk(chunk, '"');
    const uint64_t inside = running_parity(quotes) ^ (in_string ? ~uint64_t{0} : 0);
    const uint64_t brackets = bits_where<kChunk>([=](size_t at) HWY_ATTR {
      const auto as_braces = hn::Or(load(chunk + at), repeat('{' - '['));
      return hn::Or(hn::Eq(as_braces, repeat('{')), hn::Eq(as_braces, repeat('}')));
    });
    const uint64_t odd = bits_where<kChunk>([=](size_t at) HWY_ATTR {
      const auto is_control = hn::Eq(hn::And(load(chunk + at), repeat(0xE0)), repeat(0));
      return hn::Or(is_control, hn::Eq(load(chunk + at), repeat('\\')));
    });
    const uint64_t stops = (brackets & ~inside) | odd;
    const int last = stops != 0 ? std::countr_zero(stops) : 63;
    in_string = (inside >> last & 1) != 0;
    if (stops != 0) return from + static_cast<size_t>(last);
  }
  return from;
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

void scan_lines(std::string_view text, size_t lines, LineScan& scan) {
  WMARK_BEST(scan_lines)(text, lines, scan);
}

ShapeStep::ShapeStep(std::string_view fixed, Value kind, size_t usual_length)
    : size(static_cast<uint32_t>(fixed.size())),
      value(kind),
      is_wide(size + (kind == Value::none ? 0 : usual_length + 3) >= kPlaces / 2) {
  const auto allow = [&](size_t place, size_t range, int least, int most) {
    ranges[range].shift[place] = static_cast<char>(0x80 - least);
    ranges[range].limit[place] = static_cast<char>(0x80 + most - least + 1);
  };
  for (size_t place = 0; place < kPlaces; ++place) {
    allow(place, 0, 1, 0);
    allow(place, 1, 1, 0);
    if (place < size) {
      flip[place] = fixed[place];
      allow(place, 0, 0, 0);
    } else if (kind == Value::string) {
      flip[place] = 2;  // This puts the quote next to the control characters.
      allow(place, 0, ('"' ^ 2) + 1, ('\\' ^ 2) - 1);
      allow(place, 1, ('\\' ^ 2) + 1, 0xFF);
    } else if (kind == Value::literal) {
      allow(place, 0, '-', '9');
      allow(place, 1, 'a', 'z');
    }
  }
}

void take_step(ShapeWalk& walk, const ShapeStep& step, size_t lines, const ShapeWalk::Offsets& from,
               ShapeWalk::Offsets& to) {
  WMARK_BEST(take_step)(walk, step, lines, from, to);
}

size_t skip_plain_json(std::string_view text, size_t from, bool& in_string) {
  return WMARK_BEST(skip_plain_json)(text, from, in_string);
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
