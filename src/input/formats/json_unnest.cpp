#include "input/formats/json_unnest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "input/formats/json_values.hpp"

namespace wmark {
namespace {

// Where a field may be found.
enum class Scope { either, element, outer };

// Splits the records, copies their arrays to a text of their own with an element on each line, and
// splits that.
class UnnestSplitter : public Splitter {
 public:
  UnnestSplitter(const ReadOptions& options, ObjectsOnLine objects)
      : path_(options.unnest),
        is_optional_(std::ranges::count(options.projection.optional, path_) > 0) {
    std::vector<Field> fields = options.projection.fields();
    for (Field& field : fields) {
      const std::string inside = path_ + '.';
      const Scope scope = field.name.starts_with(kOuterPrefix)                     ? Scope::outer
                          : loose_name(field.name).starts_with(loose_name(inside)) ? Scope::element
                                                                                   : Scope::either;
      if (scope != Scope::either)
        field.name.erase(0, scope == Scope::outer ? kOuterPrefix.size() : inside.size());
      scopes_.push_back(scope);
      names_.push_back(field.name);
    }
    inner_ = make_json_splitter(fields);
    inner_lexemes_ = LexemeTable(fields.size());
    fields.push_back({path_});
    outer_ = make_json_splitter(fields, objects);
    outer_lexemes_ = LexemeTable(fields.size());
  }

  uint32_t split(Batch& batch, LexemeTable& lexemes) override {
    const uint32_t lines = outer_->split(batch, outer_lexemes_);
    split_arrays(batch);
    batch.records.clear();
    batch.elements.clear();
    lexemes.make_room(elements_.records.size() + 1);
    lexemes.is_all_utf8 = outer_lexemes_.is_all_utf8;

    auto bad = elements_.bad.begin();
    size_t row = 0;
    for (const Array& array : arrays_) {
      const auto is_inside = [&](const Record& element) {
        return element.begin < array.copied_at + array.size;
      };
      const size_t first = row;
      for (; row < elements_.records.size() && is_inside(elements_.records[row]); ++row)
        batch.records.push_back(add_element(array, elements_.records[row], batch));
      for (; bad != elements_.bad.end() && is_inside(bad->record); ++bad) {
        batch.bad.push_back(
            {.record = add_element(array, bad->record, batch), .problem = kNoObjectInArray});
      }
      for (size_t field = 0; field < lexemes.fields(); ++field)
        fill(array, {first, row}, field, batch, lexemes);
    }
    return lines;
  }

  // The record's own, and then those of its first element.
  std::vector<std::string> field_names(std::string_view record) override {
    std::vector<std::string> names = outer_->field_names(record);
    const auto array = std::ranges::find(arrays_, record.data(), &Array::record_text);
    if (array == arrays_.end()) return names;
    const auto first =
        std::ranges::lower_bound(elements_.records, array->copied_at, {}, &Record::begin);
    if (first != elements_.records.end())
      std::ranges::move(inner_->field_names(elements_.text_of(*first)), std::back_inserter(names));
    return names;
  }

 private:
  struct Array {
    Record record;
    const char* record_text = nullptr;
    size_t row = 0;          // Of `outer_lexemes_`.
    uint32_t begin = 0;      // In its record.
    uint32_t copied_at = 0;  // In `elements_`.
    uint32_t size = 0;
  };

  void split_arrays(Batch& batch) {
    arrays_.clear();
    copy_.clear();
    for (size_t row = 0; row < batch.records.size(); ++row) {
      const Record& record = batch.records[row];
      const std::string_view text = batch.text_of(record);
      const Lexeme& lexeme = outer_lexemes_.at(row, scopes_.size());
      if (lexeme.kind == Lexeme::Kind::unreadable && lexeme.data[0] == '[' &&
          lexeme.data[-1] != '"') {
        arrays_.push_back({record, text.data(), row,
                           static_cast<uint32_t>(lexeme.data - text.data()),
                           static_cast<uint32_t>(copy_.size()), lexeme.size});
        JsonLineBreaker().add(std::span(copy_ += lexeme.text()).last(lexeme.size));
      } else if (lexeme.has_value()) {
        batch.bad.push_back(
            {.record = record,
             .problem = printable(path_) + " is not an array, which --unnest needs"});
      } else if (lexeme.kind == Lexeme::Kind::absent && !is_optional_) {
        batch.bad.push_back(
            {.record = record,
             .problem = fmt::format(
                 "no array {} to unnest; {}; if records may lack it, give --optional {}",
                 in_quotes(path_), list_fields(outer_->field_names(text)), shell_word(path_))});
      }
    }
    // The batch's keys will point into the copy.
    const size_t size = copy_.size();
    elements_.text = batch.arena.keep(copy_.append(kTextPadding, '\0')).substr(0, size);
    elements_.records.clear();
    elements_.bad.clear();
    std::swap(batch.arena, elements_.arena);
    if (size > 0) inner_->split(elements_, inner_lexemes_);
    std::swap(batch.arena, elements_.arena);
  }

  static Record add_element(const Array& array, const Record& element, Batch& batch) {
    const uint32_t shift = array.begin - array.copied_at;
    batch.elements.push_back(
        {array.begin, element.begin + shift, element.end + shift, array.begin + array.size});
    Record record = array.record;
    record.element = static_cast<uint32_t>(batch.elements.size());
    return record;
  }

  // If any element has the field, one that lacks it must not take the record's: that may be the
  // total.
  void fill(const Array& array, std::pair<size_t, size_t> rows, size_t field, Batch& batch,
            LexemeTable& lexemes) {
    const auto [first, end] = rows;
    const Lexeme& outer = outer_lexemes_.at(array.row, field);
    bool is_own = scopes_[field] == Scope::element;
    for (size_t row = first; row < end && !is_own && scopes_[field] == Scope::either; ++row)
      is_own = inner_lexemes_.at(row, field).kind != Lexeme::Kind::absent;
    for (size_t row = first; row < end; ++row) {
      Lexeme& lexeme = lexemes.column(field)[row] = is_own ? inner_lexemes_.at(row, field) : outer;
      if (lexeme.kind != Lexeme::Kind::absent || outer.kind == Lexeme::Kind::absent ||
          scopes_[field] != Scope::either)
        continue;
      lexeme = {Lexeme::Kind::null, batch.arena.keep("null")};
      std::string& nulls = batch.elements[batch.records[row].element - 1].nulls;
      append_json_string(nulls, names_[field]);
      nulls += ":null,";
    }
  }

  std::string path_;
  bool is_optional_;
  std::vector<Scope> scopes_;
  std::vector<std::string> names_;  // Without the prefix that gave the scope.
  std::unique_ptr<Splitter> outer_;
  std::unique_ptr<Splitter> inner_;
  LexemeTable outer_lexemes_{0};  // The array follows the fields.
  LexemeTable inner_lexemes_{0};
  std::vector<Array> arrays_;
  std::string copy_;
  Batch elements_;
};

}  // namespace

std::unique_ptr<Splitter> make_event_splitter(const ReadOptions& options, ObjectsOnLine objects) {
  if (options.unnest.empty()) return make_json_splitter(options.projection.fields(), objects);
  return std::make_unique<UnnestSplitter>(options, objects);
}

}  // namespace wmark
