#include "input/formats/scan/json_scan.hpp"

#include <algorithm>
#include <bit>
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

}  // namespace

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

}  // namespace wmark

#endif
