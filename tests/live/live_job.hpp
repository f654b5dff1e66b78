#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <optional>
#include <string>

#include "support/process.hpp"
#include "support/wm.hpp"

namespace wmark::test {

using testing::HasSubstr;
using testing::Not;

inline std::string event(int64_t time, int64_t amount) {
  return fmt::format("{{\"event_time\":{},\"amount\":{}}}\n", time, amount);
}

// Part of the row that seals a window of ten seconds.
inline std::string seal_of(int start, int events, int amount) {
  return fmt::format(
      R"("seal","window_start":{},"window_end":{},"group":{{}},"revision":0,"values":{{"events":{},"amount":{}}})",
      start, start + 10, events, amount);
}

// A test with a folder, and a `wm run` of ten-second windows that goes on in the background.
class LiveJob : public testing::Test {
 public:
  static constexpr const char* kRun = "wm run --size 10 --lateness 0 ";

  void start(const std::string& flags) {
    job.emplace(std::string("exec ") + kRun + flags, folder.path());
  }
  Outcome run(const std::string& flags) { return shell(kRun + flags, folder.path()); }
  Outcome stop() {
    job->signal(SIGTERM);
    return job->wait();
  }
  Outcome sh(const std::string& command) { return shell(command, folder.path()); }

  [[nodiscard]] std::string status() const { return wm("status", {folder.path("job.db")}).out; }

  testing::AssertionResult comes(const std::string& text, const std::function<std::string()>& in) {
    if (eventually([&] { return in().contains(text); })) return testing::AssertionSuccess();
    return testing::AssertionFailure() << in() << "\nstderr: " << job->err();
  }
  testing::AssertionResult prints(const std::string& text) {
    return comes(text, [&] { return job->out(); });
  }
  testing::AssertionResult says(const std::string& text) {
    return comes(text, [&] { return job->err(); });
  }
  testing::AssertionResult status_has(const std::string& text) {
    return comes(text, [&] { return status(); });
  }

  // For a job that was given --listen 0.
  int port() {
    const std::string before = "listening on http://127.0.0.1:";
    EXPECT_TRUE(says(before));
    const std::string err = job->err();
    return std::stoi(err.substr(err.find(before) + before.size()));
  }
  // The response's head and body.
  std::string get(const std::string& path, const std::string& flags = "") {
    return sh(fmt::format("curl -si --noproxy '*' {} http://127.0.0.1:{}{}", flags, port(), path))
        .out;
  }
  testing::AssertionResult metrics_have(const std::string& text) {
    return comes(text, [&] { return get("/metrics"); });
  }

  TempFolder folder;
  std::optional<Child> job;
};

}  // namespace wmark::test
