#include "input/bytes/archive_bytes.hpp"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <vector>

namespace wmark {
namespace {

class ArchiveBytes : public ByteSource {
 public:
  ArchiveBytes(std::unique_ptr<ByteSource> source, const char* kind)
      : source_(std::move(source)), kind_(kind) {}

  size_t read(std::span<char> into) override {
    for (;;) {
      // Even without input, the library may hold output from the last call.
      if (in_member_ || !input_.empty()) {
        if (const size_t count = expand(into); count > 0) return count;
      }
      if (!input_.empty()) continue;
      input_ = std::span(buffer_).first(source_->read(buffer_));
      if (input_.empty() && in_member_) fail("is cut short");
      if (input_.empty()) return 0;
    }
  }

 protected:
  // Takes from `input_`, keeps `in_member_` true, and returns the number of bytes written.
  virtual size_t expand(std::span<char> into) = 0;

  [[noreturn]] void fail(const std::string& problem) const {
    throw InputFault("the " + kind_ + " archive " + problem);
  }

  std::span<char> input_;
  bool in_member_ = false;

 private:
  std::unique_ptr<ByteSource> source_;
  std::string kind_;
  std::vector<char> buffer_ = std::vector<char>(64 << 10);
};

class GzipBytes : public ArchiveBytes {
 public:
  explicit GzipBytes(std::unique_ptr<ByteSource> source) : ArchiveBytes(std::move(source), "gzip") {
    isal_inflate_init(&state_);
  }

 private:
  size_t expand(std::span<char> into) override {
    if (!in_member_ && !begin_member()) return 0;
    state_.next_in = reinterpret_cast<uint8_t*>(input_.data());
    state_.avail_in = static_cast<uint32_t>(input_.size());
    state_.next_out = reinterpret_cast<uint8_t*>(into.data());
    state_.avail_out = static_cast<uint32_t>(into.size());
    // isal_inflate can read the header itself, but not one that is split between two calls.
    const int result = in_header_ ? isal_read_gzip_header(&state_, &header_)  //
                                  : isal_inflate(&state_);
    if (result < 0) fail(result == ISAL_INCORRECT_CHECKSUM ? "fails its checksum" : "is damaged");
    input_ = input_.last(state_.avail_in);
    in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
    in_header_ &= result != ISAL_DECOMP_OK;
    return into.size() - state_.avail_out;
  }

  bool begin_member() {
    // Tapes and some uploaders pad an archive with zeros, which gzip itself allows.
    while (!input_.empty() && input_[0] == 0) input_ = input_.subspan(1);
    if (input_.empty()) return false;
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    in_member_ = in_header_ = true;
    return true;
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = false;
};

class ZstdBytes : public ArchiveBytes {
 public:
  explicit ZstdBytes(std::unique_ptr<ByteSource> source) : ArchiveBytes(std::move(source), "zstd") {
    if (!context_) throw std::bad_alloc();
    // For `zstd --long`. Memory is taken only for the window that an archive asks for.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

 private:
  size_t expand(std::span<char> into) override {
    ZSTD_inBuffer in{input_.data(), input_.size(), 0};
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(result) != 0)
      fail(std::string("cannot be read: ") + ZSTD_getErrorName(result));
    input_ = input_.subspan(in.pos);
    in_member_ = result != 0;
    return out.pos;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

PlainBytes decompress(std::unique_ptr<ByteSource> source) {
  auto raw = std::make_unique<PeekedBytes>(std::move(source));
  if (raw->starts_with("\x1F\x8B")) {
    return {std::make_unique<PeekedBytes>(std::make_unique<GzipBytes>(std::move(raw))), true};
  }
  // pzstd begins with a skippable frame.
  if (raw->starts_with("\x28\xB5\x2F\xFD") || raw->starts_with("\x50\x2A\x4D\x18")) {
    return {std::make_unique<PeekedBytes>(std::make_unique<ZstdBytes>(std::move(raw))), true};
  }
  return {std::move(raw), false};
}

}  // namespace wmark
