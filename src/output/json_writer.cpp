#include "output/json_writer.hpp"

#include "output/quoting.hpp"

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
