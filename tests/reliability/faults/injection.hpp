#pragma once

// This program stands between libdevmat and the system, so that it can count and fail what the library asks for.
#include <cstdint>

namespace devmat::test {

enum class Trouble {
  kNone,
  kNoMemory,  // from operator new, malloc, posix_memalign or mmap
  kNoThread,
  kFullDisk,  // from a call that creates, writes, flushes or names a file
  kKill,      // just before such a call
};

// While it lives, the library's nth request of that kind, on any thread, meets the trouble. All of operator new is
// taken for the library's, except within the CUDA test double: the test itself must not allocate.
class Injection {
 public:
  Injection(Trouble trouble, int64_t nth);
  ~Injection();
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
};

// Whether the last injection has struck.
bool has_struck();

// How many of the blocks that were allocated during injections have not been freed.
int64_t live_blocks();

// From now on, file systems have no unnamed files (O_TMPFILE).
void refuse_unnamed_files();

}  // namespace devmat::test
