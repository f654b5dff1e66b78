#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/time.hpp"

namespace wmark {

[[noreturn]] void throw_usage(const std::string& message);

// What a command was given. Flags are named without their dashes. A value that is malformed, or
// missing where there is no fallback, throws a usage error.
class Arguments {
 public:
  enum class Least { above_zero, zero, any };

  std::vector<std::string> positionals;
  std::map<std::string, std::vector<std::string>, std::less<>> flags;
  std::string example;  // Shown when a required flag is missing.

  [[nodiscard]] bool has(std::string_view flag) const { return flags.contains(flag); }
  [[nodiscard]] std::string text(std::string_view flag) const;
  [[nodiscard]] std::string text(std::string_view flag, std::string_view fallback) const {
    return has(flag) ? text(flag) : std::string(fallback);
  }
  // Every value of a flag that may repeat; and the same, each split at commas.
  [[nodiscard]] std::vector<std::string> all(std::string_view flag) const;
  [[nodiscard]] std::vector<std::string> list(std::string_view flag) const;

  [[nodiscard]] int64_t integer(std::string_view flag, int64_t least, int64_t fallback) const;
  // From 0 to 100. It may be given as 99.9%, 99.9 or 0.999.
  [[nodiscard]] Decimal percent(std::string_view flag) const;
  [[nodiscard]] int64_t bytes(std::string_view flag, int64_t fallback) const;
  [[nodiscard]] Duration duration(std::string_view flag, Least least) const;
  [[nodiscard]] Duration duration(std::string_view flag, Least least, Duration fallback) const {
    return has(flag) ? duration(flag, least) : fallback;
  }
  [[nodiscard]] std::optional<Duration> duration_or_off(std::string_view flag, Least least,
                                                        std::optional<Duration> fallback) const;

  template <typename T>
  [[nodiscard]] T choice(std::string_view flag,
                         std::initializer_list<std::pair<std::string_view, T>> choices,
                         T fallback) const {
    if (!has(flag)) return fallback;
    std::vector<std::string_view> names;
    for (const auto& [name, value] : choices) {
      if (name == text(flag)) return value;
      names.push_back(name);
    }
    refuse_choice(flag, names);
  }

  // Throws "--flag "value" problem".
  [[noreturn]] void refuse(std::string_view flag, std::string_view problem) const;

 private:
  [[noreturn]] void refuse_choice(std::string_view flag,
                                  const std::vector<std::string_view>& names) const;
};

}  // namespace wmark
