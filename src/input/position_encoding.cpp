#include "input/position_encoding.hpp"

#include "core/serial.hpp"

namespace wmark {
namespace {

constexpr int kUnusedNumbers = 4;  // Format 1 ended with a file's stamp.

PositionKey read_key(SerialReader& in) {
  return {std::string(in.text()), static_cast<uint64_t>(in.integer())};
}

}  // namespace

SourcePosition encode_position(PositionKey key, const PositionBody& body) {
  SourcePosition position{std::move(key)};
  SerialWriter out(position.bytes);
  out.text(position.key.name);
  out.integer(static_cast<int64_t>(position.key.number));
  for (const int64_t number : body.numbers) out.integer(number);
  for (int left = kUnusedNumbers; left > 0; --left) out.integer(0);
  out.text(body.detail);
  return position;
}

PositionBody body_of(const SourcePosition& position) {
  SerialReader in(position.bytes);
  read_key(in);
  PositionBody body{{in.integer(), in.integer(), in.integer()}};
  for (int left = kUnusedNumbers; left > 0; --left) in.integer();
  if (!in.done()) body.detail = in.text();
  return body;
}

SourcePosition restore_position(std::string_view bytes) {
  SerialReader in(bytes);
  return {read_key(in), std::string(bytes)};
}

}  // namespace wmark
