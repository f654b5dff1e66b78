#include "input/formats/json_splitter.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <optional>

#include "core/text.hpp"
#include "input/formats/json_paths.hpp"
#include "input/formats/json_shapes.hpp"
#include "input/formats/json_walk.hpp"
#include "input/formats/scan/json_scan.hpp"
#include "input/formats/utf8.hpp"

namespace wmark {
namespace {

void add_field_names(simdjson::dom::object object, const std::string& prefix,
                     std::vector<std::string>& names) {
  for (const auto [key, value] : object) {
    const std::string name = prefix + std::string(key);
    if (simdjson::dom::object inner; value.get(inner) == simdjson::SUCCESS) {
      add_field_names(inner, name + '.', names);
    } else {
      names.push_back(name);
    }
  }
}

// The path of the first array whose objects have the field; or "".
std::string array_holding(simdjson::dom::object object, const std::string& field) {
  for (const auto [key, value] : object) {
    simdjson::dom::object inner;
    if (value.get(inner) == simdjson::SUCCESS) {
      const std::string path = array_holding(inner, field);
      if (!path.empty()) return std::string(key) + '.' + path;
    } else if (value.at(0).get(inner) == simdjson::SUCCESS) {
      std::vector<std::string> names;
      add_field_names(inner, "", names);
      const auto is_it = [&](const std::string& name) {
        return field.empty() || (loose_name(name) + '.').starts_with(loose_name(field) + '.');
      };
      if (std::ranges::any_of(names, is_it)) return std::string(key);
    }
  }
  return "";
}

class JsonSplitter : public Splitter {
 public:
  JsonSplitter(const std::vector<Field>& fields, ObjectsOnLine objects)
      : time_field_(fields.empty() ? "" : fields[0].name),
        objects_(objects),
        paths_(fields,
               [this](std::string_view quoted) {
                 const bool is_plain = !quoted.contains('\\');
                 return std::string(is_plain ? inside_quotes(quoted)
                                             : unescape(quoted).value_or(quoted));
               }),
        shapes_(fields.size()) {}

  uint32_t split(Batch& batch, LexemeTable& lexemes) override {
    const std::string_view text = batch.text;
    scan_ = {.starts = std::move(scan_.starts)};
    scan_.starts.assign(1, 0);
    lexemes.is_all_utf8 = true;
    const auto parse_line =
        std::bind_front(&JsonSplitter::parse_line, this, std::ref(batch), std::ref(lexemes));
    if (shapes_.are_worth_trying() && shapes_.split(scan_, parse_line, batch, lexemes)) {
      lexemes.is_all_utf8 &= shapes_.gives_only_ascii() || scan_.is_ascii || is_utf8(text);
      unescape_lexemes(batch, lexemes);
      return static_cast<uint32_t>(scan_.lines());
    }
    scan_lines(text, text.size(), scan_);
    const auto lines = static_cast<uint32_t>(scan_.lines());
    // An object that spans lines hides a line break, so the counts would differ.
    const bool ends_line = text.ends_with('\n');
    rows_ = 0;
    if (split_objects(text.substr(0, text.size() - (ends_line ? 1 : 0)), 0, batch, lexemes) !=
        lines - (ends_line ? 1 : 0))
      split_line_by_line(batch, lexemes);
    batch.records.resize(rows_);
    return lines;
  }

  std::vector<std::string> field_names(std::string_view record) override {
    std::vector<std::string> names;
    simdjson::dom::parser parser;
    simdjson::dom::object object;
    if (parser.parse(as_utf8(record)).get(object) == simdjson::SUCCESS) {
      add_field_names(object, "", names);
    }
    return names;
  }

  std::string advice_on_missing_time(std::string_view record) override {
    simdjson::dom::parser parser;
    simdjson::dom::object object;
    std::string advice = Splitter::advice_on_missing_time(record);
    if (parser.parse(as_utf8(record)).get(object) != simdjson::SUCCESS) return advice;
    if (const std::string path = array_holding(object, time_field_); !path.empty())
      return "the events seem to be the elements of an array, so give --unnest " + shell_word(path);
    const std::string path = array_holding(object, "");
    if (path.empty()) return advice;
    return advice + ", and if the events are the elements of an array, give --unnest " +
           shell_word(path);
  }

 private:
  static std::string_view inside_quotes(std::string_view quoted) {
    return {quoted.data() + 1, quoted.size() - 2};
  }

  // Valid until the next call.
  std::optional<std::string_view> unescape(std::string_view quoted) {
    if (unescaped_.size() < quoted.size() + simdjson::SIMDJSON_PADDING) {
      unescaped_.resize(2 * quoted.size() + simdjson::SIMDJSON_PADDING);
      if (unescaper_.allocate(0) != simdjson::SUCCESS) throw std::bad_alloc();
    }
    uint8_t* into = unescaped_.data();
    const simdjson::ondemand::raw_json_string raw(reinterpret_cast<const uint8_t*>(&quoted[1]));
    std::string_view text;
    if (unescaper_.unescape(raw, into).get(text) != simdjson::SUCCESS) return {};
    return text;
  }

