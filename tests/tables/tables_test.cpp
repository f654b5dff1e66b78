// The Arrow adapter, on structures built by hand, against the same events as JSON Lines.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstring>

#include "core/decimal.hpp"
#include "input/tables/arrow_text.hpp"
#include "input/tables/catalog.hpp"
#include "support/arrow_stream.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/wm.hpp"

namespace wmark::test {
namespace {

Array string_views(const std::string& name, const std::vector<std::string>& values) {
  std::string text;
  std::vector<std::array<int32_t, 4>> views;
  for (const std::string& value : values) {
    auto& view = views.emplace_back(std::array{int32_t(value.size()), 0, 0, int32_t(text.size())});
    std::memcpy(&view[1], value.data(), value.size() <= 12 ? value.size() : 4);
    text += value;
  }
  const std::string sizes = bytes_of<int64_t>({std::ssize(text)});
  return {name, "vu", std::ssize(values), {"", bytes_of(views), text, sizes}};
}

Outcome on_table(const std::string& line, const std::vector<Array>& columns, int64_t rows = 2,
                 const char* failure = nullptr) {
  HandMadeStream table(record("", columns), rows, failure);
  ArrowArrayStream stream = table.open();
  return wm_words(words_of(line), {InputSource("t", std::make_unique<StreamSource>(stream))});
}

// Both directly and through text, which --bad-out forces.
void expect_like(const std::string& line, const std::vector<Array>& columns,
                 const std::string& json_lines, int64_t rows = 2) {
  TempFolder folder;
  const std::string expected = wm_ok(line, {folder.write("same.jsonl", json_lines)});
  for (const std::string& more : {std::string(), " --bad-out " + folder.path("bad")}) {
    const Outcome outcome = on_table(line + more, columns, rows);
    EXPECT_EQ(outcome.out, expected) << columns.back().format << more << '\n' << outcome.err;
  }
}

std::string lines_of(const std::string& field, const std::vector<std::string>& values) {
  std::string text;
  for (const std::string& value : values) {
    text += fmt::format("{{{}\"{}\":{}}}\n", field == "event_time" ? "" : "\"event_time\":1,",
                        field, value);
  }
  return text;
}

TEST(Tables, ReadTimesOfEveryType) {
  const std::string same = lines_of("event_time", {"86400", "-86400", "1728000000"});
  const auto in = [](int64_t unit) {
    return std::vector{86'400 * unit, -86'400 * unit, 1'728'000'000 * unit};
  };
  for (const Array& times :
       {column("event_time", "l", in(1)), column("event_time", "tss:", in(1)),
        column("event_time", "tsm:UTC", in(1000)), column("event_time", "tdm", in(1000)),
        column("event_time", "tsu:Asia/Seoul", in(1'000'000)),
        column("event_time", "tsn:", in(1'000'000'000)),
        column<int32_t>("event_time", "tdD", {1, -1, 20'000}),
        column<double>("event_time", "g", {86'400, -86'400, 1.728e12}),
        strings(" Event_Time", {"1970-01-02", "-86400", "2024-10-04T09:00:00+09:00"})}) {
    expect_like("windows --size 1ms", {times}, same);
  }
  // Seconds and milliseconds in one batch.
  expect_like("windows --size 1", {column("event_time", "l", {5, 1'728'000'000'500})},
              lines_of("event_time", {"5", "1728000000"}));
}

TEST(Tables, TimestampsWithoutAZoneFollowInputTz) {
  const Array naive = column("event_time", "tss:", {0});
  expect_like("windows --size 1 --input-tz Asia/Seoul", {naive},
              lines_of("event_time", {"-32400"}));
  EXPECT_THAT(on_table("windows --size 1d --tz Asia/Seoul", {naive}), FailsWith(4, "--input-tz"));
}

TEST(Tables, AmountsStayExact) {
  const Array times = column("event_time", "l", {1, 1, 1});
  const auto expect = [&](const Array& amounts, const std::vector<std::string>& same) {
    expect_like("windows --size 1", {times, amounts}, lines_of("amount", same));
  };
  expect(column<double>("amount", "g", {0.1, -1.0 / 3, NAN}), {"0.1", "-0.333333333333", "null"});
  expect(column<float>("amount", "f", {0.1F, 0.2F, 7}), {"0.1", "0.2", "7"});
  expect(column<int8_t>("amount", "c", {-1, 9, 3}, "\x05"), {"-1", "null", "3"});
  expect(column<uint64_t>("amount", "L", {~uint64_t{0}, 0, 1}), {"18446744073709551615", "0", "1"});
  expect(column<Int128>("amount", "d:38,2", {5, -120, Int128{1} << 70}),
         {"0.05", "-1.2", "11805916207174113034.24"});
  expect(column<Int128>("amount", "d:38,13", {15, 25, 0}), {"2e-12", "2e-12", "0"});
  expect(column<int32_t>("amount", "d:5,-2,32", {1, 0, 3}), {"100", "0", "300"});
  expect(column<std::array<Int128, 2>>("amount", "d:50,1,256", {{-5, -1}, {7, 0}, {0, 0}}),
         {"-0.5", "0.7", "0"});
  expect(strings("amount", {"1.5", "NA", ""}), {"1.5", "null", "null"});
}

TEST(Tables, GroupsCompareAsText) {
  const Array times = column("event_time", "l", {1, 1, 1});
  const auto expect = [&](const Array& keys, const std::vector<std::string>& same) {
    expect_like("run --size 1 --lateness 0 --by k --distinct k", {times, keys},
                lines_of("k", same));
  };
  const std::vector<std::string> texts{"a\"", "longer than fifteen: é", std::string("\0", 1)};
  const std::vector<std::string> quoted{R"("a\"")", R"("longer than fifteen: é")", R"("\u0000")"};
  expect(strings("k", texts), quoted);
  expect(strings<int64_t>("k", texts), quoted);
  expect(string_views("k", texts), quoted);
  Array codes = column<int16_t>("k", "s", {0, 1, 0, 0}, "\x0B");
  codes.children = {strings("", texts)};
  codes.is_dictionary = true;
  codes.offset = 1;
  expect(codes, {quoted[1], "null", quoted[0]});
  const std::vector<std::string> plain{"", "plain, and longer than fifteen", "b"};
  expect(strings("k", plain), {R"("")", '"' + plain[1] + '"', R"("b")"});
  Array places = column<int32_t>("k", "i", {0, 1, 0, 1});
  places.children = {strings("", {"x", "yy"})};
  places.is_dictionary = true;
  places.offset = 1;
  expect_like("run --size 1 --lateness 0 --by k", {times, places},
              lines_of("k", {R"("yy")", R"("x")", R"("yy")"}), 3);
  expect(column<double>("k", "g", {1e6, 2.5, NAN}), {"1000000", "2.5", "null"});
  expect({"k", "b", 3, {"", "\x01"}}, {"true", "false", "false"});
  expect({"k", "n", 3}, {"null", "null", "null"});
}

TEST(Tables, DurationsAreSeconds) {
  const Array times = column("event_time", "l", {1, 1});
  for (const auto& [format, ticks] :
       {std::pair{"tDs", int64_t{1}}, {"tDm", 1000}, {"tDu", 1'000'000}, {"tDn", 1'000'000'000}}) {
    const std::vector<int64_t> values{90 * ticks, -2 * ticks};
    expect_like("run --size 1 --lateness 0 --by amount", {times, column("amount", format, values)},
                lines_of("amount", {"90", "-2"}));
    expect_like("windows --size 1", {column("event_time", format, values)},
                lines_of("event_time", {"90", "-2"}));
  }
  expect_like("windows --size 1", {times, column("amount", "tDn", {1, 0})},
              lines_of("amount", {"1e-9", "0"}));
  EXPECT_THAT(on_table("windows --size 1 --time-unit ms", {column("event_time", "tDm", {1})}),
              FailsWith(4, "leave out --time-unit"));
}

TEST(Tables, HalfFloatsHaveTheirShortestDigits) {
  const Array halves =
      column<uint16_t>("amount", "e", {0x2E66, 0xC100, 0x7BFF, 0x0001, 0x7E00, 0x3555});
  expect_like("run --size 1 --lateness 0 --by amount",
              {column("event_time", "l", std::vector<int64_t>(6, 1)), halves},
              lines_of("amount", {"0.1", "-2.5", "65504", "6e-08", "null", "0.3333"}));
}

Array runs(const std::vector<int32_t>& ends, const Array& values) {
  return {values.name, "+r", ends.back(), {}, {column("run_ends", "i", ends), values}};
}

TEST(Tables, RunsAreReadAsTheirValues) {
  Array amounts = runs({2, 3, 6}, column("amount", "l", {5, 0, 7}, "\x05"));
  amounts.offset = 1;
  expect_like("windows --size 1", {runs({5}, column("event_time", "tss:UTC", {1})), amounts},
              lines_of("amount", {"5", "null", "7", "7", "7"}));
  expect_like("run --size 1 --lateness 0 --by k",
              {column("event_time", "l", {1, 1, 1}), runs({1, 3}, strings("k", {"a", "b"}))},
              lines_of("k", {R"("a")", R"("b")", R"("b")"}));
}

TEST(Tables, ATimeOfDayIsOnlyAName) {
  const Array times = column("event_time", "l", {1, 1});
  const Array clock = column<int32_t>("k", "ttm", {37'800'250, 0});
  expect_like("run --size 1 --lateness 0 --by k", {times, clock},
              lines_of("k", {R"("10:30:00.25")", R"("00:00:00")"}));
  for (const std::string flag : {"--event-time", "--amount"})
    EXPECT_THAT(on_table("windows --size 1 " + flag + " k", {times, clock}),
                FailsWith(4, "k is an Arrow time of day"));
}

TEST(Tables, AnUnknownTypeIsRefusedOnlyWhereItIsRead) {
  const Array times = column("event_time", "l", {1, 1});
  const Array period = as_extension("pandas.period", column("k", "l", {672, 673}));
  Array coded = column<int8_t>("k", "c", {0, 1});
  coded.children = {period};
  coded.is_dictionary = true;
  for (const auto& [odd, name] :
       {std::pair{period, "pandas Period"},
        {coded, "pandas Period"},
        {runs({1, 2}, period), "pandas Period"},
        {as_extension("acme.cents", column("k", "l", {1, 2})), R"(type "acme.cents")"},
        {column<int32_t>("k", "tiM", {1, 2}), "type interval"},
        {column("k", "?", {1, 2}), R"(type "?")"}}) {
    for (const std::string flag : {"--event-time", "--ingest-time", "--amount", "--by"})
      EXPECT_THAT(on_table("run --size 1 --lateness 0 --on-bad skip " + flag + " k", {times, odd}),
                  FailsWith(4, name));
    expect_like("windows --size 1", {times, odd}, lines_of("event_time", {"1", "1"}));
  }
  expect_like("run --size 1 --lateness 0 --by k",
              {times, as_extension("acme.name", strings("k", {"a", "b"}))},
              lines_of("k", {R"("a")", R"("b")"}));
  EXPECT_THAT(on_table("windows --size 1", {times, column<uint8_t>("amount", "w:1", {0x10, 0x11})}),
              FailsWith(4, "fixed-size binary"));
}

// Otherwise a ledger would take a table that it has counted for a new one.
TEST(Tables, TheTextOfAFingerprintNeverChanges) {
  HandMadeStream table(record("", {record("r", {column("d", "tDm", {1500}), column("t", "ttu", {7}),
                                                column<uint16_t>("h", "e", {0}),
                                                runs({1}, column("e", "l", {1}))})}),
                       1);
  ArrowArrayStream stream = table.open();
  const TableChunk chunk = StreamSource(stream).read_all()[0];
  std::string text;
  append_json_member(text, ArrowColumn(*chunk.schema, *chunk.array), 0, 0);
  EXPECT_EQ(
      text,
      R"("r":{"d":1500,"t":7,"h":["an Arrow type that is not read"],"e":["an Arrow type that is not read"]})");
}

TEST(Tables, DottedPathsReachIntoRecords) {
  Array order = record("order", {column("sum", "l", {100, 1, 2, 4})});
  order.buffers[0] = "\x0B";
  order.offset = 1;
  expect_like("windows --size 1 --amount order.sum", {column("event_time", "l", {1, 1, 1}), order},
              lines_of("order", {R"({"sum":1})", "null", R"({"sum":4})"}));
}

TEST(Tables, ResultsDoNotDependOnBatchesOrThreads) {
  std::vector<int64_t> times;
  std::vector<std::string> same;
  for (int64_t row = 0; row < 3000; ++row) {
    times.push_back(1000 + row - row * 7919 % 97);
    same.push_back(std::to_string(times.back()));
  }
  for (const int64_t rows : {1, 77, 3000}) {
    expect_like("close --size 60 --lateness 5 --threads 4 --block-bytes 640",
                {column("event_time", "l", times)}, lines_of("event_time", same), rows);
  }
}

TEST(Tables, BadRowsAreNamedAndKept) {
  const std::vector columns{column("event_time", "l", {1, 2, 3, 4}, "\x0B"),
                            strings("note", {"a", "b", "c", "d"})};
  EXPECT_THAT(on_table("windows --size 9", columns), FailsWith(4, "t:3: event_time has no value"));
  EXPECT_THAT(on_table("skew", columns), FailsWith(4, R"(fields are "event_time", "note")"));
  const TempFolder folder;
  EXPECT_THAT(on_table("windows --size 9 --bad-out " + folder.path("bad"), columns).out,
              testing::HasSubstr(R"("events":3)"));
  EXPECT_EQ(folder.read("bad"), "{\"event_time\":null,\"note\":\"c\"}\n");
  EXPECT_THAT(on_table("windows --size 9", {column("event_time", "tss:", {int64_t{1} << 60})}),
              FailsWith(4, "t:1: event_time"));
  EXPECT_THAT(on_table("windows --size 9", {column("event_time", "l", {1, 2})}, 2, "disk fell out"),
              FailsWith(4, "t:3: disk fell out"));
}

TEST(Tables, AProgramWithoutArrowSaysSo) {
  TempFolder folder;
  EXPECT_THAT(wm("skew", {folder.write("a.parquet", "PAR1....")}),
              FailsWith(1, "built without Apache Arrow"));
}

TEST(Tables, AreJudgedAsTextIs) {
  const std::string line = "windows --size 1d ";
  const Array days = column<int64_t>("event_time", "l", {20260131, 20260201});
  EXPECT_THAT(on_table(line, {days}), FailsWith(4, "--time-pattern %Y%m%d"));
  expect_like(line + "--time-pattern %Y%m%d", {days},
              lines_of("event_time", {"20260131", "20260201"}));
  expect_like(line + "--time-unit excel", {column<int64_t>("event_time", "l", {46053, 46054})},
              lines_of("event_time", {"46053", "46054"}));

  const Array local = column<int64_t>("event_time", "tss:", {1792895400, 1792899000});
  for (const char* more : {"", "--time-pattern %d/%m/%Y --bad-out /dev/null"}) {
    EXPECT_THAT(on_table(line + "--input-tz Europe/Berlin " + more, {local}).err,
                testing::HasSubstr("1 event time with no zone"));
  }
  EXPECT_THAT(on_table(line, {local, strings("amount", {"$1", "€1"})}),
              FailsWith(4, "two currencies"));
}

TEST(Tables, TakeFieldsFromTheirFolders) {
  for (const std::string by : {"day", "k,day"}) {
    HandMadeStream table(
        record("", {column<int64_t>("event_time", "l", {1, 2}), strings("k", {"a", "a"})}), 2);
    ArrowArrayStream stream = table.open();
    const InputSource source("day=7/t", std::make_unique<StreamSource>(stream));
    EXPECT_THAT(wm_words(words_of("run --size 60 --lateness 0 --by " + by), {source}).out,
                testing::HasSubstr(R"("day":"7"},"revision":0,"values":{"events":2)"));
  }
}

TEST(Tables, NanosecondsTellIdsApart) {
  const Array times = column<int64_t>("event_time", "tsn:UTC", {1'000'000'100, 1'000'000'200, -1});
  for (const char* more : {"", " --bad-out /dev/null"}) {
    const Outcome outcome = on_table(
        std::string("run --size 60 --lateness 60 --dedupe event_time --by event_time") + more,
        {times});
    EXPECT_THAT(outcome.err, testing::HasSubstr("3 on time"));
    EXPECT_THAT(outcome.out, testing::HasSubstr("1969-12-31T23:59:59.999999999Z"));
  }
}

TEST(Tables, MayBeUnnested) {
  const Array items{"items",
                    "+l",
                    2,
                    {"", bytes_of<int32_t>({0, 2, 3})},
                    {record("", {column<int64_t>("amount", "l", {1, 2, 4})})}};
  expect_like(
      "windows --size 60 --unnest items", {column<int64_t>("event_time", "l", {1, 61}), items},
      R"({"event_time":1,"items":[{"amount":1},{"amount":2}]}{"event_time":61,"items":[{"amount":4}]})");
}

}  // namespace
}  // namespace wmark::test
