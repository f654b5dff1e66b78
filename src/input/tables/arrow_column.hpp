#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"
#include "input/tables/arrow_format.hpp"
#include "input/tables/c_interface.hpp"

namespace wmark {

// A view of one Arrow array, with its format understood. Rows are counted from its offset.
class ArrowColumn : public ArrowFormat {
 public:
  // One value. There is no column if it is null.
  struct Value {
    const ArrowColumn* column = nullptr;
    int64_t row = 0;
  };

  ArrowColumn(const ArrowSchema& schema, const ArrowArray& array);

  [[nodiscard]] int64_t size() const { return array_->length; }
  [[nodiscard]] int64_t offset() const { return array_->offset; }
  [[nodiscard]] bool may_have_nulls() const {
    return array_->null_count != 0 && array_->n_buffers > 0 && array_->buffers[0] != nullptr;
  }
  // Resolves dictionary and run-end encoding.
  [[nodiscard]] Value at(int64_t row) const {
    if (type == Type::null || (may_have_nulls() && !bit(0, row))) return {};
    if (type == Type::run_end_encoded) return run_end_value(row);
    return is_dictionary_ ? children[0].at(static_cast<int64_t>(integer(row))) : Value{this, row};
  }
  // Its values, if they are 64-bit signed integers or timestamps with no null among them.
  [[nodiscard]] const int64_t* plain_integers() const;

  // Whether its values stand in it directly, with no null among them.
  [[nodiscard]] bool is_plain() const { return !is_dictionary_ && !may_have_nulls(); }
  // Whether its texts follow one another in memory, with no null among them.
  [[nodiscard]] bool has_plain_texts() const {
    return type == Type::text && is_plain() && !is_view && !has_fixed_size;
  }
  // If it has no nulls of its own, the dictionary in which `integer` gives each row's place.
  [[nodiscard]] const ArrowColumn* plain_dictionary() const {
    return is_dictionary_ && !may_have_nulls() ? children.data() : nullptr;
  }

  // These read a value that `at` gave, each for its type.
  [[nodiscard]] bool boolean(int64_t row) const { return bit(1, row); }
  [[nodiscard, gnu::always_inline]] Int128 integer(int64_t row) const {
    switch (width) {
      case 1: return is_unsigned ? Int128{item<uint8_t>(row)} : Int128{item<int8_t>(row)};
      case 2: return is_unsigned ? Int128{item<uint16_t>(row)} : item<int16_t>(row);
      case 4: return is_unsigned ? Int128{item<uint32_t>(row)} : item<int32_t>(row);
      default: return is_unsigned ? Int128{item<uint64_t>(row)} : item<int64_t>(row);
    }
  }
  [[nodiscard]] double floating(int64_t row) const {
    if (width == 2) return half_float(row);
    return width == 4 ? item<float>(row) : item<double>(row);
  }
  [[nodiscard]] Decimal seconds(int64_t row) const;  // Of a duration or a time of day.
  // Nothing if it needs more than 128 bits.
  [[nodiscard]] std::optional<Int128> unscaled(int64_t row) const;
  // As a clock in UTC reads. It is kNoTime beyond the years that a Time may have.
  [[nodiscard]] Time timestamp(int64_t row) const;
  [[nodiscard]] std::string_view text(int64_t row) const;  // Also for bytes.
  [[nodiscard]] std::pair<int64_t, int64_t> items(int64_t row) const {
    if (has_fixed_size) return {(offset() + row) * width, (offset() + row + 1) * width};
    if (width == 4) return {item<int32_t>(row), item<int32_t>(row + 1)};
    return {item<int64_t>(row), item<int64_t>(row + 1)};
  }
  // For plain texts: the bytes in which `items` are offsets.
  [[nodiscard]] const char* text_bytes() const { return buffer(2); }

  // Calls `use(read)` once, where `read(n)` is `integer(first + n)`, or for plain texts the offset
  // of that row. A loop inside `use` then does not test the width for every row.
  template <typename Use>
  auto with_integers_from(int64_t first, Use use) const {
    const char* const start = buffer(1) + (offset() + first) * width;
    const auto as = [&]<typename T>(T /*type*/) {
      return use([start](size_t row) {
        T value;
        std::memcpy(&value, start + row * sizeof value, sizeof value);
        return value;
      });
    };
    switch (width) {
      case 1: return is_unsigned ? as(uint8_t{}) : as(int8_t{});
      case 2: return is_unsigned ? as(uint16_t{}) : as(int16_t{});
      case 4: return is_unsigned ? as(uint32_t{}) : as(int32_t{});
      default: return is_unsigned ? as(uint64_t{}) : as(int64_t{});
    }
  }

  std::string_view name;
  std::vector<ArrowColumn> children;  // A record's fields, a list's items, a dictionary's values.

 private:
  [[nodiscard]] Value run_end_value(int64_t row) const;
  [[nodiscard]] double half_float(int64_t row) const;

  [[nodiscard]] const char* buffer(int64_t index) const {
    return static_cast<const char*>(array_->buffers[index]);
  }
  [[nodiscard]] bool bit(int index, int64_t row) const {
    row += offset();
    return (buffer(index)[row >> 3] >> (row & 7) & 1) != 0;
  }
  template <typename T>
  [[nodiscard]] T item(int64_t row) const {
    T value;
    std::memcpy(&value, buffer(1) + (offset() + row) * int64_t{sizeof value}, sizeof value);
    return value;
  }

  const ArrowArray* array_;
  bool is_dictionary_ = false;
};

// The children to follow from a table's schema to the field that has this name: literally, else as
// a dotted path, else ignoring case and surrounding spaces. Empty if there is none.
[[nodiscard]] std::vector<size_t> path_to_field(const ArrowSchema& table, const std::string& name);

}  // namespace wmark
