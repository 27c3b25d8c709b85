#include "driver/threads/threads.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "driver/threads/fiber.hpp"

namespace cuda_double {

Position position;

namespace {

constexpr unsigned kWarp = 32;
constexpr size_t kMaxSharedBytes = 48 << 10;
constexpr int kAtShuffle = -1;

// A thread that has stopped. A barrier's site is positive.
struct Stopped {
  Fiber* fiber;  // null once the thread has ended
  int site;
  unsigned shuffles;
  uint64_t values[2];  // by the parity of `shuffles`: a lane may offer its next value before all have read its last
};

// The double's lock lets one kernel run at a time.
struct Engine {
  const Kernel* kernel;
  const void* argument;
  Dim3 indices[kMaxBlockThreads];
  Stopped threads[kMaxBlockThreads];
  unsigned running;    // the thread
  unsigned unstarted;  // how many of the current warp's threads
  unsigned warp_start;
  unsigned warp_size;
  bool backwards;
  size_t shared_bytes;

  Fiber scheduler;
  Fiber fibers[kMaxBlockThreads];
  Fiber* idle[kMaxBlockThreads];
  Fiber* current;
  unsigned started_fibers;
  unsigned idle_fibers;
} engine;

// Takes new threads of the warp until one stops or none is left.
void work() {
  for (;;) {
    while (engine.unstarted > 0) {
      const unsigned left = --engine.unstarted;
      engine.running = engine.warp_start + (engine.backwards ? left : engine.warp_size - 1 - left);
      position.thread = engine.indices[engine.running];
      engine.threads[engine.running].shuffles = 0;
      engine.kernel->body(engine.argument);
      engine.threads[engine.running].fiber = nullptr;
    }
    engine.idle[engine.idle_fibers++] = engine.current;
    engine.current->switch_to(engine.scheduler);
  }
}

void enter(Fiber* fiber) {
  engine.current = fiber;
  engine.scheduler.switch_to(*fiber);
}

void stop(int site) {
  Stopped& thread = engine.threads[engine.running];
  thread.fiber = engine.current;
  thread.site = site;
  engine.current->switch_to(engine.scheduler);
}

bool start_warp() {
  for (engine.unstarted = engine.warp_size; engine.unstarted > 0;) {
    if (engine.idle_fibers == 0) {
      if (!engine.fibers[engine.started_fibers].start(work)) return false;
      engine.idle[engine.idle_fibers++] = &engine.fibers[engine.started_fibers++];
    }
    enter(engine.idle[--engine.idle_fibers]);
  }
  return true;
}

void resume_warp() {
  for (unsigned i = 0; i < engine.warp_size; ++i) {
    engine.running = engine.warp_start + (engine.backwards ? engine.warp_size - 1 - i : i);
    position.thread = engine.indices[engine.running];
    enter(engine.threads[engine.running].fiber);
  }
}

int site_of(unsigned thread) { return engine.threads[thread].fiber != nullptr ? engine.threads[thread].site : 0; }

// Runs the warp to a barrier or to its end. False if its threads part ways at a shuffle or a barrier.
bool finish_shuffles() {
  for (;; resume_warp()) {
    const int site = site_of(engine.warp_start);
    for (unsigned i = 1; i < engine.warp_size; ++i) {
      if (site_of(engine.warp_start + i) != site) return false;
    }
    if (site != kAtShuffle) return true;
    if (engine.warp_size != kWarp) return false;
  }
}

// Each warp runs as far as it can before the next one starts, so a missing barrier gives a wrong answer.
const char* run_block(unsigned threads) {
  const unsigned warps = (threads + kWarp - 1) / kWarp;
  engine.shared_bytes = 0;
  ++position.block_serial;
  for (bool first = true; first || site_of(0) != 0; first = false) {
    for (unsigned i = 0; i < warps; ++i) {
      engine.warp_start = (engine.backwards ? warps - 1 - i : i) * kWarp;
      engine.warp_size = std::min(kWarp, threads - engine.warp_start);
      if (!first) resume_warp();
      if (first && !start_warp()) return "no memory for the threads' stacks";
      if (!finish_shuffles()) return "only part of a warp reached a shuffle or a barrier";
    }
    for (unsigned i = 1; i < warps; ++i) {
      if (site_of(i * kWarp) != site_of(0)) return "only part of a block reached a barrier";
    }
  }
  return engine.shared_bytes > kMaxSharedBytes ? "more than 48 KiB of shared memory" : nullptr;
}

#ifndef _WIN32
// Names the kernel that crashed, then lets the signal take its course.
class CrashNote {
 public:
  CrashNote() {
    struct sigaction action {};
    action.sa_handler = note;
    for (int i = 0; i < kCount; ++i) sigaction(kSignals[i], &action, &previous[i]);
  }
  ~CrashNote() { restore(); }

 private:
  static constexpr int kSignals[] = {SIGSEGV, SIGILL};
  static constexpr int kCount = 2;
  static inline struct sigaction previous[kCount];

  static void restore() {
    for (int i = 0; i < kCount; ++i) sigaction(kSignals[i], &previous[i], nullptr);
  }

  static void note(int signal) {
    const char* const cause = signal == SIGILL
                                  ? ": a misaligned access\n"
                                  : ": memory that is out of bounds, misaligned, freed or on another device\n";
    for (const char* part : {"CUDA test double: crash while running kernel ", engine.kernel->name, cause}) {
      if (write(STDERR_FILENO, part, strlen(part)) < 0) break;
    }
    restore();
  }
};
#endif

Dim3 index_in(Dim3 size, uint64_t linear) {
  return {static_cast<unsigned>(linear % size.x), static_cast<unsigned>(linear / size.x % size.y),
          static_cast<unsigned>(linear / size.x / size.y)};
}

}  // namespace

const char* run_grid(const Kernel& kernel, Dim3 grid, Dim3 block, const void* argument) {
  engine.kernel = &kernel;
  engine.argument = argument;
#ifndef _WIN32
  const CrashNote note;
#endif
  position.grid_size = grid;
  position.block_size = block;
  const unsigned threads = block.x * block.y * block.z;
  for (unsigned i = 0; i < threads; ++i) engine.indices[i] = index_in(block, i);
  // The last block goes first, and every other block runs its threads backwards.
  for (uint64_t i = uint64_t{grid.x} * grid.y * grid.z; i-- > 0;) {
    position.block = index_in(grid, i);
    engine.backwards = i % 2 == 0;
    if (const char* problem = run_block(threads)) {
      engine.started_fibers = engine.idle_fibers = 0;  // some stopped for good
      return problem;
    }
  }
  return nullptr;
}

void wait_at_barrier(int site) { stop(site); }

uint64_t exchange_in_warp(uint64_t value, unsigned source_lane) {
  Stopped& thread = engine.threads[engine.running];
  const unsigned parity = thread.shuffles++ % 2;
  thread.values[parity] = value;
  stop(kAtShuffle);
  return engine.threads[engine.warp_start + source_lane % kWarp].values[parity];
}

uint32_t vote_in_warp(bool vote) {
  const unsigned parity = engine.threads[engine.running].shuffles % 2;
  exchange_in_warp(vote ? 1 : 0, 0);
  uint32_t votes = 0;
  for (unsigned i = 0; i < kWarp; ++i) {
    votes |= static_cast<uint32_t>(engine.threads[engine.warp_start + i].values[parity]) << i;
  }
  return votes;
}

unsigned lane() { return engine.running % kWarp; }

void claim_shared_memory(void* memory, size_t size) {
  memset(memory, 0xFF, size);
  engine.shared_bytes += size;
}

}  // namespace cuda_double
