#include "core/large_memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

// NOLINTBEGIN(*-no-malloc): only realloc can grow a block where it is
namespace wmark {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

size_t in_whole_pages(size_t bytes) { return (bytes + kHugePage - 1) / kHugePage * kHugePage; }

}  // namespace

void* grow_block(void* block, size_t bytes, size_t new_bytes) {
  if (new_bytes < kHugePage) {
    void* const grown = std::realloc(block, new_bytes);
    if (grown == nullptr) throw std::bad_alloc();
    return grown;
  }
  const size_t size = in_whole_pages(new_bytes);
  void* const pages =
      bytes >= kHugePage
          ? ::mremap(block, in_whole_pages(bytes), size, MREMAP_MAYMOVE)
          : ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= kHugePage) return pages;
  ::madvise(pages, size, MADV_HUGEPAGE);
  if (block != nullptr) std::memcpy(pages, block, bytes);
  std::free(block);
  return pages;
}

void free_block(void* block, size_t bytes) {
  if (bytes < kHugePage) {
    std::free(block);
  } else {
    ::munmap(block, in_whole_pages(bytes));
  }
}

}  // namespace wmark
// NOLINTEND(*-no-malloc)
