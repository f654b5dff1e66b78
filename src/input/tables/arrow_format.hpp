#pragma once

#include <string_view>

#include "core/time.hpp"

namespace wmark {

// What a format string of Arrow's C interface says. For a dictionary, that is about its indexes.
struct ArrowFormat {
  enum class Type {
    null,
    boolean,
    integer,
    floating,
    decimal,
    timestamp,  // A date is one too.
    duration,
    time_of_day,
    text,
    bytes,  // Of a fixed size, such as a UUID.
    list,
    record,
    run_end_encoded,  // Its children are where each stretch of equal values ends, and the values.
    unknown,
  };

  explicit ArrowFormat(std::string_view format);

  Type type = Type::unknown;
  int width = 0;            // Of a value or an offset, in bytes.
  int scale = 0;            // Of a decimal; or of a duration or time of day, as seconds.
  Duration tick = 0;        // Of a timestamp; 0 for nanoseconds.
  bool names_zone = false;  // Of a timestamp.
  bool is_unsigned = false;
  bool is_view = false;
  bool has_fixed_size = false;

 private:
  void read_time_format(std::string_view format);
};

}  // namespace wmark
