#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace wmark::test {

// How a command ended.
struct Outcome {
  int code = 0;  // 128 plus the number of a signal that killed it.
  std::string out;
  std::string err;  // All of stderr.
  // Only from `wm`, which can tell the parts of stderr apart.
  std::vector<std::string> notices;
  std::string error;

  friend std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << "exit " << outcome.code << "\nstdout: " << outcome.out
                  << "\nstderr: " << outcome.err;
  }
};

}  // namespace wmark::test
