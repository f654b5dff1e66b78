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
#include "core/zone.hpp"
#include "input/input_source.hpp"

namespace wmark {

[[noreturn]] void throw_usage(const std::string& message);

// What a command was given, by any front end. Options are named as in the table. A value that is
// malformed, or missing where there is no fallback, throws a usage error.
class Arguments {
 public:
  enum class Least { above_zero, zero, any };

  std::vector<InputSource> positionals;
  std::map<std::string, std::vector<std::string>, std::less<>> values;
  std::string example;  // Shown when a required option is missing.

  [[nodiscard]] bool has(std::string_view name) const { return values.contains(name); }
  void require(std::string_view name) const;
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::string text(std::string_view name, std::string_view fallback) const {
    return has(name) ? text(name) : std::string(fallback);
  }
  // Every value of an option that may repeat; and the same, each split at commas.
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;

  [[nodiscard]] int64_t integer(std::string_view name, int64_t least, int64_t fallback) const;
  // From 0 to 100. It may be given as 99.9%, 99.9 or 0.999.
  [[nodiscard]] Decimal percent(std::string_view name) const;
  [[nodiscard]] int64_t bytes(std::string_view name, int64_t fallback) const;
  [[nodiscard]] Duration duration(std::string_view name, Least least) const;
  [[nodiscard]] Duration duration(std::string_view name, Least least, Duration fallback) const {
    return has(name) ? duration(name, least) : fallback;
  }
  [[nodiscard]] std::optional<Duration> duration_or_off(std::string_view name, Least least,
                                                        std::optional<Duration> fallback) const;

  [[nodiscard]] std::optional<Zone> zone(std::string_view name) const;
  // A date is read in `local`, and a duration means that long ago.
  [[nodiscard]] std::optional<Time> time(std::string_view name, const Zone& local) const;

  // `choices` holds pairs of a word and its value.
  template <typename Choices>
  [[nodiscard]] auto choice(std::string_view name, const Choices& choices) const
      -> std::optional<decltype(choices.begin()->second)> {
    if (!has(name)) return std::nullopt;
    std::vector<std::string_view> words;
    for (const auto& [word, value] : choices) {
      if (word == text(name)) return value;
      words.push_back(word);
    }
    refuse_choice(name, words);
  }
  template <typename T>
  [[nodiscard]] T choice(std::string_view name,
                         std::initializer_list<std::pair<std::string_view, T>> choices,
                         T fallback) const {
    return choice(name, choices).value_or(fallback);
  }

  // Throws "--name "value" problem".
  [[noreturn]] void refuse(std::string_view name, std::string_view problem) const;

 private:
  [[noreturn]] void refuse_choice(std::string_view name,
                                  const std::vector<std::string_view>& words) const;
};

}  // namespace wmark
