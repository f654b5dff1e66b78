#pragma once

#include <memory>
#include <string>
#include <vector>

#include "input/tables/memory_table.hpp"

namespace wmark {

// One of a job's sources: a location, or a table that the calling program hands over.
struct InputSource {
  // A path, `-` for stdin, or a kafka:// address.
  InputSource(std::string location);  // NOLINT(google-explicit-constructor)
  // `label` stands for the table in messages, under @file and in a ledger's history.
  InputSource(std::string label, std::unique_ptr<TableSource> rows);

  [[nodiscard]] bool is_topic() const;
  // Whether it is a pipe, a terminal or the like, so that reading can wait for a writer.
  [[nodiscard]] bool is_pipe() const;
  // Whether it is a pipe or stdin, and so has no name that --follow could watch.
  [[nodiscard]] bool is_stream() const;

  std::string name;                    // The location, or the table's label.
  std::shared_ptr<MemoryTable> table;  // Null for a location. Copies of the source share it.
};

[[nodiscard]] std::vector<InputSource> sources_at(const std::vector<std::string>& locations);
[[nodiscard]] std::vector<std::string> names_of(const std::vector<InputSource>& sources);
[[nodiscard]] bool has_pipe(const std::vector<InputSource>& sources);

}  // namespace wmark
