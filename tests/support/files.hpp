#pragma once

#include <string>
#include <string_view>

namespace wmark::test {

[[nodiscard]] std::string read_file(const std::string& path);
// Makes the folders on the way.
void write_file(const std::string& path, std::string_view content);
void append_file(const std::string& path, std::string_view content);

// A new, empty folder, removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path(std::string_view name) const;
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view content);
  [[nodiscard]] std::string read(std::string_view name) const { return read_file(path(name)); }

 private:
  std::string path_;
};

// A path within the repository.
[[nodiscard]] std::string source_path(std::string_view name = "");

// A path within the optional folder of real data: $WMARK_SHARED, or ../shared.
[[nodiscard]] std::string shared_path(std::string_view name);
// Says so on stdout if it is missing.
[[nodiscard]] bool has_shared(std::string_view name);

}  // namespace wmark::test

#define SKIP_WITHOUT_SHARED(name) \
  if (!::wmark::test::has_shared(name)) GTEST_SKIP()
