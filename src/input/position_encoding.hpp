#pragma once

#include <array>
#include <string>

#include "input/source_history.hpp"

// The byte layout that every kind of SourcePosition shares. Only the code that saves and restores a
// typed position, such as a CountedFile or a PartitionProgress, includes this.
namespace wmark {

// What follows the key. Format 1 had only the numbers, so each kind of position keeps there what it
// kept then, and the rest in `detail`.
struct PositionBody {
  std::array<int64_t, 3> numbers{0, 1, 0};
  std::string detail;  // Empty in format 1.

  // For a kind of position that has only one number, or none.
  static PositionBody of_number(int64_t number) { return {{number, 1, 0}}; }
  static PositionBody of_detail(std::string detail) { return {.detail = std::move(detail)}; }
};

[[nodiscard]] SourcePosition encode_position(PositionKey key, const PositionBody& body);
[[nodiscard]] PositionBody body_of(const SourcePosition& position);

}  // namespace wmark
