#include "results/printers.hpp"

namespace wmark {

void print_result(const CommandResult& result, const Presentation& presentation, Console& console) {
  std::visit([&](const auto& one) { print(one, presentation, console); }, result);
  console.out.flush();
}

void write_to(const std::string& destination, Console& console,
              const std::function<void(Output&)>& write) {
  if (destination.empty()) return;
  std::optional<Output> file;
  Output& out = destination == "-" ? console.out : file.emplace(destination);
  write(out);
  out.flush();
}

void print(const SampleSpec& sample, const Presentation& presentation, Console& console) {
  write_to(presentation.destination, console,
           [&](Output& out) { write_sample_stream(sample, out); });
}

}  // namespace wmark
