#include "core/error.hpp"

#include <cerrno>
#include <system_error>

namespace wmark {

void throw_system_error(std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(ErrorKind::failure, std::string(action) + ": " + cause);
}

void throw_no_such_file(const std::string& path) {
  throw Error(ErrorKind::not_found, path + ": no such file");
}

}  // namespace wmark
