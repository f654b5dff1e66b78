#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cli/command.hpp"

// Runs a command over an input that is cut into consecutive pieces, which different machines read.
//
// Without silence or --dedupe, an event's fate depends on the events before it only through the
// watermark's state. So each piece is first outlined; the outlines, in order, give the state in
// which each piece starts; and then the pieces are read independently. Every step is a function of
// its arguments, so it can be tried again. `words` are the command's, with the piece as its source,
// and the strings in between are opaque.
namespace wmark {

using Words = std::vector<std::string>;

// Throws a usage error, with the reason, if the command cannot be spread.
void check_spreadable(const Words& words, Console& console);

[[nodiscard]] std::string outline_piece(const Words& words, Console& console);
[[nodiscard]] std::vector<std::string> starts_of_pieces(const Words& words,
                                                        const std::vector<std::string>& outlines,
                                                        Console& console);

// For the audit commands and tune. What tune loses where depends on the lateness that it chooses,
// so it takes two rounds: the first, with kNever, finds that lateness.
[[nodiscard]] std::string tally_piece(const Words& words, const std::string& start,
                                      Duration chosen_lateness, Console& console);
// Prints what the command would have. `next` gives each tally, and then an empty one.
void print_tallies(const Words& words, const std::function<std::string()>& next, Console& console);

// For run. Events go, each with its watermark, to buckets that share no window of any group.
struct Parcel {
  int64_t bucket = 0;
  std::string events;
};
[[nodiscard]] std::vector<Parcel> scatter_piece(const Words& words, const std::string& start,
                                                size_t buckets, Console& console);
// Prints a bucket's seals, and one correction for each window and group that changed after its
// seal. `next` gives the bucket's parcels in arrival order, and then an empty one.
void print_bucket(const Words& words, const std::function<std::string()>& next, Console& console);

}  // namespace wmark
