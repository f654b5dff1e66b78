#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/decimal_parser.hpp"
#include "core/time_parser.hpp"
#include "core/zone.hpp"
#include "plan/names.hpp"

namespace wmark {

// A field of the input, and the type that it is read as. One field may give several columns.
struct Column {
  enum class Type { time, number, text };

  std::string name;
  Type type = Type::text;
  bool is_default = false;  // The user did not name it, so the input need not have it.
};

// How a CSV cell holds a quote.
enum class QuoteStyle { doubled, backslash, none };

inline constexpr Names<TimeUnit, 6> kTimeUnitNames{{{"s", TimeUnit::seconds},
                                                    {"ms", TimeUnit::milliseconds},
                                                    {"us", TimeUnit::microseconds},
                                                    {"ns", TimeUnit::nanoseconds},
                                                    {"excel", TimeUnit::excel},
                                                    {"ticks", TimeUnit::ticks}}};
inline constexpr Names<DecimalMark, 2> kDecimalMarkNames{
    {{"point", DecimalMark::point}, {"comma", DecimalMark::comma}}};
inline constexpr Names<QuoteStyle, 3> kQuoteStyleNames{{{"double", QuoteStyle::doubled},
                                                        {"backslash", QuoteStyle::backslash},
                                                        {"none", QuoteStyle::none}}};

// What a job reads from one source, and how. Settings that are not given are detected.
struct SourcePlan {
  Column event_time{"event_time", Column::Type::time, true};
  Column ingest_time{"ingest_time", Column::Type::time, true};
  Column amount{"amount", Column::Type::number, true};
  Column id{"id", Column::Type::text, true};
  std::vector<Column> columns;        // Those that the plan's stages and watermark name.
  std::vector<std::string> optional;  // Fields that any number of events may lack.

  std::optional<TimeUnit> time_unit;
  std::vector<std::string> time_patterns;
  std::optional<Zone> zone = Zone();  // Of times that name none. Without it they are refused.
  std::optional<DecimalMark> decimal_mark;
  std::string currency;
  std::optional<QuoteStyle> quote;
  std::string encoding;  // By iconv's name; empty for UTF-8.
  std::string unnest;    // The array whose elements are the events, if any.

  std::string order_by;      // The field that restores arrival order, if any.
  bool keeps_order = false;  // File order is arrival order, even if ingest times disagree.
};

}  // namespace wmark
