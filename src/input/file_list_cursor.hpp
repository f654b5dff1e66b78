#pragma once

#include <deque>
#include <vector>

#include "input/file_cursor.hpp"
#include "input/sources/intake.hpp"

namespace wmark {

// Reads files to their ends, one after another. With an intake it reads only what is new, and
// throws SourceRefused at a file that may or may not have been counted before.
class FileListCursor : public FileCursor {
 public:
  // Files that must wait for another to be read are added to `postponed`, if that is given.
  FileListCursor(std::deque<ListedFile> files, CursorContext context, Intake* intake,
                 std::vector<ListedFile>* postponed)
      : FileCursor(std::move(context)),
        files_(std::move(files)),
        intake_(intake),
        postponed_(postponed) {}

  State refill(InputListener& listener) override;

 private:
  State open_file(InputListener& listener) override;
  State admit_file(InputListener& listener);
  State at_end_of_file(InputListener& listener) override;
  State leave_file(InputListener& listener, bool is_source);

  std::deque<ListedFile> files_;  // The first is the one being read.
  Intake* intake_;
  std::vector<ListedFile>* postponed_;
  std::optional<Admission> admission_;
  int changes_ = 0;  // How often the first file has been rewritten while being read.
};

}  // namespace wmark
