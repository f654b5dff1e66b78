#include "wmark/wmark.hpp"

#include "cli/program.hpp"
#include "embed/fed_flags.hpp"
#include "input/tables/catalog.hpp"

namespace wmark {

// A console that keeps what it is given.
class ResultConsole {
 public:
  ResultConsole() {
    console.environment.notify = [this](const std::string& text) {
      result_.notices.push_back(text);
    };
  }

  template <typename Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      throw Failure(static_cast<int>(error.kind()), error.what());
    } catch (const InputFault& fault) {
      throw Failure(static_cast<int>(ErrorKind::bad_data), fault.what());
    }
  }

  template <typename Work>
  Result result_of(const Work& work) {
    attempt(work);
    return std::exchange(result_, {});
  }

  Output out{[this](std::string_view text) { result_.output += text; }};
  Console console{out, {}};

 private:
  Result result_;
};

Result call(std::vector<std::string> words, ArrowArrayStream* events) {
  ResultConsole kept;
  return kept.result_of([&] {
    std::optional<MountedTable> mounted;
    if (events != nullptr) {
      mounted.emplace(words.emplace_back("<stream>"), std::make_unique<StreamSource>(*events));
    }
    execute(words, kept.console);
  });
}

struct Job::State {
  ResultConsole kept;
  std::optional<FedJob> job;
};

Job::Job(const std::vector<std::string>& flags) : state_(std::make_unique<State>()) {
  state_->kept.attempt([&] {
    Console& console = state_->kept.console;
    state_->job.emplace(read_fed_job(flags, console), console.out, console.environment);
  });
}
Job::Job(Job&&) noexcept = default;
Job& Job::operator=(Job&&) noexcept = default;
Job::~Job() = default;

Result Job::add(ArrowArrayStream& events) {
  return state_->kept.result_of([&] { state_->job->add(std::make_unique<StreamSource>(events)); });
}

Result Job::publish_corrections() {
  return state_->kept.result_of([&] { state_->job->publish_corrections(); });
}

Result Job::finish() {
  return state_->kept.result_of([&] { state_->job->finish(); });
}

}  // namespace wmark
