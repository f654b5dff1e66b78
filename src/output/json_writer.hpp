#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/decimal.hpp"
#include "core/totals.hpp"
#include "engine/counters.hpp"
#include "engine/watermark.hpp"
#include "output/output.hpp"
#include "output/style.hpp"

namespace wmark {

// Writes one JSON document, and a line break once its outermost value is closed.
class JsonWriter {
 public:
  JsonWriter(Output& out, const Style& style) : out_(out), style_(style) {}

  JsonWriter& key(std::string_view name);

  // A `compact` container stays on one line when the rest is indented.
  JsonWriter& begin_object(bool compact = false) { return open('{', compact); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array(bool compact = false) { return open('[', compact); }
  JsonWriter& end_array() { return close(']'); }

  JsonWriter& number(Decimal value) { return raw(value.to_string()); }
  JsonWriter& number(int64_t value) { return raw(std::to_string(value)); }
  JsonWriter& boolean(bool value) { return raw(value ? "true" : "false"); }
  JsonWriter& null() { return raw("null"); }
  JsonWriter& text(std::string_view value);
  JsonWriter& text_or_null(const std::optional<std::string>& value) {
    return value ? text(*value) : null();
  }
  // kNoTime is null in both of these.
  JsonWriter& duration(Duration value) { return number(in_seconds(value)); }
  JsonWriter& time(Time value);
  JsonWriter& totals(const Totals& value);
  JsonWriter& group(std::string_view key_text, const std::vector<std::string>& fields);

  // These write several members of an open object.
  JsonWriter& window(Window value);
  JsonWriter& counters(const Counters& value);

 private:
  JsonWriter& raw(std::string_view json);
  JsonWriter& open(char bracket, bool compact);
  JsonWriter& close(char bracket);
  void break_line();

  Output& out_;
  const Style& style_;
  size_t depth_ = 0;
  size_t compact_depth_ = 0;  // How many compact containers are open.
  bool is_first_ = true;
  bool follows_key_ = false;
};

}  // namespace wmark
