#include "options/invocation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "ledger/ledger_file.hpp"
#include "options/config_file.hpp"

namespace wmark {
namespace {

void check_positionals(const Command& command, const std::vector<InputSource>& given) {
  for (size_t index = given.size(); index < command.positionals.size(); ++index) {
    const std::string_view name = command.positionals[index];
    if (name.starts_with('[')) continue;
    throw_usage(fmt::format("{} is missing; for example: {}", name.substr(0, name.find('.')),
                            command.first_example()));
  }
  const bool takes_more =
      !command.positionals.empty() && command.positionals.back().contains("...");
  if (!takes_more && given.size() > command.positionals.size()) {
    throw_usage(in_quotes(given[command.positionals.size()].name) +
                " is one argument too many; for example: " + command.first_example());
  }
}

bool comes_from_reading_a_ledger(const Error& error, const std::vector<std::string>& inputs) {
  return error.kind() == ErrorKind::bad_data &&
         std::ranges::any_of(inputs, [&](const std::string& input) {
           return std::string_view(error.what()).starts_with(input + ':') &&
                  looks_like_ledger(input);
         });
}

}  // namespace

Arguments bind_options(const Command& command, const NamedOptions& options,
                       std::vector<InputSource> positionals) {
  Arguments arguments{.positionals = std::move(positionals)};
  for (auto [name, value] : options) {
    std::ranges::replace(name, '_', '-');
    const Option* option = command.option(name);
    if (option == nullptr) command.refuse_unknown("--" + name);
    check_value(*option, "--" + name, value);
    arguments.values[name].push_back(std::move(value));
  }
  return arguments;
}

void complete_arguments(const Command& command, Arguments& arguments) {
  arguments.example = command.first_example();
  add_config_file(command, arguments);
  check_positionals(command, arguments.positionals);
}

void invoke(const Command& command, Arguments arguments, Console& console) {
  if (command.read == nullptr)
    throw_usage(fmt::format("{} is only for the command line", command.name));
  complete_arguments(command, arguments);
  Invocation invocation = command.read(arguments, console);
  try {
    const CommandResult result = perform(std::move(invocation.request), console);
    print_result(result, invocation.presentation, console);
    throw_if_failed(result, console.environment.notify);
  } catch (const Error& error) {
    if (!comes_from_reading_a_ledger(error, names_of(arguments.positionals))) throw;
    throw Error(error.kind(), std::string(error.what()) +
                                  ". That file is a database, not events; wm show reads a ledger");
  }
}

}  // namespace wmark
