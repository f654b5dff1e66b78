#include "options/config_file.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "core/text.hpp"
#include "options/suggestion.hpp"

namespace wmark {
namespace {

std::vector<std::string> words_of(const toml::node& value) {
  if (const toml::array* items = value.as_array()) {
    std::vector<std::string> words;
    for (const toml::node& item : *items)
      std::ranges::move(words_of(item), std::back_inserter(words));
    return words;
  }
  if (const auto* text = value.as_string()) return {text->get()};
  if (const auto* number = value.as_floating_point()) return {fmt::format("{}", number->get())};
  std::ostringstream word;
  value.visit([&](const auto& concrete) { word << concrete; });
  return {word.str()};
}

toml::table read_table(const std::string& path) {
  if (std::error_code absent; !std::filesystem::exists(path, absent)) {
    throw_no_such_file(path);
  }
  try {
    return toml::parse_file(path);
  } catch (const toml::parse_error& error) {
    throw_usage(fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
  }
}

void take_sources(const toml::table& table, const Command& command, Arguments& arguments) {
  if (!arguments.positionals.empty() || command.positionals.empty()) return;
  const toml::node* value = table.get(command.takes_ledger_first() ? "ledger" : "source");
  if (value != nullptr) arguments.positionals = sources_at(words_of(*value));
}

// One file may serve several commands, so the others' keys are passed over. But these pick rows
// of a ledger, and a command that reads events would count what they seem to leave out.
bool would_pass_for_filter(std::string_view key, const Command& command) {
  return (key == "where" || key == "from" || key == "to" || key == "as-of") &&
         command.option("event-time") != nullptr;
}

}  // namespace

void add_config_file(const Command& command, Arguments& arguments) {
  if (!arguments.has("config")) return;
  const std::string path = arguments.text("config");
  const toml::table table = read_table(path);
  take_sources(table, command, arguments);
  for (const auto& [key, value] : table) {
    std::string name(key.str());
    std::ranges::replace(name, '_', '-');
    const std::string place =
        fmt::format("{}:{}: {}", path, key.source().begin.line, in_quotes(key.str()));
    const auto takes_it = [&](const Command& any) { return any.option(name) != nullptr; };
    if (value.is_table()) throw_usage(place + " is a table, but flags stand at the top level");
    if (name == "config") throw_usage(place + " cannot stand in a file");
    if (name != "source" && std::ranges::none_of(all_commands(), takes_it)) {
      std::vector<std::string> known{"source"};
      for (const Option& option : command.public_options()) known.emplace_back(option.name);
      throw_usage(place + " is not a flag of any command" + suggestion(name, known, ""));
    }
    const Option* option = command.option(name);
    if (option == nullptr && would_pass_for_filter(name, command)) {
      throw_usage(
          fmt::format("{} does not filter what wm {} reads; remove it, or filter the input first",
                      place, command.name));
    }
    if (option == nullptr || arguments.has(name)) continue;
    if (option->is_switch() && !value.is_boolean()) throw_usage(place + " must be true or false");
    const std::vector<std::string> words = words_of(value);
    if (!words.empty() && (!option->is_switch() || value.value_or(false)))
      arguments.values[name] = words;
  }
}

}  // namespace wmark
