#include "cli/program.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>

#include "cli/help.hpp"
#include "cli/words.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

std::atomic<bool> stop_was_signalled = false;

void catch_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_was_signalled = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);  // A second signal kills.
  for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
}

// stderr, where a line of progress gives way to whatever is said next.
class Messages {
 public:
  void say(const std::string& message) {
    show_progress("");
    write("wm: " + printable(message) + '\n');
  }

  void show_progress(const std::string& line) {
    if (shows_progress_ || !line.empty()) write("\r\x1B[K" + line);
    shows_progress_ = !line.empty();
  }

 private:
  static void write(const std::string& text) {
    static_cast<void>(std::fputs(text.c_str(), stderr));
  }

  bool shows_progress_ = false;
};

}  // namespace

int run_program(const std::vector<std::string>& words) {
  // Both become errors of the write that caused them.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  if (words.empty()) {
    static_cast<void>(std::fputs(program_help().c_str(), stderr));
    return static_cast<int>(ErrorKind::usage);
  }
  Messages messages;
  try {
    Output out = Output::standard();
    Console console{out, {}, catch_signals};
    console.environment.notify = [&](const std::string& message) { messages.say(message); };
    console.environment.wants_stop = [] { return stop_was_signalled.load(); };
    if (::isatty(STDERR_FILENO) != 0) {
      console.environment.show_progress = [&](const auto& line) { messages.show_progress(line); };
    }
    execute(words, console);
    return 0;
  } catch (const OutputClosed&) {
    return 0;
  } catch (const Error& error) {
    messages.say(error.what());
    return static_cast<int>(error.kind());
  } catch (const std::bad_alloc&) {
    messages.say("out of memory");
  } catch (const std::exception& error) {
    messages.say(error.what());
  }
  return static_cast<int>(ErrorKind::failure);
}

}  // namespace wmark
