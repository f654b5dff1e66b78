#include <gmock/gmock.h>

#include <ctime>

#include "core/false_epochs.hpp"
#include "core/time_parser.hpp"
#include "support/random.hpp"

namespace wmark::test {
namespace {

// The time in RFC 3339, or why it is none.
std::string time_or_problem(const TimeSyntax& syntax, std::string_view text) {
  const Parsed<Time> time = TimeParser(syntax).parse(text);
  return time ? Zone().rfc3339(time.value) : time.problem;
}

std::string by_pattern(const char* pattern, std::string_view text) {
  try {
    return time_or_problem({.patterns = {TimePattern(pattern)}, .zone = Zone("Asia/Seoul")}, text);
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(TimeForms, AZonesNameMayFollowAnOffset) {
  for (const char* text :
       {"2026-03-14T11:00:05+01:00[Europe/Paris]", "2026-03-14T10:00:05Z[UTC][u-ca=iso8601]",
        "2026-03-14 11:00:05 +0100 CET", "2026-03-14 13:00:05 +0300 +03",
        "2026-03-14 10:00:05 +0000 UTC m=+0.000012", "20260314T100005Z", "20260314T110005+0100"}) {
    EXPECT_EQ(time_or_problem({.zone = std::nullopt}, text), "2026-03-14T10:00:05Z") << text;
  }
  for (const char* text : {"2026-03-14T11:00:05[Europe/Paris]", "2026-03-14 10:00:05 +0100 +03",
                           "2026-03-14 10:00:05 +0000 PM", "2026-03-14 10:00:05Z and more"}) {
    EXPECT_FALSE(TimeParser().parse(text)) << text;
  }
}

TEST(TimeForms, AMonthMayBeNamed) {
  for (const char* text :
       {"14 Mar 2026 10:00:05", "Sat, 14 Mar 2026 10:00:05 GMT",
        "Sat, 14 Mar 2026 11:00:05 +0100 (CET)", "14/Mar/2026:03:00:05 -0700",
        "[14/Mar/2026:10:00:05 +0000]", "Sat Mar 14 10:00:05 2026", "Sat Mar 14 10:00:05 UTC 2026",
        "Sat Mar 14 10:00:05 +0000 2026", "14-MAR-2026 10:00:05",
        "Sat Mar 14 2026 11:00:05 GMT+0100 (Central European Standard Time)",
        "March 14, 2026, 10:00:05\u202FAM", "Saturday, March 14, 2026 at 10:00:05 am",
        "Mar 14, 2026 @ 10:00:05.000", "2026-Mar-14 10:00:05"}) {
    EXPECT_EQ(time_or_problem({}, text), "2026-03-14T10:00:05Z") << text;
  }
  EXPECT_EQ(time_or_problem({}, "30 Sept 2026"), "2026-09-30T00:00:00Z");
  for (const char* text :
       {"14-Mar-26", "Mar 14 10:00:05", "Mar 2026", "Sun, 14 Mar 2026", "30 Feb 2026",
        "14 Marchand 2026", "14 Mar 2026 10:00:05 2027", "14 Mar 20261"}) {
    EXPECT_FALSE(TimeParser().parse(text)) << text;
  }
}

TEST(TimeForms, AnAbbreviationMustBeTheInputZones) {
  const TimeSyntax berlin{.zone = Zone("Europe/Berlin")};
  EXPECT_EQ(time_or_problem(berlin, "2026-10-25 02:30:00 CEST"), "2026-10-25T00:30:00Z");
  EXPECT_EQ(time_or_problem(berlin, "2026-10-25 02:30:00 CET"), "2026-10-25T01:30:00Z");
  EXPECT_THAT(time_or_problem(berlin, "2026-07-01 02:30:00 CET"), testing::HasSubstr("--input-tz"));
  const TimeParser moscow({.zone = Zone("Europe/Moscow")});
  EXPECT_TRUE(moscow.parse("2014-10-26 01:30:00 MSK"));
  EXPECT_EQ(moscow.take_ambiguous_count(), 1);
  EXPECT_THAT(time_or_problem({}, "14 Mar 2026 10:00:05 CST"), testing::HasSubstr("--input-tz"));
}

TEST(TimeForms, SerialDaysAndTicksAreLocalClocks) {
  const TimeSyntax excel{.unit = TimeUnit::excel};
  for (const char* text : {"46053.0833", "46053.08333", "46053.0833333", "46053.0833333333"})
    EXPECT_EQ(time_or_problem(excel, text), "2026-01-31T02:00:00Z") << text;
  EXPECT_EQ(time_or_problem(excel, "46053.9999999884"), "2026-01-31T23:59:59.999Z");
  EXPECT_THAT(time_or_problem(excel, "0.5"), testing::HasSubstr("spreadsheet"));
  EXPECT_THAT(time_or_problem(excel, "1769817600"), testing::HasSubstr("9999"));
  EXPECT_EQ(time_or_problem({.unit = TimeUnit::excel, .zone = Zone("Asia/Seoul")}, "46053.375"),
            "2026-01-31T00:00:00Z");
  EXPECT_EQ(time_or_problem({.unit = TimeUnit::ticks}, "639054144001234567"),
            "2026-01-31T00:00:00.123456Z");
}

TEST(TimeForms, FalseEpochsAreKnownOnlyIfAllFit) {
  const auto remedy = [](const std::vector<const char*>& texts,
                         bool is_csv = false) -> std::string {
    const FalseEpoch* form =
        find_false_epoch(texts.size(), [&](size_t at) { return parse_decimal(texts[at]); }, is_csv);
    return form != nullptr ? form->remedy : "";
  };
  EXPECT_EQ(remedy({"20260131", "20260201"}), "--time-pattern %Y%m%d");
  EXPECT_EQ(remedy({"20260131235959123"}), "--time-pattern %Y%m%d%H%M%S%f");
  EXPECT_EQ(remedy({"639054144001234567"}), "--time-unit ticks");
  EXPECT_EQ(remedy({"46053.5"}, true), "--time-unit excel");
  EXPECT_EQ(remedy({"46053.5"}), "");
  EXPECT_EQ(remedy({"20260131", "20260132"}), "");
  EXPECT_EQ(remedy({"46053", "5"}, true), "");
  EXPECT_EQ(remedy({"1769817600"}), "");
  EXPECT_EQ(remedy({"0", "20260131", "99991231", "19000101"}), "--time-pattern %Y%m%d");
  EXPECT_EQ(remedy({"0", "43200"}, true), "");
}

// glibc writes each time, so that the patterns are checked against another's idea of them.
TEST(TimePatterns, ReadWhatStrftimeWrites) {
  Random random(1);
  for (const char* pattern :
       {"%Y-%j %T", "%G-W%V-%u %X", "%Y %U %w %R:%S", "%Y/%W/%a %r", "%c", "%D %l:%M:%S%P",
        "%C%y%m%d%H%M%S", "%A, %B %e %Y %k.%M.%S", "%-d.%-m.%Y %-H:%M:%S%%", "%F%n%I%M%S %p",
        "%d%b%Y%t%T", "%x %T", "%s"}) {
    const TimeParser parser({.patterns = {TimePattern(pattern)}});
    for (int trial = 0; trial < 2000; ++trial) {
      const time_t seconds = random.between(0, 3'100'000'000);
      std::tm parts{};
      std::array<char, 100> text{};
      ::gmtime_r(&seconds, &parts);
      // Its %s depends on the machine's zone.
      const std::string written =
          pattern == std::string("%s")
              ? std::to_string(seconds)
              : std::string(text.data(), std::strftime(text.data(), text.size(), pattern, &parts));
      const Parsed<Time> time = parser.parse(written);
      ASSERT_TRUE(time) << pattern << ' ' << written;
      ASSERT_EQ(time.value, seconds * kSecond) << pattern << ' ' << written;
    }
  }
}

TEST(TimePatterns, AnOffsetInAnySpellingOverridesTheInputZone) {
  for (const char* pattern : {"%F %R%z", "%F %R%:z", "%F %R%Ez"})
    EXPECT_EQ(by_pattern(pattern, "2026-02-01 01:30+01:00"), "2026-02-01T00:30:00Z") << pattern;
  EXPECT_EQ(by_pattern("%F %T,%f", "2026-02-01 09:00:00,25"), "2026-02-01T00:00:00.25Z");
  EXPECT_EQ(by_pattern("%F %T.%f", "2026-02-01 09:00:00"), "2026-02-01T00:00:00Z");
}

TEST(TimePatterns, AZoneThatIsNamedOrSpeltOutCounts) {
  EXPECT_EQ(by_pattern("%FT%RZ", "2026-02-01T10:00Z"), "2026-02-01T10:00:00Z");
  EXPECT_EQ(by_pattern("%b %d %R UTC %Y", "Feb 01 10:00 UTC 2026"), "2026-02-01T10:00:00Z");
  EXPECT_EQ(by_pattern("%F %R +0100", "2026-02-01 10:00 +0100"), "2026-02-01T09:00:00Z");
  EXPECT_EQ(by_pattern("%Y-%m-01 %H-00", "2026-02-01 10-00"), "2026-02-01T01:00:00Z");
  EXPECT_EQ(by_pattern("%F %R UTC", "2026-02-01 10:00 UTC"), "2026-02-01T10:00:00Z");
  EXPECT_EQ(by_pattern("%F %R %Z", "2026-02-01 10:00 GMT"), "2026-02-01T10:00:00Z");
  EXPECT_EQ(by_pattern("%F %R %Z", "2026-02-01 10:00 KST"), "2026-02-01T01:00:00Z");
  EXPECT_THAT(by_pattern("%F %R %Z", "2026-02-01 10:00 CET"), testing::HasSubstr("--input-tz"));
}

TEST(TimePatterns, ADirectiveThatWouldBeIgnoredIsRefused) {
  for (const auto& [pattern, problem] :
       std::vector<std::pair<const char*, const char*>>{{"%d/%m/%Y %H:%m", "%M the minute"},
                                                        {"%G-%m-%d", "%G and %V"},
                                                        {"%Y-%V", "%G and %V"},
                                                        {"%F %H:%M %p", "%I"},
                                                        {"%F %I:%M", "%p"},
                                                        {"%Y-%M-%d", "the month is %m"},
                                                        {"%F %j", "two ways"},
                                                        {"%F %T.%L", "%S.%f"},

                                                        {"%F %", "directive"},
                                                        {"%F %s", "alone"},
                                                        {"%Y %y", "twice"},
                                                        {"%Y-%m %a", "weekday"},
                                                        {"%F %R.%f", "no %S"}}) {
    EXPECT_THAT(by_pattern(pattern, ""),
                testing::AllOf(testing::StartsWith("--time-pattern"), testing::HasSubstr(problem)));
  }
}

TEST(TimePatterns, AValueThatDoesNotMatchIsBad) {
  for (const auto& [pattern, text] :
       std::vector<std::pair<const char*, const char*>>{{"%d%m%Y", "1022026"},
                                                        {"%d%m%Y", "1012026"},
                                                        {"%Y%m%d", "2026131"},
                                                        {"%Y%m%d", "1769817600"},
                                                        {"%d/%m/%Y", "5"},
                                                        {"%d/%m/%Y", "2026-01-31"},
                                                        {"%d/%m/%Y", "30/02/2026"},
                                                        {"%d/%m/%Y", "01/02/26"},
                                                        {"%Y-%j", "2026-366"},
                                                        {"%G-W%V", "2025-W53"},
                                                        {"%a %F", "Mon 2026-01-31"},
                                                        {"%d %m %Y", "112 2026"}}) {
    EXPECT_THAT(by_pattern(pattern, text), testing::StartsWith("does not match --time-pattern"))
        << pattern << ' ' << text;
  }
}

TEST(TimePatterns, SeveralMustAgree) {
  const TimeSyntax both{
      .patterns = {TimePattern("%d/%m/%Y"), TimePattern("%m/%d/%Y"), TimePattern("%s")}};
  EXPECT_EQ(time_or_problem(both, "01/31/2026"), "2026-01-31T00:00:00Z");
  EXPECT_EQ(time_or_problem(both, "1769817600000"), "2026-01-31T00:00:00Z");
  EXPECT_THAT(time_or_problem(both, "01/02/2026"), testing::HasSubstr("two"));
}

}  // namespace
}  // namespace wmark::test
