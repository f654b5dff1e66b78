#include "input/tables/arrow_format.hpp"

#include <array>
#include <charconv>
#include <vector>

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

}  // namespace

ArrowFormat::ArrowFormat(std::string_view format) {
  const auto set = [&](Type found, int bytes) {
    type = found;
    width = bytes;
  };
  const std::vector<int> parameters = format_parameters(format);
  if (const size_t index = std::string_view("cCsSiIlL").find(format);
      format.size() == 1 && index != std::string_view::npos) {
    set(Type::integer, 1 << index / 2);
    is_unsigned = index % 2 == 1;
  }
  if (format == "n") set(Type::null, 0);
  if (format == "b") set(Type::boolean, 0);
  if (format == "e") set(Type::floating, 2);
  if (format == "f") set(Type::floating, 4);
  if (format == "g") set(Type::floating, 8);
  if (format == "u" || format == "z") set(Type::text, 4);
  if (format == "U" || format == "Z") set(Type::text, 8);
  is_view = format == "vu" || format == "vz";
  if (is_view) set(Type::text, 16);
  if (format == "+s") set(Type::record, 0);
  if (format == "+r") set(Type::run_end_encoded, 0);
  if (format == "+l" || format == "+m") set(Type::list, 4);
  if (format == "+L") set(Type::list, 8);
  has_fixed_size = format.starts_with("w:") || format.starts_with("+w:");
  if (has_fixed_size) set(format[0] == '+' ? Type::list : Type::bytes, parameters[0]);
  if (format.starts_with("d:") && parameters.size() >= 2) {
    set(Type::decimal, parameters.size() > 2 ? parameters[2] / 8 : 16);
    scale = parameters[1];
  }
  if (format.size() >= 3 && format[0] == 't') read_time_format(format);
}

void ArrowFormat::read_time_format(std::string_view format) {
  const char unit = format[2];
  if (format[1] == 't' || format[1] == 'D') {
    type = format[1] == 't' ? Type::time_of_day : Type::duration;
    scale = 3 * static_cast<int>(std::string_view("smun").find(unit));
    width = format == "tts" || format == "ttm" ? 4 : 8;
  } else if (format[1] == 's' || format[1] == 'd') {
    type = Type::timestamp;
    width = unit == 'D' ? 4 : 8;
    const size_t index = std::string_view("Dsmu").find(unit);
    tick = index < 4 ? std::array{kDay, kSecond, kMillisecond, Duration{1}}[index] : 0;
    names_zone = format.size() > 4;
  }
}

}  // namespace wmark
