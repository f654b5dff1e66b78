#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace wmark {

// Damage that ends the reading of a source. FileReader adds the file and line to the message.
class InputFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class InputFile;

class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  // Waits for at least one byte. Returns 0 at the end.
  virtual size_t read(std::span<char> into) = 0;

  // Passes over bytes without reading them, if it can.
  virtual bool jump(int64_t /*bytes*/) { return false; }

  // The regular file that this source reads unchanged and unbuffered, so that it can be mapped; or
  // null.
  [[nodiscard]] virtual const InputFile* plain_file() const { return nullptr; }
};

// Another source's bytes, rewritten as they pass.
class RewrittenBytes : public ByteSource {
 public:
  explicit RewrittenBytes(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}
  size_t read(std::span<char> into) final;

 private:
  // Changes `bytes` in place and returns how many of them are to be read; those that it puts in
  // `more` follow. No bytes mean the end. If it throws an InputFault, `more` is still read first,
  // so that the fault's line is known.
  virtual size_t rewrite(std::span<char> bytes, std::string& more) = 0;

  std::unique_ptr<ByteSource> source_;
  std::string out_;
  size_t taken_ = 0;
  bool ended_ = false;
  std::optional<InputFault> fault_;
};

// Lets the start of a source be looked at, and then read.
class PeekedBytes : public ByteSource {
 public:
  explicit PeekedBytes(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  [[nodiscard]] std::string_view head() const { return std::string_view(head_).substr(taken_); }
  // Reads more bytes into `head`. Returns false at the end, or at a fault, which is thrown once the
  // head has been read, so that its line is known.
  bool peek_more();
  void check_intact() const {
    if (fault_) throw InputFault(*fault_);
  }
  // Peeks until it can tell whether the head starts with `prefix`.
  bool starts_with(std::string_view prefix);
  void skip(size_t count) { taken_ += count; }
  // Reads nothing past the head.
  void end_here() { ended_ = true; }

  size_t read(std::span<char> into) override;
  bool jump(int64_t bytes) override;
  [[nodiscard]] const InputFile* plain_file() const override {
    return head().empty() ? source_->plain_file() : nullptr;
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::string head_;
  size_t taken_ = 0;
  bool ended_ = false;
  std::optional<InputFault> fault_;
};

}  // namespace wmark
