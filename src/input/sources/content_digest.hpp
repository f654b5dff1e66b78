#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/serial.hpp"

namespace wmark {

// The first `size` bytes of a file's records.
struct Extent {
  int64_t size = 0;
  uint64_t checksum = 0;

  friend bool operator==(Extent, Extent) = default;
};

// A line's hash, with a few bits of the hash of the line before it.
class LineSample {
 public:
  LineSample() = default;
  explicit LineSample(uint64_t bits) : bits_(bits) {}
  LineSample(std::string_view line, LineSample previous);

  [[nodiscard]] uint64_t bits() const { return bits_; }
  [[nodiscard]] uint64_t line() const { return bits_ >> kPreviousBits; }

  friend auto operator<=>(LineSample, LineSample) = default;

 private:
  static constexpr int kPreviousBits = 16;
  uint64_t bits_ = 0;
};

// Removes the first line that is not blank from `text`, and returns it trimmed; or "" at the end.
[[nodiscard]] std::string_view take_line(std::string_view& text, char line_break);
// A carriage return, in the text of old spreadsheets that have no other.
[[nodiscard]] char line_break_in(std::string_view text);

// About a kilobyte by which a file's records can be recognised: whole, as the start of another
// file, or scattered through one. It is built as the records go by, and can be extended later.
class ContentDigest {
 public:
  static constexpr size_t kEdgeLines = 4;  // This many first and last lines are always sampled.

  ContentDigest() = default;
  // All that a ledger of format 1 has. It cannot be extended.
  explicit ContentDigest(Extent extent) : extent_(extent) {}

  // `text` begins at the start of a line.
  void add(std::string_view text);

  [[nodiscard]] Extent extent() const { return extent_; }
  [[nodiscard]] int64_t size() const { return extent_.size; }
  [[nodiscard]] bool has_samples() const { return !first_lines_.empty(); }
  // The number of lines, or kEdgeLines if there are more.
  [[nodiscard]] size_t few_lines() const { return first_lines_.size(); }
  [[nodiscard]] LineSample last_line() const {
    return last_lines_.empty() ? LineSample() : last_lines_.back();
  }
  [[nodiscard]] size_t sample_count() const { return spread_lines_.size(); }
  [[nodiscard]] bool has(LineSample line) const;
  // In order of their bits, each once.
  [[nodiscard]] std::vector<LineSample> samples() const;

  // How many first lines the two have in common, up to kEdgeLines.
  [[nodiscard]] size_t common_first_lines(const ContentDigest& other) const;
  // Whether the shorter may be the start of the longer. Its last eighth may escape the comparison.
  // With `is_cut`, this one may end in the middle of a line.
  [[nodiscard]] bool agrees_with(const ContentDigest& other, bool is_cut) const;

  void save(SerialWriter& out) const;
  void restore(SerialReader& in);

 private:
  void add_bytes(std::string_view text);
  void add_spread_lines(std::string_view text, char line_break);

  Extent extent_;
  std::vector<uint32_t> marks_;  // The checksum so far, at offsets that every digest shares.
  int64_t next_mark_at_ = 0;
  std::vector<LineSample> first_lines_;
  std::vector<LineSample> last_lines_;
  std::vector<LineSample> spread_lines_;  // Evenly through the rest, `stride_` bytes apart.
  int64_t stride_ = 0;
  int64_t next_line_at_ = 0;
};

}  // namespace wmark
