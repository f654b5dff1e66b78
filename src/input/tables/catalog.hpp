#pragma once

#include <memory>
#include <optional>
#include <string>

#include "input/tables/memory_table.hpp"

// Finds the table that a source's name stands for.
namespace wmark {

// While it lives, commands on this thread take `name` for this table. Like a pipe, it is read once.
class MountedTable {
 public:
  MountedTable(std::string name, std::unique_ptr<TableSource> table);
  MountedTable(const MountedTable&) = delete;
  MountedTable& operator=(const MountedTable&) = delete;
  ~MountedTable();

  // Null if nothing is mounted under the name.
  [[nodiscard]] static std::shared_ptr<MemoryTable> find(const std::string& name);

 private:
  std::string name_;
  std::shared_ptr<MemoryTable> table_;
};

inline constexpr size_t kTableSignatureBytes = 8;

// These judge a regular file by its first bytes.
[[nodiscard]] std::optional<TableFormat> table_format_in(std::string_view head);
[[nodiscard]] std::optional<TableFormat> table_format_of(const std::string& path);

// By default this loads the module that links Apache Arrow, so only such files pay for its start.
[[nodiscard]] std::unique_ptr<TableSource> open_table_file(const std::string& path,
                                                           TableFormat format);
// For a host that has an Arrow of its own. It comes before any reading.
void set_table_opener(TableOpener opener);

}  // namespace wmark
