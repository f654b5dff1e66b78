#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/input_source.hpp"
#include "support/outcome.hpp"

// Runs `wm` within the test's own process, which is quick. For stdin and signals see process.hpp.
namespace wmark::test {

// `tables` follow the sources that the words name.
[[nodiscard]] Outcome wm_words(const std::vector<std::string>& words,
                               const std::vector<InputSource>& tables = {});

// The words of `line`, split at spaces, and then `more` as they are: wm("late --size 60", {path}).
[[nodiscard]] Outcome wm(std::string_view line, const std::vector<std::string>& more = {});

// The same, for a command that must succeed. Returns its stdout.
std::string wm_ok(std::string_view line, const std::vector<std::string>& more = {});

[[nodiscard]] std::vector<std::string> words_of(std::string_view line);

}  // namespace wmark::test
