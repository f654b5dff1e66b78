#include <fmt/core.h>

#include <filesystem>

#include "input/reading.hpp"
#include "support/random.hpp"
#include "support/rows.hpp"

// JSON in which a line is not an event.
namespace wmark::test {
namespace {

using Unnest = Reading;

constexpr const char* kGroupedRun = "run --size 60 --lateness 5 --by shop,sku ";

// The same events as plain lines and as orders that hold them.
struct Orders {
  explicit Orders(Random& random) {
    for (int order = 0; order < 60; ++order) {
      const std::string shop = fmt::format(R"("shop":"s{}")", random.below(3));
      std::string items;
      for (size_t left = random.below(4); left > 0; --left) {
        const std::string item = fmt::format(
            R"("event_time":{},"sku":"{}","amount":{})", order * 10 + random.between(0, 90),
            random.pick({"a", "}{", "],[", R"(\"\\)", "a name that is long"}), random.below(100));
        lines += '{' + shop + ',' + item + "}\n";
        items += (items.empty() ? "{" : ", {") + item + '}';
      }
      wrapped.push_back(fmt::format(R"({{"amount":999,"cart":{{"items":[{}]}},{}}})", items, shop));
    }
  }

  std::string lines;
  std::vector<std::string> wrapped;
};

TEST_F(Unnest, ElementsReadAsLinesDoHoweverTheRecordsAreLaidOut) {
  Random random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const Orders orders(random);
    const std::string expected = wm_ok(kGroupedRun, {folder_.write("lines", orders.lines)});
    const std::string between = random.pick({"\n", "", " ", "\r\n", ","});
    const bool is_pretty = random.one_in(3);
    std::string text;
    for (const std::string& order : orders.wrapped)
      text += (text.empty() ? "" : between) + (is_pretty ? "{\n  " + order.substr(1) : order);
    if (between == ",") text = '[' + text + ']';
    const std::string flags =
        fmt::format("--unnest cart.items --block-bytes {} --threads 2", random.between(1, 2000));
    EXPECT_EQ(wm_ok(kGroupedRun + flags, {folder_.write("orders", text)}), expected) << text;
  }
}

TEST_F(Unnest, ALedgerTakesRecordsInAppendsThatAreCutAnywhere) {
  Random random(2);
  for (const char* between : {"\n", ""}) {
    const Orders orders(random);
    std::string text;
    for (const std::string& order : orders.wrapped) text += order + between;
    const std::string ledger = folder_.path(*between == 0 ? "1.db" : "2.db");
    const std::string path = folder_.write("orders", "");
    const std::string run = kGroupedRun + ("--unnest cart.items --ledger " + ledger);
    for (size_t from = 0, size = 0; from < text.size(); from += size) {
      append_file(path, text.substr(from, size = random.below(500)));
      wm_ok(run, {path});
    }
    wm_ok(run + " --final", {path});
    EXPECT_EQ(upserted(wm_ok("show", {ledger})),
              upserted(wm_ok(kGroupedRun, {folder_.write("lines", orders.lines)})));
  }
}

TEST_F(Unnest, AJobThatStopsAtABadElementTakesNoneOfItsRecord) {
  const std::string first = R"({"r":[{"event_time":70,"amount":1}]})"
                            "\n";
  const std::string path = folder_.write(
      "a",
      first +
          R"({"r":[{"event_time":71,"amount":2},{"event_time":"x"},{"event_time":72,"amount":4}]})"
          "\n");
  const std::string run =
      "run --size 60 --lateness 0 --unnest r --final --ledger " + folder_.path("job.db");
  EXPECT_THAT(wm(run, {path}), FailsWith(4, "a:2: event_time \"x\""));
  wm_ok(run + " --bad-out " + folder_.path("bad"), {path});
  EXPECT_THAT(briefly(wm_ok("show", {folder_.path("job.db")})), ElementsAre("seal [60,120) 7"));
  EXPECT_EQ(folder_.read("bad"), R"({"r":[{"event_time":"x"}]})"
                                 "\n");
}

TEST_F(Unnest, ANameIsTheElementsIfAnyHasIt) {
  const std::string order =
      R"({"event_time":1,"id":"o","amount":9,"r":[{"id":"e","amount":2},{"id":"e"}]})";
  const std::string path = folder_.write("a", order);
  EXPECT_THAT(
      wm_ok("run --size 60 --lateness 0 --unnest r --by id,r.id,@outer.id", {path}),
      HasSubstr(
          R"({"id":"e","r.id":"e","@outer.id":"o"},"revision":0,"values":{"events":2,"amount":2})"));
}

TEST_F(Unnest, ALateElementIsSetAsideWithItsOuterFields) {
  const std::string path = folder_.write(
      "a", R"({"shop":"s","r":[{"event_time":70},{"event_time":5},{"event_time":71}],"z":1})");
  for (const char* order : {"", " --order-by z"}) {
    wm_ok("run --size 60 --lateness 0 --unnest r --policy side --late-out " + folder_.path("late") +
              order,
          {path});
    EXPECT_EQ(folder_.read("late"), R"({"shop":"s","r":[{"event_time":5}],"z":1})"
                                    "\n");
  }
}

TEST_F(Unnest, AnElementThatIsSetAsideStillLacksWhatItLacked) {
  const std::string path = folder_.write(
      "a",
      R"({"event_time":70,"r":[{"amount":1}]}{"event_time":2,"amount":7,"r":[{"amount":7},{"x":1},{}]})");
  wm_ok("run --size 60 --lateness 0 --unnest r --policy side --late-out " + folder_.path("late"),
        {path});
  EXPECT_THAT(wm_ok("windows --size 60 --unnest r", {folder_.path("late")}),
              HasSubstr(R"({"events":3,"amount":7})"));
}

TEST_F(Unnest, OneSideOfAJoinMayBeWrapped) {
  const std::string left =
      folder_.write("left", R"({"k":1,"r":[{"event_time":1},{"event_time":2}]})");
  const std::string right = folder_.write("right", R"({"k":1,"event_time":3})");
  const std::string rows =
      wm_ok("join --on k --between 0,5 --lateness 0 --left-unnest r", {left, right});
  EXPECT_EQ(split_lines(rows).size(), 2);
}

TEST_F(Unnest, ABackfillReadsAsTheJobDid) {
  const std::string ledger = folder_.path("job.db");
  const auto orders = [](int amount) {
    return fmt::format(R"({{"r":[{{"event_time":"01.01.1970","amount":{}}},{{"event_time":70}}]}})",
                       amount);
  };
  wm_ok("run --size 60 --lateness 0 --unnest r --time-pattern %d.%m.%Y --time-pattern %s --ledger",
        {ledger, folder_.write("a", orders(1))});
  wm_ok("backfill --from 0 --to 60 --reason r", {ledger, folder_.write("a", orders(5))});
  EXPECT_THAT(briefly(wm_ok("show", {ledger})), ElementsAre("correction [0,60) 5"));
}

TEST_F(Unnest, MistakesAreNamed) {
  const std::string wrapper =
      R"({"data":{"Records":[{"event_time":70,"amount":1.5},{"event_time":5,"amount":2}]}})";
  EXPECT_THAT(read("a.json", wrapper), FailsWith(4, "give --unnest data.Records"));
  expect_clean("a.json", wrapper + R"({"data":{"Records":[]}}{"data":{"Records":null}})",
               "--unnest data.Records");
  expect_clean("a.json", wrapper + "\n{}\n", "--unnest data.Records --optional data.Records");
  EXPECT_THAT(read("a.json", wrapper, "--unnest Records"), FailsWith(4, R"(no array "Records")"));
  EXPECT_THAT(read("a.json", wrapper, "--unnest data"), FailsWith(4, "is not an array"));
  EXPECT_THAT(read("a.json", R"({"r":[{"event_time":1},7]})", "--unnest r"),
              FailsWith(4, "not a JSON object"));
  EXPECT_THAT(read("a.json", R"({"r":[{"at":1}]})", "--unnest r"), FailsWith(4, R"("at")"));
  EXPECT_THAT(read("a.csv", "event_time\n1\n", "--unnest r"), FailsWith(4, "is not JSON"));
}

TEST_F(Unnest, ObjectsMayBeBackToBackOrPrettyPrinted) {
  const std::string first = R"({"event_time":70,"amount":1.5})";
  const std::string second = R"({"event_time":5,"amount":2})";
  const std::string pretty = "{\n  \"event_time\": 70,\n  \"amount\": 1.5\n}\n";
  for (const std::string& content : {first + second, first + ' ' + second + '\n', pretty + second,
                                     "{ \"event_time\": 70\r\n, \"amount\": 1.5 }\r\n" + second,
                                     '[' + first + ",\n" + second + ']'})
    expect_clean("a.jsonl", content);
  EXPECT_THAT(read("a.jsonl", second + '\n' + first + first + '\n').out,
              HasSubstr(R"({"events":2,"amount":3})"));
  EXPECT_THAT(read("a", pretty + pretty + "{\n\"event_time\":\"x\"}"),
              FailsWith(4, "a:9: event_time"));
  EXPECT_THAT(read("a", second + '\n' + pretty), FailsWith(4, "--input-format json"));
}

TEST_F(Unnest, DamageAmongObjectsBackToBackIsNeverSkipped) {
  const std::string object = R"({"event_time":70,"x":"y"})";
  for (size_t length = 1; length < object.size(); ++length) {
    const std::string damaged = object + object + object.substr(0, length) + object + object;
    EXPECT_EQ(read("a", damaged, "--on-bad skip").code, 4) << damaged;
    EXPECT_EQ(read("a", object + '\n' + damaged + '\n', "--on-bad skip").code, 4) << damaged;
    // A first line that is cut short is no pretty-printed object.
    EXPECT_EQ(read("a", object.substr(0, length) + '\n' + kLines, "--on-bad skip").out, clean_);
  }
}

}  // namespace
}  // namespace wmark::test
