#pragma once

#include <map>
#include <string>
#include <string_view>

#include "report/report.hpp"

namespace wmark {

// Formats figures and sentences in one language.
class Phrasebook {
 public:
  explicit Phrasebook(Language language) : is_korean_(language == Language::korean) {}

  // Sets the value of the placeholder "{name}" for later calls to `say`.
  void set(std::string_view name, std::string value);
  [[nodiscard]] std::string say(std::string_view english, std::string_view korean) const;

  // In Korean, `events` and `windows` end in a counter word, so the particle that follows never
  // depends on the number.
  [[nodiscard]] std::string events(int64_t count) const;
  [[nodiscard]] std::string windows(int64_t count) const;
  // "14 minutes 32 seconds". Two units at most, with "about" if that leaves something out.
  [[nodiscard]] std::string duration(Duration length) const;

 private:
  bool is_korean_;
  std::map<std::string, std::string> values_;
};

}  // namespace wmark
