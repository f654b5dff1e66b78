#pragma once

#include <functional>
#include <span>
#include <string>

#include "audit/stream_facts.hpp"
#include "core/error.hpp"

namespace wmark {

struct AuditJob;
struct AuditTally;
struct Events;
struct Watermark;

// Takes events in arrival order, each with the watermark that the events before it made.
using AuditConsumer = std::function<void(const Events&, std::span<const Watermark>)>;

// What a job may ask of the program that runs it.
struct Environment {
  Notify notify = [](const std::string&) {};
  // Shows a line that the next one replaces. An empty one clears it.
  std::function<void(const std::string&)> show_progress;
  // Asked between batches. It may also throw.
  std::function<bool()> wants_stop = [] { return false; };
  // If set, it is called in place of an audit's reading.
  std::function<StreamFacts(const AuditJob&, const AuditConsumer&, const AuditTally&)> divert_audit;

  // For work that cannot stop in good order before its input ends.
  void throw_if_stopped() const {
    if (wants_stop()) throw Error(ErrorKind::failure, "interrupted");
  }
};

}  // namespace wmark
