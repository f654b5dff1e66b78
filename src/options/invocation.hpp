#pragma once

#include <string>
#include <utility>
#include <vector>

#include "options/command.hpp"
#include "results/print.hpp"

// What a front end does with the arguments that it has gathered.
namespace wmark {

// What to do, and how to show the result.
struct Invocation {
  Request request;
  Presentation presentation;
};

// A name may repeat, and may have underscores for dashes. A switch has an empty value.
using NamedOptions = std::vector<std::pair<std::string, std::string>>;

// Checks each name and value against the table.
[[nodiscard]] Arguments bind_options(const Command& command, const NamedOptions& options,
                                     std::vector<InputSource> positionals = {});

// Adds what the --config file gives, and checks the number of positionals.
void complete_arguments(const Command& command, Arguments& arguments);

// Reads the arguments, performs the request and prints its result. Throws on failure.
void invoke(const Command& command, Arguments arguments, Console& console);

// Reads the options of `run` for a FedJob, which is given its events later.
[[nodiscard]] StreamJob read_fed_job(Arguments arguments, const Console& console);

// Reads a command for spread/. Throws a usage error, with the reason, if it needs one machine.
[[nodiscard]] Invocation read_spread(const Command& command, Arguments arguments,
                                     const Console& console);

}  // namespace wmark
