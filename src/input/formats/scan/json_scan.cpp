#include "input/formats/scan/json_scan.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/formats/scan/json_scan.cpp"
#include <hwy/foreach_target.h>

#include "input/formats/scan/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace wmark::HWY_NAMESPACE {
namespace {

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
    uint32_t fitting = find_fitting(here + length, is_string ? kString : kLiteral, 0);
    if (step.is_ascii) {
      fitting &= ~static_cast<uint32_t>(bits_where<kHalfChunk>(
          [&](size_t at) HWY_ATTR { return hn::Lt(load(here + length + at), repeat(0)); }));
    }
    const auto more = static_cast<uint32_t>(std::countr_one(fitting));
    length += more;
    if (more == kHalfChunk) continue;
    const bool is_escape = here[length] == '\\' && static_cast<int8_t>(here[length + 1]) >= ' ';
    if (!step.has_escapes || !is_escape) return length;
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

HWY_INLINE auto load_offsets(const uint32_t* offsets) {
  return hn::LoadU(kOffsetTag, reinterpret_cast<const int32_t*>(offsets));
}
HWY_INLINE auto all_offsets(uint32_t value) {
  return hn::Set(kOffsetTag, static_cast<int32_t>(value));
}

// Stores the lanes whose bits are set next to one another, and anything after them. Highway 1.0's
// CompressStore does the same, but copies its table to the stack on every call.
HWY_INLINE void store_lanes(hn::Vec<decltype(kOffsetTag)> values, uint32_t bits, uint32_t* out) {
  alignas(32) static constexpr auto kLanesOfBits = [] {
    std::array<std::array<int32_t, 8>, 256> table{};
    for (size_t row = 0; row < table.size(); ++row) {
      for (size_t rest = row, count = 0; rest != 0; rest &= rest - 1)
        table[row][count++] = std::countr_zero(rest);
    }
    return table;
  }();
  const auto lanes = hn::SetTableIndices(kOffsetTag, kLanesOfBits[bits].data());
  hn::StoreU(hn::TableLookupLanes(values, lanes), kOffsetTag, reinterpret_cast<int32_t*>(out));
}

// Finishes the values that fill all `width` places or stop at a backslash, and counts the former.
size_t finish_values(const char* text, const ShapeStep& step, uint32_t width, WaitingLines& lines) {
  const WaitingLines::Column& from = lines.reached();
  WaitingLines::Column& to = lines.other();
  WaitingLines::Column unfinished;  // NOLINT(*-member-init): written before it is read
  size_t count = 0;
  size_t long_values = 0;
  for (uint32_t at = 0, size = static_cast<uint32_t>(lines.size); at < size; ++at) {
    const size_t is_long = to[at] - from[at] == width ? 1 : 0;
    unfinished[count] = at;
    count += is_long | (text[to[at]] == '\\' ? 1 : 0);
    long_values += is_long;
  }
  for (const uint32_t at : std::span(unfinished.data(), count)) {
    if (to[at] != kNoMatch)
      to[at] = from[at] + end_of_value(text + from[at], to[at] - from[at], step);
  }
  return long_values;
}

// Lines do not depend on one another, so the processor works on several at once.
template <size_t Halves>
size_t take_step_in(ShapeWalk& walk, ShapeStep& step, WaitingLines& lines) {
  constexpr uint32_t kWidth = Halves * kHalfChunk;
  const WaitingLines::Column& from = lines.reached();
  WaitingLines::Column& to = lines.other();
  const size_t count = lines.size;
  const char* const text = walk.text;
  const size_t stride = walk.prefetch_stride;
  const char* prefetched = std::exchange(walk.prefetched, walk.prefetched + stride * count);
  // NOLINTNEXTLINE(*-member-init): written before it is read
  std::array<WaitingLines::Column, Halves> fitting;
  for (auto& half : fitting) std::fill_n(&half[count], 8, 0);
#pragma GCC unroll 2
  for (size_t line = 0; line < count; ++line, prefetched += stride) {
    __builtin_prefetch(prefetched);
    fitting[0][line] = find_fitting(text + from[line], step, 0);
    if constexpr (Halves == 2) fitting[1][line] = find_fitting(text + from[line], step, kHalfChunk);
  }

  const auto too_short = all_offsets(step.size - (step.value == ShapeStep::Value::literal ? 0 : 1));
  auto longest = all_offsets(0);
  size_t matches = 0;
  for (size_t line = 0; line < count; line += hn::Lanes(kOffsetTag)) {
    auto length = count_low_ones(&fitting[0][line]);
    if constexpr (Halves == 2) {
      const auto goes_on = hn::Eq(length, all_offsets(kHalfChunk));
      length = hn::Add(length, hn::IfThenElseZero(goes_on, count_low_ones(&fitting[1][line])));
    }
    longest = hn::Max(longest, length);
    const auto is_match = hn::Gt(length, too_short);
    matches += hn::CountTrue(kOffsetTag, is_match);
    static_assert(kNoMatch == 0);
    hn::StoreU(hn::IfThenElseZero(is_match, hn::Add(length, load_offsets(&from[line]))), kOffsetTag,
               reinterpret_cast<int32_t*>(&to[line]));
  }

  if (step.has_escapes || !hn::AllFalse(kOffsetTag, hn::Eq(longest, all_offsets(kWidth))))
    step.is_wide |= finish_values(text, step, kWidth, lines) > count / 8 + 1;
  return matches;
}

}  // namespace

