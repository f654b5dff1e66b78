#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/decimal.hpp"
#include "core/error.hpp"
#include "core/totals.hpp"

// The compact form in which state is saved: zigzag variable-length integers, low bits first.
namespace wmark {

// Writes at `end` with no bounds check. The caller must have reserved the space.
struct SerialCursor {
  static constexpr size_t kMostIntegerBytes = 10;
  static constexpr size_t kMostDecimalBytes = 20;

  void integer(int64_t value) { put(zigzag<uint64_t>(value)); }

  // Whole numbers, the usual case, are written without their twelve zeros.
  void decimal(Decimal value) {
    const auto small = static_cast<int64_t>(value.units());
    if (small == value.units() && small % Decimal::kUnitsPerOne == 0) {
      integer(small / Decimal::kUnitsPerOne * 2);
    } else {
      integer(1);
      put(zigzag<UInt128>(value.units()));
    }
  }

  void text(std::string_view value) {
    integer(std::ssize(value));
    end += value.copy(end, value.size());
  }

  char* end = nullptr;

 private:
  template <typename Unsigned, typename Signed>
  static Unsigned zigzag(Signed value) {
    return static_cast<Unsigned>(value) << 1 ^ (value < 0 ? ~Unsigned{0} : 0);
  }

  template <typename Unsigned>
  void put(Unsigned value) {
    char* out = end;
    for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
    *out = static_cast<char>(value);
    end = out + 1;
  }
};

// Appends to a string.
class SerialWriter {
 public:
  explicit SerialWriter(std::string& bytes) : bytes_(bytes) {}

  void integer(int64_t value) { put<&SerialCursor::integer>(value); }
  void decimal(Decimal value) { put<&SerialCursor::decimal>(value); }

  void totals(const Totals& value) {
    integer(value.events);
    decimal(value.amount);
  }

  void text(std::string_view value) {
    integer(std::ssize(value));
    bytes_ += value;
  }

 private:
  template <auto Write, typename Value>
  void put(Value value) {
    std::array<char, SerialCursor::kMostDecimalBytes> room{};
    SerialCursor out{room.data()};
    (out.*Write)(value);
    if (out.end == room.data() + 1) {
      bytes_ += room[0];
    } else {
      bytes_.append(room.data(), static_cast<size_t>(out.end - room.data()));
    }
  }

  std::string& bytes_;
};

class SerialReader {
 public:
  explicit SerialReader(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] bool done() const { return bytes_.empty(); }
  [[nodiscard]] size_t bytes_left() const { return bytes_.size(); }

  int64_t integer() { return static_cast<int64_t>(take<uint64_t>()); }

  Decimal decimal() {
    const int64_t head = integer();
    if (head != 1) return Decimal::whole(head / 2);
    return Decimal::from_units(static_cast<Int128>(take<UInt128>()));
  }

  Totals totals() { return {integer(), decimal()}; }

  std::string_view text() {
    const auto size = static_cast<size_t>(integer());
    if (size > bytes_.size()) refuse();
    const std::string_view value = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return value;
  }

 private:
  [[noreturn]] static void refuse() { throw Error(ErrorKind::failure, "saved state is damaged"); }

  template <typename Unsigned>
  Unsigned take() {
    Unsigned value = 0;
    for (size_t shift = 0; shift < sizeof value * 8 && !bytes_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(bytes_[0]);
      bytes_.remove_prefix(1);
      value |= static_cast<Unsigned>(byte & 0x7FU) << shift;
      if (byte < 0x80) return value >> 1 ^ (Unsigned{0} - (value & 1));
    }
    refuse();
  }

  std::string_view bytes_;
};

}  // namespace wmark
