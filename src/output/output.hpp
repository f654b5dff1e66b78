#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.hpp"
#include "output/spool.hpp"

namespace wmark {

struct JobShape;
struct RowWriterOptions;
class RowWriter;

// The reader has gone, as after `| head`. That ends the work, but is an error only for a job.
class OutputClosed : public std::exception {};

// Buffered bytes on their way to a file or a function. What has not been flushed when it is
// destroyed is dropped, so a command that fails prints no partial result.
class Output {
 public:
  enum class Mode { replace, append };

  explicit Output(std::function<void(std::string_view)> receiver)
      : receiver_(std::move(receiver)) {}
  explicit Output(const std::string& path, Mode mode = Mode::replace);
  Output(std::string name, Descriptor file) : name_(std::move(name)), file_(std::move(file)) {}
  static Output standard();

  void write(std::string_view text) { advance(text.copy(room(text.size()), text.size())); }
  void write(char c) { write(std::string_view(&c, 1)); }

  // Returns a place for up to `size` bytes; `advance` then says how many were written there.
  char* room(size_t size) {
    if (buffer_.size() - used_ < size) make_room(size);
    return buffer_.data() + used_;
  }
  void advance(size_t size) { used_ += size; }

  void flush();
  // Between these two, what a slow reader does not take waits in a temporary file, and does not
  // hold up the caller. The second waits until all that was flushed has been taken.
  void begin_spooling();
  void end_spooling();
  [[nodiscard]] bool is_terminal() const;

  // These are for regular files. The first flushes, waits for the disk, and returns the length.
  int64_t make_durable();
  void truncate(int64_t length);
  // Empties the file, but only at the next flush, so a command that fails first leaves it as it
  // was.
  void replace_on_flush() { is_outdated_ = stamp().is_regular; }
  [[nodiscard]] FileStamp stamp() const;

  // For a receiver that takes a job's rows as values, and not as text.
  std::function<std::unique_ptr<RowWriter>(const JobShape&, const RowWriterOptions&)>
      own_row_writer;

 private:
  void make_room(size_t size);
  void send(std::string_view rest);
  void send_or_spool(std::string_view bytes);
  [[nodiscard]] bool is_ready() const;

  std::function<void(std::string_view)> receiver_;
  std::string name_;
  Descriptor file_;
  std::vector<char> buffer_;
  size_t used_ = 0;
  bool is_outdated_ = false;
  std::optional<Spool> spool_;
};

}  // namespace wmark
