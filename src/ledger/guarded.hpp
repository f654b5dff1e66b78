#pragma once

#include <string>
#include <string_view>

#include "core/checksum.hpp"
#include "core/digits.hpp"
#include "ledger/sqlite.hpp"

// SQLite does not check the bytes inside a value, so every blob ends with its own checksum.
namespace wmark {

[[nodiscard]] inline std::string guarded(std::string bytes) {
  const uint64_t sum = checksum(bytes);
  return bytes.append(reinterpret_cast<const char*>(&sum), sizeof sum);
}

[[nodiscard]] inline std::string_view unguarded(std::string_view blob, const Database& database,
                                                std::string_view what) {
  const std::string_view bytes = blob.substr(0, blob.size() - sizeof(uint64_t));
  if (blob.size() < sizeof(uint64_t) || load_word(bytes.data() + bytes.size()) != checksum(bytes)) {
    database.throw_damaged(std::string(what) + " fails its checksum");
  }
  return bytes;
}

}  // namespace wmark
