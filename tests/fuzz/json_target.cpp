#include <absl/strings/str_split.h>
#include <simdjson.h>

#include <map>
#include <vector>

#include "fuzz/targets.hpp"
#include "input/formats/json_splitter.hpp"
#include "input/formats/utf8.hpp"
#include "support/split.hpp"

namespace wmark::test {
namespace {

const std::vector<Field>& wanted_fields() {
  static const std::vector<Field> kFields{{"t"}, {"a_name_of_more_than_16_bytes"}, {"o.k"}};
  return kFields;
}

// For each line that is not blank, its record and lexemes, or "bad".
using LineReadings = std::map<uint32_t, std::string>;

void add_readings(const Split& split, uint32_t first_line, LineReadings& readings) {
  for (const BadRecord& bad : split.batch.bad) readings[first_line + bad.record.line] += "bad";
  for (size_t row = 0; row < split.batch.records.size(); ++row) {
    const Record& record = split.batch.records[row];
    std::string& reading = readings[first_line + record.line];
    reading += split.batch.text_of(record);
    for (size_t field = 0; field < split.lexemes.fields(); ++field) {
      const Lexeme& lexeme = split.lexemes.at(row, field);
      reading.append(1, static_cast<char>(lexeme.kind)).append(lexeme.text());
      require(!split.lexemes.is_all_utf8 || is_utf8(lexeme.text()), "a cell's encoding is checked",
              reading);
    }
  }
}

bool lexeme_equals(const Lexeme& lexeme, simdjson::dom::element value) {
  if (value.is_object() || value.is_array()) return lexeme.kind == Lexeme::Kind::unreadable;
  if (value.is_null()) return lexeme.kind == Lexeme::Kind::null;
  if (value.is_string()) {
    return (lexeme.kind == Lexeme::Kind::text || lexeme.kind == Lexeme::Kind::unescaped) &&
           lexeme.text() == value.get_string().value();
  }
  simdjson::dom::parser parser;
  return lexeme.kind == Lexeme::Kind::literal &&
         simdjson::minify(parser.parse(lexeme.data, lexeme.size).value()) ==
             simdjson::minify(value);
}

void check_against_dom(const std::string& line, const Split& split) {
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  // Where the DOM refuses, it may be for the spelling of a value, which the splitter leaves alone.
  if (parser.parse(line).get(root) != simdjson::SUCCESS) return;
  require(split.batch.records.size() == (root.is_object() ? 1 : 0), "objects are records", line);
  if (!root.is_object()) return;
  for (size_t field = 0; field < wanted_fields().size(); ++field) {
    std::vector<simdjson::dom::element> literal;
    std::vector<simdjson::dom::element> dotted;
    for (const auto [key, value] : simdjson::dom::object(root)) {
      if (key == wanted_fields()[field].name) literal.push_back(value);
      if (!value.is_object()) continue;
      for (const auto [inner_key, inner] : simdjson::dom::object(value)) {
        const std::string path = std::string(key) + '.' + std::string(inner_key);
        if (path == wanted_fields()[field].name) dotted.push_back(inner);
      }
    }
    const auto& matches = literal.empty() ? dotted : literal;
    require(matches.empty() || lexeme_equals(split.lexemes.at(0, field), matches.back()),
            "the value is the DOM's", line);
  }
}

// A line with no line break is never matched against a shape, so it shows the plain parser's view.
void check_json(std::string_view input) {
  const size_t fields = wanted_fields().size();
  const auto plain = make_json_splitter(wanted_fields());
  const std::vector<std::string> lines = absl::StrSplit(std::string(input), '\n');
  LineReadings expected;
  std::string good_lines;
  for (uint32_t line = 0; line < lines.size(); ++line) {
    const Split split(*plain, lines[line], fields);
    add_readings(split, line, expected);
    check_against_dom(lines[line], split);
    if (!split.batch.records.empty()) good_lines += lines[line] + '\n';
  }
  // Shapes may come from an earlier block: one of good lines, or one whose lesson a blank or bad
  // line cut short.
  const std::string block = std::string(input) + '\n';
  const size_t middle = good_lines.find('\n', good_lines.size() / 2) + 1;
  const std::string interrupted = good_lines.substr(0, middle) + '\n' + good_lines.substr(middle);
  for (const std::string& earlier : {std::string(), good_lines, interrupted, block}) {
    const auto splitter = make_json_splitter(wanted_fields());
    const Split lesson(*splitter, earlier, fields);
    LineReadings found;
    add_readings(Split(*splitter, block, fields), 0, found);
    require(found == expected, "a block reads as its lines do alone");
  }
}

// A line with a question mark for each value, and a star for any number of elements.
std::string sample_shape(Random& random, int depth) {
  const std::string space = random.pick({"", "", " "});
  std::string shape = "{";
  for (size_t keys = random.below(5); keys > 0; --keys) {
    shape +=
        random.pick({R"("t")", R"("T")", R"("\u0074")", R"("o")", R"("k")", R"("o.k")", R"("")",
                     R"("a_name_of_more_than_16_bytes")", R"("a_name_of_more_than_17_bytes")",
                     R"("a_name_that_fills_more_than_one_step_of_a_shape")"});
    shape += ':' + space;
    shape += depth < 2 && random.one_in(4)
                 ? sample_shape(random, depth + 1)
                 : random.pick({"?", "?", "\"?\"", "\"?\"", "[?,{}]", "[*]", "[*]"});
    if (keys > 1) shape += ',' + space;
  }
  return shape + '}';
}

std::string sample_json(Random& random) {
  constexpr const char* kLong =
      R"(a text that passes the \" places which are tested at once, by far \\)";
  std::vector<std::string> shapes(random.pick<size_t>({1, 1, 2, 3, 8}));
  for (std::string& shape : shapes) {
    shape = random.pick({"", "", " "}) + sample_shape(random, 0) + random.pick({"", "", "\r"});
  }
  std::string text;
  for (size_t lines = random.one_in(50) ? 250 : random.below(16); lines > 0; --lines) {
    std::string line = shapes[random.below(shapes.size())];
    for (size_t at = line.find('*'); at != std::string::npos; at = line.find('*')) {
      const char* element = random.pick({"?", "\"?\"", R"({"t":?,"k":"?"})", "[?]"});
      std::string elements;
      for (size_t left = random.below(4); left > 0; --left)
        elements.append(element).append(left > 1 ? "," : "");
      line.replace(at, 1, elements);
    }
    for (size_t at = line.find('?'); at != std::string::npos; at = line.find('?')) {
      const bool is_odd = random.one_in(20);
      const char* odd = line[at - 1] == '"'
                            ? random.pick({"", "é", "\\\"", "\\u0000", "},{", "\\\\", "\\x", kLong})
                            : random.pick({"1E+2", "\"x\"", "[]", "NaN"});
      line.replace(at, 1,
                   is_odd ? odd
                          : random.pick({"7", "-0.5", "null", "true", "1767225600",
                                         "0.1234567890123456789012345678901234567890"}));
    }
    text += line + (lines > 1 ? "\n" : "");
  }
  while (random.one_in(2)) mutate(random, text, "{}[]\":,\\ \n\t1t\x01\xFF");
  return text;
}

}  // namespace

const FuzzTarget kJsonTarget{"json", check_json, sample_json};

}  // namespace wmark::test
