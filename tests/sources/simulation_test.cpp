#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "input/input.hpp"
#include "sources/programs.hpp"

namespace wmark::test {
namespace {

// Reads as `wm run --ledger` does, live or from cron, and counts ids in place of windows.
class SimulatedJob : public InputListener {
 public:
  SimulatedJob(World& world, const std::vector<std::string>& sources, bool follows)
      : world_(world) {
    options_.sources = sources_at(sources);
    options_.checks_order = false;
    options_.passes_starved = options_.files.follow = follows;
    options_.files_are_partitions = world.random.one_in(3);
    options_.files.system = &world.files;
    options_.files.may_grow = true;
    options_.files.read.block_bytes = world.random.pick<size_t>({64, 500, 4000});
    options_.files.read.projection.add_key({"id"});
  }
  ~SimulatedJob() override { kill(); }

  // Returns false once a run from cron has ended.
  bool step() {
    if (++steps_ > 100'000) throw std::runtime_error("the job never comes to rest");
    try {
      if (!input_) start();
      if (input_->pump(*this, 0)) return true;
      refusal_.clear();
      commit();
    } catch (const SourceRefused& refusal) {
      refusal_ = refusal.what();
      commit();
    } catch (const Error& error) {
      // A named log is absent for a moment as it is rotated, and an archive may be half written.
      if (options_.files.follow) throw;
      refusal_ = error.what();
    }
    world_.log.push_back("job ends " + refusal_);
    kill();
    return false;
  }

  void catch_up() {
    for (int idle = 0; idle < 2;) {
      const int64_t before = events_;
      world_.files.pass_time(3 * kSecond);
      for (int quiet = 0; quiet < 4;) {
        const int64_t at_step = events_;
        if (!step()) break;
        quiet = events_ == at_step && options_.files.follow ? quiet + 1 : 0;
      }
      idle = events_ == before ? idle + 1 : 0;
    }
    commit();
  }

  void commit() {
    if (!input_ || !input_->save_positions()) return;
    for (const SourcePosition& position : history_->take_changes()) {
      ledger_.erase({position.key.name, position.key.number});
      if (!position.is_forgotten())
        ledger_[{position.key.name, position.key.number}] = position.bytes;
    }
    for (const std::string& id : std::exchange(uncommitted_, {})) ++counts[id];
    world_.log.emplace_back("job commits");
  }

  void kill() {
    input_.reset();
    uncommitted_.clear();
  }

  [[nodiscard]] std::vector<std::string> held_back() const {
    if (!refusal_.empty()) return {refusal_};
    return input_ ? input_->held_back() : std::vector<std::string>();
  }
  [[nodiscard]] bool follows() const { return options_.files.follow; }

  std::map<std::string, int64_t> counts;

 private:
  void start() {
    world_.log.emplace_back("job starts");
    std::vector<SourcePosition> positions;
    positions.reserve(ledger_.size());
    for (const auto& [key, bytes] : ledger_) positions.push_back(restore_position(bytes));
    options_.files.history = &history_.emplace(positions);
    input_.emplace(options_,
                   [this](const std::string& text) { world_.log.push_back("wm: " + text); });
  }

  void on_events(const Events& events, size_t /*side*/) override {
    for (size_t row = events.begin; row < events.end; ++row, ++events_)
      uncommitted_.emplace_back(events.batch->keys[0][row].text());
    world_.log.push_back(fmt::format("job reads {} to {} of {}",
                                     events.batch->keys[0][events.begin].text(),
                                     uncommitted_.back(), events.batch->source));
  }
  void on_bad_record(const Batch& batch, const BadRecord& bad) override {
    uncommitted_.emplace_back("bad record");
    world_.log.push_back("job skips " + batch.place_of(bad.record));
  }

  World& world_;
  InputOptions options_;
  std::map<std::pair<std::string, uint64_t>, std::string> ledger_;
  std::optional<SourceHistory> history_;
  std::optional<Input> input_;
  std::vector<std::string> uncommitted_;
  std::string refusal_;
  int64_t events_ = 0;
  int64_t steps_ = 0;
};

// The ids of a file's whole lines. An archive that is half written has none.
std::vector<std::string> ids_in(const World& world, const std::string& path) {
  std::string_view text = world.files.find(path)->bytes;
  if (path.ends_with(".gz")) {
    const auto found = world.unpacked.find(std::string(text));
    text = found != world.unpacked.end() ? std::string_view(found->second) : "";
  }
  // A last line with no line break is readable only then.
  const bool is_still =
      world.files.now() - world.files.find(path)->stamp.modified_ns / 1000 > 5 * kMinute;
  std::vector<std::string> ids;
  for (size_t at = 0; (at = text.find('e', at)) != std::string_view::npos; ++at) {
    const size_t end = text.find_first_not_of("0123456789", at + 1);
    const size_t line_end = text.find_first_of("}\n", at);
    if (end > at + 1 &&
        (line_end != std::string_view::npos || (is_still && end != std::string_view::npos)))
      ids.emplace_back(text.substr(at, end - at));
  }
  return ids;
}

class Simulation {
 public:
  explicit Simulation(int seed)
      : random_(seed),
        files_({.tells_birth = !random_.one_in(4),
                .tells_writers = !random_.one_in(4),
                .most_open_files = random_.pick<size_t>({1, 100, 100})}) {
    const bool names_log = random_.one_in(6);
    programs_.push_back(std::make_unique<Logger>(world_, "/mnt/a/app.log"));
    if (random_.one_in(2)) programs_.push_back(std::make_unique<Logger>(world_, "/mnt/b/app.log"));
    if (random_.one_in(2))
      programs_.push_back(std::make_unique<Exporter>(world_, "/mnt/b/export", random_.one_in(2)));
    job_.emplace(world_,
                 std::vector<std::string>{names_log ? "/mnt/a/app.log" : "/mnt/a", "/mnt/b"},
                 !random_.one_in(3));
    // A log's older forms are not among the sources until the job has seen it.
    while (names_log && ids_in(world_, "/mnt/a/app.log").empty()) programs_[0]->step();
    if (names_log) catch_up();
  }