  void unescape_lexemes(Batch& batch, LexemeTable& lexemes) {
    for (size_t field = 0; field < lexemes.fields(); ++field) {
      if (!shapes_.may_have_escapes(field)) continue;
      for (Lexeme& lexeme : std::span(lexemes.column(field), batch.records.size())) {
        if (lexeme.kind != Lexeme::Kind::text || !lexeme.text().contains('\\')) continue;
        lexeme = escaped_lexeme({lexeme.data - 1, lexeme.size + size_t{2}}, batch.arena);
      }
    }
  }

  // simdjson's first stage checks the encoding and finds where each token begins.
  simdjson::error_code index(std::string_view text, LexemeTable& lexemes) {
    if (text.size() > indexer_.capacity() || !indexer_.implementation) {
      if (indexer_.allocate(text.size() * 9 / 8 + 64) != simdjson::SUCCESS) throw std::bad_alloc();
    }
    paths_.forget_values();
    const auto first_stage = [&](const char* bytes) {
      return indexer_.implementation->stage1(reinterpret_cast<const uint8_t*>(bytes), text.size(),
                                             simdjson::stage1_mode::regular);
    };
    const simdjson::error_code error = first_stage(text.data());
    if (error != simdjson::UTF8_ERROR) return error;
    // The tokens of a valid copy begin at the same offsets.
    lexemes.is_all_utf8 = false;
    return first_stage(as_utf8(text).append(simdjson::SIMDJSON_PADDING, ' ').data());
  }

  // Adds the objects in `text`, a part of the batch's, and returns the line reached by counting
  // the line breaks between them. A space, a line break or a zero follows the text. On any fault it
  // sets `problem_` and returns nothing.
  std::optional<uint32_t> split_objects(std::string_view text, uint32_t line, Batch& batch,
                                        LexemeTable& lexemes) {
    if (const auto error = index(text, lexemes); error != simdjson::SUCCESS) return refuse(error);
    has_escapes_ = text.contains('\\');
    const auto base = static_cast<uint32_t>(text.data() - batch.text.data());
    Token token = indexer_.implementation->structural_indexes.get();
    const Token last = token + indexer_.implementation->n_structural_indexes;
    ObjectWalk walk(text.data(), paths_);
    uint32_t end = 0;
    while (token != last) {
      const Token first = token;
      const uint32_t previous_line = line;
      for (uint32_t gap = end; gap < *first; ++gap) line += text[gap] == '\n' ? 1 : 0;
      if (line == previous_line && end != 0 &&
          (objects_ == ObjectsOnLine::one || text[*first] != '{')) {
        return refuse("more follows the object on its line");
      }
      if (text[*first] != '{') return refuse_other_value(text[*first]);
      token = walk.object<true>(first, JsonPaths::kRoot, 1);
      if (token == nullptr) return refuse(walk, text);
      end = token[-1] + 1;

      lexemes.make_room(rows_ + 1);
      for (size_t field = 0, fields = lexemes.fields(); field < fields; ++field) {
        lexemes.column(field)[rows_] =
            lexeme_at(text.data(), paths_.value_of(field, first), batch.arena);
      }
      if (rows_ == batch.records.size()) batch.records.emplace_back();
      batch.records[rows_++] = {base + *first, base + end, line};
    }
    return line + static_cast<uint32_t>(std::ranges::count(text.substr(end), '\n'));
  }

  [[gnu::always_inline]] Lexeme lexeme_at(const char* text, Token token, Arena& arena) {
    if (token == nullptr) return {};
    std::string_view value(text + token[0], token[1] - token[0]);
    while (static_cast<uint8_t>(value.back()) <= ' ' && value.size() > 1) value.remove_suffix(1);
    if (value[0] == '"') {
      const bool is_plain = !has_escapes_ || !value.contains('\\');
      return is_plain ? Lexeme(Lexeme::Kind::text, inside_quotes(value))
                      : escaped_lexeme(value, arena);
    }
    if (value[0] == '{' || value[0] == '[') return container_at(text, token);
    return Lexeme::of_literal(value);
  }

  // The walk has checked that it closes.
  [[gnu::noinline]] static Lexeme container_at(const char* text, Token token) {
    const char* const begin = text + *token;
    for (int depth = 1; depth > 0;) {
      const char c = text[*++token];
      depth += (c == '{' || c == '[' ? 1 : 0) - (c == '}' || c == ']' ? 1 : 0);
    }
    return {Lexeme::Kind::unreadable, {begin, text + *token + 1}};
  }

