#include "cli/program.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <span>

#include "cli/help.hpp"
#include "cli/mistakes.hpp"
#include "cli/parser.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

std::atomic<bool> stop_was_signalled = false;

void catch_signals() {
  struct sigaction action {};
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

const Command& command_at_start(std::span<const std::string> words) {
  const auto command = std::ranges::find(all_commands(), words[0], &Command::name);
  if (command != all_commands().end()) return *command;
  std::vector<std::string> known{"--help", "--version"};
  for (const Command& any : all_commands()) known.emplace_back(any.name);
  const auto later = std::ranges::find_first_of(words, std::span(known).subspan(2));
  throw_usage(in_quotes(words[0]) + " is not a command" +
              suggestion(words[0], known,
                         later == words.end()
                             ? "; see wm --help"
                             : "; the command comes first: wm " + *later + " ..."));
}

void run_with_hints(const Command& command, const std::vector<std::string>& words,
                    Console& console) {
  // A ledger's log cannot be reused while a reader holds a snapshot, so none waits for a pager.
  if (!command.positionals.empty() && command.positionals[0] == "LEDGER")
    console.out.begin_spooling();
  try {
    command.run(parse_arguments(command, {words.begin() + 1, words.end()}), console);
    console.out.end_spooling();
  } catch (const Error& error) {
    console.out.end_spooling();
    const std::string hint = hint_at_stray_input(error, command, words);
    if (hint.empty()) throw;
    throw Error(error.kind(), error.what() + hint);
  }
}

bool is_help(const std::string& word) { return word == "--help" || word == "-h"; }

}  // namespace

void execute(const std::vector<std::string>& words, Console& console) {
  if (words.empty()) throw_usage("give a command; see wm --help");
  if (words[0] == "--version") {
    console.out.write("wm " WMARK_VERSION "\n");
  } else if (is_help(words[0]) || words[0] == "help") {
    console.out.write(words.size() > 1 ? command_help(command_at_start(std::span(words).subspan(1)))
                                       : program_help());
  } else if (const Command& command = command_at_start(words);
             std::any_of(words.begin(), std::ranges::find(words, "--"), is_help)) {
    console.out.write(command_help(command));
  } else {
    run_with_hints(command, words, console);
  }
  console.out.flush();
}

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
