#include <fmt/format.h>
#include <filesystem>

#include "input/reading.hpp"
#include "support/random.hpp"

namespace wmark::test {
namespace {

using Json = Reading;

TEST_F(Json, OrdinaryVariantsReadAlike) {
  const std::string first = R"({"event_time":70,"amount":1.5})";
  const std::string second = R"({"event_time":5,"amount":2})";
  for (const std::string& content :
       {first + '\n' + second, first + "\r\n" + second + "\r\n",
        "\n \n" + first + "\n\n\t\n" + second + "\n\n",
        "\xEF\xBB\xBF" + first + "\n\xEF\xBB\xBF" + second, '[' + first + ',' + second + ']',
        "\xEF\xBB\xBF [\r\n\t" + first + ",\n{\n\"event_time\": 5,\n\"amount\": 2\n}\n]\n",
        '[' + first + "]\n[]\n[" + second + ']',
        '[' + first + R"(,{"x":"],\"{\\","event_time":5,"amount":2}])",
        first + '\n' + R"( { "amount" : "2" , "event_time" : "1970-01-01T00:00:05Z" } )",
        first + '\n' + R"({" Event_Time ":5,"\u0061mount":0.2e1})",
        first + '\n' + R"({"x":{"amount":9},"event_time":5,"y":[NaN,{}],"amount":2,"AMOUNT":9})"}) {
    expect_clean("events", content);
  }
}

TEST_F(Json, ANameMatchesLiterallyThenAsAPathThenLoosely) {
  expect_clean("a.jsonl",
               R"({"a":{"t":1},"a.t":70,"A.T":2,"amount":1.5})"
               "\n"
               R"({"A.T":99,"a":{"t":5},"amount":2})",
               "--event-time a.t");
}

// Learning stopped at the blank line, and the next block then met shapes that were half known.
TEST_F(Json, BlankLinesAmongVaryingShapesChangeNothing) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::string content;
    int amounts = 0;
    for (int line = 0; line < 600; ++line) {
      content += fmt::format(R"({{"event_time":1,"x{}":{})", random.below(4),
                             random.pick({"1", "\"a\"", "[2]", "{}"}));
      const bool has_amount = line == 0 || random.one_in(2);
      amounts += has_amount ? 1 : 0;
      content +=
          std::string(has_amount ? R"(,"amount":1})" : "}") + (random.one_in(12) ? "\n\n" : "\n");
    }
    EXPECT_THAT(read("a.jsonl", content, "--threads 1 --block-bytes 700").out,
                HasSubstr(fmt::format(R"({{"events":600,"amount":{}}})", amounts)))
        << seed;
  }
}

TEST_F(Json, AMissingAmountIsSkippedAndItsEventCounts) {
  std::string content = "{\"event_time\":1}\n";
  for (const char* amount : {"null", R"("")", R"("NA")", "0.1", "0.2"}) {
    content += std::string(R"({"event_time":1,"amount":)") + amount + "}\n";
  }
  const Outcome outcome = read("a.jsonl", content);
  EXPECT_THAT(outcome.out, HasSubstr(R"({"events":6,"amount":0.3})"));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Json, DecimalCommasAreStatedAndApplyOnlyToStrings) {
  const std::string content = R"({"event_time":70.125,"amount":"1,5"})"
                              "\n"
                              R"({"event_time":5.125,"amount":2.000})";
  EXPECT_THAT(read("a.jsonl", content), FailsWith(4, "--decimal-mark comma"));
  expect_clean("a.jsonl", content, "--decimal-mark comma");
}

TEST_F(Json, AMissingFieldListsThoseThatAreThere) {
  const std::string content = R"({"event_time":1,"order":{"price":2}})";
  const std::string fields = R"(the fields are "event_time", "order.price")";
  EXPECT_THAT(read("a.jsonl", content).notices, ElementsAre(HasSubstr("--amount")));
  EXPECT_THAT(read("a.jsonl", content, "--amount cost"), FailsWith(4, fields));
  EXPECT_THAT(read("a.jsonl", content, "--event-time when"), FailsWith(4, fields));
  EXPECT_THAT(wm("skew", {folder_.path("a.jsonl")}), FailsWith(4, "--ingest-time"));
}

TEST_F(Json, ABadLineIsNamedAndTakesNoNeighbourWithIt) {
  for (const std::string bad : {R"({"event_time":1,"amount":)",
                                R"({"event_time":1,"x":"open)",
                                R"({"event_time":1)",
                                "{",
                                R"({"event_time":1,"x":[1,2})",
                                R"({"event_time":1,})",
                                R"({"event_time" 1})",
                                "[1]",
                                "7",
                                "null",
                                R"("text")",
                                "}",
                                R"({"event_time":1},)",
                                "{\"event_time\":1,\"amount\":\"\xFF\"}",
                                "{}",
                                R"({"event_time":null})",
                                R"({"event_time":true})",
                                R"({"event_time":[1]})",
                                R"({"event_time":"soon"})",
                                R"({"event_time":1,"amount":NaN})",
                                R"({"event_time":1,"amount":{}})",
                                R"({"event_time":1,"amount":"1,234"})",
                                R"({"event_time":1,"amount":1e27})"}) {
    SCOPED_TRACE(bad);
    std::string content = kLines;
    content.insert(content.find('\n') + 1, '\n' + bad + '\n');
    EXPECT_THAT(read("a.jsonl", content), FailsWith(4, "a.jsonl:3: "));
    const Outcome skipped = read("a.jsonl", content, "--bad-out " + folder_.path("bad"));
    EXPECT_EQ(skipped.out, clean_);
    EXPECT_THAT(skipped.notices, ElementsAre(HasSubstr("skipped 1 bad record")));
    EXPECT_EQ(folder_.read("bad"), bad + '\n');
  }
}

