#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "input/sources/inspector.hpp"
#include "input/sources/tracked_reader.hpp"

namespace wmark {

// What is remembered of a followed file from one look to the next, so that a log that has merely
// grown is not compared from its start each time.
struct FileTrail {
  std::shared_ptr<FileSnapshot> snapshot;  // From which `id` was last read.
  uint64_t id = 0;
  uint64_t waits_for = 0;  // The id of a CountedFile that must be read first.
  SourceStart start;
  Time verified_at = 0;  // When all of its counted bytes were last compared.
  LineMatches matches;
};

struct Admission {
  enum class Outcome {
    read,
    is_up_to_date,  // It is no copy, but has nothing new for now.
    is_left_out,    // A copy, or passed over.
    waits,
    waits_its_turn,
    is_held_back,
    is_absent,
  };

  Outcome outcome = Outcome::is_absent;
  std::string reason;
  FileStamp stamp;              // The outcome holds while the file has this stamp,
  Time look_again_at = kNever;  // and until then.
  StableSource source;          // These three are for reading it.
  uint64_t id = 0;
  bool is_verified = true;
};

// Decides what to read of each file in a job that has a history. It gets Evidence from the
// Inspector and a Ruling from `rule_on`, applies --rotated and --pass-over, and records the result.
class Intake {
 public:
  Intake(const FileOptions& options, Notify notify, bool reads_in_step);

  const SourceListing& list(const std::vector<InputSource>& sources,
                            const std::vector<std::string>& outputs);

  // `file` is given if it is open already. A file that is no input throws an Error, and one that
  // changes meanwhile FileChanged. After the outcome `read`, `begin_reading` must follow.
  Admission admit(const ListedFile& listed, FileTrail& trail,
                  std::shared_ptr<RegularFile> file = {});
  // `options` may differ from the job's in block size.
  [[nodiscard]] std::unique_ptr<TrackedReader> begin_reading(const Admission& admission,
                                                             const FileOptions& options);
  // For a reader that has reached its end. Returns a sentence if its last line was left to wait.
  std::string finish_reading(const Admission& admission, const FileReader& reader);

  // For a file whose reading stopped at damage, so that `losses` does not report it if the user
  // then mends or removes it.
  void expect_no_more(uint64_t id);

  // Records what keeps a file from being read. Returns false if the user has said to pass over it.
  bool note_problem(const std::string& path, const std::string& problem);
  // A sentence for each file that went away before all that it held had been read.
  [[nodiscard]] std::vector<std::string> losses();

  [[nodiscard]] int64_t new_copies() const { return new_copies_; }  // Found by this run.
  [[nodiscard]] CountedFiles& counted() { return counted_; }
  [[nodiscard]] const Inspector& inspector() const { return inspector_; }

  // Returns the CountedFile for reading the source: that of `base`, which it continues, or a new
  // one.
  CountedFile& take_in(const StableSource& source, const Inspection& inspection,
                       const Comparison* base);
  // Marks as replaced the originals whose path `kept` has taken and, with `replaces_vanished`, the
  // tables that are gone from their folder.
  void mark_replaced(const Evidence& evidence, uint64_t kept, bool replaces_vanished);

  // Whether it is a rotated file that is still to be judged, and may be a copy of the live log.
  [[nodiscard]] bool begins_like_its_log(const ListedFile& listed);

 private:
  std::optional<Admission> recall(const ListedFile& listed, const FileStamp& stamp);
  const CountedFile* grown_from(const FileTrail& trail, RegularFile& file,
                                const StableSource& source);
  Inspection inspect(Admission& admission, FileTrail& trail, RegularFile* file);
  Admission act(const ListedFile& listed, Admission admission, const Inspection& inspection);
  Admission leave_unread(Admission admission, const Inspection& inspection, const Ruling& ruling);
  Admission note(Admission admission, FileNote::Kind kind, const std::string& reason);
  Admission await_turn(Admission admission, const Comparison& original, const std::string& reason);
  void upgrade_listed_files();
  void upgrade(const StableSource& source, const Evidence& evidence, CountedFile& file);
  [[nodiscard]] bool is_passed_over(const std::string& path) const;
  [[nodiscard]] std::string advice_on(const std::string& name, const Ruling& ruling) const;

  const FileOptions& options_;
  Notify notify_;
  CountedFiles counted_;
  SourceListing listing_;
  Inspector inspector_;
  bool has_listed_ = false;
  int64_t new_copies_ = 0;
};

}  // namespace wmark
