#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <utility>

#include "input/bytes/byte_source.hpp"

// Turns Arrow's failures into exceptions.
namespace wmark {

template <typename Fault = InputFault>
void check(const arrow::Status& status) {
  if (!status.ok()) throw Fault(status.message());
}

template <typename Fault = InputFault, typename T>
T checked(arrow::Result<T> result) {
  check<Fault>(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace wmark
