#include "core/key.hpp"

#include <absl/strings/str_replace.h>

#include "core/text.hpp"

namespace wmark {
namespace {

// Stands for a zero byte inside a value. Valid UTF-8 never holds this overlong form.
constexpr std::string_view kEscapedZero = "\xC0\x80";

}  // namespace

void Key::point_to(std::string_view text) {
  const uint64_t hash = std::hash<std::string_view>{}(text);
  words_ = {std::bit_cast<uint64_t>(text.data()), text.size() | hash << 32 | uint64_t{1} << 63};
}

bool Key::has_same_text(const Key& left, const Key& right) { return left.text() == right.text(); }

void append_key_part(std::string& key_text, std::optional<std::string_view> value) {
  std::string_view rest = value.value_or(Key::kNull);
  for (size_t zero = 0; (zero = rest.find('\0')) != std::string_view::npos;) {
    key_text.append(rest.substr(0, zero)).append(kEscapedZero);
    rest.remove_prefix(zero + 1);
  }
  key_text.append(rest);
}

std::string with_zeros_restored(std::string_view part) {
  return absl::StrReplaceAll(std::string(part),
                             {{std::string(kEscapedZero), std::string(1, '\0')}});
}

std::string join_key(const std::vector<KeyPart>& parts) {
  std::string key_text;
  for (const KeyPart& part : parts) {
    if (&part != parts.data()) key_text += Key::kSeparator;
    append_key_part(key_text, part);
  }
  return key_text;
}

std::vector<KeyPart> split_key(std::string_view key_text, size_t field_count) {
  std::vector<KeyPart> parts(field_count);
  for_each_key_part(key_text, field_count, [&](size_t field, std::optional<std::string_view> part) {
    parts[field] = part;
  });
  return parts;
}

std::string describe_key(std::string_view key_text, const std::vector<std::string>& fields) {
  const std::vector<KeyPart> parts = split_key(key_text, fields.size());
  std::string description;
  for (size_t field = 0; field < fields.size(); ++field) {
    if (field > 0) description += ", ";
    description += fields[field] + "=" + parts[field].value_or("null");
  }
  return printable(description);
}

}  // namespace wmark