TEST_F(Json, AFileThatIsNotLinesNamesTheRemedy) {
  const std::string array = R"([{"event_time":70,"amount":1.5},{"event_time":5,"amount":2}])";
  EXPECT_THAT(read("a.jsonl", kLines + array), FailsWith(4, "--input-format json"));
  expect_clean("a.jsonl", array);
  EXPECT_THAT(read("a.jsonl", "{\"event_time\":1}\r{\"event_time\":2}\r").out,
              HasSubstr(R"("events":2)"));
}

TEST_F(Json, ALineThatIsCutAnywhereIsBad) {
  const std::string line = R"({"event_time":70,"x":{"y":["z"]},"amount":15})";
  for (size_t length = 1; length < line.size(); ++length) {
    const std::string start = line + '\n' + line.substr(0, length);
    EXPECT_THAT(read("a.jsonl", start), FailsWith(4, "a.jsonl:2: "));
    EXPECT_THAT(read("a.jsonl", start + '\n' + line.substr(length) + '\n' + line + '\n'),
                FailsWith(4, "a.jsonl:2: "));
    EXPECT_THAT(read("a.jsonl", start + line + '\n'), FailsWith(4, "a.jsonl:2: "));
  }
}

TEST_F(Json, AnArraysLongElementsReadAsLinesDo) {
  Random random(1);
  std::string array = "[";
  std::string lines;
  for (int event = 0; event < 200; ++event) {
    std::string note;
    for (size_t left = random.below(60); left > 0; --left)
      note += random.pick({"plain text", "]", "},{", "\\\"", "\\\\", "é"});
    const std::string head = R"({"note":[{"text":")" + note + R"("}],)";
    const std::string tail =
        R"("event_time":)" + std::to_string(random.below(300)) + R"(,"amount":1})";
    array += (event > 0 ? "," : "") + head + random.pick({"", "\n\t", "\r\n"}) + tail;
    lines += head + tail + '\n';
  }
  const Outcome expected = read("lines.jsonl", lines);
  ASSERT_EQ(expected.err, "");
  EXPECT_EQ(read("array.json", array + "]").out, expected.out);
}

TEST_F(Json, AnArrayThatIsCutAnywhereIsRefusedEvenWhenSkipping) {
  const std::string array = "[{\"event_time\":1},\n{\"event_time\":2,\"x\":\"]\"}]";
  for (size_t length = 1; length < array.size(); ++length) {
    EXPECT_THAT(read("a.json", array.substr(0, length), "--on-bad skip"), FailsWith(4, "a.json:"));
  }
}

TEST_F(Json, AFaultInAnArrayNamesItsTrueLine) {
  const std::string start = "[\n{\n\"event_time\":1\n},\n";
  EXPECT_THAT(read("a.json", start + R"({"event_time":"x"}])"), FailsWith(4, "a.json:5: "));
  EXPECT_THAT(read("a.json", start + "7]"), FailsWith(4, "a.json:5: "));
  EXPECT_THAT(read("a.json", start + R"({"event_time":2}] x)"), FailsWith(4, "a.json:5: "));
}

TEST_F(Json, AMessageSpellsOutControlCharacters) {
  const Outcome outcome = read("a.jsonl", R"({"event_time":"\u001b[2J"})");
  EXPECT_THAT(outcome, FailsWith(4, "[2J"));
  EXPECT_EQ(outcome.err.find('\x1B'), std::string::npos);
}

TEST_F(Json, ASumThatOverflowsIsAnError) {
  const std::string line = "{\"event_time\":1,\"amount\":1e26}\n";
  EXPECT_THAT(read("a.jsonl", line + line), FailsWith(4, "overflows"));
}

TEST_F(Json, AnUnreadFieldMayHoldAnyValidValue) {
  SKIP_WITHOUT_SHARED("data/json-accepted");
  int cases = 0;
  for (const auto& entry : std::filesystem::directory_iterator(shared_path("data/json-accepted"))) {
    std::string value = read_file(entry.path());
    const std::string start = R"({"event_time":70,"amount":1.5,"x":)";
    const std::string second = R"({"event_time":5,"amount":2})";
    expect_clean("a.json", '[' + start + value + "}," + second + ']');
    std::ranges::replace(value, '\n', ' ');
    expect_clean("a.jsonl", start + value + "}\n" + second + '\n');
    ++cases;
  }
  EXPECT_GT(cases, 0);
}

}  // namespace
}  // namespace wmark::test
