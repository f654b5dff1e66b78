#include "input/sources/intake.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "input/formats/detect.hpp"
#include "input/sources/file_names.hpp"

namespace wmark {
namespace {

using enum Admission::Outcome;

// A change within the same tick of the kernel's clock leaves a file's stamp as it was.
constexpr Duration kStampTick = 20 * kMillisecond;

bool is_stamp_final(const FileSnapshot& file) {
  return std::abs(file.taken_at() - file.stamp().changed_ns / 1000) > kStampTick;
}

// A file is compared from its start once a second for each megabyte, at most, which keeps that to a
// thousandth of a core.
Duration time_between_comparisons(const FileStamp& stamp) { return stamp.size; }

void move_to(const StableSource& source, CountedFile& file) {
  const std::string path = path_of(source);
  // What a log gains by rotation still belongs to it, under @file too.
  const bool is_rotated = source.file && !file.label.empty() &&
                          !name_before_rotation(path).empty() &&
                          name_before_rotation(absolute_path(file.label)).empty() &&
                          are_related_names(path, absolute_path(file.label));
  if (!is_rotated) file.label = source.name;
  file.was_renamed |=
      is_rotated && path != file.path && file.stamp.is_same_file(source.file->stamp());
  file.path = path;
  file.stamp = source.file ? source.file->stamp() : FileStamp();
  file.is_read_whole = file.is_replaced = false;
}

}  // namespace

Intake::Intake(const FileOptions& options, Notify notify, bool reads_in_step)
    : options_(options),
      notify_(std::move(notify)),
      counted_(*options.history, options.side),
      inspector_(options, counted_, listing_, reads_in_step) {}

const SourceListing& Intake::list(const std::vector<InputSource>& sources,
                                  const std::vector<std::string>& outputs) {
  listing_ = SourceListing(sources, outputs, options_, counted_);
  if (!std::exchange(has_listed_, true)) upgrade_listed_files();
  return listing_;
}

Admission Intake::admit(const ListedFile& listed, FileTrail& trail,
                        std::shared_ptr<RegularFile> file) {
  if (listed.stamp.is_regular) {
    if (auto known = recall(listed, file ? file->stamp() : options_.system->stamp(listed.path)))
      return *known;
    if (!file) file = options_.system->open(listed.path);
    if (!file) return {};
  }
  Admission admission;
  try {
    admission.source = *open_source(listed, options_, file);
    if (file) admission.stamp = admission.source.file->stamp();
    const Inspection inspection = inspect(admission, trail, file.get());
    admission = act(listed, admission, inspection);
  } catch (const InputFault& fault) {
    // An archive or a JSON array is cut short for as long as it is being written.
    if (!admission.source.may_grow || !admission.source.file->has_writer())
      throw DamagedSource(listed.path, fault);
    return note(std::move(admission), FileNote::Kind::waiting,
                fmt::format("{}: {}; it waits until it changes", listed.path, fault.what()));
  }
  if (admission.outcome == read || admission.outcome == is_up_to_date) {
    trail.snapshot = admission.source.file;
    trail.id = admission.id;
  }
  if (admission.outcome == waits_its_turn) trail.waits_for = admission.id;
  // Lines that --rotated or --pass-over has settled must not count as overlap at the next
  // inspection.
  if (options_.rotated || !options_.pass_over.empty()) trail.matches.clear();
  return admission;
}

bool Intake::begins_like_its_log(const ListedFile& listed) {
  if (!listed.is_rotated || recall(listed, listed.stamp)) return false;
  const ListedFile* log = listing_.find(name_before_rotation(absolute_path(listed.path)));
  if (log == nullptr) return false;
  bool is_alike = false;
  try_other_file([&] {
    const auto copy = open_source(listed.path, options_);
    const auto live = open_source(log->path, options_);
    if (!copy || !live || copy->open_table) return;
    LineMatches unused;
    const Extent start = scan_content(*copy, options_, {}, 0, nullptr, unused).content.extent();
    is_alike = holds(probe(*live, options_, {start.size}), start);
  });
  return is_alike;
}

Inspection Intake::inspect(Admission& admission, FileTrail& trail, RegularFile* file) {
  StableSource& source = admission.source;
  if (source.open_table && options_.follow) {
    throw Error(ErrorKind::usage,
                source.name + " is a table, which does not grow, so not --follow");
  }
  const CountedFile* own = file != nullptr ? grown_from(trail, *file, source) : nullptr;
  trail.snapshot.reset();
  if (own != nullptr) source.padding = trail.start.padding;
  Inspection inspection = own != nullptr
                              ? inspector_.inspect_growth(source, *own, trail.start, trail.matches)
                              : inspector_.inspect(source, trail.matches);
  trail.start = inspection.start;
  source.padding = inspection.start.padding;
  if (!source.file) return inspection;

  // Otherwise a finite job reads a damaged array as far as it can, and so names the line.
  const SourceStart& start = inspection.start;
  if (!inspection.scan.fault.empty() &&
      (start.is_archive || (start.is_array && (options_.follow || source.file->has_writer())))) {
    throw InputFault(inspection.scan.fault);
  }
  if (own == nullptr) trail.verified_at = source.file->taken_at();
  admission.is_verified =
      own == nullptr && is_stamp_final(*source.file) && !inspection.scan.has_unfinished_line;
  if (!admission.is_verified)
    admission.look_again_at = trail.verified_at + time_between_comparisons(admission.stamp);
  return inspection;
}

// A file that has not changed since it was dealt with is not opened.
std::optional<Admission> Intake::recall(const ListedFile& listed, const FileStamp& stamp) {
  const std::string path = absolute_path(listed.path);
  for (const uint64_t id : counted_.last_found_at(path, stamp)) {
    const CountedFile& file = counted_.at(id);
    if (file.is_read_whole && file.stamp == stamp)
      return Admission{.outcome = file.path == path ? is_up_to_date : is_left_out, .stamp = stamp};
  }
  const auto noted = counted_.notes().find(path);
  if (noted == counted_.notes().end() || !stamp.is_regular || noted->second.stamp != stamp)
    return std::nullopt;
  if (noted->second.kind == FileNote::Kind::passed_over && !listed.rotated_since)
    return std::nullopt;
  return Admission{is_left_out, noted->second.reason, stamp};
}

const CountedFile* Intake::grown_from(const FileTrail& trail, RegularFile& file,
                                      const StableSource& source) {
  const FileSnapshot* before = trail.snapshot.get();
  // The last line of a still file has been counted as it was, and may be what grew.
  if (before == nullptr || before->is_still() || !counted_.has(trail.id)) return nullptr;
  const CountedFile& own = counted_.at(trail.id);
  const FileStamp& stamp = source.file->stamp();
  const bool is_due =
      source.file->taken_at() >= trail.verified_at + time_between_comparisons(stamp);
  const bool has_grown = own.stamp == before->stamp() && own.content.has_samples() &&
                         stamp.is_same_file(own.stamp) && stamp.size > own.stamp.size;
  return !is_due && has_grown && before->is_start_of(file) ? &own : nullptr;
}

Admission Intake::act(const ListedFile& listed, Admission admission, const Inspection& inspection) {
  using Kind = Ruling::Kind;
  const StableSource& source = admission.source;
  const Ruling ruling = rule_on(inspection.evidence);
  const bool is_old =
      listed.rotated_since && admission.stamp.modified_ns / 1000 <= *listed.rotated_since;
  if (is_old && ruling.base == nullptr && ruling.kind != Kind::is_counted)
    return note(std::move(admission), FileNote::Kind::passed_over,
                source.name + " was rotated away before the job began");
  // logrotate gives an archive the time of its content only once it has written it.
  if (listed.rotated_since && ruling.kind == Kind::is_new && inspection.start.is_archive &&
      source.may_grow) {
    return note(std::move(admission), FileNote::Kind::waiting,
                source.name + " has only just been compressed, so it waits");
  }
  if (ruling.kind == Kind::is_new && options_.follow && !inspection.start.first_problem.empty() &&
      !options_.rotated && !counted_.all().empty()) {
    throw Error(ErrorKind::bad_data,
                source.name + " has no event: " + inspection.start.first_problem);
  }

  const bool is_unsure = ruling.kind == Kind::is_unsure;
  const bool passes_over = is_unsure && is_passed_over(source.name);
  const bool is_settled_as_new =
      is_unsure && !passes_over && options_.rotated && ruling.may_be_new();
  if (ruling.kind != Kind::is_new && ruling.kind != Kind::continues && !passes_over &&
      !is_settled_as_new)
    return leave_unread(std::move(admission), inspection, ruling);
  if (ruling.base != nullptr && ruling.base->is_being_read)
    return await_turn(std::move(admission), *ruling.base, ruling.reason);

  if (!source.file && ruling.base != nullptr &&
      inspection.evidence.size <= ruling.base->counted_size)
    notify_(source.name + " has been counted already");
  CountedFile& file = take_in(source, inspection, ruling.base);
  admission.id = file.id;
  if (inspection.evidence.size > 0) mark_replaced(inspection.evidence, file.id, is_settled_as_new);
  if (passes_over) {
    CountedFile passed = file;
    passed.backfilled = {};
    pass_through(source, options_, passed, kWholeFile);
    passed.records_passed_over += std::exchange(passed.records, file.records) - file.records;
    counted_.save(file = passed);
    notify_(ruling.reason + "; what it holds now is taken as counted");
  } else if (is_settled_as_new) {
    notify_(ruling.reason + "; it is taken as rotated, and read");
  }
  if (options_.follow && !is_unsure && ruling.base == nullptr && inspection.evidence.size > 0 &&
      std::ranges::any_of(inspection.evidence.originals, takes_place_of)) {
    notify_(source.name + " has been rotated, and is read from its start");
  }
  // Otherwise messages give the present path, since the user has to find the file to mend it.
  const std::vector<Field> fields = options_.read.projection.fields();
  if (options_.follow || index_of(fields, kFileField) < fields.size())
    admission.source.name = file.label;
  file.seen_size = inspection.evidence.size;
  if (file.content.few_lines() <= kMostBannerLines) file.seen_content = inspection.scan.content;
  // Finding the end of an archive again would mean unpacking it again.
  if (inspection.start.is_archive && ruling.base != nullptr && file.seen_size <= file.offset) {
    file.is_read_whole = admission.is_verified;
    counted_.set_note(file.path, std::nullopt);
    counted_.save(file);
    admission.outcome = is_up_to_date;
    return admission;
  }
  counted_.begin_reading(file, inspection.scan.content);
  admission.outcome = read;
  return admission;
}

CountedFile& Intake::take_in(const StableSource& source, const Inspection& inspection,
                             const Comparison* base) {
  CountedFile* file = base != nullptr ? &counted_.at(base->id) : nullptr;
  if (file == nullptr) {
    file = &counted_.add({.first_path = std::string(without_archive_suffix(path_of(source))),
                          .is_table = static_cast<bool>(source.open_table)});
  } else if (file->is_from_format_1) {
    upgrade(source, inspection.evidence, *file);
  }
  if (base != nullptr && base->kinship != Comparison::Kinship::same_file)
    file->remember_end(file->content.extent());
  file->fingerprint = inspection.start.fingerprint;
  move_to(source, *file);
  return *file;
}

void Intake::mark_replaced(const Evidence& evidence, uint64_t kept, bool replaces_vanished) {
  for (const Comparison& original : evidence.originals) {
    if (original.id == kept || !counted_.has(original.id)) continue;
    // Nothing was counted of one that stopped a job at its first record, and was then mended.
    if (takes_place_of(original) && original.size == 0 && !options_.follow) {
      counted_.remove(original.id);
      continue;
    }
    // One that was renamed is found again by its inode.
    if ((takes_place_of(original) && !original.is_present) ||
        (original.has_vanished && replaces_vanished)) {
      counted_.at(original.id).is_replaced = true;
      counted_.save(counted_.at(original.id));
    }
  }
}

Admission Intake::leave_unread(Admission admission, const Inspection& inspection,
                               const Ruling& ruling) {
  const StableSource& source = admission.source;
  switch (ruling.kind) {
    case Ruling::Kind::waits:
      return note(std::move(admission), FileNote::Kind::waiting, ruling.reason);
    case Ruling::Kind::waits_its_turn:
      return await_turn(std::move(admission), *ruling.original, ruling.reason);
    case Ruling::Kind::is_unsure: {
      const std::string reason = ruling.reason + "; " + advice_on(source.name, ruling);
      return note(std::move(admission), FileNote::Kind::held_back, reason);
    }
    default: break;
  }
  const Comparison& original = *ruling.original;
  mark_replaced(inspection.evidence, original.id, false);
  if (!source.file) {
    notify_(source.name + " has been counted already");
    admission.outcome = is_left_out;
    return admission;
  }
  if (ruling.base == nullptr) {
    CountedFile& file = counted_.at(original.id);
    file.remember_end(inspection.scan.content.extent());
    counted_.save(file);
  }
  return note(std::move(admission), FileNote::Kind::copy, ruling.reason);
}

Admission Intake::note(Admission admission, FileNote::Kind kind, const std::string& reason) {
  admission.outcome = kind == FileNote::Kind::held_back ? is_held_back
                      : kind == FileNote::Kind::waiting ? waits
                                                        : is_left_out;
  admission.reason = reason;
  if (!admission.source.file) return admission;
  FileNote note{kind, reason};
  if (admission.outcome == is_left_out && admission.is_verified) {
    note.stamp = admission.stamp;
  } else {
    // What happens to other files, or the mere passing of time, may settle it.
    admission.look_again_at = options_.system->now() + time_between_comparisons(admission.stamp);
  }
  const bool is_news = counted_.set_note(path_of(admission.source), note);
  new_copies_ += is_news && kind == FileNote::Kind::copy ? 1 : 0;
  if (options_.follow ? is_news : admission.outcome == waits) notify_(reason);
  return admission;
}

Admission Intake::await_turn(Admission admission, const Comparison& original,
                             const std::string& reason) {
  if (admission.source.file)
    counted_.set_note(path_of(admission.source), FileNote{FileNote::Kind::waiting, reason});
  admission.outcome = waits_its_turn;
  admission.id = original.id;
  return admission;
}

std::unique_ptr<TrackedReader> Intake::begin_reading(const Admission& admission,
                                                     const FileOptions& options) {
  CountedFile& file = counted_.at(admission.id);
  try {
    return std::make_unique<TrackedReader>(admission.source, options, file, &counted_);
  } catch (...) {
    counted_.end_reading(file);
    throw;
  }
}

std::string Intake::finish_reading(const Admission& admission, const FileReader& reader) {
  CountedFile& file = counted_.at(admission.id);
  const std::string& last = reader.unfinished();
  file.is_read_whole = admission.is_verified && last.empty();
  if (trim(last).empty()) {
    counted_.set_note(file.path, std::nullopt);
    return "";
  }
  // Until it has a whole line, nothing could tell it from the file that it will become.
  if (file.content.has_samples()) file.seen_size = file.offset + std::ssize(last);
  std::string problem =
      reader.place() + (last.contains('\n')
                            ? ": a quote has not been closed"
                            : ": the last line has no line break and may be unfinished");
  const auto noted = counted_.notes().find(file.path);
  if (noted == counted_.notes().end() || !noted->second.reason.starts_with(problem))
    counted_.set_note(file.path, FileNote{FileNote::Kind::waiting, problem});
  return problem;
}

}  // namespace wmark
