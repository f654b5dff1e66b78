#include "support/random.hpp"

namespace wmark::test {

bool is_sanitized() { return WMARK_SANITIZED != 0; }

}  // namespace wmark::test
