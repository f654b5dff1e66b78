#include "core/text.hpp"
#include "output/line_writer.hpp"

namespace wmark {
namespace {

class JsonRowWriter : public LineWriter {
 public:
  JsonRowWriter(Output& out, const JobShape& shape, const RowWriterOptions& options)
      : LineWriter(out, shape, options),
        fields_(labels_of(shape.by)),
        values_(labels_of(shape.value_names())) {}

 protected:
  std::vector<std::string> labels_of(const std::vector<std::string>& names) {
    std::vector<std::string> labels;
    for (const std::string& name : names) {
      std::string& label = labels.emplace_back(labels.empty() ? "" : ",");
      append_json_string(label, name);
      label += ':';
      room_for_rest_ += 2 * (label.size() + Decimal::kMaxChars);
    }
    return labels;
  }

  [[nodiscard]] std::string time_of(Time time) const {
    if (time == kNoTime) return "null";
    return options_.style.iso_times ? '"' + options_.style.time(time) + '"'
                                    : options_.style.time(time);
  }

  [[nodiscard]] std::string head_of(const Row& row) const override {
    return R"({"kind":")" + std::string(name_of(row.kind)) + R"(","window_start":)" +
           time_of(row.window.start) + R"(,"window_end":)" + time_of(row.window.end) +
           R"(,"group":{)";
  }

  void put_middle(const Row& row) override {
    put_group(row.group);
    put("}");
    if (row.has_revision()) {
      put(R"(,"revision":)");
      put(row.revision);
    }
    if (row.cause != Cause::none) {
      put(R"(,"cause":")");
      put(name_of(row.cause));
      put("\"");
    }
    if (!row.delta.empty()) put_numbers(R"(,"delta":{)", row.delta, false);
    if (!row.values.empty()) put_numbers(R"(,"values":{)", row.values, true);
  }

  void put_group(std::string_view group) {
    if (is_plain(group)) {
      put(fields_[0]);
      put("\"");
      put(group);
      put("\"");
      return;
    }
    for_each_key_part(group, fields_.size(),
                      [&](size_t field, std::optional<std::string_view> part) {
                        scratch_ = part ? "" : "null";
                        if (part) append_json_string(scratch_, *part);
                        put(fields_[field]);
                        put(scratch_);
                      });
  }

  [[gnu::always_inline]] void put_numbers(std::string_view opening,
                                          std::span<const Decimal> numbers, bool shows_null) {
    put(opening);
    for (size_t index = 0; index < numbers.size(); ++index) {
      if (numbers[index].is_null() && !shows_null) continue;
      put(values_[index]);
      put(numbers[index]);
    }
    put("}");
  }

  [[nodiscard]] std::string tail_of(const Row& row) const override {
    std::string tail = R"(,"watermark":)" + time_of(row.watermark);
    if (options_.shows_publication) {
      tail += R"(,"seq":)" + std::to_string(row.sequence) + R"(,"published_at":)" +
              time_of(row.published_at);
    }
    return tail + "}\n";
  }

  std::vector<std::string> fields_;
  std::vector<std::string> values_;
};

// A join's rows are events in their own right, which `wm run` can read.
class JoinRowWriter final : public JsonRowWriter {
 public:
  JoinRowWriter(Output& out, const JobShape& shape, const RowWriterOptions& options)
      : JsonRowWriter(out, shape, options), join_(*shape.join), parts_(shape.by.size()) {
    std::vector<std::string> names = join_.on;
    for (const auto& carried : join_.carried) {
      names.emplace_back("id");
      names.insert(names.end(), carried.begin(), carried.end());
    }
    names.emplace_back("pair");
    fields_ = labels_of(names);
  }

 private:
  [[nodiscard]] std::string head_of(const Row& row) const override {
    std::string head = R"({"kind":")" + std::string(name_of(row.kind)) + "\",";
    return row.cause == Cause::none
               ? head
               : head + R"("cause":")" + std::string(name_of(row.cause)) + "\",";
  }

  void put_middle(const Row& row) override {
    for_each_key_part(row.group, parts_.size(),
                      [&](size_t field, std::optional<std::string_view> part) {
                        parts_[field] = part ? "" : "null";
                        if (part) append_json_string(parts_[field], *part);
                      });
    // The last field is "3:7", and lacks the number of a side that has no event.
    const std::array has_side{!parts_.back().starts_with("\":"), !parts_.back().ends_with(":\"")};
    const bool is_gone = row.kind == RowKind::withdraw;
    const auto value = [&](size_t index) {
      return row.values.empty()                   ? row.delta[index]
             : is_gone && shape_.has_delta(index) ? -row.delta[index]
                                                  : row.values[index];
    };
    put_fields(0, join_.on.size());
    put(R"(,"event_time":)");
    put_time(value(JoinShape::left_time));
    put(R"(,"amount":)");
    put(value(1));
    for (size_t side = 0; side < has_side.size(); ++side) {
      put(side == 0 ? R"(,"left":)" : R"(,"right":)");
      if (!has_side[side]) {
        put("null");
        continue;
      }
      put(R"({"event_time":)");
      put_time(value(JoinShape::left_time + side));
      put(R"(,"amount":)");
      put(value(1 + side));
      put_fields(join_.first_field_of(side), 1 + join_.carried[side].size());
      put("}");
    }
    put_fields(parts_.size() - 1, 1);
  }

  void put_fields(size_t first, size_t count) {
    for (size_t field = first; field < first + count; ++field) {
      put(fields_[field]);
      put(parts_[field]);
    }
  }

  void put_time(Decimal seconds) {
    if (!options_.style.iso_times || seconds.is_null()) {
      put(seconds);
    } else {
      put(time_of(in_microseconds(seconds)));
    }
  }

  const JoinShape& join_;
  std::vector<std::string> parts_;
};

}  // namespace

std::unique_ptr<RowWriter> make_json_row_writer(Output& out, const JobShape& shape,
                                                const RowWriterOptions& options) {
  if (shape.join) return std::make_unique<JoinRowWriter>(out, shape, options);
  return std::make_unique<JsonRowWriter>(out, shape, options);
}

}  // namespace wmark
