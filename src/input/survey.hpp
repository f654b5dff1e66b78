#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/batch.hpp"
#include "core/error.hpp"
#include "input/projection.hpp"

namespace wmark {

// Thrown when one source conflicts with the others, before the batch at fault is taken. A live job
// sets that source aside and goes on.
class SourceRefused : public Error {
 public:
  explicit SourceRefused(const std::string& message) : Error(ErrorKind::bad_data, message) {}
};

// Notices what no single record shows: fields that never come or that vanish, a lost arrival
// order, a second currency, and numbers that are no epoch times.
class Survey {
 public:
  Survey(const Projection& projection, Notify notify);

  // Makes this survey's reports and saved state cover a join's other side too.
  void include(Survey& other) { other_ = &other; }

  // For input that may never end: makes `note_fields` throw once a named field is clearly missing,
  // without waiting for `check_fields`.
  void judge_as_it_comes();

  // Called before any of the batch is taken. `names` are those of some record, and are needed only
  // if a field is absent. Throws if only some CSV files or tables have the amount: in a live job,
  // SourceRefused.
  void note_fields(const Batch& batch, const std::vector<bool>& present,
                   const std::vector<std::string>& names, bool is_table = false);

  // Called before `note_fields`. Throws SourceRefused for a second currency or decimal mark, and
  // for false epoch times in a batch that `leads` its source.
  void note_findings(const Batch& batch, bool leads);
  // Says how many local times since the last call were in an hour that came twice, if any were.
  void tell_of_ambiguous_times();
  [[nodiscard]] bool has_seen_events() const { return fields_[0].is_seen; }

  // `newest` is the greatest ingest time that its cursor has had before the batch. `is_sorted` says
  // that the batch itself is known to be in order.
  void note_order(const Batch& batch, Time& newest, bool is_sorted = false);

  // True until `note_fields` has been given some record's field names, for messages.
  [[nodiscard]] bool lacks_sample() const;

  // A sentence if events have come and a field that the user named was in none of them so far.
  [[nodiscard]] std::optional<std::string> missing_field() const;
  // A sentence for each field that some events had, and the recent ones of any source lack.
  [[nodiscard]] std::vector<std::string> vanished_fields() const;

  // At the end of input. Throws if a field that the user named was in no event.
  void check_fields();

  // Says where ingest times first went back; empty if they never did.
  [[nodiscard]] const std::string& disorder() const {
    return disorder_.empty() && other_ != nullptr ? other_->disorder() : disorder_;
  }

  // For a job that resumes: the fields that its earlier runs saw, with an empty name between a
  // join's two sides, and where those have been absent since. Each of a field's conventions
  // is listed too: its name, a zero byte, the kind and the sign.
  [[nodiscard]] std::vector<std::string> fields_seen() const;
  void assume_seen(const std::vector<std::string>& names);
  [[nodiscard]] std::string save_absences() const;
  void restore_absences(std::string_view saved);

 private:
  // The last events in a row that lack a field.
  struct Absence {
    int64_t events = 0;
    std::string near_name;  // What they have in its place, if anything.

    // The field is taken to be gone, and not just sparse.
    [[nodiscard]] bool is_clear() const { return events >= 1000 || !near_name.empty(); }
  };

  struct FieldRecord {
    std::string name;
    bool is_required = false;  // The user named it, and did not declare it optional.
    bool is_amount = false;    // The default amount matters too, although it need not be there.
    bool is_seen = false;
    bool has_told_vanishing = false;
    std::map<Convention::Kind, std::string> conventions;
    Absence overall;  // Across sources, since each file may be too short to show a change.
    std::map<std::string, Absence, std::less<>> by_source;

    [[nodiscard]] bool is_watched() const { return is_required || is_amount; }
  };

  void check_amount_column(const Batch& batch, const std::vector<bool>& present,
                           const std::vector<std::string>& names);
  void note_absence(FieldRecord& field, const Batch& batch, size_t events,
                    const std::vector<std::string>& names);
  [[nodiscard]] static std::optional<std::string> describe_vanishing(const FieldRecord& field);
  [[nodiscard]] const std::string* name_near(const std::string& wanted,
                                             const std::vector<std::string>& names) const;
  [[nodiscard]] std::string describe_absence(const FieldRecord& field) const;
  void tell_of_no_amount(const FieldRecord& amount);

  const Projection& projection_;
  Notify notify_;
  Survey* other_ = nullptr;
  bool judges_as_it_comes_ = false;
  bool has_told_of_no_amount_ = false;
  bool has_small_times_ = false;  // The input counts seconds from zero, as simulations do.
  int64_t ambiguous_times_ = 0;
  Duration next_telling_ = 0;
  std::vector<FieldRecord> fields_;
  std::vector<std::string> sample_names_;
  std::string source_without_amount_;
  std::string disorder_;
};

}  // namespace wmark
