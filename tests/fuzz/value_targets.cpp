#include <absl/strings/str_split.h>
#include <absl/time/time.h>

#include <charconv>
#include <cmath>

#include "core/time_column_parser.hpp"
#include "fuzz/targets.hpp"
#include "input/formats/format.hpp"

namespace wmark::test {
namespace {

void check_decimal(std::string_view text) {
  using enum DecimalMark;
  const auto plain = parse_decimal(text);
  const auto undecided = parse_decimal(text, unknown);
  for (const DecimalMark mark : {likely_point, point, comma}) {
    const auto number = parse_decimal(text, mark);
    if (!number) continue;
    require(!undecided || undecided.value == number.value, "only the unambiguous needs no mark");
    const auto again = parse_decimal(number.value.to_string());
    require(again && again.value == number.value, "a number reads back as it was written");
  }
  double expected = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), expected);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(expected)) return;
  require(plain || std::abs(expected) > 1.7e26, "what from_chars reads is a number");
  require(!plain || std::abs(plain.value.approximate() - expected) <=
                        0.51e-12 + std::abs(expected) * 1e-15,
          "the value is that of from_chars");
}

std::string sample_decimal(Random& random) {
  std::string text = random.pick({"0", "-12.5", "1,234.50", "1.234,5", "1 234", "9.99e25", "1e-12",
                                  "0.0000000000015", "170141183460469231731687303.7158841057"});
  while (!random.one_in(3)) mutate(random, text, "0123456789.,e-");
  return text;
}

void check_duration(std::string_view text) {
  const auto duration = parse_duration(text);
  if (!duration) return;
  const auto again = parse_duration(format_duration(duration.value));
  require(again && again.value == duration.value, "a duration reads back as it was written");
  if (text.size() > 14) return;  // Abseil overflows on long fractions.
  if (absl::Duration expected; absl::ParseDuration(std::string(text), &expected)) {
    require(
        absl::AbsDuration(expected - absl::Microseconds(duration.value)) < absl::Nanoseconds(99),
        "the value is Abseil's");
  }
}

std::string sample_duration(Random& random) {
  std::string text = random.pick({"90", "0.25", "250ms", "1h30m", "-1d2h3m4.5s", "2900000d"});
  while (!random.one_in(2)) mutate(random, text, "0123456789.dhmsu ");
  return text;
}

void check_against_abseil(const TimeParser& parser, const std::string& text) {
  absl::Time expected;
  // Abseil reads a leap second differently, and takes more than RFC 3339 allows.
  if (text.contains(":60") ||
      !absl::ParseTime("%E4Y-%m-%dT%H:%M:%E*S%Ez", text, &expected, nullptr)) {
    return;
  }
  const auto time = parser.parse(text);
  require(!time || time.value == absl::ToUnixMicros(expected), "the time is Abseil's", text);
}

// Each line is a time, read with the memory of those before it and without.
void check_times(std::string_view input) {
  static const std::array kParsers{
      TimeParser(),
      TimeParser({.unit = TimeUnit::seconds}),
      TimeParser({.unit = TimeUnit::nanoseconds}),
      TimeParser({.zone = Zone("Europe/Berlin")}),
      TimeParser({.zone = std::nullopt}),
      TimeParser({.patterns = {TimePattern("%d.%m.%Y %T.%f")}, .zone = Zone("Europe/Berlin")}),
      TimeParser({.patterns = {TimePattern("%d.%m.%Y %H:%S:%M")}}),
      TimeParser({.unit = TimeUnit::ticks}),
      TimeParser({.patterns = {TimePattern("%Y%m%d%H")}})};
  const std::vector<std::string> lines = absl::StrSplit(std::string(input), '\n');
  for (const std::string& line : lines) check_against_abseil(kParsers[0], line);
  for (const TimeParser& parser : kParsers) {
    TimeColumnParser column(parser, DecimalMark::point);
    for (const std::string& line : lines) {
      const std::string padded = line + "77777777";
      const std::string_view text(padded.data(), line.size());
      Parsed<Time> quick;
      const std::array<const Lexeme, 1> lexemes{Lexeme(Lexeme::Kind::text, text)};
      if (column.parse_like_last<Lexeme>(lexemes, &quick.value) == 0)
        quick = column.parse(text, DecimalMark::point);
      const auto plain = parser.parse(text, DecimalMark::point);
      require(quick.problem == plain.problem && quick.value == plain.value,
              "the column parser agrees with the plain one", line);
    }
  }
}

std::string sample_times(Random& random) {
  std::string time = random.pick({"1767225600",
                                  "99999999999",
                                  "100000000000",
                                  "253402300799",
                                  "1767225600123456",
                                  "000000001",
                                  "2026013112",
                                  "1767225600000000000",
                                  "1767225600.5",
                                  "1767225600.1234567",
                                  "1767225600123.456",
                                  "1767225600123456.78",
                                  "999999999999999999",
                                  "1767225600.99999999",
                                  "2026-03-29T01:59:59Z",
                                  "2026-03-29 01:30:00",
                                  "1969-12-31T23:59:59.123456-01:30",
                                  "2026-01-31 11:00:00.5 UTC",
                                  "2026-03-29 01:30:00 CET",
                                  "Sun Mar 29 01:30:00 2026",
                                  "28/Mar/2026:10:00:05 +0100",
                                  "24.10.2026 02:30:00.25",
                                  "29.03.2026 01:30:00",
                                  "2026-10-24 02:30:00,5",
                                  "2026-01-31T12:00:00Z[UTC]",
                                  "2026/01/31 11:00:00 PM",
                                  "2026-01-31T12:00:00,25Z",
                                  "2026-01-31T12:00:00.1234567",
                                  "2026-1-31  12:00:00 "});
  std::string lines = time;
  for (int count = 0; count < 8; ++count) {
    std::string next = time;
    char& changed = next[random.below(next.size())];
    if (changed >= '0' && changed <= '9') changed = static_cast<char>(random.between('0', '9'));
    if (random.one_in(4)) mutate(random, next, "0123456789:.-+TZ /\xB0");
    lines += '\n' + next;
    if (random.one_in(3)) lines += '\n' + next;
    if (random.one_in(4)) time = next;
  }
  return lines;
}

}  // namespace

const FuzzTarget kDecimalTarget{"decimal", check_decimal, sample_decimal};
const FuzzTarget kDurationTarget{"duration", check_duration, sample_duration};
const FuzzTarget kTimeTarget{"time", check_times, sample_times};

}  // namespace wmark::test
