// One loop at a time owns the pool. Its tasks are dealt into one range for each lane; lane 0 is the caller's and each
// other has a worker. The loop ends when its tasks have, not when every worker has reported, so a worker that is
// asleep, preempted or was never started delays nothing that it has not begun.
#include "backend/cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <new>
#include <thread>

#include "os/affinity.hpp"
#include "os/thread.hpp"

namespace devmat::cpu {
namespace {

using std::memory_order_acquire;
using std::memory_order_relaxed;
using std::memory_order_release;

// Waking a thread costs tens of microseconds, so one that runs out of work waits awake for a little longer than that.
// After the first moments it offers its core to anyone else who wants it.
constexpr std::chrono::microseconds kSpinAlone{20};
constexpr std::chrono::microseconds kSpinInAll{300};

constexpr std::chrono::milliseconds kBetweenMoves{2};  // for when there are more threads than processors

// Two cache lines, since processors fetch them in pairs.
constexpr size_t kApart = 128;

void spin_pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

// Lets one thread wait for a condition that others bring about.
class Sleeper {
 public:
  // Returns when `ready()` holds, or early after a needless wake(). `ready` must use sequentially consistent loads.
  template <class Ready>
  void wait(const Ready& ready) {
    const auto start = std::chrono::steady_clock::now();
    for (std::chrono::nanoseconds waited{0}; waited < kSpinInAll; waited = std::chrono::steady_clock::now() - start) {
      for (int32_t i = 0; i < 32; ++i) {
        if (ready()) return;
        spin_pause();
      }
      if (waited > kSpinAlone) std::this_thread::yield();
    }
    asleep_.store(1);
    if (!ready()) os::sleep_while(asleep_, 1);
    asleep_.store(0, memory_order_relaxed);
  }

  void wake() {
    if (asleep_.load() != 0 && asleep_.exchange(0) != 0) os::wake_one(asleep_);
  }

 private:
  std::atomic<int32_t> asleep_{0};
};

struct Job {
  detail::TaskFunction function = nullptr;
  const void* closure = nullptr;
  int64_t first_task = 0;
  int32_t lanes = 0;
};

struct Lane {
  // The tasks that nobody has begun, [low half, high half). Whoever takes one may read `job`, which shares the cache
  // line: the job cannot end before that task has.
  alignas(kApart) std::atomic<uint64_t> range{0};
  Job job;
  std::atomic<int32_t> caller_processor{-1};
  alignas(kApart) Sleeper worker;

  static bool is_empty(uint64_t tasks) { return static_cast<uint32_t>(tasks) >= tasks >> 32; }

  // The owner takes from the front and others from the back, so a repeated loop finds its data in the same caches.
  // Returns -1 if none is left.
  int64_t take(bool own) {
    uint64_t seen = range.load(memory_order_relaxed);
    while (!is_empty(seen)) {
      const uint64_t rest = own ? seen + 1 : seen - (uint64_t{1} << 32);
      if (range.compare_exchange_weak(seen, rest, memory_order_acquire, memory_order_relaxed)) {
        return static_cast<uint32_t>(own ? seen : rest >> 32);
      }
    }
    return -1;
  }
};

class Pool {
 public:
  bool try_acquire() { return !busy_.load(memory_order_relaxed) && !busy_.exchange(true, memory_order_acquire); }

  // Runs the tasks and gives the pool up.
  void run(int64_t tasks, Job job) {
    start_workers(job.lanes - 1);
    std::exception_ptr failure;
    failure_ = &failure;
    for (; job.first_task < tasks; job.first_task += INT32_MAX) {
      run_round(std::min<int64_t>(tasks - job.first_task, INT32_MAX), job);
    }
    busy_.store(false, memory_order_release);
    if (failure) std::rethrow_exception(failure);
  }

  // In a forked child, which has none of the threads.
  void reset() {
    for (int32_t i = 0; i < most_lanes_; ++i) new (&lanes_[i]) Lane();
    new (&caller_) Sleeper();
    workers_ = 0;
    failed_ = false;
    busy_ = false;
  }

 private:
  void start_workers(int32_t count);

