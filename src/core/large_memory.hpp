#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

// Large blocks get huge pages, and grow without being copied. A table of millions of rows otherwise
// spends as long on page faults and address translation as on its own work.
namespace wmark {

// Like realloc, for a block whose size the caller remembers.
[[nodiscard]] void* grow_block(void* block, size_t bytes, size_t new_bytes);
void free_block(void* block, size_t bytes);

// For standard containers.
template <typename T>
struct LargeAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  T* allocate(size_t count) { return static_cast<T*>(grow_block(nullptr, 0, count * sizeof(T))); }
  void deallocate(T* block, size_t count) { free_block(block, count * sizeof(T)); }
  friend bool operator==(LargeAllocator /*left*/, LargeAllocator /*right*/) { return true; }
};

// A vector of plain values.
template <typename T>
class LargeVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  LargeVector() = default;
  LargeVector(const LargeVector& other) { std::ranges::copy(other, extend(other.size_)); }
  LargeVector(LargeVector&& other) noexcept { swap(other); }
  LargeVector& operator=(LargeVector other) noexcept {
    swap(other);
    return *this;
  }
  ~LargeVector() { free_block(data_, bytes()); }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] size_t bytes() const { return capacity_ * sizeof(T); }
  [[nodiscard]] T* begin() { return data_; }
  [[nodiscard]] T* end() { return data_ + size_; }
  [[nodiscard]] const T* begin() const { return data_; }
  [[nodiscard]] const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }

  // Appends `count` uninitialized values and returns a pointer to the first.
  [[gnu::always_inline]] T* extend(size_t count) {
    if (capacity_ - size_ < count) [[unlikely]] {
      reserve(std::max(size_ + count, grown()));
    }
    return data_ + std::exchange(size_, size_ + count);
  }
  [[gnu::always_inline]] void push_back(T value) { *extend(1) = value; }
  void truncate(size_t size) { size_ = size; }

  [[gnu::noinline]] void reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    data_ = static_cast<T*>(grow_block(data_, bytes(), capacity * sizeof(T)));
    capacity_ = capacity;
  }

 private:
  [[nodiscard]] size_t grown() const {
    return bytes() < 4096 ? 4 * capacity_ : capacity_ + capacity_ / 2;
  }

  void swap(LargeVector& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace wmark
