#include "input/input_source.hpp"

#include <algorithm>
#include <filesystem>

#include "kafka/address.hpp"

namespace wmark {

InputSource::InputSource(std::string location) : name(std::move(location)) {}

InputSource::InputSource(std::string label, std::unique_ptr<TableSource> rows)
    : name(std::move(label)), table(std::make_shared<MemoryTable>(std::move(rows))) {}

bool InputSource::is_topic() const { return !table && is_kafka(name); }

bool InputSource::is_pipe() const {
  std::error_code absent;
  return !table && std::filesystem::is_other(name == "-" ? "/dev/stdin" : name, absent);
}

bool InputSource::is_stream() const { return (!table && name == "-") || is_pipe(); }

std::vector<InputSource> sources_at(const std::vector<std::string>& locations) {
  return {locations.begin(), locations.end()};
}

std::vector<std::string> names_of(const std::vector<InputSource>& sources) {
  std::vector<std::string> names(sources.size());
  std::ranges::transform(sources, names.begin(), &InputSource::name);
  return names;
}

bool has_pipe(const std::vector<InputSource>& sources) {
  return std::ranges::any_of(sources, &InputSource::is_pipe);
}

}  // namespace wmark
