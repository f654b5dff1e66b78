#include <absl/strings/str_replace.h>
#include <simdjson.h>

#include <filesystem>

#include "input/formats/csv_splitter.hpp"
#include "input/reading.hpp"
#include "support/split.hpp"

namespace wmark::test {
namespace {

using Csv = Reading;

TEST_F(Csv, OrdinaryVariantsReadAlike) {
  for (const char* variant : {
           "event_time,amount\n70,1.5\n5,2",
           "\xEF\xBB\xBF\"event_time\",\"amount\"\r\n\"70\",\"1.5\"\r\n\"5\",\"2\"\r\n",
           "event_time,amount\r70,1.5\r5,2\r",
           "\nevent_time,amount\n\n70,1.5\n,\n \n5,2\n,,\n",
           "Sales, by day\n\nsep=,\nevent_time,amount\n70,1.5\n5,2\n",
           " Amount , EVENT_TIME \n 1.5 , 70 \n2,1970-01-01 00:00:05\n",
           "event_time,amount,\n70,1.5,\n5,2\n",
           "event_time,amount\n70,1.5\nevent_time,amount\n5,2\n",
           "x,event_time,amount\n\"a,\n9,9,9\n\"\"b\"\"\",70,1.5\n5\" nail,5,2\n",
           "\"two\nlines\",event_time,amount\n,70,1.5\n,5,2\n",
           "event_time,amount\n70,\"1,5\"\n5,2\n",
       }) {
    for (const char* separator : {",", ";", "\t", "|"}) {
      expect_clean("events", absl::StrReplaceAll(variant, {{"1,5", "1,5"}, {",", separator}}));
    }
  }
  expect_clean("a.csv", "event_time;amount\n70;1,5\n5;2\n");
  expect_clean("a.txt", "a,b,c,event_time\tevent_time\tamount\n\t70\t1.5\n\t5\t2\n",
               "--input-format tsv");
}

TEST_F(Csv, AnAmbiguousValueNamesItsRemedy) {
  const std::string number = "event_time;amount\n70;1,500\n5;2\n";
  EXPECT_THAT(read("a.csv", number), FailsWith(4, R"(a.csv:2: amount "1,500" could have)"));
  EXPECT_THAT(read("a.csv", "event_time;amount\n70;1.500\n"), FailsWith(4, "--decimal-mark"));
  expect_clean("a.csv", number, "--decimal-mark comma");
  expect_clean("a.csv", "event_time;amount\n70;1,500\n5;2,0\n");

  const std::string date = "event_time,amount\n01/01/1970_00:01:10,1.5\n01/01/1970_00:00:05,2\n";
  EXPECT_THAT(read("a.csv", date), FailsWith(4, "--time-pattern"));
  expect_clean("a.csv", date, "--time-pattern %d/%m/%Y_%T");

  const std::string local = "event_time,amount\n1970-01-01 09:01:10,1.5\n1970-01-01 09:00:05,2\n";
  EXPECT_THAT(read("a.csv", local, "--tz Asia/Tokyo"), FailsWith(4, "--input-tz"));
  expect_clean("a.csv", local, "--input-tz Asia/Tokyo");
}

TEST_F(Csv, OtherEncodingsAreNamed) {
  using std::string_literals::operator""s;
  for (const std::string& content :
       {"event_time,amount\n1,\xA3"s, "\xE9vent_time,x\n1,2\n"s, "\xFF\xFEt\0,\0x\0"s,
        "e\0v\0e\0n\0t\0_\0t\0i\0m\0e\0\n\0"s, "\0{\0}\0\n"s}) {
    EXPECT_THAT(read("a.csv", content), FailsWith(4, "--encoding")) << content;
  }
  EXPECT_THAT(read("a.csv", "event_time,x\n1,a\0b\n"s),
              FailsWith(4, "a.csv:2: the row holds a zero"));
}

TEST_F(Csv, AFaultyHeaderIsRefused) {
  EXPECT_THAT(read("a.csv", "when,amount\n1,2\n"), FailsWith(4, R"(are "when", "amount")"));
  EXPECT_THAT(read("a.csv", "event_time,amount,amount\n1,2,3\n"), FailsWith(4, "2 columns"));
  EXPECT_THAT(read("a.csv", "event_time,x\n1,2\n", "--amount y"), FailsWith(4, R"(no field "y")"));
}

TEST_F(Csv, ABadRowIsNamedAndKeptUnderItsHeader) {
  for (const std::string bad : {"x,1", "x,1,2,3", R"("a"b,1,2)", "x,,2", "x,1,two"}) {
    const std::string content = "x,event_time,amount\n\"a\nb\",70,1.5\n" + bad + "\nx,5,2\n";
    EXPECT_THAT(read("a.csv", content), FailsWith(4, "a.csv:4: ")) << bad;
    EXPECT_EQ(read("a.csv", content, "--bad-out " + folder_.path("bad")).out, clean_) << bad;
    EXPECT_EQ(folder_.read("bad"), "x,event_time,amount\n" + bad + '\n');
  }
}

TEST_F(Csv, AnUnclosedQuoteIsNotSkipped) {
  EXPECT_THAT(read("a.csv", "event_time,x\n1,\"open\n2,b\n3,c\n", "--on-bad skip"),
              FailsWith(4, "a.csv:2: a quote is never closed"));
}

TEST_F(Csv, SpectrumValuesAreReadExactly) {
  SKIP_WITHOUT_SHARED("data/csv-spectrum");
  const std::string root = shared_path("data/csv-spectrum/");
  int values = 0;
  for (const auto& entry : std::filesystem::directory_iterator(root + "csvs")) {
    const std::string name = entry.path().stem();
    std::string text = read_file(entry.path());
    if (name.ends_with("_crlf")) absl::StrReplaceAll({{"\n", "\r\n"}}, &text);
    simdjson::dom::parser parser;
    const simdjson::dom::array rows = parser.parse(read_file(root + "json/" + name + ".json"));

    CsvLayout layout{.header = text.substr(0, text.find('\n'))};
    for (const auto member : simdjson::dom::object(rows.at(0))) {
      layout.column_of_field.push_back(layout.names.size());
      layout.names.emplace_back(member.key);
    }
    const Split split(*make_csv_splitter(layout), text.substr(layout.header.size() + 1),
                      layout.names.size());
    ASSERT_EQ(split.batch.records.size(), rows.size()) << name;
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t field = 0; field < layout.names.size(); ++field, ++values) {
        EXPECT_EQ(split.lexemes.at(row, field).text(),
                  rows.at(row)[layout.names[field]].get_string().value())
            << name;
      }
    }
  }
  EXPECT_GT(values, 0);
}

}  // namespace
}  // namespace wmark::test
