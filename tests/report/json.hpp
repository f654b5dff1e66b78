#pragma once

#include <simdjson.h>

#include <cmath>
#include <string>
#include <string_view>

namespace wmark::test {

// A command's JSON, read by JSON pointers such as "/curve/0/late". A wrong one throws.
class Json {
 public:
  explicit Json(const std::string& text) : root_(parser_.parse(text).value()) {}

  [[nodiscard]] int64_t count(std::string_view at) const { return find(at).get_int64().value(); }
  [[nodiscard]] int64_t thousandths(std::string_view at) const {
    return std::llround(find(at).get_double().value() * 1000);
  }
  [[nodiscard]] std::string text(std::string_view at) const {
    return std::string(find(at).get_string().value());
  }
  [[nodiscard]] size_t size(std::string_view at) const { return find(at).get_array().size(); }
  [[nodiscard]] std::string json(std::string_view at) const { return simdjson::minify(find(at)); }

 private:
  [[nodiscard]] simdjson::dom::element find(std::string_view at) const {
    return root_.at_pointer(at).value();
  }

  simdjson::dom::parser parser_;
  simdjson::dom::element root_;
};

}  // namespace wmark::test
