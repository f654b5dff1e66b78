#include "input/decoder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/decimal_parser.hpp"
#include "core/digits.hpp"
#include "core/false_epochs.hpp"
#include "core/text.hpp"
#include "core/time_column_parser.hpp"
#include "input/amount_column_parser.hpp"
#include "input/formats/json_times.hpp"
#include "input/formats/utf8.hpp"
#include "input/path_fields.hpp"

namespace wmark {
namespace {

bool spells_no_value(const Lexeme& lexeme) {
  const std::string_view text = trim(lexeme.text());
  constexpr std::array<std::string_view, 9> kMarks{"",    "NA", "NULL",   "null",  "n/a",
                                                   "N/A", "-",  "\u2013", "\u2014"};
  return !lexeme.has_value() || std::ranges::count(kMarks, text) > 0;
}

bool is_object(const Lexeme& lexeme) {
  return lexeme.kind == Lexeme::Kind::unreadable && lexeme.text().starts_with('{');
}

TimeSyntax with_pattern_optional(TimeSyntax syntax) {
  syntax.insists_on_pattern = false;
  return syntax;
}

// The next three are tight loops for the common case. Each stops at the first lexeme that needs the
// general code, and returns how many it has converted.
[[gnu::noinline]] size_t read_whole_numbers(std::span<const Lexeme> lexemes, Decimal* numbers) {
  size_t count = 0;
  for (int64_t whole = 0; count < lexemes.size() && read_digits(lexemes[count].text(), whole);
       ++count) {
    numbers[count] = Decimal::whole(whole);
  }
  return count;
}

[[gnu::noinline]] size_t read_plain_keys(std::span<const Lexeme> lexemes, Key* keys) {
  size_t count = 0;
  for (; count < lexemes.size() && lexemes[count].kind == Lexeme::Kind::text; ++count) {
    keys[count] = Key::of_padded(lexemes[count].text());
  }
  return count;
}

// For keys of several fields that are short enough to need no arena.
[[gnu::noinline]] size_t read_short_keys(std::span<const Lexeme* const> columns, size_t first,
                                         std::span<Key> keys) {
  for (size_t row = first; row < keys.size(); ++row) {
    const auto is_short = [row](const Lexeme* lexemes) {
      return lexemes[row].kind == Lexeme::Kind::text && lexemes[row].size < sizeof(Key);
    };
    if (!is_short(columns[0])) return row - first;
    Key key = Key::of_padded(columns[0][row].text());
    for (const Lexeme* lexemes : columns.subspan(1)) {
      if (!is_short(lexemes) || !key.try_append(Key::of_padded(lexemes[row].text())))
        return row - first;
    }
    keys[row] = key;
  }
  return keys.size() - first;
}

template <typename Column>
void erase_rows(Column& column, const std::map<size_t, std::string>& rows) {
  auto next = rows.begin();
  size_t kept = 0;
  for (size_t row = 0; row < column.size(); ++row) {
    if (next != rows.end() && next->first == row) {
      ++next;
    } else {
      column[kept++] = column[row];
    }
  }
  column.resize(kept);
}

}  // namespace

Decoder::Decoder(const Format& format, const ReadOptions& options)
    : options_(options),
      projection_(options.projection),
      fields_(projection_.fields()),
      splitter_(format.make_splitter()),
      decimal_mark_(format.decimal_mark),
      is_recodable_(format.is_recodable),
      event_times_(options.times),
      other_times_(with_pattern_optional(options.times)),
      lexemes_(fields_.size()) {}

uint32_t Decoder::decode(Batch& batch) {
  batch.bad.clear();
  batch.arena.clear();
  batch.findings = {};
  batch.has_decimal_commas = decimal_mark_ == DecimalMark::comma;
  const uint32_t lines = splitter_->split(batch, lexemes_);
  rows_ = batch.records.size();
  fill_from_path(batch);
  if (!lexemes_.is_all_utf8) reject_other_encodings();

  static_cast<void>(event_times_.take_ambiguous_count());
  read_times(projection_.event_time, Need::required, batch, batch.event_time);
  batch.findings.ambiguous_times = event_times_.take_ambiguous_count();
  read_times(projection_.ingest_time, projection_.ingest, batch, batch.ingest_time);
  batch.numbers.resize(projection_.numbers.size());
  for (size_t column = 0; column < batch.numbers.size(); ++column) {
    read_numbers(projection_.numbers[column], batch, batch.numbers[column]);
  }
  batch.keys.resize(projection_.keys.size());
  for (size_t column = 0; column < batch.keys.size(); ++column) {
    read_keys(projection_.keys[column], batch.arena, batch.keys[column]);
  }
  if (!batch.header.empty()) {
    for (const size_t column : projection_.identities)
      make_spelt_nulls_null(projection_.keys[column], batch.arena, batch.keys[column]);
  }
  find_absent_at_end(batch);
  if (!rejected_.empty()) remove_rejected_rows(batch);
  if (batch.size() == 0) batch.findings.false_epoch.clear();
  batch.last_names.clear();
  if (!batch.absent_at_end.empty())
    batch.last_names = field_names(batch.text_of(batch.records.back()));
  place_bad_records(batch);
  return lines;
}

void Decoder::fill_from_path(Batch& batch) {
  if (from_path_.empty() || source_ != batch.source) {
    source_ = batch.source;
    from_path_.clear();
    for (const Field& field : fields_) from_path_.push_back(path_field(source_, field.name));
  }
  for (size_t field = 0; field < fields_.size(); ++field) {
    const std::span lexemes(lexemes_.column(field), rows_);
    if (fields_[field].name == kFileField) {
      std::ranges::fill(lexemes, Lexeme(Lexeme::Kind::text, batch.arena.keep(batch.source)));
    } else if (const auto& named = from_path_[field]) {
      const std::string_view text = batch.arena.keep(named->value.value_or(""));
      const bool has_zero = text.contains('\0');
      const Lexeme lexeme(!named->value ? Lexeme::Kind::null
                          : has_zero    ? Lexeme::Kind::unescaped
                                        : Lexeme::Kind::text,
                          text);
      std::ranges::replace_if(
          lexemes, [](const Lexeme& own) { return own.kind == Lexeme::Kind::absent; }, lexeme);
      lexemes_.is_all_utf8 &= is_utf8(text);
    }
  }
}

void Decoder::reject_other_encodings() {
  for (size_t field = 0; field < fields_.size(); ++field) {
    if (fields_[field].name == kFileField) continue;
    for (size_t row = 0; row < rows_; ++row) {
      const Lexeme& lexeme = lexemes_.at(row, field);
      if (lexeme.has_value() && !is_utf8(lexeme.text()))
        reject(row, field, is_recodable_ ? kNotUtf8 : "is not UTF-8");
    }
  }
}

std::vector<bool> Decoder::fields_present() const {
  std::vector<bool> present(fields_.size());
  for (size_t field = 0; field < fields_.size(); ++field) {
    size_t row = 0;
    while (row < rows_ && lexemes_.at(row, field).kind == Lexeme::Kind::absent) ++row;
    present[field] = row < rows_;
  }
  return present;
}

void Decoder::find_absent_at_end(Batch& batch) const {
  batch.absent_at_end.clear();
  for (size_t field = 0; field < fields_.size(); ++field) {
    const auto& numbers = projection_.numbers;
    if (fields_[field].is_default &&
        (numbers.empty() || numbers[0].field.name != fields_[field].name))
      continue;
    size_t first = rows_;
    while (first > 0 && lexemes_.at(first - 1, field).kind == Lexeme::Kind::absent) --first;
    const auto rejected = std::distance(rejected_.lower_bound(first), rejected_.end());
    const size_t events = rows_ - first - static_cast<size_t>(rejected);
    if (events > 0) batch.absent_at_end.push_back({field, events});
  }
}

void Decoder::read_times(const Field& wanted, Need need, Batch& batch, std::vector<Time>& column) {
  if (need == Need::unused) {
    column.resize(rows_, kNoTime);
    return;
  }
  column.resize(rows_);
  const size_t field = index_of(fields_, wanted.name);
  const Lexeme* const lexemes = lexemes_.column(field);
  const std::span<Time> times(column);
  TimeColumnParser parser(parser_of(field), decimal_mark_);
  for (size_t row = 0; row < times.size(); ++row) {
    row += parser.parse_like_last(std::span(lexemes + row, lexemes + rows_), &times[row]);
    if (row == times.size()) break;
    const Lexeme& lexeme = lexemes[row];
    const auto time = !lexeme.has_value() ? Parsed<Time>{.problem = ""}
                      : is_object(lexeme) ? parse_time_object(lexeme.text())
                                          : parser.parse(lexeme.text(), mark_of(lexeme));
    times[row] = time ? time.value : kNoTime;
    if (time || need == Need::advisory) continue;
    if (!spells_no_value(lexeme)) {
      reject(row, field, time.problem);
    } else if (need == Need::required) {
      reject_missing(row, field, batch);
    }
  }
  if (need != Need::advisory && rows_ > 0 && may_be_false_epoch(times[0]))
    look_for_false_epoch(field, batch);
}

void Decoder::look_for_false_epoch(size_t field, Batch& batch) const {
  if (!options_.times.guesses_epochs() || !batch.findings.false_epoch.empty()) return;
  std::optional<size_t> first;
  const auto number_at = [&](size_t row) -> std::optional<Parsed<Decimal>> {
    const Lexeme& lexeme = lexemes_.at(row, field);
    if (spells_no_value(lexeme) || rejected_.contains(row)) return std::nullopt;
    const Parsed<Decimal> number = parse_decimal(lexeme.text(), mark_of(lexeme));
    if (number && !first && !is_placeholder_date(number.value)) first = row;
    return number;
  };
  const FalseEpoch* form = find_false_epoch(rows_, number_at, !batch.header.empty());
  // A short number in a folder's name, such as 202601, is a period and not an epoch time.
  static constexpr FalseEpoch kPeriod{"a year or a month", "--time-pattern, such as %Y%m"};
  if (const auto& named = from_path_[field];
      form == nullptr && first && named && named->value == lexemes_.at(*first, field).text() &&
      named->value->size() <= 6 && parse_decimal(*named->value))
    form = &kPeriod;
  if (form == nullptr) return;
  const Lexeme& lexeme = lexemes_.at(*first, field);
  const Decimal number = parse_decimal(lexeme.text(), mark_of(lexeme)).value;
  batch.findings.false_epoch = form->describe(fields_[field].name, number);
  batch.findings.keeps_epoch =
      options_.keeps_whole_seconds && lexeme.kind == Lexeme::Kind::literal && lexeme.size <= 10 &&
      fields_[field].is_default &&
      std::ranges::count(field_names(batch.text_of(batch.records[*first])), "ingest_time") > 0;
}

Parsed<Decimal> Decoder::read_amount(size_t row, size_t field, Batch& batch) const {
  const Lexeme& lexeme = lexemes_.at(row, field);
  const auto [amount, problem] = parse_amount(lexeme.text(), mark_of(lexeme));
  if (problem != nullptr || rejected_.contains(row)) return {amount.number, problem};
  const auto note = [&](Convention::Kind kind, std::string_view sign) {
    std::vector<Convention>& all = batch.findings.conventions;
    size_t others = 0;
    for (const Convention& known : all) {
      if (known.field != field || known.kind != kind) continue;
      // Two are enough to show a mixture.
      if (known.sign == sign || ++others == 2) return;
    }
    all.push_back({field, kind, std::string(sign), batch.records[row]});
  };
  if (!amount.currency.empty()) {
    if (!options_.takes_currency(amount.currency))
      return {.problem = "is in another currency than --currency"};
    note(Convention::Kind::currency, amount.currency);
  }
  if (lexeme.kind != Lexeme::Kind::literal && !options_.decimal_mark) {
    if (decimal_mark_ == DecimalMark::comma) note(Convention::Kind::decimal_mark, ",");
    if (decimal_mark_ == DecimalMark::likely_point && could_be_thousands(lexeme.text()))
      note(Convention::Kind::decimal_mark, ".");
  }
  return {amount.number};
}

void Decoder::read_numbers(const NumberColumn& wanted, Batch& batch, std::vector<Decimal>& column) {
  column.resize(rows_);
  const size_t field = index_of(fields_, wanted.field.name);
  const bool is_amount = wanted.kind == NumberColumn::Kind::amount;
  const Lexeme* const lexemes = lexemes_.column(field);
  const std::span<Decimal> numbers(column);
  AmountColumnParser usual(decimal_mark_);
  for (size_t row = 0; row < numbers.size(); ++row) {
    if (is_amount) {
      row += read_whole_numbers({lexemes + row, lexemes + rows_}, &numbers[row]);
      row += usual.parse_like_last(std::span(lexemes + row, lexemes + rows_), numbers.data() + row);
    }
    if (row == numbers.size()) break;
    const Lexeme& lexeme = lexemes[row];
    column[row] = Decimal::null();
    if (!lexeme.has_value() && is_amount) continue;
    const auto number = is_amount ? read_amount(row, field, batch) : read_ordinal(field, lexeme);
    if (number) {
      column[row] = number.value;
      if (is_amount && !rejected_.contains(row)) usual.learn(lexeme);
    } else if (!spells_no_value(lexeme)) {
      reject(row, field, number.problem);
    } else if (!is_amount) {
      reject_missing(row, field, batch);
    }
  }
}

Parsed<Decimal> Decoder::read_ordinal(size_t field, const Lexeme& lexeme) const {
  const std::string& name = fields_[field].name;
  if (name != projection_.event_time.name && name != projection_.ingest_time.name) {
    if (const auto number = parse_decimal(lexeme.text(), mark_of(lexeme))) return number;
  }
  const auto time = is_object(lexeme) ? parse_time_object(lexeme.text())
                                      : parser_of(field).parse(lexeme.text(), mark_of(lexeme));
  return {in_seconds(time.value), time.problem};
}

void Decoder::read_keys(const std::vector<Field>& parts, Arena& arena, std::vector<Key>& column) {
  column.resize(rows_);
  if (parts.empty()) return;
  std::vector<size_t> fields(parts.size());
  std::ranges::transform(parts, fields.begin(),
                         [&](const Field& part) { return index_of(fields_, part.name); });
  if (parts.size() == 1 && parts[0].name == kFileField) {
    if (rows_ > 0) std::ranges::fill(column, Key(lexemes_.at(0, fields[0]).text()));
    return;
  }
  std::vector<const Lexeme*> columns(fields.size());
  std::ranges::transform(fields, columns.begin(),
                         [&](size_t field) { return lexemes_.column(field); });
  std::string joined;
  for (size_t row = 0; row < column.size(); ++row) {
    const Lexeme* const lexemes = columns[0];
    row += fields.size() == 1 ? read_plain_keys({lexemes + row, lexemes + rows_}, &column[row])
                              : read_short_keys(columns, row, column);
    if (row == column.size()) break;
    const Lexeme& first = lexemes[row];
    if (fields.size() == 1 && first.has_value() && first.kind != Lexeme::Kind::unescaped) {
      check_text(row, fields[0]);
      column[row] = Key::of_padded(first.text());
      continue;
    }
    joined.clear();
    for (const size_t& field : fields) {
      const Lexeme& lexeme = lexemes_.at(row, field);
      check_text(row, field);
      if (&field != fields.data()) joined += Key::kSeparator;
      if (lexeme.kind == Lexeme::Kind::unescaped) {
        append_key_part(joined, lexeme.text());
      } else {
        joined += lexeme.has_value() ? lexeme.text() : Key::kNull;
      }
    }
    column[row] = Key(joined).kept_in(arena);
  }
}

// CSV has no null of its own, so exports spell it. NA is left alone, since it is also a region.
void Decoder::make_spelt_nulls_null(const std::vector<Field>& parts, Arena& arena,
                                    std::vector<Key>& column) const {
  for (size_t part = 0; part < parts.size(); ++part) {
    const size_t field = index_of(fields_, parts[part].name);
    for (size_t row = 0; row < rows_; ++row) {
      const Lexeme& lexeme = lexemes_.at(row, field);
      if (!lexeme.has_value() || (lexeme.text() != "NULL" && lexeme.text() != "null")) continue;
      std::vector<KeyPart> values = split_key(column[row].text(), parts.size());
      values[part].reset();
      column[row] = Key(join_key(values)).kept_in(arena);
    }
  }
}

[[gnu::always_inline]] inline void Decoder::check_text(size_t row, size_t field) {
  const Lexeme& lexeme = lexemes_.at(row, field);
  if (lexeme.kind <= Lexeme::Kind::unescaped) return;
  const std::string_view text = lexeme.text();
  if (int64_t whole = 0; read_digits(text, whole)) return;
  const bool is_number = text.find_first_not_of("0123456789+-.eE") == std::string_view::npos;
  if (lexeme.kind == Lexeme::Kind::literal && (is_number || text == "true" || text == "false"))
    return;
  reject(row, field, "is not a valid JSON string, number or boolean");
}

void Decoder::reject(size_t row, size_t field, const char* problem) {
  if (rejected_.contains(row)) return;
  rejected_[row] = fmt::format("{} {} {}", printable(fields_[field].name),
                               in_quotes(as_utf8(lexemes_.at(row, field).text())), problem);
}

void Decoder::reject_missing(size_t row, size_t field, const Batch& batch) {
  if (rejected_.contains(row)) return;
  const std::string& name = fields_[field].name;
  if (lexemes_.at(row, field).kind != Lexeme::Kind::absent) {
    rejected_[row] = printable(name) + " has no value";
    return;
  }
  // Building the message parses the whole record, so under --unnest its elements share one.
  const Record& record = batch.records[row];
  if (!missing_ || missing_->field != field || !record.is_sibling_of(missing_->record)) {
    const std::string_view text = batch.text_of(record);
    missing_ = {record, field,
                fmt::format("no field {}; {}", in_quotes(name), list_fields(field_names(text)))};
    if (name == projection_.event_time.name)
      missing_->problem += "; " + splitter_->advice_on_missing_time(text);
    if (name == projection_.ingest_time.name) missing_->problem += "; name it with --ingest-time";
  }
  rejected_[row] = missing_->problem;
}

void Decoder::remove_rejected_rows(Batch& batch) {
  for (auto& [row, problem] : rejected_) {
    batch.bad.push_back({.record = batch.records[row], .problem = std::move(problem)});
  }
  erase_rows(batch.records, rejected_);
  erase_rows(batch.event_time, rejected_);
  erase_rows(batch.ingest_time, rejected_);
  for (auto& column : batch.numbers) erase_rows(column, rejected_);
  for (auto& column : batch.keys) erase_rows(column, rejected_);
  rejected_.clear();
  missing_.reset();
}

void Decoder::place_bad_records(Batch& batch) {
  std::ranges::sort(batch.bad, {}, [](const BadRecord& bad) {
    return std::pair(bad.record.begin, bad.record.element);
  });
  for (BadRecord& bad : batch.bad) {
    bad.problem = as_utf8(bad.problem);
    const auto next = std::ranges::lower_bound(batch.records, bad.record.begin, {}, &Record::begin);
    bad.before_row = static_cast<size_t>(next - batch.records.begin());
  }
}

}  // namespace wmark
