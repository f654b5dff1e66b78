#include "input/survey.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/serial.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"

namespace wmark {
namespace {

// The sources with the shortest absences are dropped, since a folder may hold any number of files.
constexpr size_t kMostSourcesWatched = 256;

std::string how_to_accept(const std::string& field) {
  return "if events may lack it, give --optional " + printable(field);
}

std::string describe_conflict(const Convention& use, const std::string& first) {
  if (use.kind == Convention::Kind::currency) {
    return fmt::format(
        "is in {}, but earlier ones are in {}, and two currencies cannot be added; to "
        "count only one, give --currency {} --on-bad skip",
        use.sign, first, shell_word(first));
  }
  return use.sign == ","
             ? "has decimal commas here, but an earlier one such as 1.234 was read with a decimal "
               "point; give --decimal-mark, and backfill a ledger that has misread it"
             : "could have a fraction or a thousands separator, since earlier ones have decimal "
               "commas; give --decimal-mark";
}

}  // namespace

Survey::Survey(const Projection& projection, Notify notify)
    : projection_(projection), notify_(std::move(notify)) {
  const auto& numbers = projection.numbers;
  for (const Field& field : projection.fields()) {
    const bool is_amount = !numbers.empty() && numbers[0].is_expected &&
                           numbers[0].field.name == field.name &&
                           std::ranges::count(projection.optional, field.name) == 0;
    fields_.push_back({field.name, !field.is_default, is_amount});
  }
}

void Survey::judge_as_it_comes() {
  judges_as_it_comes_ = true;
  if (other_ != nullptr) other_->judge_as_it_comes();
}

void Survey::note_findings(const Batch& batch, bool leads) {
  const Findings& findings = batch.findings;
  if (leads && !findings.false_epoch.empty() && !has_small_times_) {
    const std::string problem = batch.place_of(batch.records[0]) + ": " + findings.false_epoch;
    if (!findings.keeps_epoch) throw SourceRefused(problem);
    notify_(problem);
  }
  if (batch.size() > 0 && (leads || findings.false_epoch.empty()))
    has_small_times_ = batch.event_time[0] < 365 * kDay;

  for (const Convention& use : findings.conventions) {
    const FieldRecord& field = fields_[use.field];
    const auto is_same_matter = [&](const Convention& any) {
      return any.field == use.field && any.kind == use.kind;
    };
    const std::string& first =
        field.conventions.contains(use.kind)
            ? field.conventions.at(use.kind)
            : std::ranges::find_if(findings.conventions, is_same_matter)->sign;
    if (use.sign != first)
      throw SourceRefused(fmt::format("{}: {} {}", batch.place_of(use.record),
                                      printable(field.name), describe_conflict(use, first)));
  }
  for (const Convention& use : findings.conventions)
    fields_[use.field].conventions[use.kind] = use.sign;

  ambiguous_times_ += findings.ambiguous_times;
  if (judges_as_it_comes_ && ambiguous_times_ > 0 && steady_clock() >= next_telling_)
    tell_of_ambiguous_times();
}

void Survey::tell_of_ambiguous_times() {
  if (other_ != nullptr) other_->tell_of_ambiguous_times();
  if (ambiguous_times_ == 0) return;
  next_telling_ = steady_clock() + 10 * kMinute;
  notify_(count_of(std::exchange(ambiguous_times_, 0), "event time") +
          " with no zone fell in an hour that came twice, when the clocks were set back; such a "
          "time is read as the earlier of the two");
}

void Survey::note_fields(const Batch& batch, const std::vector<bool>& present,
                         const std::vector<std::string>& names, bool is_table) {
  if (batch.size() > 0 && (is_table || !batch.header.empty()))
    check_amount_column(batch, present, names);
  if (sample_names_.empty()) sample_names_ = names;
  for (size_t index = 0; index < fields_.size(); ++index) {
    FieldRecord& field = fields_[index];
    field.is_seen |= present[index];
    if (!field.is_watched() || batch.size() == 0) continue;
    if (present[index]) {
      field.overall = {};
      if (const auto own = field.by_source.find(batch.source); own != field.by_source.end())
        field.by_source.erase(own);
    }
    const auto absent = std::ranges::find(batch.absent_at_end, index, &AbsentField::field);
    if (absent != batch.absent_at_end.end()) {
      note_absence(field, batch, absent->events, batch.last_names);
    } else if (!present[index]) {
      note_absence(field, batch, batch.size(), names);
    }
    if (field.has_told_vanishing) continue;
    if (const auto sentence = describe_vanishing(field)) {
      field.has_told_vanishing = true;
      notify_(*sentence);
    }
  }
}

// If a header or a schema lacks the amount, the whole file does, so the field is not merely sparse.
void Survey::check_amount_column(const Batch& batch, const std::vector<bool>& present,
                                 const std::vector<std::string>& names) {
  const auto amount = std::ranges::find_if(fields_, &FieldRecord::is_amount);
  if (amount == fields_.end()) return;
  const bool has_it = present[static_cast<size_t>(amount - fields_.begin())];
  const auto refuse = [&](const std::string& finding) {
    const std::string problem = finding + "; " + how_to_accept(amount->name);
    // A live job can set the source aside. A finite one ends, and commits no more.
    if (judges_as_it_comes_) throw SourceRefused(problem);
    throw Error(ErrorKind::bad_data, problem);
  };
  if (!has_it && amount->is_seen) {
    refuse(fmt::format("{}: no field {}, which earlier events had; {}", batch.source,
                       in_quotes(amount->name), list_fields(names)));
  }
  if (has_it && !amount->is_seen && !source_without_amount_.empty()) {
    refuse(fmt::format("{} has no field {}, but {} has", source_without_amount_,
                       in_quotes(amount->name), batch.source));
  }
  if (!has_it && source_without_amount_.empty()) source_without_amount_ = batch.source;
}

void Survey::note_absence(FieldRecord& field, const Batch& batch, size_t events,
                          const std::vector<std::string>& names) {
  auto& sources = field.by_source;
  if (sources.size() >= kMostSourcesWatched && !sources.contains(batch.source)) {
    sources.erase(std::ranges::min_element(sources, {}, [](const auto& source) {
      return std::pair(source.second.is_clear(), source.second.events);
    }));
  }
  Absence& own = sources[std::string(batch.source)];
  if (own.is_clear() && field.overall.is_clear()) return;
  const std::string* near = name_near(field.name, names);
  for (Absence* absence : {&own, &field.overall}) {
    absence->events += static_cast<int64_t>(events);
    if (near != nullptr) absence->near_name = *near;
  }
  if (field.is_seen || !judges_as_it_comes_ || !field.overall.is_clear()) return;

  if (field.is_required) {
    const std::string guess = near != nullptr ? "; the nearest is " + in_quotes(*near) : "";
    throw Error(ErrorKind::bad_data,
                fmt::format("{}: {}{}; {}", batch.place_of(batch.records[0]),
                            describe_absence(field), guess, how_to_accept(field.name)));
  }
  tell_of_no_amount(field);
}

std::optional<std::string> Survey::describe_vanishing(const FieldRecord& field) {
  if (!field.is_seen) return std::nullopt;
  const auto is_clear = [](const auto& source) { return source.second.is_clear(); };
  const auto first = std::ranges::find_if(field.by_source, is_clear);
  const bool has_source = first != field.by_source.end();
  const Absence& absence = has_source ? first->second : field.overall;
  if (!absence.is_clear()) return std::nullopt;

  std::string place;
  if (has_source) {
    const int64_t others = std::ranges::count_if(field.by_source, is_clear) - 1;
    place = first->first + (others > 0 ? " and " + count_of(others, "other source") : "") + ": ";
  }
  const std::string advice =
      absence.near_name.empty()
          ? how_to_accept(field.name)
          : fmt::format(
                "they have {}, which is not read: correct the input and backfill it, or if "
                "that is another matter, give --optional {}",
                in_quotes(absence.near_name), printable(field.name));
  return fmt::format("{}recent events lack the field {}, which others had; {}", place,
                     in_quotes(field.name), advice);
}

// A name that the command reads in its own right is no misspelling of another.
const std::string* Survey::name_near(const std::string& wanted,
                                     const std::vector<std::string>& names) const {
  const std::string typed = loose_name(wanted);
  const auto near = std::ranges::find_if(names, [&](const std::string& any) {
    const std::string name = loose_name(any);
    const auto is_it = [&](const FieldRecord& field) { return loose_name(field.name) == name; };
    return (is_misspelling(typed, name) || name.ends_with('.' + typed)) &&
           std::ranges::none_of(fields_, is_it);
  });
  return near == names.end() ? nullptr : &*near;
}

void Survey::note_order(const Batch& batch, Time& newest, bool is_sorted) {
  if (projection_.ingest == Need::unused || !disorder_.empty()) return;
  if (is_sorted && batch.ingest_time.front() >= newest) {
    newest = batch.ingest_time.back();
    return;
  }
  for (size_t row = 0; row < batch.size(); ++row) {
    const Time ingest = batch.ingest_time[row];
    if (ingest >= newest) {
      newest = ingest;
    } else if (ingest != kNoTime) {
      const std::string field = printable(projection_.ingest_time.name);
      disorder_ = fmt::format(
          "{}: {} goes back by {}, so the input is not in arrival order and the late counts "
          "will mislead; sort it with --order-by {}, or accept it with --keep-order",
          batch.place_of(batch.records[row]), field, format_duration(newest - ingest), field);
      return;
    }
  }
}

bool Survey::lacks_sample() const { return sample_names_.empty(); }

std::string Survey::describe_absence(const FieldRecord& field) const {
  return fmt::format("no event has the field {}; {}", in_quotes(field.name),
                     list_fields(sample_names_));
}

void Survey::tell_of_no_amount(const FieldRecord& amount) {
  if (std::exchange(has_told_of_no_amount_, true)) return;
  notify_("amounts are 0, since " + describe_absence(amount) + "; name one with --amount");
}

std::optional<std::string> Survey::missing_field() const {
  for (const FieldRecord& field : fields_) {
    if (field.is_required && !field.is_seen && field.overall.events > 0)
      return describe_absence(field) + "; " + how_to_accept(field.name);
  }
  return other_ != nullptr ? other_->missing_field() : std::nullopt;
}

std::vector<std::string> Survey::vanished_fields() const {
  auto sentences = other_ != nullptr ? other_->vanished_fields() : std::vector<std::string>();
  for (const FieldRecord& field : fields_) {
    if (auto sentence = describe_vanishing(field)) sentences.push_back(std::move(*sentence));
  }
  return sentences;
}

void Survey::check_fields() {
  tell_of_ambiguous_times();
  if (other_ != nullptr) other_->check_fields();
  if (!fields_[0].is_seen) return;  // There were no events.
  for (const FieldRecord& field : fields_) {
    if (field.is_seen || sample_names_.empty()) continue;
    if (field.is_required) throw Error(ErrorKind::bad_data, describe_absence(field));
    if (field.is_amount) tell_of_no_amount(field);
  }
}

std::vector<std::string> Survey::fields_seen() const {
  std::vector<std::string> names;
  for (const FieldRecord& field : fields_) {
    if (field.is_seen) names.push_back(field.name);
    for (const auto& [kind, sign] : field.conventions)
      names.push_back(field.name + '\0' + static_cast<char>(kind) + sign);
  }
  if (other_ == nullptr) return names;
  names.emplace_back();
  std::ranges::move(other_->fields_seen(), std::back_inserter(names));
  return names;
}

std::string Survey::save_absences() const {
  std::string saved;
  SerialWriter out(saved);
  out.text(other_ != nullptr ? other_->save_absences() : "");
  for (const FieldRecord& field : fields_) {
    const auto save = [&](std::string_view source, const Absence& absence) {
      if (!field.is_seen || absence.events == 0) return;
      out.text(field.name);
      out.text(source);
      out.integer(absence.events);
      out.text(absence.near_name);
    };
    save("", field.overall);
    for (const auto& [source, absence] : field.by_source) save(source, absence);
  }
  return saved;
}

void Survey::restore_absences(std::string_view saved) {
  if (saved.empty()) return;
  SerialReader in(saved);
  const std::string_view of_other = in.text();
  if (other_ != nullptr) other_->restore_absences(of_other);
  while (!in.done()) {
    const auto field = std::ranges::find(fields_, in.text(), &FieldRecord::name);
    const std::string source(in.text());
    const Absence absence{in.integer(), std::string(in.text())};
    if (field == fields_.end() || !field->is_watched()) continue;
    (source.empty() ? field->overall : field->by_source[source]) = absence;
  }
}

void Survey::assume_seen(const std::vector<std::string>& names) {
  // A ledger of format 1 has one list for both sides.
  if (other_ != nullptr && std::ranges::count(names, "") == 0) other_->assume_seen(names);
  Survey* side = this;
  for (size_t index = 0; index < names.size() && side != nullptr; ++index) {
    if (names[index].empty()) {
      side = other_;
      continue;
    }
    const size_t zero = names[index].find('\0');
    const auto field =
        std::ranges::find(side->fields_, names[index].substr(0, zero), &FieldRecord::name);
    if (field == side->fields_.end()) continue;
    field->is_seen |= zero == std::string::npos;
    if (zero != std::string::npos)
      field->conventions.try_emplace(static_cast<Convention::Kind>(names[index].at(zero + 1)),
                                     names[index].substr(zero + 2));
  }
  // It matters only for as long as the amount has not been seen.
  if (fields_[0].is_seen) source_without_amount_ = "the input of earlier runs";
}

}  // namespace wmark
