#include "input/folder_order.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "core/text.hpp"
#include "input/formats/detect.hpp"
#include "input/sources/file_names.hpp"

namespace wmark {
namespace {

// Each number gets its length in front, so that comparing bytes compares values.
std::string natural_key(std::string_view name, bool numbers_descend = false) {
  std::string key;
  for (size_t at = 0; at < name.size();) {
    if (!is_digit(name[at])) {
      key += name[at++];
      continue;
    }
    const size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    at = std::min(name.find_first_not_of('0', at), end);
    std::string number = static_cast<char>(end - at) + std::string(name.substr(at, end - at));
    if (numbers_descend) std::ranges::transform(number, number.begin(), std::bit_not());
    key += '0' + number;
    at = end;
  }
  return key;
}

// Names of one length with a letter where another has a digit, such as ULIDs and hexadecimal
// counters, are made to be sorted by their bytes.
bool are_fixed_width_ids(std::vector<std::string> names) {
  std::erase_if(names, [](const std::string& name) { return name[0] == '.' || name[0] == '_'; });
  const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
  const auto agree = [&](char one, char other) {
    return !(is_digit(one) && is_letter(other)) && !(is_letter(one) && is_digit(other));
  };
  const auto is_as_long = [&](const std::string& name) { return name.size() == names[0].size(); };
  const auto has_same_shape = [&](const std::string& name) {
    return std::ranges::equal(name, names[0], agree);
  };
  return std::ranges::all_of(names, is_as_long) && !std::ranges::all_of(names, has_same_shape);
}

}  // namespace

void sort_by_arrival(std::vector<std::string>& names) {
  if (are_fixed_width_ids(names)) {
    std::ranges::sort(names);
    return;
  }
  std::unordered_set<std::string_view> present;
  for (const std::string& name : names) present.insert(without_archive_suffix(name));

  enum class Age { dated, numbered, live };
  std::vector<std::tuple<std::string, Age, std::string, std::string>> keyed;
  for (const std::string& name : names) {
    const std::string_view plain = without_archive_suffix(name);
    const std::string log = plain.ends_with(".old") ? std::string(plain.substr(0, plain.size() - 4))
                                                    : name_before_rotation(name);
    // With no live log beside them, part.csv.1 and server.1.log are more likely parts of a whole.
    const bool is_rotated = !log.empty() && (present.contains(log) ||
                                             (log.ends_with(".log") && plain.starts_with(log)));
    if (!is_rotated) {
      keyed.emplace_back(natural_key(plain), Age::live, "", name);
      continue;
    }
    // Rotation counts up as a log ages. A date has more digits than such a count.
    const auto digits =
        std::ranges::count_if(plain, is_digit) - std::ranges::count_if(log, is_digit);
    const Age age = digits <= 3 ? Age::numbered : Age::dated;
    keyed.emplace_back(natural_key(log), age, natural_key(plain, age == Age::numbered), name);
  }
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, names.begin(),
                         [](auto& key) { return std::move(std::get<3>(key)); });
}

}  // namespace wmark
