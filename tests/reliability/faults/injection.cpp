#include "reliability/faults/injection.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "backends/cuda_double/control.hpp"
#include "devmat/devmat.h"

// The definition that ours hides: the C library's, or a sanitizer's. These run before any constructor.
#define NEXT(name)                                                                         \
  [] {                                                                                     \
    static constinit std::atomic<void*> found{nullptr};                                    \
    if (found.load(std::memory_order_relaxed) == nullptr) found = dlsym(RTLD_NEXT, #name); \
    return reinterpret_cast<decltype(&::name)>(found.load(std::memory_order_relaxed));     \
  }()

namespace devmat::test {
namespace {

constinit std::atomic<bool> active{false};
constinit std::atomic<Trouble> planned{Trouble::kNone};
constinit std::atomic<int64_t> requests_left{0};
constinit std::atomic<bool> struck{false};
bool unnamed_files = true;
bool has_double = false;

// A set of pointers. It cannot allocate, and holds few enough to be searched.
constinit std::atomic<void*> blocks[4096];
constinit std::atomic<size_t> blocks_used{0};

void* remember(void* block) {
  for (size_t i = 0; block != nullptr; ++i) {
    if (i == std::size(blocks)) abort();
    void* empty = nullptr;
    if (blocks[i] != nullptr || !blocks[i].compare_exchange_strong(empty, block)) continue;
    for (size_t used = blocks_used; used <= i && !blocks_used.compare_exchange_weak(used, i + 1);) {
    }
    break;
  }
  return block;
}

void forget(void* block) {
  std::atomic<void*>* const end = blocks + blocks_used;
  if (auto* found = std::find(blocks, end, block); block != nullptr && found != end) *found = nullptr;
}

void* object_of(const void* code) {
  dl_find_object found{};
  return _dl_find_object(const_cast<void*>(code), &found) == 0 ? found.dlfo_map_start : nullptr;
}

bool is_library(const void* caller) {
  return active && object_of(caller) == object_of(reinterpret_cast<const void*>(&devmat_cpu));
}

bool strikes(Trouble trouble) { return planned == trouble && --requests_left == 0 && (struck = true); }

bool disk_is_full(const void* caller) {
  if (!is_library(caller)) return false;
  if (strikes(Trouble::kKill)) raise(SIGKILL);
  if (!strikes(Trouble::kFullDisk)) return false;
  errno = ENOSPC;
  return true;
}

void* allocate(size_t bytes, bool counts) {
  if (!counts) return NEXT(malloc)(bytes);
  return strikes(Trouble::kNoMemory) ? nullptr : remember(NEXT(malloc)(bytes));
}

bool outside_the_double() { return active && !(has_double && cuda_double::is_calling()); }

}  // namespace

Injection::Injection(Trouble trouble, int64_t nth) {
  has_double = cuda_double::present() && !cuda_double::is_calling();
  planned = trouble;
  requests_left = nth;
  struck = false;
  active = true;
}

Injection::~Injection() { active = false; }

bool has_struck() { return struck; }

int64_t live_blocks() {
  return std::count_if(blocks, blocks + blocks_used, [](const auto& block) { return block != nullptr; });
}

void refuse_unnamed_files() { unnamed_files = false; }

}  // namespace devmat::test

using namespace devmat::test;
#define CALLER __builtin_return_address(0)

void* operator new(size_t bytes, const std::nothrow_t&) noexcept { return allocate(bytes, outside_the_double()); }

void* operator new(size_t bytes) {
  void* const block = operator new(bytes, std::nothrow);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void* operator new[](size_t bytes) { return operator new(bytes); }
void operator delete(void* block) noexcept { free(block); }
void operator delete(void* block, size_t) noexcept { free(block); }
void operator delete[](void* block) noexcept { free(block); }
void operator delete[](void* block, size_t) noexcept { free(block); }

extern "C" {

void* malloc(size_t bytes) noexcept { return allocate(bytes, is_library(CALLER)); }

void free(void* block) noexcept {
  // The first lookup may free the loader's last error message, from inside this call.
  static constinit thread_local volatile bool looking_up = false;
  if (looking_up) return;
  looking_up = true;
  const auto next = NEXT(free);
  looking_up = false;
  forget(block);
  next(block);
}

int posix_memalign(void** block, size_t alignment, size_t bytes) noexcept {
  const bool counts = is_library(CALLER);
  if (counts && strikes(Trouble::kNoMemory)) return ENOMEM;
  const int result = NEXT(posix_memalign)(block, alignment, bytes);
  if (counts && result == 0) remember(*block);
  return result;
}

void* mmap(void* address, size_t bytes, int protection, int flags, int file, off_t offset) noexcept {
  if (is_library(CALLER) && strikes(Trouble::kNoMemory)) return MAP_FAILED;
  return NEXT(mmap)(address, bytes, protection, flags, file, offset);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* options, void* (*run)(void*), void* argument) noexcept {
  return active && strikes(Trouble::kNoThread) ? EAGAIN : NEXT(pthread_create)(thread, options, run, argument);
}

int open(const char* path, int flags, ...) {
  const bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  const bool creates = unnamed || (flags & O_CREAT) != 0;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (unnamed && !unnamed_files) {
    errno = EOPNOTSUPP;
    return -1;
  }
  return creates && disk_is_full(CALLER) ? -1 : NEXT(open)(path, flags, mode);
}

// At most 100 bytes at a time, so that trouble also strikes in the middle of a write.
ssize_t pwrite(int file, const void* data, size_t bytes, off_t offset) {
  const bool shortened = active && planned >= Trouble::kFullDisk;
  return disk_is_full(CALLER) ? -1 : NEXT(pwrite)(file, data, shortened ? std::min<size_t>(bytes, 100) : bytes, offset);
}

// No test cuts the power, so the library's flushes are not worth their time.
int fsync(int /*file*/) { return disk_is_full(CALLER) ? -1 : 0; }

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  return disk_is_full(CALLER) ? -1 : NEXT(linkat)(from_folder, from, to_folder, to, flags);
}

int rename(const char* from, const char* to) noexcept { return disk_is_full(CALLER) ? -1 : NEXT(rename)(from, to); }

}  // extern "C"
