#include "sources/programs.hpp"

#include <fmt/format.h>

#include "support/rows.hpp"

namespace wmark::test {

std::string World::next_line(bool is_csv) {
  ++lines;
  return is_csv ? fmt::format("e{0},{0},1\n", lines)
                : fmt::format("{{\"id\":\"e{0}\",\"event_time\":{0},\"amount\":1}}\n", lines);
}

void Program::step() {
  if (calls_.empty()) {
    choose_task();
  } else if (calls_.front()()) {
    calls_.pop_front();
  }
}

void Program::finish() {
  while (!calls_.empty()) Program::step();
}

void Program::then(const std::string& what, std::function<void()> call) {
  calls_.emplace_back([this, what, call = std::move(call)] {
    world_.log.push_back(what);
    call();
    return true;
  });
}

void Program::then_write(const std::string& path, const std::function<std::string()>& content,
                         bool is_new_file, size_t first_piece) {
  const auto file = std::make_shared<SimulatedFiles::Handle>();
  then("open " + path, [=, this] {
    *file = is_new_file ? files_.create(path) : files_.reopen(path);
    files_.truncate(*file);
  });
  calls_.emplace_back([=, this] {
    const std::string whole = content();
    const size_t written = (*file)->bytes.size();
    if (written >= whole.size()) return true;
    files_.append(*file, whole.substr(written, (written == 0 ? first_piece : 1) +
                                                   random_.below(whole.size())));
    world_.log.push_back(fmt::format("write {} to {}", path, (*file)->bytes.size()));
    return false;
  });
  then("close " + path, [file] { SimulatedFiles::close(std::exchange(*file, nullptr)); });
}

void Program::then_gzip(const std::string& path) {
  const auto pack = [this, path] {
    const std::string& text = files_.find(path)->bytes;
    return world_.unpacked.emplace(gzipped(text), text).first->first;
  };
  then_write(path + ".gz", pack, true);
  then("remove " + path, [this, path] { files_.remove(path); });
}

Logger::Logger(World& world, std::string path)
    : Program(world),
      path_(std::move(path)),
      mode_(random_.pick(
          {Mode::create, Mode::create, Mode::copytruncate, Mode::copytruncate, Mode::copy})),
      has_dates_(random_.one_in(3)),
      compresses_(random_.one_in(2)),
      delays_compression_(random_.one_in(2)),
      appends_(!random_.one_in(3)),
      has_banner_(random_.one_in(2)) {
  open_log();
}

void Logger::open_log() {
  if (file_) SimulatedFiles::close(file_);
  file_ = files_.reopen(path_);
  offset_ = 0;
  if (!has_banner_) return;
  // A log that is nothing but the banner is identical to any other such, and so would be a copy.
  unwritten_ = fmt::format("{{\"id\":\"{}\",\"event_time\":0}}\n", kBannerId) + world_.next_line();
  ++world_.banners;
}

void Logger::write_some() {
  for (size_t left = unwritten_.empty() ? 1 + random_.below(6) : 0; left > 0; --left)
    unwritten_ += world_.next_line();
  // Truncation would tear half a line in two, which is a bad record and not a matter of counting.
  const size_t size =
      !truncates() && random_.one_in(3) ? 1 + random_.below(unwritten_.size()) : unwritten_.size();
  if (appends_) offset_ = file_->bytes.size();
  files_.write(file_, offset_, unwritten_.substr(0, size));
  world_.log.push_back(fmt::format("log {} to {}, line {}", path_, offset_ += size, world_.lines));
  unwritten_.erase(0, size);
}

void Logger::step() { random_.one_in(2) ? write_some() : Program::step(); }

void Logger::finish() {
  Program::finish();
  while (!unwritten_.empty()) write_some();
  SimulatedFiles::close(std::exchange(file_, nullptr));
}

void Logger::choose_task() {
  if (!random_.one_in(3) || file_->bytes.empty() || !unwritten_.empty()) return;
  if (compresses_ && delays_compression_ && !rotated_.empty()) {
    then_gzip(rotated_.back());
    rotated_.back() += ".gz";
  }
  for (size_t index = 0; !has_dates_ && index < rotated_.size(); ++index) {
    const std::string from = rotated_[index];
    const std::string to = rotated_[index] =
        fmt::format("{}.{}{}", path_, rotated_.size() - index + 1, compresses_ ? ".gz" : "");
    then("rename " + from + " " + to, [=, this] { files_.rename(from, to); });
  }
  const std::string to =
      has_dates_ ? fmt::format("{}-{}", path_, 20260101 + rotated_.size()) : path_ + ".1";
  rotated_.push_back(to);
  if (mode_ == Mode::create) {
    then("rename " + path_ + " " + to, [=, this] { files_.rename(path_, to); });
    then("create " + path_, [this] { SimulatedFiles::close(files_.create(path_)); });
    then("reopen " + path_, [this] {
      while (!unwritten_.empty()) write_some();
      open_log();
    });
  } else {
    then_write(to, [this] { return file_->bytes; }, true);
    if (truncates()) then("truncate " + path_, [this] { files_.truncate(file_); });
  }
  if (compresses_ && !delays_compression_) {
    then_gzip(to);
    rotated_.back() += ".gz";
  }
}

std::string Exporter::next_name() {
  return fmt::format("{}{}.{}", stem_, ++names_, is_csv_ ? "csv" : "jsonl");
}

void Exporter::deliver(const std::string& path, const std::string& text, size_t first_piece) {
  const size_t slash = path.rfind('/') + 1;
  const std::string rsync = path.substr(0, slash) + "." + path.substr(slash) + ".Xq3";
  const std::string draft = random_.pick({path, path, rsync, path + ".part"});
  then_write(draft, [text] { return text; }, false, first_piece);
  if (draft != path)
    then("rename " + draft + " " + path, [=, this] { files_.rename(draft, path); });
}

void Exporter::choose_task() {
  const auto add_lines = [this](size_t least) {
    for (size_t left = least + random_.below(random_.one_in(4) ? 120 : 8); left > 0; --left)
      text_ += world_.next_line(is_csv_);
  };
  // Some exporters leave the last line open.
  const auto as_saved = [this] { return text_.substr(0, text_.size() - random_.below(2)); };
  switch (path_.empty() ? 0 : random_.below(8)) {
    case 0:
      text_ = is_csv_ ? "id,event_time,amount\n" : "";
      add_lines(6);
      deliver(path_ = next_name(), as_saved());
      break;
    case 1:
    case 2:
      add_lines(1);
      deliver(path_, as_saved());
      break;
    case 3: {
      const std::string from = path_;
      then_write(next_name(), [=, this] { return files_.find(from)->bytes; }, true);
      break;
    }
    case 4: then_gzip(std::exchange(path_, "")); break;
    case 5: {
      const std::string from = std::exchange(path_, next_name());
      then("rename " + from + " " + path_, [from, to = path_, this] { files_.rename(from, to); });
      break;
    }
    default:
      if (edits_) edit();
  }
}

// Changes or removes one row, in place or in a copy. Editors write whole buffers, so a reader never
// sees less than the first few rows.
void Exporter::edit() {
  std::vector<std::string> lines = split_lines(text_);
  const size_t first = is_csv_ ? 1 : 0;
  const size_t row = first + random_.below(lines.size() - first);
  if (random_.one_in(2)) {
    lines[row][lines[row].rfind('1')] = '9';
  } else {
    lines.erase(lines.begin() + static_cast<ptrdiff_t>(row));
  }
  const std::string text = fmt::format("{}\n", fmt::join(lines, "\n"));
  const std::string path = std::exchange(path_, "");
  constexpr size_t kBufferBytes = 256;
  then("edit " + path, [this] { world_.has_edits = true; });
  if (random_.one_in(3))
    then("rename " + path + " ~", [=, this] { files_.rename(path, path + "~"); });
  deliver(random_.one_in(3) ? next_name() : path, text, kBufferBytes);
}

}  // namespace wmark::test
