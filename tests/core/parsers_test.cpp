#include <gmock/gmock.h>

#include "core/decimal_parser.hpp"
#include "core/time_parser.hpp"

namespace wmark::test {
namespace {

using testing::HasSubstr;
using Examples = std::vector<std::pair<const char*, const char*>>;

std::string shown(const Parsed<Decimal>& number) {
  return number ? number.value.to_string() : number.problem;
}
std::string shown(const Parsed<Time>& time) {
  return time ? in_seconds(time.value).to_string() : time.problem;
}

// An expected value that is not a number is a part of the refusal.
template <typename Parse>
void expect_examples(const Parse& parse, const Examples& examples) {
  for (const auto& [text, expected] : examples) {
    if (parse_decimal(expected)) {
      EXPECT_EQ(shown(parse(text)), expected) << text;
    } else {
      EXPECT_THAT(shown(parse(text)), HasSubstr(expected)) << text;
    }
  }
}

void expect_numbers(DecimalMark mark, const Examples& examples) {
  expect_examples([&](const char* text) { return parse_decimal(text, mark); }, examples);
}

void expect_times(const TimeSyntax& syntax, const Examples& examples) {
  const TimeParser parser(syntax);
  expect_examples([&](const char* text) { return parser.parse(text); }, examples);
}

TEST(Decimals, AreExact) {
  expect_numbers(DecimalMark::likely_point, {{"-0", "0"},
                                             {"+1.50", "1.5"},
                                             {".5", "0.5"},
                                             {"1.5E3", "1500"},
                                             {"0e999999999", "0"},
                                             {"1e-400", "0"},
                                             {"1e00000000000000000002", "100"},
                                             {"1e99999999999999999999", "too large"},
                                             {"-9223372036854775808", "-9223372036854775808"},
                                             {"1e26", "100000000000000000000000000"},
                                             {"0.0000000000005", "0"},
                                             {"0.0000000000015", "0.000000000002"},
                                             {"-0.00000000000050001", "-0.000000000001"},
                                             {"2e26", "too large"},
                                             {"", "not a number"},
                                             {"1e", "not a number"},
                                             {"--1", "not a number"},
                                             {"0x10", "not a number"},
                                             {"NaN", "not a number"}});
  EXPECT_EQ((parse_decimal("0.1").value + parse_decimal("0.2").value).to_string(), "0.3");
}

TEST(Decimals, OverflowIsAnError) {
  const Decimal large = parse_decimal("1e26").value;
  EXPECT_THROW(static_cast<void>(large + large), Error);
  EXPECT_THROW(static_cast<void>(-large - large), Error);
}

TEST(Decimals, DivisionRoundsHalfToEven) {
  EXPECT_EQ(Decimal::from_units(5).divided_by(2), Decimal::from_units(2));
  EXPECT_EQ(Decimal::from_units(-7).divided_by(2), Decimal::from_units(-4));
}

TEST(Decimals, SeparatorsAreNeverGuessed) {
  expect_numbers(DecimalMark::likely_point, {{"1.234", "1.234"},
                                             {"1,234", "--decimal-mark"},
                                             {"1,5", "--decimal-mark comma"},
                                             {"1,234.5", "1234.5"},

                                             {"1,234,567", "1234567"},

                                             {"1'234.5", "1234.5"},
                                             {"1,23,4", "not a number"}});
  expect_numbers(DecimalMark::unknown, {{"1.234", "--decimal-mark"},
                                        {"1.23", "1.23"},
                                        {"0,234", "0.234"},
                                        {"1.234,5", "1234.5"},
                                        {"1 234,5", "1234.5"}});
  expect_numbers(DecimalMark::point, {{"1,234", "1234"}, {"1,5", "has a decimal comma"}});
  expect_numbers(DecimalMark::comma,
                 {{"1,234", "1.234"}, {"1.234", "1234"}, {"1.5", "has a decimal point"}});
}

TEST(Durations, AreSecondsOrHaveUnits) {
  expect_examples(parse_duration, {{"90", "90"},
                                   {"0.25", "0.25"},
                                   {"250ms", "0.25"},
                                   {"1h30m", "5400"},
                                   {"1.5d", "129600"},
                                   {"-5s", "-5"},
                                   {"30sec", "30"},
                                   {"2 Hours 5 mins", "7500"},
                                   {"1M", "not a duration"},
                                   {"", "not a duration"},
                                   {"m", "not a duration"},
                                   {"1h30", "not a duration"},
                                   {"1e3", "not a duration"},
                                   {"0.0000001", "finer than a microsecond"},
                                   {"9999999d", "limit"}});
}

TEST(Times, EpochNumbersAreReadByMagnitude) {
  expect_times({}, {{"-1.5", "-1.5"},
                    {"-0.0000001", "-0.000001"},
                    {"99999999999", "99999999999"},
                    {"100000000000", "100000000"},
                    {"-100000000000", "-100000000"},
                    {"99999999999999", "99999999999.999"},
                    {"100000000000000", "100000000"},
                    {"100000000000000000", "100000000"},
                    {"1767225600123456789", "1767225600.123456"},
                    {"1.76723E+12", "spreadsheet"},
                    {"1e25", "year 9999"}});
  expect_times({.unit = TimeUnit::milliseconds}, {{"1500", "1.5"}});
}

TEST(Times, Rfc3339AndItsRelatives) {
  for (const char* text :
       {"2026-01-31T00:00:00Z", "2026-01-31t00:00:00z", "2026-01-31 00:00:00", "2026-01-31",
        "2026/01/31", "2026/1/31 0:00", "2026-01-31T01:00+0100", "2026-01-31 01:00:00+01",
        "2026-01-30T18:30:00-05:30", "2026-01-31 00:00:00.000 UTC", "2026-01-31 12:00 AM",
        "2026-01-30T23:59:60Z", "2026-01-31 01:00:00 +0100", " 2026-01-31 "}) {
    expect_times({}, {{text, "1769817600"}});
  }
  expect_times({}, {{"1969-12-31T23:59:59.9999999Z", "-0.000001"},
                    {"2024-02-29", "1709164800"},
                    {"2026-02-29", "not a date"},
                    {"2026-01-31T24:00:00Z", "RFC 3339"},
                    {"2026-01-31 00:00:00 EST", "--input-tz"},
                    {"01/02/2026", "--time-pattern"},
                    {"31.01.2026", "--time-pattern"}});
}

TEST(Times, ThoseWithNoZoneAreInTheInputZone) {
  expect_times({.zone = Zone("Europe/Berlin")}, {{"2026-01-31 01:00", "1769817600"},
                                                 {"2026-07-01 02:00", "1782864000"},
                                                 {"2026-01-31T00:00Z", "1769817600"}});
  expect_times({.zone = std::nullopt}, {{"2026-01-31", "--input-tz"}, {"5", "5"}});
}

}  // namespace
}  // namespace wmark::test
