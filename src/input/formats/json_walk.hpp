#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "input/formats/format.hpp"
#include "input/formats/json_paths.hpp"

namespace wmark {

using Token = const uint32_t*;  // Points to the offset at which a token of JSON begins.

inline constexpr auto kBeginsScalar = [] {
  std::array<bool, 256> begins{};
  for (size_t byte = ' ' + 1; byte < begins.size(); ++byte) begins[byte] = true;
  for (const char c : std::string_view("{}[]:,")) begins[static_cast<uint8_t>(c)] = false;
  return begins;
}();

// Checks the grammar of one object and shows its keys to `paths`. simdjson's own front ends will
// not do: the DOM converts every value, and On-Demand does not check what it skips.
class ObjectWalk {
 public:
  ObjectWalk(const char* text, JsonPaths& paths) : text_(text), paths_(paths) {}

  // These take the token that opens a value, and return the one after it, or null.
  template <bool Wanted>
  Token object(Token token, JsonPaths::Path parent, int depth) {
    if (at(++token) == '}') return token + 1;
    for (;;) {
      if (at(token) != '"') return fail(token);
      if (at(token + 1) != ':') return fail(token + 1);
      JsonPaths::Path path = JsonPaths::kUnwanted;
      if constexpr (Wanted) {
        path = paths_.visit(parent, {text_ + token[0], token[1] - token[0]}, token + 2);
      }
      token = value(token + 2, path, depth);
      if (token == nullptr) return nullptr;
      if (at(token) != ',') return at(token) == '}' ? token + 1 : fail(token);
      ++token;
    }
  }

  [[nodiscard]] uint32_t failed_at() const { return failed_at_; }
  [[nodiscard]] bool too_deep() const { return too_deep_; }

 private:
  [[nodiscard]] char at(Token token) const { return text_[*token]; }

  Token value(Token token, JsonPaths::Path path, int depth) {
    if (kBeginsScalar[static_cast<uint8_t>(at(token))]) [[likely]] {
      return token + 1;
    }
    return container(token, path, depth + 1);
  }

  [[gnu::noinline]] Token container(Token token, JsonPaths::Path path, int depth) {
    if (at(token) != '{' && at(token) != '[') return fail(token);
    if (depth > kMaxNesting) {
      too_deep_ = true;
      return nullptr;
    }
    if (at(token) == '{') {
      return path == JsonPaths::kUnwanted ? object<false>(token, path, depth)
                                          : object<true>(token, path, depth);
    }
    if (at(token + 1) == ']') return token + 2;
    for (;;) {
      token = value(token + 1, JsonPaths::kUnwanted, depth);
      if (token == nullptr) return nullptr;
      if (at(token) != ',') return at(token) == ']' ? token + 1 : fail(token);
    }
  }

  Token fail(Token token) {
    failed_at_ = *token;
    return nullptr;
  }

  const char* text_;
  JsonPaths& paths_;
  uint32_t failed_at_ = 0;
  bool too_deep_ = false;
};

}  // namespace wmark
