#include <fmt/core.h>

#include "input/reading.hpp"
#include "support/process.hpp"
#include "support/random.hpp"

// Values and text as other programs write them.
namespace wmark::test {
namespace {

using Producers = Reading;

TEST_F(Producers, NumbersThatAreNoEpochsAreRefusedWithAdviceThatWorks) {
  for (const auto& [time, advice] : std::vector<std::pair<std::string, std::string>>{
           {"20260131", "--time-pattern %Y%m%d"},
           {"202601310000", "--time-pattern %Y%m%d%H%M"},
           {"20260131.0", "--time-pattern %Y%m%d"},
           {"20260131000000.123", "--time-pattern %Y%m%d%H%M%S.%f"},
           {"46053.0", "--time-unit excel"},
           {"639054144000000000", "--time-unit ticks"}}) {
    const std::string content = "event_time,amount\n" + time + ",1\n";
    EXPECT_THAT(read("a.csv", content), FailsWith(4, "a.csv:2: event_time"));
    EXPECT_THAT(read("a.csv", content, "--on-bad skip"), FailsWith(4, "give " + advice + ","));
    EXPECT_THAT(read("a.csv", content, advice).out, HasSubstr("\"1769817600\""));
    // In a later file too.
    EXPECT_THAT(wm(kCloseLine, {folder_.write("first.csv", "event_time,amount\n1769817600,1\n"),
                                folder_.path("a.csv")}),
                FailsWith(4, advice));
  }
  EXPECT_THAT(read("a.csv", "event_time\n46080\n", "--time-unit s").out, HasSubstr("\"46080\""));
  EXPECT_THAT(read("a.jsonl", R"({"event_time":46080})").out, HasSubstr("\"46080\""));
  EXPECT_THAT(read("a.jsonl", R"({"event_time":20260131})"), FailsWith(4, "%Y%m%d"));
  EXPECT_THAT(wm(kCloseLine, {folder_.write("a.csv", "event_time\n0.0\n20260131.0\n")}),
              FailsWith(4, "%Y%m%d"));
}

TEST_F(Producers, SmallSecondsStaySecondsWhereThatIsPromised) {
  const Outcome audit =
      read("a.jsonl", R"({"event_time":20260131,"ingest_time":20260131,"amount":1})");
  EXPECT_THAT(audit.out, HasSubstr("\"20260080\""));
  EXPECT_THAT(audit.notices, ElementsAre(HasSubstr("looks like a date")));
  EXPECT_THAT(wm("run --size 60 --lateness 0", {folder_.path("a.jsonl")}), FailsWith(4, "%Y%m%d"));
  EXPECT_EQ(wm(kCloseLine, {folder_.write("1.csv", "event_time\n5\n"),
                            folder_.write("2.csv", "event_time\n46080\n")})
                .code,
            0);
}

TEST_F(Producers, OnlyTheEventTimeMustFollowThePattern) {
  const std::string path = folder_.write(
      "a.csv", "event_time,ingest_time\n31012026,1769817605\n31012026,2026-01-31T00:00:07Z\n");
  EXPECT_THAT(wm_ok("skew --time-pattern %d%m%Y", {path}), HasSubstr(R"("min_lag":5,"max_lag":7)"));
  append_file(path, "31012026,1022026\n");
  EXPECT_THAT(wm("skew --time-pattern %d%m%Y", {path}), FailsWith(4, "a.csv:4: ingest_time"));
}

TEST_F(Producers, TimesInAnHourThatCameTwiceAreCounted) {
  const Outcome outcome =
      read("a.csv",
           "event_time,amount\n2026-10-25 01:59,1\n2026-10-25 02:30,1\n2026-10-25 02:00,1\n"
           "2026-10-25 02:00+01:00,1\n2026-10-25 03:00,1\n",
           "--input-tz Europe/Berlin");
  EXPECT_THAT(outcome.notices, ElementsAre(HasSubstr("2 event times with no zone")));
}

TEST_F(Producers, AllOfADaysTimesReadAsEachDoesAlone) {
  // Sao Paulo set its clocks back at midnight, and Berlin at three.
  for (const auto& [zone, day] : {std::pair("America/Sao_Paulo", "17.02.2018"),
                                  {"Europe/Berlin", "25.10.2026"},
                                  {"Europe/Berlin", "29.03.2026"},
                                  {"Asia/Seoul", "29.03.2026"}}) {
    std::string content = "event_time,amount\n";
    for (int minute = 0; minute < 24 * 60; minute += 20)
      content += fmt::format("{} {:02}:{:02}:07.5,1\n", day, minute / 60, minute % 60);
    EXPECT_EQ(
        read("a.csv", content, std::string("--time-pattern %d.%m.%Y%n%T.%f --input-tz ") + zone)
            .code,
        0);
  }
}

TEST_F(Producers, ATimeMayBeAnObject) {
  for (const std::string time :
       {R"({"$date":"1970-01-01T00:01:10Z"})", R"({"$date":70000})",
        R"({ "$date" : {"$numberLong":"70000"} })", R"({"seconds":"70"})",
        R"({"nanos":999,"seconds":70})", R"({"_seconds":70,"_nanoseconds":0})"}) {
    expect_clean("a.jsonl", R"({"event_time":)" + time +
                                R"(,"amount":1.5})"
                                "\n"
                                R"({"event_time":5,"amount":2})");
  }
  for (const std::string time :
       {R"({"minutes":1,"seconds":10})", R"({"nanos":5})", R"({"seconds":1.5})",
        R"({"$date":"1970-01-01"})", R"({"seconds":1,"nanos":1000000000})"}) {
    EXPECT_THAT(read("a.jsonl", R"({"event_time":)" + time + "}"), FailsWith(4, "is an object"))
        << time;
  }
}

TEST_F(Producers, OneCurrencySignIsPassedOver) {
  for (const char* rows : {"70;$1.50\n5;$ 2\n", "70;1,50\u00A0€\n5;2€\n", "70;R$1,5\n5;2\n",
                           "70;+£1.5\n5;£+2\n", "70;₩1.5\n5;₩2\n"})
    expect_clean("a.csv", std::string("event_time;amount\n") + rows);
  EXPECT_THAT(read("a.csv", "event_time,amount\n1,-$0.25\n2,$-1\n3,n/a\n4,-\n5,N/A\n").out,
              HasSubstr(R"({"events":5,"amount":-1.25})"));
  for (const std::string amount : {"$$1", "$1€", "1$5", "$", "($4)", "$1.5M", "1.5M$"})
    EXPECT_THAT(read("a.csv", "event_time,amount\n1," + amount), FailsWith(4, "a.csv:2: amount"))
        << amount;
  EXPECT_THAT(read("a.csv", "event_time,amount\n1,€1.234\n"), FailsWith(4, "--decimal-mark"));
}

// In blocks of one byte, no amount has a neighbour to be read like.
TEST_F(Producers, AnAmountReadsAmongOthersAsItDoesAlone) {
  Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const std::string form = random.pick({"{}{}", "{}${}", "${}{}", "{}{} €", "{}R$ {}", "{}{} "});
    const std::string mark = random.pick({".", ".", ","});
    const std::string separator = random.pick({";", "\t"});
    std::string content = "event_time" + separator + "amount\n";
    for (int row = 0; row < 20; ++row) {
      std::string digits = random.pick({"0", "7", "12", "1234", "12345678901234567890"});
      if (!random.one_in(4))
        digits += mark + random.pick({"5", "25", "125", "123456789", "", "5x"});
      const char* sign = random.pick({"", "", "", "-", "+", "\u2212"});
      content += fmt::format("{}{}{}\n", row * 60, separator,
                             fmt::format(fmt::runtime(form), sign, digits));
    }
    EXPECT_EQ(read("a", content, "--on-bad skip").code, 0) << content;
  }
}

TEST_F(Producers, TwoCurrenciesAreNeverAdded) {
  const std::string mixed = "event_time,amount\n70,$1.5\n6,€9\n5,$2\n";
  EXPECT_THAT(read("a.csv", mixed, "--on-bad skip"),
              FailsWith(4, "a.csv:3: amount is in €, but earlier ones are in $"));
  EXPECT_EQ(read("a.csv", mixed, "--currency $ --on-bad skip").out, clean_);
  EXPECT_THAT(read("a.csv", mixed, "--currency USD"), FailsWith(2, "currency sign"));

  const std::string dollars = folder_.write("1.csv", "event_time,amount\n1,$1\n100,$1\n");
  const std::string euros = folder_.write("2.csv", "event_time,amount\n2,€1\n");
  EXPECT_THAT(wm(kCloseLine, {dollars, euros}), FailsWith(4, "2.csv:2: "));
  const std::string ledger = folder_.path("job.db");
  wm_ok("run --size 60 --lateness 0 --ledger", {ledger, dollars});
  EXPECT_THAT(wm("run --size 60 --lateness 0 --ledger", {ledger, euros}),
              FailsWith(4, "two currencies"));
  EXPECT_THAT(wm("backfill --from 0 --to 60 --reason r", {ledger, euros}),
              FailsWith(4, "two currencies"));
}

TEST_F(Producers, AnAssumedPointAndADecimalCommaNeverMeet) {
  const std::string assumed = folder_.write("1.tsv", "event_time\tamount\n1\t1.234\n");
  const std::string commas = folder_.write("2.tsv", "event_time\tamount\n2\t2,50\n");
  EXPECT_THAT(wm(kCloseLine, {assumed, commas}),
              FailsWith(4, "2.tsv:2: amount has decimal commas"));
  EXPECT_THAT(wm(kCloseLine, {commas, assumed}), FailsWith(4, "1.tsv:2: amount could have"));
  EXPECT_THAT(wm_ok(kCloseLine, {commas, assumed, "--decimal-mark=comma"}), HasSubstr("1236.5"));
  EXPECT_THAT(
      wm_ok(kCloseLine, {commas, folder_.write("3.csv", "event_time,amount\n3,1.5\n3,1.234\n")}),
      HasSubstr("5.234"));

  const std::string run = "run --size 60 --lateness 0 --ledger " + folder_.path("job.db");
  wm_ok(run, {assumed});
  append_file(assumed, "2\t2,50\n3\t1.234\n");
  EXPECT_THAT(wm(run, {assumed}), FailsWith(4, "--decimal-mark"));
}

TEST_F(Producers, OnlyAmountsThatCountSettleTheDecimalMark) {
  const std::string mixed = "event_time,amount\n1,\"$1,234\"\n1,$1.25\n2,\"2,50 €\"\n3,1.234 €\n";
  EXPECT_THAT(read("a.csv", mixed, "--currency € --bad-out " + folder_.path("bad")).out,
              HasSubstr(R"({"events":2,"amount":1236.5})"));
  EXPECT_EQ(folder_.read("bad"), "event_time,amount\n1,\"$1,234\"\n1,$1.25\n");
  EXPECT_THAT(read("a.csv", "event_time;amount\n1.25;1.234\n2.5;2,50\n").out,
              HasSubstr(R"({"events":2,"amount":1236.5})"));
  EXPECT_THAT(read("a.csv", "event_time;amount\n1.25;1.234\n"), FailsWith(4, "--decimal-mark"));
  EXPECT_THAT(read("a.jsonl", R"({"event_time":2,"amount":"2.345.678 €"})"),
              FailsWith(4, "--decimal-mark comma"));
}

TEST_F(Producers, ANameMayBeWrittenAsWords) {
  expect_clean("a.csv", "Event Time,Amount\n70,1.5\n5,2\n");
  expect_clean("a.jsonl", R"({"event-time":70,"amount":1.5}{"Event Time":5,"amount":2})");
  expect_clean("a.csv", "Event Time,event_time,amount\n1,70,1.5\n1,5,2\n");
}

TEST_F(Producers, OtherBytesMatterOnlyInAFieldThatIsRead) {
  expect_clean("a.csv",
               "event_time,caf\xE9,amount\n70,Ren\xE9"
               "e,1.5\n5,x,2\n");
  const std::string line = "{\"event_time\":70,\"n\":\"\xE9\",\"\xFC\":1,\"amount\":1.5}\n";
  expect_clean("a.jsonl", line + R"({"event_time":5,"amount":2})");
  for (const std::string& path :
       {folder_.write("b.csv", "event_time,n\n70,\xE9\n"), folder_.write("b.jsonl", line),
        folder_.write("c.jsonl", line + line + line)}) {
    EXPECT_THAT(wm("run --size 60 --lateness 0 --by n", {path}),
                FailsWith(4, "n \"?\" is not UTF-8; give --encoding"));
    EXPECT_THAT(wm_ok("run --size 60 --lateness 0 --by n --encoding latin1", {path}),
                HasSubstr("é"));
  }
}

TEST_F(Producers, AStatedEncodingIsConverted) {
  folder_.write("plain", "note,event_time,amount\r\n😀é,70,1.5\r\n日本,5,2\r\n");
  for (const std::string encoding : {"utf-16", "utf-16be", "utf-32", "gb18030"}) {
    ASSERT_EQ(
        shell("iconv -f utf-8 -t " + encoding + " plain > other; gzip -kf other", folder_.path())
            .code,
        0);
    const std::string content = folder_.read("other");
    expect_clean("a.csv", content, "--encoding " + encoding);
    expect_clean("a.csv.gz", folder_.read("other.gz"), "--encoding " + encoding);
    EXPECT_THAT(read("a.csv", content + "\x81", "--encoding " + encoding),
                FailsWith(4, "a.csv:4: the text ends within"));
  }
  EXPECT_THAT(read("a.csv", "event_time,x\n1,a\n2,\xE9\n", "--encoding ascii --on-bad skip"),
              FailsWith(4, "a.csv:3: the text is not ascii"));
  EXPECT_THAT(read("a.csv", "", "--encoding latin1//IGNORE"), FailsWith(2, "iconv -l"));
}

TEST_F(Producers, AByteOrderMarkOverridesTheEncoding) {
  expect_clean("a.csv",
               "\xEF\xBB\xBF"
               "amount,event_time\n1.5,70\n2,5\n",
               "--encoding windows-1252");
}

TEST_F(Producers, ZstdMayHaveALongWindow) {
  folder_.write("plain", kLines);
  ASSERT_EQ(shell("cat plain | zstd -q --long=30 > long", folder_.path()).code, 0);
  expect_clean("a.zst", folder_.read("long"));
}

TEST_F(Producers, AQuoteThatSwallowsRowsIsRefused) {
  for (const char separator : {'\t', ','}) {
    const std::string content = fmt::format(
        "event_time{0}query{0}amount\n70{0}\"red shoes{0}1.5\n5{0}monitor 27\"{0}2\n", separator);
    EXPECT_THAT(read("a", content, "--on-bad skip"),
                FailsWith(4, "a:2: a quoted cell holds what look like whole rows"));
    expect_clean("a", content, "--quote none");
    EXPECT_THAT(read("a", content, "--quote double").out,
                HasSubstr(R"("60":{"events":1,"amount":2})"));
  }
  expect_clean("a.csv",
               "event_time,amount,address\n70,1.5,\"Bob\n12 Main St, Springfield, IL\"\n5,2,x\n");
  EXPECT_THAT(read("a", "event_time;amount;q\n70,5;1;\"red\n71,5;2;27\"\n"),
              FailsWith(4, "whole rows"));
  expect_clean("a.csv", "note,event_time,amount\n\"one\ntwo\",70,1.5\nx,5,2\n");
}

TEST_F(Producers, ABackslashMayEscape) {
  for (size_t padding = 0; padding < 70; ++padding) {
    const std::string content = "x,event_time,amount\n\"" + std::string(padding, 'x') +
                                "a \\\"big\\\" one\\\\\",70,1.5\nb\\,c\\\nd C:\\temp,5,2\n";
    expect_clean("a.csv", content, "--quote backslash");
    EXPECT_THAT(read("a.csv", content), FailsWith(4, "--quote backslash"));
  }
  EXPECT_THAT(
      wm_ok("run --size 1d --lateness 0 --by x --quote backslash", {folder_.path("a.csv")}),
      testing::AllOf(HasSubstr(R"(xa \"big\" one\\")"), HasSubstr(R"("b,c\u000ad C:\\temp")")));
}

}  // namespace
}  // namespace wmark::test
