#include "job/backfill_sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "input/sources/intake.hpp"

namespace wmark {
namespace {

// The event times for which the backfill recounted every window. Near the ends of `range`, an event
// also belongs to hopping windows that extend outside it.
TimeRange wholly_counted(const Windowing& windowing, TimeRange range) {
  const Time from = windowing.last_holding(range.from - 1).end;
  return {from, std::max(from, windowing.first_after(range.to).start)};
}

// Finds which events of a corrected file were already counted from its earlier versions.
class VersionMatch {
 public:
  explicit VersionMatch(std::vector<TimeProfile> versions) {
    for (const TimeProfile& version : versions) width_ = std::max(width_, version.width());
    std::set<std::pair<Time, uint32_t>> seen;  // Two versions may both have the same events.
    for (TimeProfile& version : versions) {
      version.widen_to(width_);
      for (const auto& [start, hash] : version.buckets()) {
        if (seen.emplace(start, hash).second) buckets_[start].missing += hash;
      }
    }
  }

  void add(Time time, uint64_t hash, int64_t offset, bool is_recounted) {
    const auto found = buckets_.find(floor_to(time, width_));
    if (found == buckets_.end() || found->second.complete_at > 0) return;
    Bucket& bucket = found->second;
    bucket.has_others |= !is_recounted;
    bucket.missing -= static_cast<uint32_t>(hash);
    if (bucket.missing == 0) bucket.complete_at = offset + 1;
  }

  void write_to(BackfilledEvents& events) const {
    for (const auto& [start, bucket] : buckets_) {
      if (bucket.complete_at > 0) {
        events.set(start, start + width_, bucket.complete_at);
      } else if (bucket.has_others) {
        events.set(start, start + width_, BackfilledEvents::kInDoubt);
      }
    }
  }

 private:
  struct Bucket {
    uint32_t missing = 0;     // Sum of the hashes of counted events not yet seen in the file.
    int64_t complete_at = 0;  // The offset at which `missing` reached 0; later events are new.
    bool has_others = false;  // Has events outside the backfill's range.
  };

  Duration width_ = kSecond;
  std::map<Time, Bucket> buckets_;
};

class BackfillAccounts {
 public:
  BackfillAccounts(FileOptions options, TimeRange range, Time newest, const Notify& notify)
      : options_(std::move(options)), range_(range), newest_(newest), notify_(notify) {}

  void account_for(const InputOptions& input) {
    for (const ListedFile& file : intake_.list(input.sources, input.outputs).files()) {
      if (!file.stamp.is_regular && !file.table) continue;
      try {
        if (const auto source = open_source(file, options_)) account_for(*source);
      } catch (const FileChanged&) {
        throw Error(ErrorKind::failure, file.path + " changed during the backfill; run it again");
      }
    }
  }

  // A user who corrects one file may forget that the job's other files have events in the range.
  void check_none_is_left_out() {
    for (const auto& [id, file] : intake_.counted().all()) {
      if (!has_version_ || given_.contains(id) || file.is_replaced ||
          !file.times.has_any_in(range_.from, range_.to))
        continue;
      if (!options_.system->stamp(file.path).is_regular) continue;
      throw Error(ErrorKind::usage,
                  file.path +
                      " also gave events in or near that range, which the recount would "
                      "leave out; give it too, or --yes if these files hold all that should count");
    }
  }

 private:
  // Calls `visit` with the time, hash and offset of each event from the file's offset on.
  template <typename Visit>
  void read_rest(const StableSource& source, CountedFile& file, const Visit& visit) const {
    TrackedReader reader(source, options_, file, nullptr);
    while (reader.advance() == FileReader::State::ready) {
      const Batch& batch = reader.current().batch;
      for (size_t row = 0; row < batch.size(); ++row) {
        if (!reader.is_backfilled(row))
          visit(batch.event_time[row], reader.hash_of(row), reader.offset_of(batch.records[row]));
      }
    }
  }

