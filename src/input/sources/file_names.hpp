#pragma once

#include <string>
#include <string_view>
#include <vector>

// What a file's name says about where it came from.
namespace wmark {

[[nodiscard]] std::string absolute_path(const std::string& path);
// The same without .gz or .zst, by which a ledger names a source.
[[nodiscard]] std::string recorded_name(const std::string& path);

// "logs/app.log" for logs/app.log.1, logs/app.log.2.gz, logs/app.log-20260131 and logs/app.1.log.
// Empty for a name that rotation would not give.
[[nodiscard]] std::string name_before_rotation(std::string_view path);

// The path of the file that this may be a rotated, compressed, partial or spare copy of; or its
// own.
[[nodiscard]] std::string original_name(std::string_view path);

// Whether one may be a rotated, compressed, partial or spare copy of the other, or both of a third.
[[nodiscard]] bool are_related_names(const std::string& one, const std::string& other);

// For sales.csv, the paths sales.parquet, sales.jsonl and so on.
[[nodiscard]] std::vector<std::string> names_in_other_formats(std::string_view path);

// Whether a program that is still fetching or writing a file gives it this name.
[[nodiscard]] bool is_partial_download(std::string_view name);

}  // namespace wmark
