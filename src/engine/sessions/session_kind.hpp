#pragma once

#include <memory>

#include "engine/operator_kind.hpp"

namespace wmark {

[[nodiscard]] std::unique_ptr<OperatorKind> make_session_kind(const JobShape& shape);

}  // namespace wmark
