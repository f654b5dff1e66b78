#pragma once

#include <optional>
#include <string>

#include "ledger/ledger.hpp"

// What each kind of output keeps in a ledger's OutputPosition.
namespace wmark {

struct FileOutputPosition {
  std::string path;  // Absolute.
  int64_t last_sequence = 0;
  int64_t inode = 0;
  int64_t length = 0;  // The bytes that were durable at the commit.

  [[nodiscard]] OutputPosition saved() const { return {path, last_sequence, {inode, length}}; }
  [[nodiscard]] static std::optional<FileOutputPosition> find(const Ledger& ledger,
                                                              const std::string& path);
};

struct TopicOutputPosition {
  std::string topic;
  int64_t last_sequence = 0;
  // A random number that tells this ledger's transactions from those of any other. The job's first
  // commit records it, before anything is sent.
  int64_t publisher_id = 0;
  uint64_t digest = 0;  // Of the rows through `last_sequence`.

  [[nodiscard]] OutputPosition saved() const;
  [[nodiscard]] static std::optional<TopicOutputPosition> find(const Ledger& ledger,
                                                               const std::string& topic);
};

}  // namespace wmark
