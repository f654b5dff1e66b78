#include "input/tables/arrow_column.hpp"

#include <array>
#include <cmath>

#include "input/projection.hpp"

namespace wmark {
namespace {

template <typename Spell>
bool find_field_path(const ArrowSchema& record, std::string_view name, bool descends,
                     const Spell& spell, std::vector<size_t>& path) {
  for (size_t index = 0; index < static_cast<size_t>(record.n_children); ++index) {
    const ArrowSchema& child = *record.children[index];
    const std::string key = spell(child.name != nullptr ? child.name : "");
    path.push_back(index);
    if (name == key) return true;
    if (descends && std::string_view(child.format) == "+s" && name.starts_with(key + '.') &&
        find_field_path(child, name.substr(key.size() + 1), true, spell, path)) {
      return true;
    }
    path.pop_back();
  }
  return false;
}

}  // namespace

ArrowColumn::ArrowColumn(const ArrowSchema& schema, const ArrowArray& array)
    : ArrowFormat(schema.format),
      name(schema.name != nullptr ? schema.name : ""),
      array_(&array),
      is_dictionary_(schema.dictionary != nullptr) {
  if (is_dictionary_) children.emplace_back(*schema.dictionary, *array.dictionary);
  for (int64_t child = 0; child < schema.n_children; ++child) {
    children.emplace_back(*schema.children[child], *array.children[child]);
  }
}

ArrowColumn::Value ArrowColumn::run_end_value(int64_t row) const {
  const ArrowColumn& ends = children[0];
  int64_t first = 0;
  for (int64_t last = ends.size() - 1; first < last;) {
    const int64_t middle = first + (last - first) / 2;
    if (ends.integer(middle) > offset() + row) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return children[1].at(first);
}

// A sign, five bits of exponent and ten of fraction.
double ArrowColumn::half_float(int64_t row) const {
  const auto bits = item<uint16_t>(row);
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
  return bits >> 15 != 0 ? -size : size;
}

Decimal ArrowColumn::seconds(int64_t row) const {
  Int128 units = integer(row);
  for (int digit = scale; digit < Decimal::kFractionDigits; digit += 3) units *= 1000;
  return Decimal::from_units(units);
}

const int64_t* ArrowColumn::plain_integers() const {
  const bool is_direct = (type == Type::integer || type == Type::timestamp) && width == 8 &&
                         !is_unsigned && is_plain() &&
                         reinterpret_cast<uintptr_t>(buffer(1)) % alignof(int64_t) == 0;
  return is_direct ? static_cast<const int64_t*>(array_->buffers[1]) + offset() : nullptr;
}

std::optional<Int128> ArrowColumn::unscaled(int64_t row) const {
  if (width <= 8) return integer(row);
  if (width == 16) return item<Int128>(row);
  const auto [low, high] = item<std::array<Int128, 2>>(row);
  if (high != low >> 127) return std::nullopt;
  return low;
}

Time ArrowColumn::timestamp(int64_t row) const {
  const Int128 time = tick == 0 ? floor_div(item<int64_t>(row), 1000) : integer(row) * tick;
  return time > -kTimeLimit && time < kTimeLimit ? static_cast<Time>(time) : kNoTime;
}

std::string_view ArrowColumn::text(int64_t row) const {
  const auto slot = [&] { return buffer(1) + (offset() + row) * width; };
  if (has_fixed_size) return {slot(), static_cast<size_t>(width)};
  if (!is_view) {
    const auto [begin, end] = items(row);
    return begin == end ? "" : std::string_view(buffer(2) + begin, buffer(2) + end);
  }
  const auto [size, prefix, index, start] = item<std::array<int32_t, 4>>(row);
  return {size <= 12 ? slot() + 4 : buffer(2 + index) + start, static_cast<size_t>(size)};
}

std::vector<size_t> path_to_field(const ArrowSchema& table, const std::string& name) {
  const auto as_it_is = [](std::string_view key) { return std::string(key); };
  std::vector<size_t> path;
  if (!find_field_path(table, name, false, as_it_is, path) &&
      !find_field_path(table, name, true, as_it_is, path)) {
    find_field_path(table, loose_name(name), true, loose_name, path);
  }
  return path;
}

}  // namespace wmark
