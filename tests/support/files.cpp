#include "support/files.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "core/error.hpp"

namespace wmark::test {
namespace {

void put_in_file(const std::string& path, std::string_view content, std::ios::openmode mode) {
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  std::ofstream file(path, mode | std::ios::binary);
  if (!(file << content).flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

void write_file(const std::string& path, std::string_view content) {
  put_in_file(path, content, std::ios::trunc);
}

void append_file(const std::string& path, std::string_view content) {
  put_in_file(path, content, std::ios::app);
}

TempFolder::TempFolder() : path_(std::filesystem::temp_directory_path() / "wmark-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw_system_error("cannot make " + path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempFolder::path(std::string_view name) const {
  return path_ + '/' + std::string(name);
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the folder.
std::string TempFolder::write(std::string_view name, std::string_view content) {
  write_file(path(name), content);
  return path(name);
}

std::string source_path(std::string_view name) { return WMARK_SOURCE_DIR "/" + std::string(name); }

std::string shared_path(std::string_view name) {
  const char* folder = std::getenv("WMARK_SHARED");
  return (folder != nullptr ? folder : source_path("../shared")) + '/' + std::string(name);
}

bool has_shared(std::string_view name) {
  if (std::filesystem::exists(shared_path(name))) return true;
  std::cout << "Skipped for want of " << shared_path(name) << '\n';
  return false;
}

}  // namespace wmark::test
