#pragma once

#include <string>

#include "core/time.hpp"
#include "core/zone.hpp"

namespace wmark {

enum class OutputFormat { json, table, csv };

// How results are shown.
struct Style {
  OutputFormat format = OutputFormat::json;
  bool iso_times = false;  // RFC 3339 in `zone`, and not epoch seconds.
  Zone zone;
  bool indents = false;
  bool has_color = false;
  bool is_parquet = false;  // Only rows can be. They are then not text, whatever `format` says.

  [[nodiscard]] std::string time(Time time) const {
    return iso_times ? zone.rfc3339(time) : in_seconds(time).to_string();
  }
  [[nodiscard]] std::string bold(const std::string& text) const {
    return has_color ? "\x1B[1m" + text + "\x1B[0m" : text;
  }
};

}  // namespace wmark
