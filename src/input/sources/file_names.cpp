#include "input/sources/file_names.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/text.hpp"
#include "input/formats/detect.hpp"

namespace wmark {
namespace {

constexpr std::array<std::string_view, 11> kPartialSuffixes{
    ".part", ".partial",    ".filepart", ".crdownload", ".download", ".opdownload",
    ".tmp",  ".inprogress", ".aria2",    ".!qB",        "._COPYING_"};
constexpr std::array<std::string_view, 5> kSpareSuffixes{".bak", ".old", ".orig", ".copy", "~"};

// With its last slash.
std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

// Without what begins with a number after an extension, as in app.log.1.old or app.log-2026-W05; or
// without a short number at the end, so that shop-1 and part.00001 stay as they are.
std::string_view without_rotation_suffix(std::string_view name) {
  for (size_t dot = name.find('.', 1); dot != std::string_view::npos;
       dot = name.find('.', dot + 1)) {
    const size_t end = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz", dot + 1);
    if (end > dot + 1 && end < name.size() - 1 && is_digit(name[end + 1]) &&
        std::string_view(".-_").contains(name[end])) {
      return name.substr(0, end);
    }
  }
  const size_t dot = name.find_last_not_of("0123456789");
  const bool has_short_number = dot != std::string_view::npos && dot > 0 && name[dot] == '.' &&
                                dot + 1 < name.size() && name.size() - dot <= 3;
  return has_short_number ? name.substr(0, dot) : name;
}

std::string_view without_date(std::string_view stem) {
  constexpr int kDigitsInDate = 8;
  const size_t mark = stem.find_first_of(".-_", stem.find_last_not_of("0123456789.-_") + 1);
  const bool has_date = mark != std::string_view::npos && mark > 0 &&
                        std::ranges::count_if(stem.substr(mark), is_digit) >= kDigitsInDate;
  return has_date ? stem.substr(0, mark) : stem;
}

}  // namespace

std::string original_name(std::string_view path) {
  const auto remove_any = [&](const auto& suffixes) {
    for (const std::string_view suffix : suffixes) {
      if (path.ends_with(suffix)) path.remove_suffix(suffix.size());
    }
  };
  remove_any(kPartialSuffixes);
  remove_any(kSpareSuffixes);
  std::string name = name_before_rotation(path);
  if (name.empty()) name = without_archive_suffix(path);
  // Browsers and file managers call a second download "export (1).csv".
  const size_t open = name.rfind(" (");
  const size_t close = name.find_first_not_of("0123456789", open + 2);
  if (open != std::string::npos && open >= folder_of(name).size() && close != std::string::npos &&
      name[close] == ')')
    name.erase(open, close + 1 - open);
  return name;
}

std::string absolute_path(const std::string& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

std::string recorded_name(const std::string& path) {
  return path == "-" ? "stdin" : absolute_path(std::string(without_archive_suffix(path)));
}

std::string name_before_rotation(std::string_view path) {
  const std::string folder(folder_of(path));
  const std::string_view name = without_archive_suffix(path.substr(folder.size()));
  if (const auto stem = without_rotation_suffix(name); stem != name)
    return folder + std::string(stem);
  if (!name.ends_with(".log")) return "";
  const std::string_view numbered = name.substr(0, name.size() - 4);
  const std::string_view stem = without_date(without_rotation_suffix(numbered));
  return stem != numbered ? folder + std::string(stem) + ".log" : "";
}

bool are_related_names(const std::string& one, const std::string& other) {
  const auto stem_of = [](const std::string& path) {
    return original_name(path).substr(folder_of(path).size());
  };
  if (stem_of(one) != stem_of(other)) return false;
  if (folder_of(one) == folder_of(other)) return true;
  // Rotation may use a folder below. Equal names in two folders are north/sales.csv and the like.
  const auto is_rotated_below = [](const std::string& rotated, const std::string& live) {
    return rotated.starts_with(folder_of(live)) && !name_before_rotation(rotated).empty();
  };
  return is_rotated_below(one, other) || is_rotated_below(other, one);
}

std::vector<std::string> names_in_other_formats(std::string_view path) {
  constexpr std::array<std::string_view, 8> kEndings{".csv",    ".tsv",     ".json",  ".jsonl",
                                                     ".ndjson", ".parquet", ".arrow", ".feather"};
  path = without_archive_suffix(path);
  const size_t dot = std::min(path.rfind('.'), path.size());
  std::vector<std::string> names;
  if (std::ranges::count(kEndings, path.substr(dot)) == 0) return names;
  for (const std::string_view ending : kEndings) {
    if (ending != path.substr(dot))
      names.push_back(std::string(path.substr(0, dot)).append(ending));
  }
  return names;
}

bool is_partial_download(std::string_view name) {
  return std::ranges::any_of(kPartialSuffixes, [&](auto suffix) { return name.ends_with(suffix); });
}

}  // namespace wmark
