#include "input/formats/detect.hpp"

#include <array>
#include <utility>

#include "core/text.hpp"
#include "input/formats/json_format.hpp"
#include "input/formats/json_values.hpp"

namespace wmark {
namespace {

void refuse_other_kinds(PeekedBytes& bytes, const std::string& name) {
  constexpr const char* kUtf16 = "the text is UTF-16, not UTF-8; give --encoding utf-16";
  constexpr const char* kTable =
      "this is Parquet or Arrow, which is read only from a plain file, with no other "
      "--input-format";
  constexpr std::array<std::pair<std::string_view, const char*>, 8> kSignatures{{
      {"\xFF\xFE", kUtf16},
      {"\xFE\xFF", kUtf16},
      {"PK\x03\x04", "this is a ZIP archive or a workbook; unpack it, or save the sheet as CSV"},
      {"PAR1", kTable},
      {"ARROW1", kTable},
      {"\xFF\xFF\xFF\xFF", kTable},
      {"BZh9", "this is a bzip2 archive; pipe it through bzcat"},
      {"\xFD\x37zXZ", "this is an xz archive; pipe it through xzcat"},
  }};
  for (const auto& [signature, problem] : kSignatures) {
    if (bytes.starts_with(signature)) throw Error(ErrorKind::bad_data, name + ": " + problem);
  }
}

// Of the first byte from `offset` that is not blank, or zero.
char first_mark(PeekedBytes& bytes, size_t offset = 0) {
  constexpr size_t kMostBlanks = 1 << 20;
  const auto rest = [&] { return trim(bytes.head().substr(offset)); };
  while (rest().empty() && bytes.head().size() < kMostBlanks && bytes.peek_more()) {
  }
  return rest().empty() ? '\0' : rest()[0];
}

InputFormat guess_format(PeekedBytes& bytes, std::string_view path) {
  const std::string name = loose_name(without_archive_suffix(path));
  const char first = first_mark(bytes);
  if (name.ends_with(".parquet") && first != '{' && first != '[')
    throw InputFault(
        "the file does not begin as Parquet does, so it is empty, unfinished or damaged");
  if (first == '{') return needs_line_breaks(bytes) ? InputFormat::json : InputFormat::json_lines;
  if (name.ends_with(".jsonl") || name.ends_with(".ndjson")) {
    // A stray first line such as "[INFO] starting" is only a bad record.
    const char second = first == '[' ? first_mark(bytes, bytes.head().find('[') + 1) : '\0';
    return second == '{' || second == ']' ? InputFormat::json : InputFormat::json_lines;
  }
  if (trim(bytes.head()).empty()) return InputFormat::json_lines;
  if (name.ends_with(".csv") || name.ends_with(".tsv")) return InputFormat::csv;
  if (first == '[') return InputFormat::json;
  return name.ends_with(".json") ? InputFormat::json_lines : InputFormat::csv;
}

}  // namespace

std::unique_ptr<Format> detect_format(std::unique_ptr<PeekedBytes>& bytes,
                                      const SourceTraits& source, const ReadOptions& options) {
  refuse_other_kinds(*bytes, source.name);
  if (bytes->starts_with(kByteOrderMark)) bytes->skip(kByteOrderMark.size());
  const InputFormat kind =
      options.format == InputFormat::guess ? guess_format(*bytes, source.name) : options.format;
  std::unique_ptr<Format> format;
  if (kind == InputFormat::json_lines) {
    format = json_lines_format(options);
    format->is_json_lines = true;
  } else if (kind == InputFormat::json) {
    format = json_values_format(options);
    format->is_array = first_mark(*bytes) == '[';
    bytes = std::make_unique<PeekedBytes>(as_json_lines(std::move(bytes)));
  } else if (options.unnest.empty()) {
    format = csv_format(*bytes, source, options);
  } else {
    throw Error(ErrorKind::bad_data, source.name + " is not JSON, so it has no array for --unnest");
  }
  format->is_recodable = true;
  if (options.decimal_mark) format->decimal_mark = *options.decimal_mark;
  return format;
}

std::string_view without_archive_suffix(std::string_view name) {
  for (const std::string_view suffix : {".gz", ".gzip", ".zst", ".zstd"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

}  // namespace wmark