  void run() {
    const size_t busyness = random_.pick<size_t>({8, 40, 1000});
    const size_t slowness = random_.pick<size_t>({2, 4, 20});
    files_.before_call = [&] {
      if (is_interleaving_ && steps_left_ > 0 && random_.one_in(busyness)) step_a_program();
    };
    while (steps_left_ > 0) {
      if (!random_.one_in(slowness)) {
        step_a_program();
        continue;
      }
      is_interleaving_ = true;
      for (size_t steps = 1 + random_.below(4); steps > 0 && job_->step();) --steps;
      is_interleaving_ = false;
      if (random_.one_in(3)) job_->commit();
      if (random_.one_in(12)) job_->kill();
      if (random_.one_in(20)) catch_up();
    }
    for (const auto& program : programs_) program->finish();
    files_.pass_time(10 * kMinute);
    catch_up();
    files_.before_call = [] {};
  }

  // Returns what is wrong, or "".
  [[nodiscard]] std::string check() {
    const std::vector<std::string> held = job_->held_back();
    for (const auto& [id, count] : job_->counts) {
      if (id == "bad record" || count > (id == kBannerId ? world_.banners : 1))
        return fmt::format("{} was counted {} times", id, count);
    }
    if (!job_->follows() && !held.empty()) return "";  // It counts nothing after a refusal.
    if (job_->counts[std::string(kBannerId)] < world_.banners) return "a banner was lost";
    for (const auto& [id, paths] : readable_) {
      const auto is_held = [&](const std::string& path) {
        return std::ranges::any_of(held, [&](const auto& text) {
          return text.starts_with(path.substr(0, path.rfind(".gz")));
        });
      };
      if (job_->counts[id] == 0 && std::ranges::none_of(paths, is_held)) return id + " was lost";
    }
    return "";
  }

  // Returns a sentence about a file that is held back although it was neither edited nor destroyed.
  [[nodiscard]] std::string false_alarm() const {
    const auto is_counted = [](const auto& id) { return id.second > 0 && id.first != kBannerId; };
    const bool lacks_lines = std::ranges::count_if(job_->counts, is_counted) < world_.lines;
    for (const std::string& sentence : job_->held_back()) {
      const bool is_loss = lacks_lines && sentence.contains("app.log was cut short");
      const bool is_edit = world_.has_edits && sentence.contains("export");
      if (!is_loss && !is_edit) return sentence;
    }
    return "";
  }

  [[nodiscard]] std::string story() const { return fmt::format("{}", fmt::join(world_.log, "\n")); }

 private:
  void step_a_program() {
    --steps_left_;
    files_.pass_time(random_.pick<Duration>({0, 0, kMillisecond, 50 * kMillisecond, kSecond / 4}));
    programs_[random_.below(programs_.size())]->step();
  }

  // Whatever is there when the job has had its time must be counted, even if it is destroyed later.
  void catch_up() {
    world_.log.emplace_back("job catches up");
    job_->catch_up();
    if (!job_->follows() && !job_->held_back().empty()) return;
    for (const char* folder : {"/mnt/a", "/mnt/b"}) {
      for (const std::string& path : files_.list(folder, {}).files) {
        for (const std::string& id : ids_in(world_, path)) readable_[id].insert(path);
      }
    }
  }

  Random random_;
  SimulatedFiles files_;
  World world_{files_, random_};
  std::vector<std::unique_ptr<Program>> programs_;
  std::optional<SimulatedJob> job_;
  std::map<std::string, std::set<std::string>> readable_;  // With the files that had each.
  int steps_left_ = 120;
  bool is_interleaving_ = false;
};

// WMARK_SEEDS=FIRST-LAST runs other seeds. A single one that fails tells its whole story.
TEST(Simulation, EachLineCountsOnceOrIsHeldBack) {
  const char* const chosen = std::getenv("WMARK_SEEDS");
  const std::string range = chosen != nullptr ? chosen : fmt::format("1-{}", scaled(1000));
  const int first = std::stoi(range);
  const int last = std::stoi(range.substr(range.find('-') + 1));
  std::vector<std::string> false_alarms;
  for (int seed = first; seed <= last; ++seed) {
    Simulation simulation(seed);
    EXPECT_NO_THROW(simulation.run());
    EXPECT_EQ(simulation.check(), "")
        << "seed " << seed << (first == last ? "\n" + simulation.story() : "");
    if (const std::string alarm = simulation.false_alarm(); !alarm.empty())
      false_alarms.push_back(fmt::format("seed {}: {}", seed, alarm));
  }
  // Holding everything back would pass too. A few alarms are right, where a race left no evidence.
  EXPECT_LE(std::ssize(false_alarms), (last - first + 1) / 200)
      << fmt::format("{}", fmt::join(false_alarms, "\n"));
  RecordProperty("false_alarms", static_cast<int>(false_alarms.size()));
}

}  // namespace
}  // namespace wmark::test
