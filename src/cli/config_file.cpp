#include "cli/config_file.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "core/text.hpp"

namespace wmark {
namespace {

const Flag* find_flag(const Command& command, std::string_view name) {
  for (const FlagGroup& group : command.groups) {
    const auto flag = std::ranges::find(group.flags, name, &Flag::name);
    if (flag != group.flags.end()) return &*flag;
  }
  return nullptr;
}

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
    throw Error(ErrorKind::not_found, path + ": no such file");
  }
  try {
    return toml::parse_file(path);
  } catch (const toml::parse_error& error) {
    throw_usage(fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
  }
}

void take_sources(const toml::table& table, const Command& command, Arguments& arguments) {
  if (!arguments.positionals.empty() || command.positionals.empty()) return;
  const toml::node* value = table.get(command.positionals[0] == "LEDGER" ? "ledger" : "source");
  if (value != nullptr) arguments.positionals = words_of(*value);
}

}  // namespace

void add_config_file(const std::string& path, const Command& command, Arguments& arguments) {
  const toml::table table = read_table(path);
  take_sources(table, command, arguments);
  for (const auto& [key, value] : table) {
    std::string name(key.str());
    std::ranges::replace(name, '_', '-');
    const std::string place =
        fmt::format("{}:{}: {}", path, key.source().begin.line, in_quotes(key.str()));
    const auto takes_it = [&](const Command& any) { return find_flag(any, name) != nullptr; };
    if (value.is_table()) throw_usage(place + " is a table, but flags stand at the top level");
    if (name != "source" && std::ranges::none_of(all_commands(), takes_it)) {
      throw_usage(place + " is not a flag of any command");
    }
    const Flag* flag = find_flag(command, name);
    if (flag == nullptr || arguments.has(name)) continue;
    if (flag->value.empty() && !value.is_boolean()) throw_usage(place + " must be true or false");
    const std::vector<std::string> words = words_of(value);
    if (!words.empty() && (!flag->value.empty() || value.value_or(false)))
      arguments.flags[name] = words;
  }
}

}  // namespace wmark
