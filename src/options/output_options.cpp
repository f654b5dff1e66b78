#include "options/output_options.hpp"

#include <fcntl.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "input/projection.hpp"
#include "kafka/address.hpp"

namespace wmark {
namespace {

// The ending by which the name promises something other than text, or "".
std::string binary_ending_of(const std::string& path) {
  constexpr std::array kEndings{".gz",  ".zst",     ".bz2",   ".xz",     ".lz4",
                                ".zip", ".parquet", ".arrow", ".feather"};
  for (const char* ending : kEndings) {
    if (loose_name(path).ends_with(ending)) return ending;
  }
  return "";
}

bool names_terminal(const std::string& path) {
  if (std::error_code absent; !std::filesystem::is_character_file(path, absent)) return false;
  const int device = ::open(path.c_str(), O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  return Output(path, Descriptor(device, "cannot write " + path)).is_terminal();
}

}  // namespace

Style read_style(const Arguments& arguments, const Output& out, OutputFormat on_terminal,
                 OutputFormat elsewhere) {
  if (arguments.text("format", "") == "parquet")
    arguments.refuse("format",
                     "is only for the rows of run, join and show; give json, table or csv");
  Style style;
  style.indents = out.is_terminal();
  style.format = arguments.choice<OutputFormat>(
      "format",
      {{"json", OutputFormat::json}, {"table", OutputFormat::table}, {"csv", OutputFormat::csv}},
      out.is_terminal() ? on_terminal : elsewhere);
  style.iso_times = arguments.choice<bool>("time-format", {{"epoch", false}, {"iso", true}},
                                           style.format != OutputFormat::json);
  if (const auto zone = arguments.zone("tz")) style.zone = *zone;
  const char* no_color = std::getenv("NO_COLOR");  // NOLINT(concurrency-mt-unsafe): never set here
  style.has_color = out.is_terminal() && (no_color == nullptr || *no_color == '\0');
  return style;
}

Style read_row_style(const Arguments& arguments, const std::string& rows_to,
                     const Output& console) {
  const std::string file = is_kafka(rows_to) ? "" : rows_to;
  const std::string ending = binary_ending_of(file);
  const bool is_parquet = arguments.choice<bool>(
      "format", {{"json", false}, {"table", false}, {"csv", false}, {"parquet", true}},
      ending == ".parquet");
  const Output not_a_terminal([](std::string_view) {});
  if (!is_parquet) {
    check_names_plain_text(file);
    return read_style(arguments, rows_to == "-" ? console : not_a_terminal, OutputFormat::table,
                      loose_name(file).ends_with(".csv") ? OutputFormat::csv : OutputFormat::json);
  }
  if (!ending.empty() && ending != ".parquet")
    throw_usage(file + " would hold Parquet, and not what its name says; end it in .parquet");
  if (rows_to == "-" ? console.is_terminal() : names_terminal(file))
    throw_usage("Parquet is not for a terminal; give -o FILE.parquet, or redirect the output");
  Arguments others = arguments;
  others.values.erase("format");
  Style style = read_style(others, not_a_terminal, OutputFormat::json);
  style.is_parquet = true;
  return style;
}

void check_names_plain_text(const std::string& path) {
  const std::string ending = binary_ending_of(path);
  if (ending.empty()) return;
  if (ending == ".parquet")
    throw_usage(path +
                " would hold plain text; give another name. Only the rows of -o can be "
                "Parquet, where --format names nothing else");
  throw_usage(path + " would hold plain text, since wm writes no " + ending +
              " files; give another name, or pipe `-o -` to a program that does");
}

}  // namespace wmark
