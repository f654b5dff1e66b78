#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "output/output.hpp"

namespace wmark {

// A file that takes its name only at `commit`, so a command that fails or is killed leaves an
// earlier file as it was. A pipe or a device cannot be replaced, and is written directly.
class WholeFile {
 public:
  explicit WholeFile(std::string path);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  [[nodiscard]] Output& out() { return *out_; }
  void commit();

 private:
  [[nodiscard]] Descriptor open_draft();
  [[nodiscard]] std::string action() const { return "cannot write " + path_; }

  std::string path_;
  std::filesystem::path target_;  // With links followed. Empty if it is written directly.
  std::filesystem::path draft_;   // A hidden name beside the target.
  bool draft_has_name_ = false;
  int descriptor_ = -1;  // Owned by `out_`.
  std::optional<Output> out_;
};

}  // namespace wmark
