#include "input/bytes/recoded_bytes.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

#include "core/error.hpp"

namespace wmark {
namespace {

using Converter = std::unique_ptr<void, decltype(&iconv_close)>;

Converter converter_from(const std::string& encoding) {
  iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
  return {reinterpret_cast<intptr_t>(converter) == -1 ? nullptr : converter, iconv_close};
}

class RecodedBytes : public RewrittenBytes {
 public:
  RecodedBytes(std::unique_ptr<ByteSource> source, const std::string& encoding, bool may_grow)
      : RewrittenBytes(std::move(source)),
        encoding_(encoding),
        converter_(converter_from(encoding)),
        may_grow_(may_grow) {
    if (!converter_) throw_system_error("cannot convert from " + encoding);
  }

 private:
  size_t rewrite(std::span<char> bytes, std::string& out) override {
    constexpr size_t kMostBytesForOne = 16;
    if (bytes.empty() && !carried_.empty() && !may_grow_)
      throw InputFault("the text ends within a character of " + encoding_);
    carried_.append(bytes.data(), bytes.size());
    out.resize((carried_.size() + 1) * kMostBytesForOne);
    char* from = carried_.data();
    char* to = out.data();
    size_t left = carried_.size();
    size_t room = out.size();
    // With no input, iconv gives up a last letter that it kept in case an accent would follow.
    const size_t result =
        ::iconv(converter_.get(), bytes.empty() ? nullptr : &from, &left, &to, &room);
    const bool is_invalid = result == SIZE_MAX && errno != EINVAL;
    out.resize(out.size() - room);
    carried_.erase(0, carried_.size() - left);
    if (is_invalid) throw InputFault("the text is not " + encoding_ + "; check --encoding");
    return 0;
  }

  std::string encoding_;
  Converter converter_;
  bool may_grow_;
  std::string carried_;  // The start of a character.
};

}  // namespace

bool is_known_encoding(const std::string& name) {
  // A suffix such as //IGNORE would drop text unseen.
  return !name.contains('/') && converter_from(name) != nullptr;
}

std::unique_ptr<ByteSource> recode(std::unique_ptr<ByteSource> source, const std::string& encoding,
                                   bool may_grow) {
  return std::make_unique<RecodedBytes>(std::move(source), encoding, may_grow);
}

}  // namespace wmark
