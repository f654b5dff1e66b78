#include "input/tables/table_decoder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "core/false_epochs.hpp"
#include "input/formats/json_format.hpp"
#include "input/formats/utf8.hpp"
#include "input/path_fields.hpp"
#include "input/tables/arrow_text.hpp"

namespace wmark {
namespace {

using ArrowType = ArrowColumn::Type;

constexpr Parsed<Decimal> kNotConverted{.problem = ""};

bool is_key_as_it_stands(std::string_view text) { return is_ascii(text) && !text.contains('\0'); }

// Returns false unless all the texts are plain ASCII. Long keys point into the chunk.
bool read_plain_keys(const ArrowColumn& column, int64_t begin, std::span<Key> keys) {
  if (!column.has_plain_texts() || keys.empty()) return false;
  const int64_t first = column.items(begin).first;
  const int64_t last = column.items(begin + std::ssize(keys) - 1).second;
  const char* const bytes = column.text_bytes();
  if (first == last || !is_key_as_it_stands({bytes + first, bytes + last})) return false;
  column.with_integers_from(begin, [=](auto offset_of) {
    for (size_t row = 0; row < keys.size(); ++row) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): an offset, whatever its width
      const auto from = static_cast<int64_t>(offset_of(row));
      const std::string_view text(bytes + from, bytes + offset_of(row + 1));
      keys[row] = from + 8 <= last ? Key::of_padded(text) : Key(text);
    }
  });
  return true;
}

// Empty unless the column has a dictionary of plain keys, and no more of them than it has rows.
std::vector<Key> keys_of_dictionary(const ArrowColumn* column) {
  const ArrowColumn* const values = column != nullptr ? column->plain_dictionary() : nullptr;
  if (values == nullptr || values->size() > column->size()) return {};
  std::vector<Key> keys(static_cast<size_t>(values->size()));
  if (!read_plain_keys(*values, 0, keys)) keys.clear();
  return keys;
}

