#include "support/rows.hpp"

#include <algorithm>

#include "support/wm.hpp"

namespace wmark::test {

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

std::string json_at(std::string_view json, std::string_view path) {
  const std::string_view name = path.substr(0, path.find('.'));
  const size_t key = json.find('"' + std::string(name) + "\":");
  if (key == std::string_view::npos) return "";
  json.remove_prefix(json.find_first_not_of(' ', key + name.size() + 3));
  size_t end = 0;
  for (int depth = 0; end < json.size(); ++end) {
    const char c = json[end];
    if (depth == 0 && (c == ',' || c == '}' || c == ']' || c == '\n')) break;
    depth += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
  }
  json = json.substr(0, end);
  return name == path ? std::string(json) : json_at(json, path.substr(name.size() + 1));
}

std::string events_from(std::string_view shorthand) {
  std::string text;
  for (std::string word : words_of(shorthand)) {
    text += '{';
    if (const size_t colon = word.find(':'); colon != std::string::npos) {
      text += R"("p":")" + word.substr(0, colon) + "\",";
      word.erase(0, colon + 1);
    }
    if (const size_t at = word.find('@'); at != std::string::npos) {
      text += R"("ingest_time":)" + word.substr(at + 1) + ',';
      word.erase(at);
    }
    text += R"("event_time":)" + word.replace(word.find(','), 1, R"(,"amount":)") + "}\n";
  }
  return text;
}

std::vector<std::string> briefly(std::string_view rows) {
  std::vector<std::string> lines = split_lines(rows);
  for (std::string& row : lines) {
    std::string kind = json_at(row, "kind");
    std::erase(kind, '"');
    row = kind + " [" + json_at(row, "window_start") + "," + json_at(row, "window_end") + ") " +
          json_at(row, kind == "missed" ? "delta.amount" : "values.amount");
  }
  return lines;
}

std::map<std::string, std::string> upserted(std::string_view rows) {
  std::map<std::string, std::string> latest;
  for (const std::string& row : split_lines(rows)) {
    const bool is_pair = !json_at(row, "pair").empty();
    const std::string place = is_pair
                                  ? json_at(row, "pair")
                                  : json_at(row, "window_start") + " " +
                                        json_at(row, "window_end") + " " + json_at(row, "group");
    latest[place] = is_pair ? json_at(row, "left") + json_at(row, "right") : json_at(row, "values");
    if (json_at(row, "kind") == "\"withdraw\"") latest.erase(place);
  }
  return latest;
}

}  // namespace wmark::test
