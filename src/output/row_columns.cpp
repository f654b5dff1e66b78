#include "output/row_columns.hpp"
#include "engine/operator_kind.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>

namespace wmark {
namespace {

using ColumnType = RowColumn::Type;

template <typename T>
[[gnu::always_inline]] inline void append_raw(LargeVector<char>& buffer, T value) {
  std::memcpy(buffer.extend(sizeof value), &value, sizeof value);
}

RowColumn empty_column(std::string name, ColumnType type) {
  RowColumn column{std::move(name), type};
  if (type == ColumnType::text) append_raw(column.values, int64_t{0});
  return column;
}

ColumnType column_type_of(OperatorKind::ValueType type) {
  using enum OperatorKind::ValueType;
  return type == count  ? ColumnType::integer
         : type == time ? ColumnType::time
                        : ColumnType::decimal;
}

class ColumnRowWriter final : public RowWriter {
 public:
  ColumnRowWriter(std::vector<RowColumn>& columns, const JobShape& shape, bool shows_publication)
      : columns_(columns), shape_(shape), shows_publication_(shows_publication) {
    const auto add = [&](std::string name, ColumnType type) {
      columns_.push_back(empty_column(std::move(name), type));
    };
    columns_.clear();
    add("kind", ColumnType::text);
    add("window_start", ColumnType::time);
    add("window_end", ColumnType::time);
    add("revision", ColumnType::integer);
    add("cause", ColumnType::text);
    const auto kind = OperatorKind::of(shape);
    const std::vector<std::string> names = shape.value_names();

    for (const std::string prefix : {"", "delta_"}) {
      for (size_t value = 0; value < names.size(); ++value) {
        if (!prefix.empty() && !shape.has_delta(value)) continue;
        add(prefix + names[value], column_type_of(kind->type_of_value(value)));
      }
    }
    add("watermark", ColumnType::time);
    if (shows_publication) {
      add("seq", ColumnType::integer);
      add("published_at", ColumnType::time);
    }
    for (int64_t field = 0; std::string name : shape.by) {
      while (std::ranges::count(columns_, name, &RowColumn::name) > 0) name.insert(0, "group_");
      columns_.insert(columns_.begin() + 3 + field++, empty_column(name, ColumnType::text));
    }
  }

  [[gnu::flatten]] void write(const Row& row) override {
    next_ = 0;
    put_text(name_of(row.kind));
    put_time(row.window.start);
    put_time(row.window.end);
    for_each_key_part(row.group, shape_.by.size(),
                      [&](size_t, std::optional<std::string_view> part) { put_text(part); });
    append_raw(begin_value(row.has_revision()).values, row.revision);
    put_text(row.cause != Cause::none ? std::optional(name_of(row.cause)) : std::nullopt);
    for (size_t value = 0; value < shape_.value_count(); ++value) put_number(row.values, value);
    for (size_t value = 0; value < shape_.value_count(); ++value) {
      if (shape_.has_delta(value)) put_number(row.delta, value);
    }
    put_time(row.watermark);
    if (!shows_publication_) return;
    append_raw(begin_value(true).values, row.sequence);
    put_time(row.published_at);
  }

 private:
  [[gnu::always_inline]] RowColumn& begin_value(bool is_valid) {
    RowColumn& column = columns_[next_++];
    const auto row = static_cast<size_t>(column.length++);
    if (row % 8 == 0) column.validity.push_back(-1);
    if (!is_valid)
      column.validity[row / 8] = static_cast<char>(column.validity[row / 8] ^ 1 << row % 8);
    return column;
  }

  void put_text(std::optional<std::string_view> text) {
    RowColumn& column = begin_value(text.has_value());
    if (text) text->copy(column.text.extend(text->size()), text->size());
    append_raw(column.values, std::ssize(column.text));
  }

  void put_time(Time time) {
    append_raw(begin_value(time != kNoTime).values, time != kNoTime ? time : 0);
  }

  void put_number(std::span<const Decimal> numbers, size_t index) {
    constexpr Int128 kTenToThe19 = 10'000'000'000'000'000'000U;
    const Decimal number = numbers.empty() ? Decimal::null() : numbers[index];
    RowColumn& column = begin_value(!number.is_null());
    if (column.type == ColumnType::integer) {
      append_raw(column.values, number.or_zero().whole_part());
    } else if (column.type == ColumnType::time) {
      append_raw(column.values, in_microseconds(number.or_zero()));
    } else if (number.or_zero().abs().units() < kTenToThe19 * kTenToThe19) {
      append_raw(column.values, number.or_zero().units());
    } else {
      throw Error(ErrorKind::bad_data, column.name + " " + number.to_string() +
                                           " does not fit the 38 digits of an Arrow or Parquet "
                                           "decimal; write the rows as JSON or CSV");
    }
  }

  std::vector<RowColumn>& columns_;
  const JobShape& shape_;
  bool shows_publication_;

  size_t next_ = 0;
};

}  // namespace

std::unique_ptr<RowWriter> RowColumns::make_writer(const JobShape& shape,
                                                   const RowWriterOptions& options) {
  return std::make_unique<ColumnRowWriter>(columns_, shape, options.shows_publication);
}

void RowColumns::divert(Output& out) {
  out.own_row_writer = [this](const JobShape& shape, const RowWriterOptions& options) {
    return make_writer(shape, options);
  };
}

std::vector<RowColumn> RowColumns::take() {
  std::vector<RowColumn> taken;
  taken.reserve(columns_.size());
  for (RowColumn& column : columns_) {
    taken.push_back(std::exchange(column, empty_column(column.name, column.type)));
  }
  return taken;
}

}  // namespace wmark
