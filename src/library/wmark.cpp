#include "wmark/wmark.hpp"

#include "cli/words.hpp"
#include "job/fed_job.hpp"
#include "options/invocation.hpp"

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

namespace {

std::vector<InputSource> with_events(std::vector<InputSource> sources, ArrowArrayStream* events) {
  if (events != nullptr) sources.emplace_back("<stream>", std::make_unique<StreamSource>(*events));
  return sources;
}

}  // namespace

Result call(const std::string& command, const std::vector<std::string>& sources,
            const Options& options, ArrowArrayStream* events) {
  ResultConsole kept;
  return kept.result_of([&] {
    std::vector<InputSource> all = with_events(sources_at(sources), events);
    const Command& named = command_named(command);
    invoke(named, bind_options(named, options.all(), std::move(all)), kept.console);
  });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is released
Result call(std::vector<std::string> words, ArrowArrayStream* events) {
  ResultConsole kept;
  return kept.result_of([&] { execute(words, kept.console, with_events({}, events)); });
}

struct Job::State {
  void start(Arguments arguments) {
    job.emplace(read_fed_job(std::move(arguments), kept.console), kept.out,
                kept.console.environment);
  }

  ResultConsole kept;
  std::optional<FedJob> job;
};

Job::Job(const Options& options) : state_(std::make_unique<State>()) {
  state_->kept.attempt([&] { state_->start(bind_options(command_named("run"), options.all())); });
}
Job::Job(const std::vector<std::string>& flags) : state_(std::make_unique<State>()) {
  state_->kept.attempt([&] { state_->start(parse_run_words(flags)); });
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