  // Makes one line the row of the same number, and describes its values if they are asked for.
  bool parse_line(Batch& batch, LexemeTable& lexemes, uint32_t line, std::string_view text,
                  std::vector<JsonValue>* values) {
    rows_ = line;
    if (!split_objects(text, line, batch, lexemes) || rows_ != line + 1) return false;
    if (values != nullptr && !list_values(text, *values)) values->clear();
    return true;
  }

  // For the line that was parsed last. Returns false if a wanted field holds an object or an array.
  bool list_values(std::string_view text, std::vector<JsonValue>& values) {
    struct Container {
      size_t place_size;  // Up to and with its bracket.
      JsonPaths::Path path;
    };
    std::vector<Container> open;
    std::string place;
    JsonPaths::Path path = JsonPaths::kRoot;  // Of the next value.
    const Token first = indexer_.implementation->structural_indexes.get();
    const Token last = first + indexer_.implementation->n_structural_indexes - 1;
    for (Token token = first; token != last; ++token) {
      const std::string_view spelling = text.substr(token[0], token[1] - token[0]);
      const char c = spelling[0];
      if (c == '{' || c == '[') {
        if (!paths_.fields_at(path).empty()) return false;
        place += c;
        if (c == '[') path = JsonPaths::kUnwanted;
        open.push_back({place.size(), path});
      } else if (c == '}' || c == ']') {
        place.resize(open.back().place_size - 1);
        open.pop_back();
        path = JsonPaths::kUnwanted;
      } else if (c == '"' && text[token[1]] == ':') {
        place.replace(open.back().place_size, std::string::npos, trim_end(spelling));
        const JsonPaths::Path parent = open.back().path;
        path = parent == JsonPaths::kUnwanted ? parent : paths_.visit(parent, spelling, token + 2);
      } else if (kBeginsScalar[static_cast<uint8_t>(c)]) {
        values.push_back({trim_end(spelling), place, path, paths_.fields_at(path)});
      }
    }
    return true;
  }

  [[gnu::noinline]] Lexeme escaped_lexeme(std::string_view quoted, Arena& arena) {
    const auto text = unescape(quoted);
    if (!text) return {Lexeme::Kind::unreadable, inside_quotes(quoted)};
    return {Lexeme::Kind::unescaped, arena.keep(*text)};
  }

  void split_line_by_line(Batch& batch, LexemeTable& lexemes) {
    const std::string_view text = batch.text;
    rows_ = 0;
    for (Record place; place.begin < text.size(); place.begin = place.end + 1, ++place.line) {
      place.end = static_cast<uint32_t>(std::min(text.find('\n', place.begin), text.size()));
      std::string_view line = batch.text_of(place);
      // Files that were joined each bring their own mark.
      if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
      const size_t rows = rows_;
      if (trim(line).empty() || split_objects(trim_end(line), place.line, batch, lexemes)) continue;
      rows_ = rows;
      // Of objects back to back, all would go with the one that is damaged.
      const size_t joint = line.find("}{");
      const bool has_several = joint != std::string_view::npos && objects_ == ObjectsOnLine::any;
      batch.bad.push_back(
          {.record = place, .problem = problem_, .can_skip = !has_several, .is_malformed = true});
    }
  }

  std::nullopt_t refuse(std::string problem) {
    problem_ = std::move(problem);
    return std::nullopt;
  }

  [[gnu::cold]] std::nullopt_t refuse_other_value(char first) {
    if (first != '[') return refuse("the line is not a JSON object");
    return refuse("the line is not a JSON object; for an array of them, give --input-format json");
  }

  std::nullopt_t refuse(simdjson::error_code error) {
    if (error == simdjson::UNESCAPED_CHARS) return refuse("a string holds a raw control character");
    return refuse("the line is cut short, or a string in it has no closing quote");
  }

  std::nullopt_t refuse(const ObjectWalk& walk, std::string_view text) {
    if (walk.too_deep()) {
      return refuse(fmt::format("the nesting is deeper than the limit of {}", kMaxNesting));
    }
    if (trim(text) == "{")
      return refuse(
          "the object does not stand on one line, as those before it do; give --input-format json");
    if (walk.failed_at() == text.size()) return refuse("the line is cut short");
    return refuse(fmt::format("the JSON is damaged at byte {}: {}", walk.failed_at() + 1,
                              in_quotes(text.substr(walk.failed_at()))));
  }

  simdjson::dom::parser indexer_;
  simdjson::ondemand::parser unescaper_;
  std::vector<uint8_t> unescaped_;
  std::string time_field_;
  ObjectsOnLine objects_;
  JsonPaths paths_;
  JsonShapes shapes_;
  LineScan scan_;
  size_t rows_ = 0;  // The row that the next object becomes.
  bool has_escapes_ = false;
  std::string problem_;
};

}  // namespace

std::unique_ptr<Splitter> make_json_splitter(const std::vector<Field>& fields,
                                             ObjectsOnLine objects) {
  return std::make_unique<JsonSplitter>(fields, objects);
}

}  // namespace wmark
