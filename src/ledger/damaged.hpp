#pragma once

#include <string>

#include "core/error.hpp"

namespace wmark {

// The file is a ledger, but does not hold what was written to it.
class LedgerDamaged : public Error {
 public:
  LedgerDamaged(const std::string& path, const std::string& what)
      : Error(ErrorKind::failure, path + " is damaged or was edited: " + what) {}
};

}  // namespace wmark
