#include "input/bytes/mapped_window.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

namespace wmark {

// What the signal handler may know of a window.
struct MappedWindow::Guard {
  std::atomic<bool> is_taken = false;
  std::atomic<char*> begin = nullptr;
  std::atomic<size_t> size = 0;
  std::atomic<bool> has_shrunk = false;
};

namespace {

std::array<MappedWindow::Guard, 32> guards;
struct sigaction earlier_bus_action;

void on_bus_error(int signal, siginfo_t* fault, void* /*context*/) {
  for (MappedWindow::Guard& guard : guards) {
    char* const begin = guard.begin;
    const auto offset =
        reinterpret_cast<uintptr_t>(fault->si_addr) - reinterpret_cast<uintptr_t>(begin);
    if (begin == nullptr || offset >= guard.size) continue;
    guard.has_shrunk = true;
    if (::mmap(begin, guard.size, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
        MAP_FAILED)
      return;
  }
  // The address is in no window. Restore the earlier handler, which gets the fault when it recurs.
  ::sigaction(signal, &earlier_bus_action, nullptr);
}

bool catch_bus_errors() {
  struct sigaction action{};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  return ::sigaction(SIGBUS, &action, &earlier_bus_action) == 0;
}

}  // namespace

std::shared_ptr<MappedWindow> MappedWindow::open(int descriptor, int64_t offset, size_t size) {
  static const bool kIsGuarded = catch_bus_errors();
  auto* const guard =
      std::ranges::find_if(guards, [](Guard& any) { return !any.is_taken.exchange(true); });
  if (guard == guards.end()) return nullptr;
  const int64_t skipped = offset % ::sysconf(_SC_PAGESIZE);
  size += static_cast<size_t>(skipped);
  void* const pages =
      kIsGuarded ? ::mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, offset - skipped)
                 : MAP_FAILED;
  if (pages == MAP_FAILED) {
    guard->is_taken = false;
    return nullptr;
  }
  ::madvise(pages, size, MADV_SEQUENTIAL);
  // What is not in the page cache then comes in huge pages, which are far cheaper to map.
  ::madvise(pages, size, MADV_HUGEPAGE);
  guard->has_shrunk = false;
  guard->size = size;
  guard->begin = static_cast<char*>(pages);
  return std::make_shared<MappedWindow>(std::span(static_cast<char*>(pages), size), skipped,
                                        *guard);
}

MappedWindow::~MappedWindow() {
  guard_.begin = nullptr;
  ::munmap(pages_.data(), pages_.size());
  guard_.is_taken = false;
}

bool MappedWindow::has_shrunk() const { return guard_.has_shrunk; }

}  // namespace wmark
