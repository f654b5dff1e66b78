#include "support/random.hpp"

namespace wmark::test {

bool is_sanitized() { return sizeof WMARK_SANITIZE > 1; }

}  // namespace wmark::test
