#include "output/json_writer.hpp"

#include "core/key.hpp"
#include "core/text.hpp"

namespace wmark {

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  out_.write(style_.indents ? ": " : ":");
  follows_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view value) {
  std::string json;
  append_json_string(json, value);
  return raw(json);
}

JsonWriter& JsonWriter::time(Time value) {
  return style_.iso_times && value != kNoTime ? text(style_.time(value)) : duration(value);
}

JsonWriter& JsonWriter::totals(const Totals& value) {
  begin_object(true).key("events").number(value.events).key("amount").number(value.amount);
  return end_object();
}

JsonWriter& JsonWriter::group(std::string_view key_text, const std::vector<std::string>& fields) {
  const std::vector<KeyPart> parts = split_key(key_text, fields.size());
  begin_object(true);
  for (size_t field = 0; field < fields.size(); ++field)
    key(fields[field]).text_or_null(parts[field]);
  return end_object();
}

JsonWriter& JsonWriter::window(Window value) {
  return key("window_start").time(value.start).key("window_end").time(value.end);
}

JsonWriter& JsonWriter::counters(const Counters& value) {
  key("read").number(value.read()).key("on_time").number(value.on_time);
  key("late").number(value.late.events).key("late_amount").number(value.late.amount);
  key("dropped").number(value.dropped.events).key("dropped_amount").number(value.dropped.amount);
  key("future").number(value.future).key("duplicates").number(value.duplicates);
  return key("bad").number(value.bad);
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  if (!follows_key_ && depth_ > 0) {
    if (!is_first_) out_.write(style_.indents && compact_depth_ > 0 ? ", " : ",");
    break_line();
  }
  follows_key_ = is_first_ = false;
  out_.write(json);
  return *this;
}

JsonWriter& JsonWriter::open(char bracket, bool compact) {
  raw({&bracket, 1});
  ++depth_;
  if (compact || compact_depth_ > 0) ++compact_depth_;
  is_first_ = true;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  --depth_;
  if (!is_first_) break_line();
  if (compact_depth_ > 0) --compact_depth_;
  is_first_ = false;
  out_.write(bracket);
  if (depth_ == 0) out_.write('\n');
  return *this;
}

void JsonWriter::break_line() {
  if (style_.indents && compact_depth_ == 0) out_.write('\n' + std::string(depth_ * 2, ' '));
}

}  // namespace wmark