// Nothing unless the number has at most four decimals and fifteen digits. So many survive the way
// to a double and back, so they are its shortest spelling.
[[gnu::always_inline]] inline std::optional<Decimal> short_decimal(double number) {
  if (!(std::abs(number) < 1e11)) return std::nullopt;
  const auto parts = static_cast<int64_t>(number * 1e4 + std::copysign(0.5, number));
  if (static_cast<double>(parts) / 1e4 != number) return std::nullopt;
  return Decimal::from_units(Int128{parts} * (Decimal::kUnitsPerOne / 10'000));
}

}  // namespace

std::vector<int> needed_columns(const ArrowSchema& table, std::string_view source,
                                const ReadOptions& options) {
  const Projection& projection = options.projection;
  bool needs_all = options.copies_records || !options.unnest.empty();
  std::set<int> needed;
  for (const Field& field : projection.fields()) {
    const std::vector<size_t> path = path_to_field(table, field.name);
    if (!path.empty()) needed.insert(static_cast<int>(path[0]));
    const bool is_required =
        field.name == projection.event_time.name ||
        (field.name == projection.ingest_time.name && projection.ingest == Need::required);
    // The message for a missing field lists those that are there.
    needs_all |= path.empty() && field.name != kFileField && !path_field(source, field.name) &&
                 (is_required || !field.is_default);
  }
  if (!needs_all) return {needed.begin(), needed.end()};
  std::vector<int> all(static_cast<size_t>(table.n_children));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// A field's values in the rows being decoded, through the records that hold it.
class TableLeaf {
 public:
  TableLeaf(const ArrowColumn& table, const std::vector<size_t>& path, int64_t begin)
      : begin_(begin) {
    if (path.empty()) return;
    column_ = &table;
    for (const size_t child : path) {
      if (column_->may_have_nulls()) holders_.push_back({column_, begin_});
      begin_ += column_->offset();
      column_ = &column_->children[child];
    }
  }

  [[nodiscard]] const ArrowColumn* column() const { return column_; }

  [[nodiscard]] ArrowColumn::Value at(size_t row) const {
    const auto index = static_cast<int64_t>(row);
    for (const auto& [holder, begin] : holders_) {
      if (holder->at(begin + index).column == nullptr) return {};
    }
    return column_ != nullptr ? column_->at(begin_ + index) : ArrowColumn::Value{};
  }

  // `dictionary` is the field's in its BoundChunk.
  bool read_plain_keys(std::span<Key> keys, std::span<const Key> dictionary) const {
    if (column_ == nullptr || !holders_.empty()) return false;
    if (dictionary.empty()) return wmark::read_plain_keys(*column_, begin_, keys);
    return column_->with_integers_from(begin_, [=](auto index_of_row) {
      for (size_t row = 0; row < keys.size(); ++row) {
        const auto index = static_cast<size_t>(+index_of_row(row));
        if (index >= dictionary.size()) throw InputFault("a value is not in its dictionary");
        keys[row] = dictionary[index];
      }
      return true;
    });
  }

  // Converts the first rows in a loop of their type's own, and returns how many.
  [[nodiscard]] size_t read_plain_numbers(std::span<Decimal> numbers) const {
    if (column_ == nullptr || !holders_.empty() || !column_->is_plain()) return 0;
    size_t row = 0;
    if (column_->type == ArrowType::integer) {
      column_->with_integers_from(begin_, [=](auto integer) {
        for (size_t at = 0; at < numbers.size(); ++at)
          numbers[at] = Decimal::from_units(Int128{integer(at)} * Decimal::kUnitsPerOne);
      });
      return numbers.size();
    }
    if (column_->type != ArrowType::floating || column_->width != 8) return 0;
    for (; row < numbers.size(); ++row) {
      const auto exact = short_decimal(column_->floating(begin_ + static_cast<int64_t>(row)));
      if (!exact) break;
      numbers[row] = *exact;
    }
    return row;
  }

  [[nodiscard]] const int64_t* plain_integers() const {
    const int64_t* all =
        column_ != nullptr && holders_.empty() ? column_->plain_integers() : nullptr;
    return all != nullptr ? all + begin_ : nullptr;
  }

 private:
  const ArrowColumn* column_ = nullptr;
  int64_t begin_;
  std::vector<ArrowColumn::Value> holders_;  // Those that may be null, at their first row.
};

BoundChunk::BoundChunk(TableChunk rows, std::string_view source, const ReadOptions& options)
    : chunk(std::move(rows)),
      table(*chunk.schema, *chunk.array),
      needed(needed_columns(*chunk.schema, source, options)) {
  const std::vector<Field> fields = options.projection.fields();
  for (const Field& field : fields) {
    paths.push_back(path_to_field(*chunk.schema, field.name));
  }
  dictionaries.resize(paths.size());
  for (const std::vector<Field>& parts : options.projection.keys) {
    for (const Field& part : parts) {
      const size_t field = index_of(fields, part.name);
      if (dictionaries[field].empty())
        dictionaries[field] = keys_of_dictionary(TableLeaf(table, paths[field], 0).column());
    }
  }
}

TableDecoder::TableDecoder(const ReadOptions& options)
    : options_(options),
      fields_(options.projection.fields()),
      times_(options.times),
      json_(json_lines_format(options)) {
  if (options.decimal_mark) json_->decimal_mark = *options.decimal_mark;
}

void TableDecoder::decode(const BoundChunk& chunk, int64_t begin, size_t rows, Batch& batch,
                          std::string& text) {
  chunk_ = &chunk;
  begin_ = begin;
  rows_ = rows;
  if (options_.copies_records || !options_.unnest.empty() || !convert(batch)) {
    decode_as_text(batch, text);
    return;
  }
  // Without text, a Record is only a row number, so those left from the batch's last use are right.
  if (!std::exchange(batch.text, {}).empty()) batch.records.clear();
  for (size_t row = batch.records.size(); row < rows; ++row) {
    batch.records.push_back({.line = static_cast<uint32_t>(row)});
  }
  batch.records.resize(rows);
}

TableLeaf TableDecoder::leaf_of(const Field& field) const {
  return {chunk_->table, chunk_->paths[index_of(fields_, field.name)], begin_};
}

bool TableDecoder::convert(Batch& batch) {
  const Projection& projection = options_.projection;
  batch.bad.clear();
  batch.arena.clear();
  batch.numbers.resize(projection.numbers.size());
  batch.keys.resize(projection.keys.size());
  source_ = batch.source;
  static_cast<void>(times_.take_ambiguous_count());
  bool is_sound = convert_times(projection.event_time, Need::required, batch.event_time);
  batch.findings = {.ambiguous_times = times_.take_ambiguous_count()};
  is_sound =
      is_sound && convert_times(projection.ingest_time, projection.ingest, batch.ingest_time);
  for (size_t column = 0; is_sound && column < batch.numbers.size(); ++column) {
    is_sound = convert_numbers(projection.numbers[column], batch.numbers[column]);
  }
  for (size_t column = 0; is_sound && column < batch.keys.size(); ++column) {
    is_sound = convert_keys(projection.keys[column], batch.arena, batch.keys[column]);
  }
  return is_sound;
}

bool TableDecoder::convert_times(const Field& field, Need need, std::vector<Time>& column) {
  column.resize(rows_, kNoTime);
  if (need == Need::unused) return true;
  if (field.name == kFileField) return false;
  const TableLeaf leaf = leaf_of(field);
  if (leaf.column() == nullptr) {
    std::ranges::fill(column, kNoTime);
    return need != Need::required && !path_field(source_, field.name);
  }
  if (need != Need::advisory && has_false_epochs(leaf)) return false;
  const int64_t* const numbers = leaf.plain_integers();
  if (numbers != nullptr && scale_times(*leaf.column(), numbers, column)) return true;
  for (size_t row = 0; row < rows_; ++row) {
    const ArrowColumn::Value value = leaf.at(row);
    const Parsed<Time> time = value.column != nullptr ? time_of(value) : Parsed<Time>{kNoTime};
    column[row] = time ? time.value : kNoTime;
    if (!time || (need == Need::required && time.value == kNoTime)) return false;
  }
  return true;
}

bool TableDecoder::has_false_epochs(const TableLeaf& leaf) {
  if (!options_.times.guesses_epochs()) return false;
  const auto number_at = [&](size_t row) {
    const Parsed<Decimal> number = number_of(leaf.at(row));
    return number && number.value.is_null() ? std::nullopt : std::optional(number);
  };
  return find_false_epoch(rows_, number_at, false) != nullptr;
}

// If the least and the greatest number have one unit, so have all between them.
bool TableDecoder::scale_times(const ArrowColumn& from, const int64_t* numbers,
                               std::span<Time> times) const {
  const bool is_timestamp = from.type == ArrowType::timestamp;
  if (is_timestamp ? !from.names_zone && !times_.is_in_utc() : !times_.reads_epochs()) return false;
  const auto has_tick = [&](int64_t number, Duration tick) {
    const Int128 time = tick == 0 ? floor_div(number, 1000) : Int128{number} * tick;
    if (is_timestamp) return tick == from.tick && time > -kTimeLimit && time < kTimeLimit;
    const Parsed<Time> read = times_.from_epoch(Decimal::whole(number));
    return number > 0 && read && read.value == time;
  };
  for (const Duration tick : {kSecond, kMillisecond, Duration{1}, Duration{0}}) {
    if (!has_tick(numbers[0], tick)) continue;
    // Two of each, so that a row does not wait for the comparisons of the row before.
    std::array least{numbers[0], numbers[0]};
    std::array greatest = least;
    const auto scale = [&](auto to_time) {
      const auto scale_row = [&](size_t row, size_t lane) {
        const int64_t number = numbers[row];
        least[lane] = std::min(least[lane], number);
        greatest[lane] = std::max(greatest[lane], number);
        times[row] = to_time(number);
      };
      for (size_t row = 1; row < times.size(); row += 2) {
        scale_row(row - 1, 0);
        scale_row(row, 1);
      }
      scale_row(times.size() - 1, 0);
    };
    if (tick == 0) {
      scale([](int64_t number) { return floor_div(number, 1000); });
    } else {  // A product that wraps is found out below.
      scale([tick](int64_t number) {
        return static_cast<Time>(static_cast<uint64_t>(number) * static_cast<uint64_t>(tick));
      });
    }
    return has_tick(std::ranges::min(least), tick) && has_tick(std::ranges::max(greatest), tick);
  }
  return false;
}

Parsed<Time> TableDecoder::time_of(ArrowColumn::Value value) {
  const auto [column, row] = value;
  if (column->type == ArrowType::text) return times_.parse(column->text(row), json_->decimal_mark);
  if (column->type == ArrowType::timestamp) {
    const Time time = column->timestamp(row);
    if (time == kNoTime) return {.problem = ""};
    return column->names_zone ? Parsed<Time>{time} : times_.from_local(time);
  }
  const Parsed<Decimal> number = times_.has_pattern() ? kNotConverted : number_of(value);
  if (!number) return {.problem = ""};
  return number.value.is_null() ? Parsed<Time>{kNoTime} : times_.from_epoch(number.value);
}

bool TableDecoder::convert_numbers(const NumberColumn& wanted, std::vector<Decimal>& column) {
  column.resize(rows_);
  const std::span<Decimal> numbers(column);
  const std::string& name = wanted.field.name;
  const Projection& projection = options_.projection;
  const bool is_amount = wanted.kind == NumberColumn::Kind::amount;
  if (name == kFileField) return false;
  const TableLeaf leaf = leaf_of(wanted.field);
  if (leaf.column() == nullptr && path_field(source_, name)) return false;
  if (!is_amount && (name == projection.event_time.name || name == projection.ingest_time.name ||
                     (leaf.column() != nullptr && leaf.column()->type == ArrowType::timestamp))) {
    std::vector<Time> times;
    if (!convert_times(wanted.field, Need::required, times)) return false;
    std::ranges::transform(times, numbers.begin(), in_seconds);
    return true;
  }
  for (size_t row = leaf.read_plain_numbers(numbers); row < numbers.size(); ++row) {
    const Parsed<Decimal> number = number_of(leaf.at(row));
    if (!number || (!is_amount && number.value.is_null())) return false;
    numbers[row] = number.value;
  }
  return true;
}

Parsed<Decimal> TableDecoder::number_of(ArrowColumn::Value value) {
  const auto [column, row] = value;
  if (column == nullptr) return {Decimal::null()};
  switch (column->type) {
    case ArrowType::integer:
      return {Decimal::from_units(column->integer(row) * Decimal::kUnitsPerOne)};
    case ArrowType::duration: return {column->seconds(row)};
    case ArrowType::text: return parse_decimal(column->text(row), json_->decimal_mark);
    case ArrowType::floating: {
      const double number = column->floating(row);
      if (std::isnan(number)) return {Decimal::null()};
      if (const auto exact = short_decimal(number); exact && column->width == 8) return {*exact};
      break;
    }
    case ArrowType::decimal: {
      const std::optional<Int128> unscaled = column->unscaled(row);
      if (!unscaled || *unscaled != static_cast<int64_t>(*unscaled)) break;
      if (column->scale < 0 || column->scale > Decimal::kFractionDigits) break;
      int64_t units = 1;
      for (int digit = column->scale; digit < Decimal::kFractionDigits; ++digit) units *= 10;
      return {Decimal::from_units(*unscaled * units)};
    }
    default: return kNotConverted;
  }
  scratch_.clear();
  append_as_json(scratch_, value);
  return parse_decimal(scratch_);
}

bool TableDecoder::convert_keys(const std::vector<Field>& parts, Arena& arena,
                                std::vector<Key>& column) {
  column.resize(rows_);
  if (parts.empty()) return true;
  std::vector<TableLeaf> leaves;
  leaves.reserve(parts.size());
  std::vector<std::optional<std::string>> constants;
  for (const Field& part : parts) {
    const bool has_column =
        leaves.emplace_back(leaf_of(part)).column() != nullptr && part.name != kFileField;
    const auto& constant = constants.emplace_back(has_column ? std::nullopt : key_from_path(part));
    if (constant && part.name != kFileField && *constant != Key::kNull && !is_utf8(*constant))
      return false;
  }
  if (parts.size() == 1 && constants[0]) {
    std::ranges::fill(column, Key(*constants[0]).kept_in(arena));
    return true;
  }
  const bool is_one_column = parts.size() == 1;
  const bool has_constant =
      std::ranges::any_of(constants, [](const auto& any) { return any.has_value(); });
  if (!has_constant && join_plain_keys(parts, leaves, arena, column)) return true;
  for (size_t row = 0; row < rows_; ++row) {
    const ArrowColumn::Value first = leaves[0].at(row);
    if (is_one_column && first.column != nullptr && first.column->type == ArrowType::text) {
      if (const auto text = first.column->text(first.row); is_key_as_it_stands(text)) {
        column[row] = Key(text);  // The chunk outlives the batch.
        continue;
      }
    }
    scratch_.clear();
    for (size_t part = 0; part < leaves.size(); ++part) {
      if (part > 0) scratch_ += Key::kSeparator;
      if (constants[part]) {
        scratch_ += *constants[part];
      } else if (!append_key_text(leaves[part].at(row))) {
        return false;
      }
    }
    column[row] = Key(scratch_).kept_in(arena);
  }
  return true;
}

bool TableDecoder::join_plain_keys(const std::vector<Field>& parts,
                                   const std::vector<TableLeaf>& leaves, Arena& arena,
                                   std::span<Key> keys) {
  const auto read_part = [&](size_t part, std::span<Key> into) {
    return leaves[part].read_plain_keys(into,
                                        chunk_->dictionaries[index_of(fields_, parts[part].name)]);
  };
  if (!read_part(0, keys)) return false;
  for (size_t part = 1; part < parts.size(); ++part) {
    part_keys_.resize(keys.size());
    if (!read_part(part, part_keys_)) return false;
    for (size_t row = 0; row < keys.size(); ++row) {
      if (keys[row].try_append(part_keys_[row])) continue;
      scratch_.assign(keys[row].text()).append(1, Key::kSeparator).append(part_keys_[row].text());
      keys[row] = Key(scratch_).kept_in(arena);
    }
  }
  return true;
}

std::optional<std::string> TableDecoder::key_from_path(const Field& field) const {
  if (field.name == kFileField) return std::string(source_);
  const auto named = path_field(source_, field.name);
  if (!named) return std::nullopt;
  if (!named->value) return std::string(Key::kNull);
  std::string text;
  append_key_part(text, *named->value);
  return text;
}

bool TableDecoder::append_key_text(ArrowColumn::Value value) {
  const auto [column, row] = value;
  if (column != nullptr && column->type == ArrowType::text) {
    const std::string_view text = column->text(row);
    append_key_part(scratch_, text);
    return is_key_as_it_stands(text) || is_utf8(text);
  }
  const size_t start = scratch_.size();
  append_as_json(scratch_, value);
  const char first = scratch_[start];
  if (first == 'n') scratch_.replace(start, std::string::npos, Key::kNull);
  if (first == '"') scratch_.erase(start, 1).pop_back();  // Such text has no escapes.
  return first != '[' && first != '{';
}

void TableDecoder::decode_as_text(Batch& batch, std::string& text) {
  text.clear();
  for (int64_t row = begin_; row < begin_ + static_cast<int64_t>(rows_); ++row) {
    append_json_line(text, chunk_->table, chunk_->needed, row);
    // Records are found by 32-bit offsets.
    if (text.size() > size_t{1} << 31) throw InputFault("these rows are too long to be read");
  }
  const size_t size = text.size();
  text.append(kTextPadding, '\0');
  batch.text = std::string_view(text).substr(0, size);
  if (!text_decoder_) {
    // A timestamp is written as RFC 3339, whatever pattern the user has for other sources.
    const ArrowColumn* times = leaf_of(options_.projection.event_time).column();
    text_options_ = options_;
    text_options_.times.insists_on_pattern =
        times == nullptr || times->type != ArrowType::timestamp;
    text_decoder_.emplace(*json_, text_options_);
  }
  text_decoder_->decode(batch);
}

}  // namespace wmark
