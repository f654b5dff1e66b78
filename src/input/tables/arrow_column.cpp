#include "input/tables/arrow_column.hpp"

#include <array>
#include <charconv>

#include "input/projection.hpp"

namespace wmark {
namespace {

// The numbers in a format such as "d:38,12,256".
std::vector<int> format_parameters(std::string_view format) {
  std::vector<int> numbers;
  for (size_t at = format.find(':'); at != std::string_view::npos; at = format.find(',', at + 1)) {
    std::from_chars(format.data() + at + 1, format.data() + format.size(), numbers.emplace_back());
  }
  return numbers;
}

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
    : name(schema.name != nullptr ? schema.name : ""),
      array_(&array),
      is_dictionary_(schema.dictionary != nullptr) {
  read_format(schema.format);
  if (is_dictionary_) children.emplace_back(*schema.dictionary, *array.dictionary);
  for (int64_t child = 0; child < schema.n_children; ++child) {
    children.emplace_back(*schema.children[child], *array.children[child]);
  }
}

void ArrowColumn::read_format(std::string_view format) {
  const auto set = [&](Type found, int bytes) {
    type = found;
    width = bytes;
  };
  const std::vector<int> parameters = format_parameters(format);
  if (const size_t index = std::string_view("cCsSiIlL").find(format);
      format.size() == 1 && index != std::string_view::npos) {
    set(Type::integer, 1 << index / 2);
    is_unsigned_ = index % 2 == 1;
  }
  if (format == "n") set(Type::null, 0);
  if (format == "b") set(Type::boolean, 0);
  if (format == "f") set(Type::floating, 4);
  if (format == "g") set(Type::floating, 8);
  if (format == "u" || format == "z") set(Type::text, 4);
  if (format == "U" || format == "Z") set(Type::text, 8);
  is_view_ = format == "vu" || format == "vz";
  if (is_view_) set(Type::text, 16);
  if (format == "+s") set(Type::record, 0);
  if (format == "+l" || format == "+m") set(Type::list, 4);
  if (format == "+L") set(Type::list, 8);
  has_fixed_size_ = format.starts_with("w:") || format.starts_with("+w:");
  if (has_fixed_size_) set(format[0] == '+' ? Type::list : Type::bytes, parameters[0]);
  if (format.starts_with("d:") && parameters.size() >= 2) {
    set(Type::decimal, parameters.size() > 2 ? parameters[2] / 8 : 16);
    scale = parameters[1];
  }
  if (format.size() >= 3 && format[0] == 't') read_time_format(format);
}

void ArrowColumn::read_time_format(std::string_view format) {
  const char unit = format[2];
  if (format[1] == 't' || format[1] == 'D') {  // A time of day or a duration is just its number.
    type = Type::integer;
    width = format == "tts" || format == "ttm" ? 4 : 8;
  } else if (format[1] == 's' || format[1] == 'd') {
    type = Type::timestamp;
    width = unit == 'D' ? 4 : 8;
    const size_t index = std::string_view("Dsmu").find(unit);
    tick = index < 4 ? std::array{kDay, kSecond, kMillisecond, Duration{1}}[index] : 0;
    names_zone = format.size() > 4;
  }
}

const int64_t* ArrowColumn::plain_integers() const {
  const bool is_plain = (type == Type::integer || type == Type::timestamp) && width == 8 &&
                        !is_unsigned_ && !is_dictionary_ && !may_have_nulls() &&
                        reinterpret_cast<uintptr_t>(buffer(1)) % alignof(int64_t) == 0;
  return is_plain ? static_cast<const int64_t*>(array_->buffers[1]) + offset() : nullptr;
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
  if (has_fixed_size_) return {slot(), static_cast<size_t>(width)};
  if (!is_view_) {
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
