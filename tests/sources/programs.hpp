#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sources/simulated_files.hpp"
#include "support/random.hpp"

// The programs that write, rotate, copy and edit a simulated job's files, a system call at a time.
namespace wmark::test {

// What all of them share. Each line has an id of its own, but for the banner.
struct World {
  SimulatedFiles& files;
  Random& random;
  int64_t lines = 0;
  int64_t banners = 0;
  bool has_edits = false;
  std::map<std::string, std::string> unpacked;  // The text in each archive.
  std::vector<std::string> log;                 // For the report of a failure.

  [[nodiscard]] std::string next_line(bool is_csv = false);
};

inline constexpr std::string_view kBannerId = "started";

class Program {
 public:
  explicit Program(World& world) : world_(world), files_(world.files), random_(world.random) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  virtual ~Program() = default;

  // Makes one call of the task in hand, or chooses the next task.
  virtual void step();
  // Completes that task, and closes its files.
  virtual void finish();

 protected:
  virtual void choose_task() = 0;
  void then(const std::string& what, std::function<void()> call);
  // Opens a file and writes it in pieces, the first of which has at least `first_piece` bytes.
  void then_write(const std::string& path, const std::function<std::string()>& content,
                  bool is_new_file, size_t first_piece = 1);
  void then_gzip(const std::string& path);

  World& world_;
  SimulatedFiles& files_;
  Random& random_;

 private:
  // Each returns whether it is done.
  std::deque<std::function<bool()>> calls_;
};

// A service and logrotate.
class Logger : public Program {
 public:
  Logger(World& world, std::string path);
  void step() override;
  void finish() override;

 private:
  enum class Mode { create, copytruncate, copy };

  [[nodiscard]] bool truncates() const { return mode_ == Mode::copytruncate; }
  void choose_task() override;
  void open_log();
  void write_some();

  std::string path_;
  Mode mode_;
  bool has_dates_;
  bool compresses_;
  bool delays_compression_;
  bool appends_;  // Otherwise it keeps its own offset.
  bool has_banner_;
  SimulatedFiles::Handle file_;
  size_t offset_ = 0;
  std::string unwritten_;
  std::vector<std::string> rotated_;  // The newest last.
};

// Exports that are delivered, delivered again, copied, compressed and, with `edits`, changed.
class Exporter : public Program {
 public:
  Exporter(World& world, std::string stem, bool edits)
      : Program(world), stem_(std::move(stem)), is_csv_(random_.one_in(2)), edits_(edits) {}

 private:
  void choose_task() override;
  [[nodiscard]] std::string next_name();
  void deliver(const std::string& path, const std::string& text, size_t first_piece = 1);
  void edit();

  std::string stem_;
  bool is_csv_;
  bool edits_;
  int names_ = 0;
  std::string path_;  // Of the latest export, unless that is finished with.
  std::string text_;
};

}  // namespace wmark::test