void scan_lines(std::string_view text, size_t lines, LineScan& scan) {
  constexpr size_t kStretch = 2048;
  std::array<uint32_t, kStretch + 1> found;  // NOLINT(*-member-init): written before it is read
  auto any = repeat(0);
  while (scan.lines() < lines && scan.scanned < text.size()) {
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
    const size_t from = std::exchange(scan.scanned, std::min(scan.scanned + kStretch, text.size()));
    for_each_chunk(text.substr(0, scan.scanned), from, visit);
    scan.starts.insert(scan.starts.end(), found.data(), out);
  }
  scan.is_ascii &= hn::AllFalse(kTag, hn::Lt(any, repeat(0)));
}

size_t take_step(ShapeWalk& walk, ShapeStep& step, WaitingLines& lines) {
  return (step.is_wide ? take_step_in<2> : take_step_in<1>)(walk, step, lines);
}

void move_matched(WaitingLines& lines, WaitingLines& into) {
  uint32_t* const from = lines.reached().data();
  const uint32_t* const to = lines.other().data();
  uint32_t* const moved_from = into.reached().data();
  uint32_t* const came_from = into.other().data();
  const size_t count = lines.size;
  size_t kept = 0;
  size_t moved = into.size;
  for (size_t line = 0; line < count; line += hn::Lanes(kOffsetTag)) {
    const auto numbers = load_offsets(&lines.numbers[line]);
    const auto ends = load_offsets(to + line);
    std::array<uint8_t, 8> bits{};
    hn::StoreMaskBits(kOffsetTag, hn::Eq(ends, all_offsets(kNoMatch)), bits.data());
    const uint32_t stay = bits[0];
    const uint32_t go = stay ^ ((1U << hn::Lanes(kOffsetTag)) - 1);
    store_lanes(numbers, go, &into.numbers[moved]);
    store_lanes(ends, go, moved_from + moved);
    const auto begins = load_offsets(from + line);
    store_lanes(begins, go, came_from + moved);
    store_lanes(begins, stay, from + kept);
    store_lanes(numbers, stay, &lines.numbers[kept]);
    moved += hwy::PopCount(go);
    kept += hwy::PopCount(stay);
  }
  // The overhang never matches, so it was kept, after the real lines.
  lines.size = count - (moved - into.size);
  into.size = moved;
  lines.are_consecutive = into.are_consecutive = false;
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

}  // namespace wmark::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace wmark {

void scan_lines(std::string_view text, size_t lines, LineScan& scan) {
  WMARK_BEST(scan_lines)(text, lines, scan);
}

ShapeStep::ShapeStep(std::string_view fixed, Value kind, size_t usual_length)
    : size(static_cast<uint32_t>(fixed.size())),
      value(kind),
      is_wide(size + (kind == Value::none ? 0 : usual_length + 3) >= kPlaces / 2) {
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

void ShapeStep::allow(size_t place, size_t range, int least, int most) {
  ranges[range].shift[place] = static_cast<char>(0x80 - least);
  ranges[range].limit[place] = static_cast<char>(0x80 + most - least + 1);
}

void ShapeStep::require_ascii(bool is_required) {
  is_ascii = is_required;
  for (size_t place = size; place < kPlaces; ++place)
    allow(place, 1, ('\\' ^ 2) + 1, is_required ? 0x7F : 0xFF);
}

size_t take_step(ShapeWalk& walk, ShapeStep& step, WaitingLines& lines) {
  return WMARK_BEST(take_step)(walk, step, lines);
}

void move_matched(WaitingLines& lines, WaitingLines& into) {
  WMARK_BEST(move_matched)(lines, into);
}

size_t skip_plain_json(std::string_view text, size_t from, bool& in_string) {
  return WMARK_BEST(skip_plain_json)(text, from, in_string);
}

}  // namespace wmark

#endif
