#include "engine/operator_kind.hpp"
#include "output/line_writer.hpp"

namespace wmark {
namespace {

// Whether the first `size` bytes of a word, at most 8, are ASCII that JSON need not escape.
[[gnu::always_inline]] inline bool is_plain_text(uint64_t word, size_t size) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const auto zeros_of = [](uint64_t bytes) { return (bytes - kOnes) & ~bytes; };
  const uint64_t faults = word | (word + kOnes) | (word - kOnes * ' ') |
                          zeros_of(word ^ kOnes * '"') | zeros_of(word ^ kOnes * '\\');
  return (faults & kOnes << 7 >> (8 - size) * 8) == 0;
}

// Text that all the rows of a section share.
struct SharedText {
  std::array<char, 384> bytes{};
  size_t size = 0;

  template <typename Put>
  void set(Put put) {
    size = static_cast<size_t>(put(Line{bytes.data()}).end - bytes.data());
  }
};

class JsonRowWriter : public LineWriter {
 public:
  JsonRowWriter(Output& out, const JobShape& shape, const RowWriterOptions& options)
      : LineWriter(out, shape, options),
        fields_(labels_of(shape.by)),
        values_(labels_of(shape.value_names())) {
    for (size_t kind = 0; kind < kinds_.size(); ++kind) {
      kinds_[kind] =
          Snippet(R"({"kind":")" + std::string(name_of(static_cast<RowKind>(kind))) + '"');
    }
    for (const Cause cause : {Cause::late, Cause::backfill}) {
      causes_[static_cast<size_t>(cause)] =
          Snippet(R"(,"cause":")" + std::string(name_of(cause)) + '"');
    }
  }

  void write_all(const RowBuffer& rows) override {
    for (size_t section = 0; section < rows.sections(); ++section) {
      const Row& like = rows.like(section);
      head_.set([&](Line line) { return put_head(line, like); });
      tail_.set([&](Line line) { return put_ending(line, like); });

      rows.for_each_in(section, [&](const RowBuffer::Stored& row) {
        write_line(row.group, [&](Line line) {
          line.put_padded(head_.bytes.data(), head_.size);
          put_stored_group(line, row.group);
          put_body(line, like, row.revision, row.numbers, row.numbers + like.values.size());
          line.put_padded(tail_.bytes.data(), tail_.size);
          return line;
        });
      });
    }
  }

 protected:
  std::vector<Snippet> labels_of(const std::vector<std::string>& names) {
    std::vector<Snippet> labels;
    for (const std::string& name : names) {
      std::string label = labels.empty() ? "" : ",";
      append_json_string(label, name);
      room_for_rest_ += 2 * (labels.emplace_back(label + ':').size() + Decimal::kMaxChars);
    }
    return labels;
  }

  [[gnu::always_inline]] void put_field(Line& line, size_t field,
                                        std::optional<std::string_view> value) const {
    line.put(fields_[field]);
    value ? line.put_json_string(*value) : line.put("null");
  }

  [[gnu::always_inline]] Line put_ending(Line line, const Row& row) {
    line.put(R"(,"watermark":)");
    put_time(line, watermark_, row.watermark);
    if (options_.shows_publication) {
      line.put(R"(,"seq":)");
      line.put_count(row.sequence);
      line.put(R"(,"published_at":)");
      put_time(line, published_at_, row.published_at);
    }
    line.put("}\n");
    return line;
  }

  [[nodiscard]] const Snippet& opening_of(const Row& row) const {
    return kinds_[static_cast<size_t>(row.kind)];
  }
  [[nodiscard]] const Snippet& cause_of(const Row& row) const {
    return causes_[static_cast<size_t>(row.cause)];
  }

  std::vector<Snippet> fields_;

 private:
  Line put_row(Line line, const Row& row) override {
    line = put_head(line, row);
    put_group(line, row.group);
    put_body(line, row, row.revision, row.values.data(), row.delta.data());
    return put_ending(line, row);
  }

  [[gnu::always_inline]] Line put_head(Line line, const Row& row) {
    line.put(opening_of(row));
    line.put(R"(,"window_start":)");
    put_time(line, start_, row.window.start);
    line.put(R"(,"window_end":)");
    put_time(line, end_, row.window.end);
    line.put(R"(,"group":{)");
    return line;
  }

  [[gnu::always_inline]] void put_group(Line& line, std::string_view group) const {
    for_each_key_part(
        group, fields_.size(),
        [&](size_t field, std::optional<std::string_view> part) { put_field(line, field, part); });
  }

