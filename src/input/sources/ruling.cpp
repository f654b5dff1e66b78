#include "input/sources/ruling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace wmark {
namespace {

using Kinship = Comparison::Kinship;
using Start = Comparison::Start;
using Kind = Ruling::Kind;

bool is_own(const Comparison& original) { return original.kinship >= Kinship::same_name; }
bool is_only_banner(const Comparison& original) {
  return original.samples > 0 && original.few_lines <= kMostBannerLines;
}

// Where the path gives the group, two shops may well send the same rows.
bool is_another_group(const Comparison& original) {
  return original.is_told_apart && original.kinship == Kinship::unrelated && original.is_present;
}

// Equal lines may be chance, unless they are distinctive, come in a row, or make up half of a file.
// With a base, which the file continues, they are only among the lines that it adds to that.
bool shares_many(const Evidence& file, const Comparison& original,
                 const Comparison* base = nullptr) {
  const size_t banner = std::min(original.common_first_lines, kMostBannerLines);
  const auto is_many = [&](Comparison::Overlap overlap, size_t samples) {
    const size_t telling = file.has_distinctive_lines ? overlap.lines : overlap.in_sequence;
    if (base != nullptr) return telling > kMostBannerLines + banner;
    if (overlap.lines < 2 || overlap.lines <= banner) return false;
    return telling > kMostBannerLines || (overlap.lines > 2 && telling >= 2) ||
           overlap.lines * 2 >= samples;
  };
  if (base == nullptr && original.common_first_lines > kMostBannerLines) return true;
  if (base == nullptr && original.samples == 0) return original.has_same_first_record;
  const bool is_tiny = file.few_lines <= kMostBannerLines + 1;
  return is_many(original.shared, is_tiny ? file.few_lines : original.samples) ||
         is_many(original.found, file.samples);
}

// Of an original whose counted bytes the file holds: whether it is the same sequence of records.
bool is_continued(const Evidence& file, const Comparison& original) {
  if (original.kinship == Kinship::same_file) return true;
  if (original.is_in_other_partition) return false;
  if (original.kinship == Kinship::unrelated && original.is_told_apart) return false;
  if (file.size <= original.size) return true;
  if (is_only_banner(original)) {
    if (original.goes_on_alike) return true;
    if (original.kinship == Kinship::unrelated) return false;
    if (original.has_all_of_file) return true;
    // Once a log has been rotated, the one that follows it is another, even under the same banner.
    if (!original.is_rotation_of) return !original.was_renamed && !original.is_replaced;
    return !(original.was_renamed && original.is_intact);
  }
  // No copy is ahead of a log that is still being written.
  return original.kinship != Kinship::unrelated || !original.is_growing || original.has_all_of_file;
}

Ruling unsure(const Comparison& original, const std::string& reason) {
  return {Kind::is_unsure, &original, reason};
}

Ruling copy_of(const Evidence& file, const Comparison& original) {
  return {Kind::is_counted, &original,
          fmt::format("{} begins like {} and has nothing more, so it is a copy", file.name,
                      original.name)};
}

Ruling after(const Evidence& file, const Comparison& original) {
  return {Kind::waits_its_turn, &original,
          fmt::format("{} begins like {}, which is read first", file.name, original.name)};
}

std::string describe_change(const Evidence& file) {
  return file.name + " has changed in the part that was already counted";
}

// The file is the start of the original. Returns nothing if it is a different file all the same.
std::optional<Ruling> rule_on_shorter(const Evidence& file, const Comparison& original) {
  const bool has_only_banner = file.few_lines <= kMostBannerLines;
  const auto wait_or_doubt = [&](const std::string& finding) {
    return file.is_abandoned
               ? unsure(original, finding)
               : Ruling{Kind::waits, &original, finding + ", so it waits for the rest"};
  };
  if (takes_place_of(original)) {
    if (has_only_banner && original.is_rotated && file.is_still) return std::nullopt;
    return wait_or_doubt(file.name + " is shorter than the part that was already counted");
  }
  const std::string finding = fmt::format(
      "{} begins like {}, which was already counted, but is shorter", file.name, original.name);
  if (original.kinship == Kinship::unrelated) {
    if (original.is_told_apart || original.is_in_other_partition) return unsure(original, finding);
    if (has_only_banner && original.samples > 0) {
      if (file.is_still) return std::nullopt;
      return Ruling{Kind::waits, &original, finding + ", so it waits for more"};
    }
  }
  if (file.size > original.counted_size)
    return original.is_being_read ? after(file, original) : wait_or_doubt(finding);
  // Rotation copies a log while it grows, and may have emptied it before the two could be compared.
  const bool is_rotated_copy = original.is_rotation_of && original.samples > 0;
  if (original.is_short_for_sure || is_rotated_copy) return copy_of(file, original);
  return wait_or_doubt(finding);
}

// The file stands where the original did, and does not hold its counted bytes.
std::optional<Ruling> rule_on_successor(const Evidence& file, const Comparison& original) {
  const bool shares_banner = original.has_same_first_record || original.common_first_lines > 0;
  const bool shares_more =
      original.shared.lines > original.common_first_lines || shares_many(file, original);
  if (original.is_rotated && !shares_many(file, original)) return std::nullopt;
  if (file.dedupes && shares_more && !shares_banner) return std::nullopt;  // A sliding export.
  if (!shares_banner && !shares_more &&
      (original.is_moved || (file.follows && !original.repeats_times))) {
    return std::nullopt;
  }
  return unsure(original, describe_change(file));
}

// `base` is the one that the file continues, if any.
std::optional<Ruling> rule_on_overlap(const Evidence& file, const Comparison& original,
                                      const Comparison* base) {
  if (original.has_vanished && (original.repeats_times || original.samples == 0)) {
    return unsure(original, fmt::format("{} may replace {}, which was already counted and is gone",
                                        file.name, original.name));
  }
  if (original.may_be_converted && base == nullptr && !file.dedupes) {
    return unsure(original,
                  fmt::format("{} may be {}, which was already counted, in another format",
                              file.name, original.name));
  }
  if (original.is_undecided && base == nullptr) {
    return Ruling{Kind::waits, &original,
                  fmt::format("{} begins like {}, so it waits to see how that goes on", file.name,
                              original.name)};
  }
  const bool begins_alike = original.has_same_first_record;
  if (original.start == Start::holds_all && base == nullptr &&
      (!is_only_banner(original) || !(original.is_intact || original.is_rotated ||
                                      (original.is_replaced && original.is_present)))) {
    return unsure(original,
                  fmt::format("{} begins with all of {}, which was already counted, but may be "
                              "another source",
                              file.name, original.name));
  }
  if (original.repeats_times && original.kinship != Kinship::unrelated && !file.is_table &&
      base == nullptr && !original.is_rotated && !original.is_rotation_of &&
      !original.is_replaced && !file.dedupes && !shares_many(file, original)) {
    return unsure(original,
                  fmt::format("{} begins at the same event times as {}, which was already counted",
                              file.name, original.name));
  }
  // Format 1 may have counted one sequence under two names, to different lengths.
  const bool may_be_further =
      original.samples == 0 && begins_alike && (base == nullptr || original.size > base->size);
  if (!may_be_further && !shares_many(file, original, base)) return std::nullopt;
  if (begins_alike && (base == nullptr || may_be_further)) {
    return unsure(original, fmt::format("{} begins like {}, which was already counted, but then "
                                        "differs",
                                        file.name, original.name));
  }
  // Exports that overlap are what --dedupe is for.
  if (file.dedupes) return std::nullopt;
  const bool is_too_late = base != nullptr && base->counted_size > 0 && is_own(*base);
  return unsure(
      original,
      fmt::format(
          "{} shares many records with {}, which was already counted{}", file.name, original.name,
          is_too_late ? ", and those among its own counted records may have counted twice" : ""));
}

Ruling rule_on_continuation(const Evidence& file, const Comparison& original) {
  if (!original.doubt.empty()) {
    return unsure(original, fmt::format("{} was backfilled, but its events {} also differ from "
                                        "those that were counted",
                                        file.name, original.doubt));
  }
  if (original.extends_last_line) {
    return unsure(original, fmt::format("the last line of {} was counted without a line break, and "
                                        "has grown since{}",
                                        original.name, is_own(original) ? "" : " in " + file.name));
  }
  if (original.is_being_read) return after(file, original);
  const bool is_elsewhere = original.is_present && original.kinship != Kinship::same_file;
  if (file.size <= original.counted_size && is_elsewhere) return copy_of(file, original);
  if (original.has_all_of_file) return after(file, original);
  return {Kind::continues, &original};
}

// `originals` are all but the base, the closest kin first.
Ruling rule_given_base(const Evidence& file, const Comparison* base,
                       const std::vector<const Comparison*>& originals) {
  const bool has_more = base == nullptr || file.size > base->counted_size;
  const bool is_at_home = base != nullptr && is_own(*base) && base->size > 0;
  for (const Comparison* original : originals) {
    if (is_at_home && original->samples > 0) continue;
    std::optional<Ruling> ruling;
    if (original->start == Start::falls_short &&
        (base == nullptr || file.size > base->size || takes_place_of(*original))) {
      ruling = rule_on_shorter(file, *original);
    } else if (takes_place_of(*original) && original->start == Start::differs && !is_at_home &&
               (base == nullptr || original->has_same_first_record || original->shared.lines > 0)) {
      ruling = rule_on_successor(file, *original);
    }
    if (ruling) return *ruling;
  }
  for (const Comparison* original : originals) {
    if (!has_more) break;
    if (auto ruling =
            rule_on_overlap(file, *original, base != nullptr && base->size > 0 ? base : nullptr))
      return *ruling;
  }
  return base != nullptr ? rule_on_continuation(file, *base) : Ruling{Kind::is_new};
}

}  // namespace

