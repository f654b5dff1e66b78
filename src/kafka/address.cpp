#include "kafka/address.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

bool names_secret(std::string_view name) {
  constexpr std::array kSigns{"password", "secret", "token", "jaas", "key.pem", "bearer.config"};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return name.contains(sign); });
}

}  // namespace

KafkaAddress parse_kafka_address(std::string_view url) {
  if (url.find_first_of("@?") != std::string_view::npos) {
    throw Error(ErrorKind::usage,
                "a Kafka address takes no user, password or settings; give them with "
                "--kafka-config or -X");
  }
  const std::string_view rest = url.substr(url.find("//") + 2);
  const size_t slash = std::min(rest.find('/'), rest.size());
  const std::string_view topic = rest.substr(std::min(slash + 1, rest.size()));
  const auto is_legal = [](char c) {
    return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '.' || c == '_' || c == '-';
  };
  if (slash == 0 || topic.empty() || !std::ranges::all_of(topic, is_legal)) {
    throw Error(ErrorKind::usage, in_quotes(url) + " is not of the form kafka://HOST:PORT/TOPIC");
  }
  return {std::string(rest.substr(0, slash)), std::string(topic)};
}

void KafkaSettings::add(std::string_view assignment, const std::string& place) {
  const size_t equals = assignment.find('=');
  // The text is not quoted, since it may be a password.
  if (equals == std::string_view::npos) throw Error(ErrorKind::usage, place + " needs NAME=VALUE");
  set(std::string(trim(assignment.substr(0, equals))),
      std::string(trim(assignment.substr(equals + 1))));
}

void KafkaSettings::add_file(const std::string& path) {
  if (stamp_of(path) == FileStamp{}) throw_no_such_file(path);
  std::ifstream file(path);
  if (!file) throw_system_error("cannot open " + path);
  int number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    add(line, path + ":" + std::to_string(number));
  }
}

void KafkaSettings::set(std::string name, std::string value) {
  all_.emplace_back(std::move(name), std::move(value));
}

std::string KafkaSettings::take(std::string_view name) {
  std::string value;
  for (const auto& setting : all_) {
    if (setting.first == name) value = setting.second;
  }
  std::erase_if(all_, [&](const auto& setting) { return setting.first == name; });
  return value;
}

std::string KafkaSettings::without_secrets(std::string message) const {
  for (const auto& [name, value] : all_) {
    if (names_secret(name) && !value.empty()) absl::StrReplaceAll({{value, "***"}}, &message);
  }
  return message;
}

}  // namespace wmark