  void account_for(const StableSource& source) {
    LineMatches matches;
    const Inspection inspection = intake_.inspector().inspect(source, matches);
    const Evidence& evidence = inspection.evidence;
    const Ruling ruling = rule_on(evidence);
    std::vector<uint64_t> versions;
    for (const Comparison& original : evidence.originals) {
      if (&original == ruling.base || may_be_version_of(evidence, original))
        versions.push_back(original.id);
    }
    given_.insert(versions.begin(), versions.end());
    if (ruling.kind == Ruling::Kind::is_counted || evidence.size == 0) return;
    const bool is_version = ruling.kind != Ruling::Kind::is_new &&
                            ruling.kind != Ruling::Kind::continues &&
                            (ruling.original != ruling.base || ruling.base->extends_last_line);
    if (!is_version) versions.clear();
    CountedFile& file = intake_.take_in(source, inspection, is_version ? nullptr : ruling.base);
    given_.insert(file.id);
    has_version_ |= !versions.empty();
    CountedFile read = file;
    const BackfilledEvents before = file.backfilled;
    if (is_version) {
      match_versions(source, versions, read, file.backfilled);
    } else {
      read_rest(source, read, [](Time, uint64_t, int64_t) {});
    }
    file.backfilled.set(range_.from, range_.to, read.content.size());
    note_accounted_events(source, file, before);
    file.content = read.content;
    file.seen_size = file.content.size();
    intake_.mark_replaced(evidence, file.id, true);
    intake_.counted().set_note(file.path, std::nullopt);
    if (const std::string doubt = file.backfilled.doubt(); !doubt.empty()) {
      notify_(
          fmt::format("the events of {} {} also differ from those that were counted, so `wm run` "
                      "will not read it until they are backfilled too, or passed over",
                      source.name, doubt));
    }
    intake_.counted().save(file);
  }

  void match_versions(const StableSource& source, const std::vector<uint64_t>& versions,
                      CountedFile& read, BackfilledEvents& events) {
    std::vector<TimeProfile> profiles;
    bool lacks_profile = false;
    for (const uint64_t id : versions) {
      CountedFile& version = intake_.counted().at(id);
      profiles.push_back(version.times);
      lacks_profile |= version.is_from_format_1;
      // Within the range, the backfill's events now replace this version's.
      version.times.erase(range_.from, range_.to);
      intake_.counted().save(version);
    }
    VersionMatch match(std::move(profiles));
    TimeRange unknown{kNever, kNoTime};
    read_rest(source, read, [&](Time time, uint64_t hash, int64_t offset) {
      const bool is_recounted = range_.from <= time && time < range_.to;
      match.add(time, hash, offset, is_recounted);
      if (lacks_profile && !is_recounted && time <= newest_)
        unknown = {std::min(unknown.from, time), std::max(unknown.to, time + 1)};
    });
    match.write_to(events);
    if (unknown.from < unknown.to) events.set(unknown.from, unknown.to, BackfilledEvents::kInDoubt);
  }

  // Records the events that `wm run` will now skip, as if it had read them.
  void note_accounted_events(const StableSource& source, CountedFile& file,
                             const BackfilledEvents& before) const {
    CountedFile read = file;
    read.backfilled = before;
    read_rest(source, read, [&](Time time, uint64_t hash, int64_t offset) {
      if (!file.backfilled.has(time, offset)) return;
      file.add_event(time, hash);
      ++file.records_passed_over;
    });
  }

  FileOptions options_;
  TimeRange range_;
  Time newest_;
  const Notify& notify_;
  std::set<uint64_t> given_;  // Counted files of which the backfill was given some version.
  bool has_version_ = false;
  Intake intake_{options_, notify_, true};
};

}  // namespace

std::vector<SourcePosition> positions_after(const BackfillJob& job, const Ledger& ledger,
                                            Time newest, const Notify& notify) {
  SourceHistory history(ledger.sources());
  FileOptions options = job.input.files;
  options.history = &history;
  const TimeRange range = wholly_counted(Windowing(ledger.shape().windows), job.range);
  BackfillAccounts accounts(options, range, newest, notify);
  accounts.account_for(job.input);
  if (!job.may_empty_windows && !job.is_dry_run) accounts.check_none_is_left_out();
  return history.take_changes();
}

}  // namespace wmark
