#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>

#include "core/file.hpp"
#include "support/files.hpp"
#include "support/outcome.hpp"

namespace wmark::test {

// A bash command, run in `folder` with the real `wm` on its PATH. Its stdin is a pipe; its stdout
// and stderr can be read at any time. Begin it with `exec` for signals to reach `wm` itself.
class Child {
 public:
  Child(const std::string& command, const std::string& folder);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();  // Kills what still runs.

  void write(std::string_view text);
  void close_input() { input_ = {}; }
  void signal(int number) const;

  [[nodiscard]] std::string out() const { return captured_.read("out"); }
  [[nodiscard]] std::string err() const { return captured_.read("err"); }

  // Leaves stdin open.
  Outcome wait();

 private:
  TempFolder captured_;
  Descriptor input_;
  pid_t id_ = 0;
};

// Runs such a command to its end, with nothing on stdin. A pipeline fails if any part of it does.
Outcome shell(const std::string& command, const std::string& folder);

// Polls. It gives up, and returns false, only after far longer than any healthy run needs.
[[nodiscard]] bool eventually(const std::function<bool()>& holds);

}  // namespace wmark::test
