#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>
#include <utility>

#include "core/error.hpp"

namespace wmark::test {
namespace {

// In a process group of its own, and with no signal ignored, however the tests were started.
pid_t spawn_bash(std::vector<std::string> words, const Descriptor& input) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
  // A child that kept a mock broker's sockets would keep them open after the broker had closed
  // them.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  pid_t id = 0;
  errno = ::posix_spawnp(&id, "bash", &actions, &attributes, arguments.data(), environ);
  if (errno != 0) throw_system_error("cannot start bash");
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return id;
}

}  // namespace

Child::Child(const std::string& command, const std::string& folder) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("cannot make a pipe");
  const Descriptor reading_end(ends[0], "");
  input_ = Descriptor(ends[1], "");
  const std::string prelude = R"(exec >"$1" 2>"$2"; cd "$3" || exit; PATH="$4:$PATH"; set --)";
  id_ = spawn_bash(
      {"bash", "-o", "pipefail", "-c", prelude + '\n' + command, "bash", captured_.write("out", ""),
       captured_.write("err", ""), folder, std::filesystem::path(WMARK_PROGRAM).parent_path()},
      reading_end);
}

Child::~Child() {
  if (id_ == 0) return;
  ::kill(-id_, SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

void Child::write(std::string_view text) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  while (!text.empty()) {
    const ssize_t count = ::write(input_.number(), text.data(), text.size());
    if (count < 0) throw_system_error("cannot write to a child that said: " + err());
    text.remove_prefix(static_cast<size_t>(count));
  }
}

void Child::signal(int number) const {
  if (id_ != 0) ::kill(id_, number);
}

Outcome Child::wait() {
  if (id_ == 0) throw std::logic_error("the child has been waited for");
  int status = 0;
  if (::waitpid(std::exchange(id_, 0), &status, 0) < 0) throw_system_error("cannot wait");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out(), err()};
}

Outcome shell(const std::string& command, const std::string& folder) {
  Child child(command, folder);
  child.close_input();
  return child.wait();
}

bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace wmark::test