  void run_round(int64_t tasks, const Job& job) {
    unfinished_.store(tasks, memory_order_relaxed);
    const int32_t processor = os::current_processor();
    for (int64_t i = job.lanes - 1; i >= 0; --i) {
      lanes_[i].job = job;
      lanes_[i].caller_processor.store(processor, memory_order_relaxed);
      const auto range = static_cast<uint64_t>((tasks * (i + 1) / job.lanes) << 32 | tasks * i / job.lanes);
      lanes_[i].range.store(range, memory_order_release);
    }
    unfinished_.fetch_add(0);  // a full barrier between posting the tasks and looking for sleepers
    wake_children(0, job.lanes);
    finish(work(0, job, 0));
    while (unfinished_.load() != 0) caller_.wait([&] { return unfinished_.load() == 0; });
    failed_.store(false, memory_order_relaxed);
  }

  // Workers wake each other, as a tree, so that the caller makes few system calls.
  void wake_children(int32_t lane, int32_t lanes) {
    constexpr int32_t kChildren = 4;
    for (int32_t i = lane * kChildren + 1; i <= (lane + 1) * kChildren && i < lanes; ++i) lanes_[i].worker.wake();
  }

  void serve(int32_t lane) {
    Lane& own = lanes_[lane];
    std::chrono::steady_clock::time_point next_move;
    while (true) {
      own.worker.wait([&] { return !Lane::is_empty(own.range.load()); });
      // Linux may wake a thread beside its waker though another processor is idle, above all in a virtual machine, and
      // leave the two to share it for a long time.
      const int32_t processor = own.caller_processor.load(memory_order_relaxed);
      if (processor >= 0 && processor == os::current_processor() && std::chrono::steady_clock::now() >= next_move) {
        os::leave_processor();
        next_move = std::chrono::steady_clock::now() + kBetweenMoves;
      }
      const int64_t task = own.take(true);
      if (task < 0) continue;
      const Job job = own.job;
      wake_children(lane, job.lanes);
      run_task(job, task, lane);
      finish(work(lane, job, 1));
    }
  }

  // Runs tasks until none is left to begin, and adds their number to `done`.
  int64_t work(int32_t lane, const Job& job, int64_t done) {
    for (int32_t i = 0, other = lane; i < job.lanes; ++i, other = other + 1 < job.lanes ? other + 1 : 0) {
      for (int64_t task = 0; (task = lanes_[other].take(i == 0)) >= 0; ++done) run_task(job, task, lane);
    }
    return done;
  }

  void run_task(const Job& job, int64_t task, int32_t lane) noexcept {
    try {
      job.function(job.closure, job.first_task + task, lane);
    } catch (...) {
      if (!failed_.exchange(true, memory_order_relaxed)) *failure_ = std::current_exception();
    }
  }

  void finish(int64_t tasks) {
    if (unfinished_.fetch_sub(tasks) == tasks) caller_.wake();
  }

  alignas(kApart) std::atomic<bool> busy_{false};
  int32_t workers_ = 0;
  int32_t most_lanes_ = 0;
  std::atomic<bool> failed_{false};
  std::exception_ptr* failure_ = nullptr;
  alignas(kApart) std::atomic<int64_t> unfinished_{0};
  Sleeper caller_;
  Lane lanes_[kMaxThreads];
};

constinit Pool pool;

void Pool::start_workers(int32_t count) {
  most_lanes_ = std::max(most_lanes_, count + 1);
  const auto main = [](void* lane) -> void* {
    pool.serve(static_cast<int32_t>(static_cast<Lane*>(lane) - pool.lanes_));
    return nullptr;
  };
  while (workers_ < count && os::start_background_thread(main, &lanes_[workers_ + 1])) ++workers_;
}

[[gnu::constructor]] void reset_pool_after_fork() noexcept {
  os::on_fork_in_child([] { pool.reset(); });
}

}  // namespace

void detail::run_tasks(int64_t tasks, int32_t lanes, TaskFunction function, const void* closure) {
  if (pool.try_acquire()) {
    pool.run(tasks, {function, closure, 0, static_cast<int32_t>(std::min<int64_t>(lanes, tasks))});
  } else {
    for (int64_t task = 0; task < tasks; ++task) function(closure, task, 0);
  }
}

}  // namespace devmat::cpu