bool takes_place_of(const Comparison& original) {
  return is_own(original) && !original.is_replaced;
}

bool may_be_version_of(const Evidence& file, const Comparison& original) {
  if (is_another_group(original)) return false;
  return takes_place_of(original) || shares_many(file, original) ||
         rule_on_overlap(file, original, nullptr).has_value();
}

Ruling rule_on(const Evidence& file) {
  std::vector<const Comparison*> originals;
  const Comparison* base = nullptr;  // The longest that the file continues.
  for (const Comparison& original : file.originals) {
    if (is_another_group(original)) continue;
    // The engine itself knows a backfill's events when they come again from elsewhere.
    if (original.size > 0 && (!original.is_only_backfilled || takes_place_of(original)))
      originals.push_back(&original);
    if (original.start != Start::holds_all || !is_continued(file, original)) continue;
    if (base == nullptr ||
        std::pair(original.size, original.kinship) > std::pair(base->size, base->kinship)) {
      base = &original;
    }
  }
  if (base == nullptr && file.size == 0) return {Kind::is_new};  // With nothing to read.
  std::ranges::stable_sort(originals, std::greater{}, &Comparison::kinship);
  std::erase(originals, base);

  Ruling ruling = rule_given_base(file, base, originals);
  ruling.base = base;
  return ruling;
}

}  // namespace wmark
