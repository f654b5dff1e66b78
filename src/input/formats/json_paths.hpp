#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/digits.hpp"
#include "input/projection.hpp"

namespace wmark {

// Says which keys of a JSON object lead to wanted fields. Matching a name is slow (escapes, dotted
// paths, case), so each spelling is matched once and then remembered by its raw bytes.
class JsonPaths {
 public:
  using Path = uint32_t;
  static constexpr Path kUnwanted = 0;
  static constexpr Path kRoot = 1;

  // `unquote` gives the text of a JSON string.
  JsonPaths(const std::vector<Field>& fields, std::function<std::string(std::string_view)> unquote);

  // `key` runs from the opening quote up to the colon, and 16 bytes past its start are readable.
  // `token` is remembered as the path's value.
  [[gnu::always_inline]] Path visit(Path parent, std::string_view key, const uint32_t* token) {
    const auto& mask = kPrefixMasks[std::min(key.size() - 1, kWordBytes)];
    const uint64_t head = load_word(key.data() + 1) & mask[0];
    const uint64_t rest = load_word(key.data() + 9) & mask[1];
    const bool is_long = key.size() > kWordBytes + 1;
    const uint64_t tail = is_long ? load_word(&key[key.size() - 8]) : 0;
    const uint64_t hash = (head + std::rotl(rest, 27) + std::rotl(tail, 45) + parent) * kMultiplier;
    for (size_t slot = hash >> shift_;; slot = (slot + 1) & (spellings_.size() - 1)) {
      const Spelling& known = spellings_[slot];
      if (known.head == head && known.rest == rest && known.parent == parent &&
          known.size == key.size() && (!is_long || long_keys_[known.long_key] == key)) [[likely]] {
        values_[known.path] = token;
        return known.path;
      }
      if (known.parent == kUnwanted) {
        const Path path = learn(slot, {head, rest, parent, static_cast<uint32_t>(key.size())}, key);
        values_[path] = token;
        return path;
      }
    }
  }

  // The token of the field's best match that was visited since `record`, or null.
  [[nodiscard]] const uint32_t* value_of(size_t field, const uint32_t* record) const {
    for (const Match& match : matches_[field]) {
      if (std::greater{}(values_[match.path], record)) return values_[match.path];
    }
    return nullptr;
  }

  // The fields that the path matches, however well.
  [[nodiscard]] std::vector<size_t> fields_at(Path path) const;

  void forget_values() { std::ranges::fill(values_, nullptr); }

 private:
  static constexpr size_t kWordBytes = 16;
  static constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  static constexpr auto kPrefixMasks = [] {
    std::array<std::array<uint64_t, 2>, kWordBytes + 1> masks{};
    for (size_t size = 1; size <= kWordBytes; ++size) {
      masks[size] = masks[size - 1];
      masks[size][(size - 1) / 8] |= uint64_t{0xFF} << (size - 1) % 8 * 8;
    }
    return masks;
  }();

  struct Spelling {
    uint64_t head = 0;
    uint64_t rest = 0;
    Path parent = kUnwanted;  // Marks a free slot.
    uint32_t size = 0;
    Path path = kUnwanted;
    uint32_t long_key = 0;
  };

  struct Match {
    enum class Rank { literal, dotted, loose };
    Rank rank = Rank::literal;
    std::vector<std::string> keys;  // Breaks ties the same way on every thread.
    Path path = kUnwanted;
  };

  [[gnu::cold]] Path learn(size_t slot, Spelling spelling, std::string_view key);
  Path resolve(Path parent, std::string name);

  std::vector<Field> fields_;
  std::function<std::string(std::string_view)> unquote_;
  std::vector<Spelling> spellings_;
  int shift_ = 0;
  size_t spelling_count_ = 0;
  std::vector<std::string> long_keys_;
  std::map<std::vector<std::string>, Path> paths_;
  std::vector<std::vector<std::string>> keys_of_path_{2};
  std::vector<const uint32_t*> values_{nullptr, nullptr};
  std::vector<std::vector<Match>> matches_;  // For each field, the best first.
};

}  // namespace wmark
