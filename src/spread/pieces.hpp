#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "commands/commands.hpp"

// Runs a command over an input that is cut into consecutive pieces, which different machines read.
//
// Without idle timeouts or --dedupe, an event's verdict depends on earlier events only through the
// watermark's state. So each piece is first outlined; the outlines, in order, give each piece's
// starting state; and then the pieces are read independently. Every step is a pure function, so it
// can be retried. A request's source is the piece, and the strings passed between steps are opaque.
namespace wmark {

// How the command reads its input and moves its watermark. Throws a usage error for a request that
// is not one of the audit commands, tune or run.
[[nodiscard]] AuditJob reading_of(const Request& request);

[[nodiscard]] std::string outline_piece(const AuditJob& job, const Environment& environment);
[[nodiscard]] std::vector<std::string> starts_of_pieces(AuditJob job,
                                                        const std::vector<std::string>& outlines,
                                                        const Notify& notify);

// For the audit commands and tune. Tune's losses per window and cohort depend on the chosen
// lateness, so it takes two passes. The first, with `chosen_lateness` kNever, finds that lateness.
[[nodiscard]] std::string tally_piece(const AuditRequest& request, const std::string& start,
                                      Duration chosen_lateness, const Environment& environment);
// The result that one machine would have had. `next` gives each tally, and then an empty one.
[[nodiscard]] AuditResult merge_tallies(const AuditRequest& request,
                                        const std::function<std::string()>& next,
                                        const Notify& notify);

// For `run`. Events are shuffled, with their watermarks, into buckets such that each window of a
// group is in one bucket.
struct Parcel {
  int64_t bucket = 0;
  std::string events;
};
[[nodiscard]] std::vector<Parcel> scatter_piece(const StreamJob& job, const std::string& start,
                                                size_t buckets, const Environment& environment);
// Prints a bucket's seals, and one correction for each window and group that changed after its
// seal. `next` gives the bucket's parcels in arrival order, and then an empty one.
void print_bucket(StreamJob job, const std::function<std::string()>& next, Output& out);

}  // namespace wmark
