#include "input/sources/content_digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/checksum.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

constexpr size_t kMostSpreadLines = 64;

// Eight marks for each doubling of the size.
int64_t mark_after(int64_t offset) {
  const auto gap = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(offset)) / 8);
  return offset + std::max<int64_t>(gap, 32);
}

// The counterpart of take_line, from the end.
std::string_view take_last_line(std::string_view& text, char line_break) {
  text = trim_end(text);
  if (text.empty()) return text;
  const auto* found = static_cast<const char*>(::memrchr(text.data(), line_break, text.size()));
  const std::string_view line =
      text.substr(found != nullptr ? static_cast<size_t>(found - text.data()) : 0);
  text.remove_suffix(line.size());
  return trim(line);
}

// `before` is the line that came before `text`.
LineSample take_last_sample(std::string_view& text, char line_break, LineSample before) {
  const std::string_view line = take_last_line(text, line_break);
  std::string_view rest = text;
  const std::string_view previous = take_last_line(rest, line_break);
  return {line, previous.empty() ? before : LineSample(previous, {})};
}

}  // namespace

LineSample::LineSample(std::string_view line, LineSample previous)
    : bits_(XXH3_64bits(line.data(), line.size()) << kPreviousBits |
            static_cast<uint16_t>(previous.line())) {}

std::string_view take_line(std::string_view& text, char line_break) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  const std::string_view line = text.substr(0, text.find(line_break));
  text.remove_prefix(line.size());
  return trim_end(line);
}

char line_break_in(std::string_view text) { return !text.contains('\n') ? '\r' : '\n'; }

void ContentDigest::add(std::string_view text) {
  const char line_break = line_break_in(text);
  for (std::string_view rest = text; first_lines_.size() < kEdgeLines;) {
    const std::string_view line = take_line(rest, line_break);
    if (line.empty()) break;
    first_lines_.emplace_back(line, has_samples() ? first_lines_.back() : LineSample());
  }
  add_spread_lines(text, line_break);

  std::vector<LineSample> newest_first;
  for (std::string_view rest = text; newest_first.size() < kEdgeLines && !trim_end(rest).empty();)
    newest_first.push_back(take_last_sample(rest, line_break, last_line()));
  last_lines_.insert(last_lines_.end(), newest_first.rbegin(), newest_first.rend());
  if (last_lines_.size() > kEdgeLines)
    last_lines_.erase(last_lines_.begin(), last_lines_.end() - kEdgeLines);
  add_bytes(text);
}

void ContentDigest::add_spread_lines(std::string_view text, char line_break) {
  // Lines closer together than this would only be thinned out again.
  stride_ = std::max(stride_, std::ssize(text) / static_cast<int64_t>(kMostSpreadLines));
  while (next_line_at_ < size() + std::ssize(text)) {
    const auto from = static_cast<size_t>(std::max<int64_t>(next_line_at_ - size(), 0));
    std::string_view rest = text.substr(from);
    if (take_line(rest, line_break).empty()) return;
    std::string_view passed = text.substr(0, text.size() - rest.size());
    const int64_t end = size() + std::ssize(passed);
    spread_lines_.push_back(take_last_sample(passed, line_break, last_line()));
    if (spread_lines_.size() == kMostSpreadLines) {
      for (size_t kept = 0; kept < kMostSpreadLines / 2; ++kept)
        spread_lines_[kept] = spread_lines_[kept * 2 + 1];
      spread_lines_.resize(kMostSpreadLines / 2);
      stride_ = end / std::ssize(spread_lines_);
    }
    next_line_at_ = end + stride_;
  }
}

void ContentDigest::add_bytes(std::string_view text) {
  while (!text.empty()) {
    if (next_mark_at_ == size()) next_mark_at_ = mark_after(size());
    const std::string_view part = text.substr(0, static_cast<size_t>(next_mark_at_ - size()));
    extent_ = {size() + std::ssize(part), checksum(part, extent_.checksum)};
    if (size() == next_mark_at_) marks_.push_back(static_cast<uint32_t>(extent_.checksum));
    text.remove_prefix(part.size());
  }
}

std::vector<LineSample> ContentDigest::samples() const {
  std::vector<LineSample> all = spread_lines_;
  for (const auto* lines : {&first_lines_, &last_lines_})
    all.insert(all.end(), lines->begin(), lines->end());
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

bool ContentDigest::has(LineSample line) const {
  return std::ranges::any_of(
      std::array{&first_lines_, &last_lines_, &spread_lines_},
      [&](const auto* lines) { return std::ranges::count(*lines, line) > 0; });
}

size_t ContentDigest::common_first_lines(const ContentDigest& other) const {
  return static_cast<size_t>(std::ranges::mismatch(first_lines_, other.first_lines_).in1 -
                             first_lines_.begin());
}

bool ContentDigest::agrees_with(const ContentDigest& other, bool is_cut) const {
  if (size() == other.size()) return extent_ == other.extent_;
  const size_t marks = std::min(marks_.size(), other.marks_.size());
  return common_first_lines(other) >= std::min(few_lines() - (is_cut ? 1 : 0), other.few_lines()) &&
         (marks == 0 || marks_[marks - 1] == other.marks_[marks - 1]);
}

void ContentDigest::save(SerialWriter& out) const {
  for (const int64_t part : {extent_.size, static_cast<int64_t>(extent_.checksum), next_mark_at_,
                             stride_, next_line_at_, std::ssize(marks_)}) {
    out.integer(part);
  }
  for (const uint32_t mark : marks_) out.integer(static_cast<int32_t>(mark));
  for (const auto* lines : {&first_lines_, &last_lines_, &spread_lines_}) {
    out.integer(std::ssize(*lines));
    for (const LineSample line : *lines) out.integer(static_cast<int64_t>(line.bits()));
  }
}

void ContentDigest::restore(SerialReader& in) {
  extent_ = {in.integer(), static_cast<uint64_t>(in.integer())};
  for (int64_t* part : {&next_mark_at_, &stride_, &next_line_at_}) *part = in.integer();
  for (int64_t left = in.integer(); left > 0; --left)
    marks_.push_back(static_cast<uint32_t>(in.integer()));
  for (auto* lines : {&first_lines_, &last_lines_, &spread_lines_}) {
    for (int64_t left = in.integer(); left > 0; --left)
      lines->emplace_back(static_cast<uint64_t>(in.integer()));
  }
}

}  // namespace wmark
