#pragma once

#include <string>
#include <vector>

#include "core/batch.hpp"
#include "core/error.hpp"
#include "input/projection.hpp"

namespace wmark {

// Notices what no single record shows: fields that nothing has, and a lost arrival order.
class Survey {
 public:
  Survey(const Projection& projection, Notify notify);

  // What follows then also speaks for a join's other side.
  void include(Survey& other) { other_ = &other; }

  // `names` are those of some record, and are needed only if a field is absent.
  void note_fields(const Batch& batch, const std::vector<bool>& present,
                   const std::vector<std::string>& names);

  // `newest` is the greatest ingest time that came before the batch in its sequence.
  void note_order(const Batch& batch, Time& newest);

  [[nodiscard]] bool lacks_sample() const { return sample_names_.empty(); }
  [[nodiscard]] bool lacks_named_field() const;  // So far.

  // Throws if a field that the user named was in no event.
  void check_fields() const;

  // Says where ingest times first went back; empty if they never did.
  [[nodiscard]] const std::string& disorder() const {
    return disorder_.empty() && other_ != nullptr ? other_->disorder() : disorder_;
  }

  // For a job that resumes: the fields that its earlier runs saw.
  [[nodiscard]] std::vector<std::string> fields_seen() const;
  void assume_seen(const std::vector<std::string>& names);

 private:
  const Projection& projection_;
  Notify notify_;
  Survey* other_ = nullptr;
  std::vector<Field> fields_;
  std::vector<bool> seen_;
  std::vector<std::string> sample_names_;
  std::string disorder_;
};

}  // namespace wmark
