#include "input/survey.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace wmark {

Survey::Survey(const Projection& projection, Notify notify)
    : projection_(projection),
      notify_(std::move(notify)),
      fields_(projection.fields()),
      seen_(fields_.size()) {}

void Survey::note_fields(const Batch& /*batch*/, const std::vector<bool>& present,
                         const std::vector<std::string>& names) {
  for (size_t field = 0; field < seen_.size(); ++field)
    seen_[field] = seen_[field] || present[field];
  if (sample_names_.empty()) sample_names_ = names;
}

void Survey::note_order(const Batch& batch, Time& newest) {
  if (projection_.ingest == Need::unused || !disorder_.empty()) return;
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

bool Survey::lacks_named_field() const {
  for (size_t field = 0; field < fields_.size(); ++field) {
    if (!seen_[field] && !fields_[field].is_default) return true;
  }
  return other_ != nullptr && other_->lacks_named_field();
}

void Survey::check_fields() const {
  if (other_ != nullptr) other_->check_fields();
  if (!seen_[0]) return;  // There were no events.
  for (size_t field = 0; field < fields_.size(); ++field) {
    if (seen_[field] || sample_names_.empty()) continue;
    const std::string absence =
        fmt::format("no event has the field {}; {}", in_quotes(fields_[field].name),
                    list_fields(sample_names_));
    if (!fields_[field].is_default) throw Error(ErrorKind::bad_data, absence);
    if (!projection_.numbers.empty() && projection_.numbers[0].is_expected &&
        projection_.numbers[0].field.name == fields_[field].name) {
      notify_("amounts are 0, since " + absence + "; name one with --amount");
    }
  }
}

std::vector<std::string> Survey::fields_seen() const {
  auto names = other_ != nullptr ? other_->fields_seen() : std::vector<std::string>();
  for (size_t field = 0; field < fields_.size(); ++field) {
    if (seen_[field]) names.push_back(fields_[field].name);
  }
  return names;
}

void Survey::assume_seen(const std::vector<std::string>& names) {
  if (other_ != nullptr) other_->assume_seen(names);
  for (const std::string& name : names) {
    if (const size_t field = index_of(fields_, name); field < seen_.size()) seen_[field] = true;
  }
}

}  // namespace wmark
