// librdkafka uses C11 threads, which glibc runs past ThreadSanitizer: such a thread crashes at its
// first allocation. Linked into a sanitized program, these send them through pthreads instead.

#include <pthread.h>
#include <threads.h>

#include <bit>
#include <cerrno>
#include <cstdint>
#include <memory>

namespace {

int c11_result(int error) {
  if (error == ETIMEDOUT) return thrd_timedout;
  return error == 0 ? thrd_success : thrd_error;
}

pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

struct ThreadStart {
  thrd_start_t function;
  void* argument;
};

void* run_thread(void* pointer) {
  const ThreadStart start = *std::unique_ptr<ThreadStart>(static_cast<ThreadStart*>(pointer));
  return std::bit_cast<void*>(intptr_t{start.function(start.argument)});
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  return c11_result(
      pthread_create(thread, nullptr, run_thread, new ThreadStart{function, argument}));
}

int thrd_join(thrd_t thread, int* code) {
  void* result = nullptr;
  const int error = pthread_join(thread, &result);
  if (code != nullptr) *code = static_cast<int>(std::bit_cast<intptr_t>(result));
  return c11_result(error);
}

int mtx_lock(mtx_t* mutex) { return c11_result(pthread_mutex_lock(posix(mutex))); }
int mtx_unlock(mtx_t* mutex) { return c11_result(pthread_mutex_unlock(posix(mutex))); }
void mtx_destroy(mtx_t* mutex) { pthread_mutex_destroy(posix(mutex)); }

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return c11_result(pthread_cond_wait(posix(condition), posix(mutex)));
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  return c11_result(pthread_cond_timedwait(posix(condition), posix(mutex), until));
}

// These libraries' atomics are not instrumented, so what they do within cannot be judged.
const char* __tsan_default_suppressions() {  // NOLINT(readability-identifier-naming)
  return "race:rdkafka*.so\ndeadlock:rdkafka*.so\nmutex:rdkafka*.so\n"
         "called_from_lib:libcpp-httplib.so\n";
}
}
#pragma GCC visibility pop