  // A RowBuffer pads its groups, so a short one can be checked and copied as one word.
  [[gnu::always_inline]] void put_stored_group(Line& line, std::string_view group) const {
    if (fields_.size() != 1 || group.size() - 1 >= 8 ||
        !is_plain_text(load_word(group.data()), group.size())) {
      put_group(line, group);
      return;
    }
    line.put(fields_[0]);
    line.put("\"");
    std::memcpy(line.end, group.data(), 8);
    line.end += group.size();
    line.put("\"");
  }

  // All that lies between the group and the ending. Of `like`'s numbers, only the sizes count.

  [[gnu::always_inline]] void put_body(Line& line, const Row& like, int64_t revision,
                                       const Decimal* values, const Decimal* delta) const {
    const auto put_numbers = [&](std::span<const Decimal> numbers, bool shows_null)
                                 __attribute__((always_inline)) {
                                   for (size_t index = 0; index < numbers.size(); ++index) {
                                     if (!shows_null && numbers[index].is_null()) continue;
                                     line.put(values_[index]);
                                     line.put(numbers[index]);
                                   }
                                   line.put("}");
                                 };
    line.put("}");
    if (like.has_revision()) {
      line.put(R"(,"revision":)");
      line.put_count(revision);
    }
    line.put(cause_of(like));
    if (!like.delta.empty()) {
      line.put(R"(,"delta":{)");
      put_numbers({delta, like.delta.size()}, false);
    }
    if (!like.values.empty()) {
      line.put(R"(,"values":{)");
      put_numbers({values, like.values.size()}, true);
    }
  }

  SharedText head_;
  SharedText tail_;

  std::vector<Snippet> values_;
  std::array<Snippet, static_cast<size_t>(RowKind::open) + 1> kinds_;
  std::array<Snippet, static_cast<size_t>(Cause::backfill) + 1> causes_;
};

// A join's rows are events in their own right, which `wm run` can read.
class JoinRowWriter final : public JsonRowWriter {
 public:
  JoinRowWriter(Output& out, const JobShape& shape, const RowWriterOptions& options)
      : JsonRowWriter(out, shape, options), join_(*shape.join) {
    std::vector<std::string> names = join_.on;
    for (const auto& carried : join_.carried) {
      names.emplace_back("id");
      names.insert(names.end(), carried.begin(), carried.end());
    }
    names.emplace_back("pair");
    fields_ = labels_of(names);
  }

  // Consecutive pairs share too little to gain from sections.
  void write_all(const RowBuffer& rows) override {
    rows.for_each([&](const Row& row) { write(row); });
  }

 private:
  Line put_row(Line line, const Row& row) override {
    line.put(opening_of(row));
    line.put(cause_of(row));
    line.put(",");
    // The last field is "3:7", and lacks the number of a side that has no event.
    const std::string_view pair = row.group.substr(row.group.rfind(Key::kSeparator) + 1);
    const std::array has_side{!pair.starts_with(':'), !pair.ends_with(':')};
    size_t side = 0;
    for_each_key_part(
        row.group, fields_.size(), [&](size_t field, std::optional<std::string_view> part) {
          const bool is_last = field + 1 == fields_.size();
          if (field == join_.first_field_of(0)) {
            put_event(line, ",", row, 0);
            has_side[0] ? put_event(line, R"(,"left":{)", row, 0) : line.put(R"(,"left":null)");
          } else if (field == join_.first_field_of(1)) {
            if (has_side[side++]) line.put("}");
            has_side[1] ? put_event(line, R"(,"right":{)", row, 1) : line.put(R"(,"right":null)");
          } else if (is_last && has_side[1]) {
            line.put("}");
          }
          if (field < join_.on.size() || is_last || has_side[side]) put_field(line, field, part);
        });
    return put_ending(line, row);
  }

  [[gnu::always_inline]] void put_event(Line& line, std::string_view opening, const Row& row,
                                        size_t side) const {
    const auto value = [&](size_t index) {
      const bool is_gone = row.kind == RowKind::withdraw && shape_.has_delta(index);
      return row.values.empty() ? row.delta[index]
             : is_gone          ? -row.delta[index]
                                : row.values[index];
    };
    line.put(opening);
    line.put(R"("event_time":)");
    if (const Decimal seconds = value(JoinShape::left_time + side);
        !options_.style.iso_times || seconds.is_null()) {
      line.put(seconds);
    } else {
      line.put_json_string(options_.style.time(in_microseconds(seconds)));
    }
    line.put(R"(,"amount":)");
    line.put(value(1 + side));
  }

  const JoinShape& join_;
};

}  // namespace

std::unique_ptr<RowWriter> make_json_row_writer(Output& out, const JobShape& shape,
                                                const RowWriterOptions& options) {
  if (OperatorKind::of(shape)->lists_events())
    return std::make_unique<JoinRowWriter>(out, shape, options);
  return std::make_unique<JsonRowWriter>(out, shape, options);
}

}  // namespace wmark
