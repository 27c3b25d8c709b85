#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <fstream>
#include <thread>

#include "backend/cpu/thread_pool.hpp"
#include "backends/cpu/gemm_check.hpp"
#include "core/error.hpp"
#include "os/affinity.hpp"
#include "support/sanitizers.hpp"

namespace devmat::cpu::test {
namespace {

using namespace std::chrono_literals;
using devmat::test::kSanitized;

Context context_with(int32_t threads) { return {default_context(DType::kFloat32).kernels, {}, threads}; }

// Runs `f` on `lanes` threads that are all inside the loop at once. Returns false if that many never turn up.
template <class F>
bool on_every_lane(int32_t lanes, const F& f) {
  std::atomic<int32_t> arrived{0};
  std::atomic<bool> together{true};
  const auto deadline = std::chrono::steady_clock::now() + 20s;
  parallel_for(lanes, lanes, [&](int64_t, int32_t lane) {
    ++arrived;
    while (arrived < lanes && together) {
      std::this_thread::yield();
      if (std::chrono::steady_clock::now() > deadline) together = false;
    }
    f(lane);
  });
  return together;
}

TEST(ThreadPool, RunsEveryTaskOnceAndNeverSharesALane) {
  for (int32_t round = 0; round < 300; ++round) {
    const int32_t lanes = 1 + round % 7;
    std::vector<int32_t> runs(round % 50);
    std::vector<std::atomic<int32_t>> inside(lanes);
    parallel_for(std::ssize(runs), lanes, [&](int64_t task, int32_t lane) {
      EXPECT_EQ(inside.at(lane)++, 0);
      ++runs.at(task);
      --inside.at(lane);
    });
    ASSERT_THAT(runs, testing::Each(1));
  }
}

TEST(ThreadPool, SleepsWhenIdleAndWakesEveryWorker) {
  ASSERT_TRUE(on_every_lane(7, [](int32_t) {}));
  std::this_thread::sleep_for(100ms);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(200ms);
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 50);
  EXPECT_TRUE(on_every_lane(7, [](int32_t) {}));
}

TEST(ThreadPool, OthersTakeTheTasksOfAStalledThread) {
  std::atomic<int32_t> done{0};
  const auto deadline = std::chrono::steady_clock::now() + 20s;
  parallel_for(20, 2, [&](int64_t task, int32_t) {
    while (task == 0 && done < 19 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    const int32_t earlier = done++;
    EXPECT_TRUE(task != 0 || earlier == 19);
  });
}

TEST(ThreadPool, AThreadLeavesItsProcessorAndKeepsItsAffinity) {
  cpu_set_t before;
  cpu_set_t after;
  ASSERT_EQ(sched_getaffinity(0, sizeof(before), &before), 0);
  if (CPU_COUNT(&before) < 2) GTEST_SKIP() << "needs two processors";
  int32_t moves = 0;
  for (int32_t i = 0; i < 20; ++i) {
    const int32_t processor = os::current_processor();
    os::leave_processor();
    moves += os::current_processor() != processor ? 1 : 0;
  }
  EXPECT_GE(moves, 10);  // the system may move it back at any time
  ASSERT_EQ(sched_getaffinity(0, sizeof(after), &after), 0);
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
}

TEST(ThreadPool, NestedLoopsRunOnTheirCaller) {
  std::atomic<int64_t> sum{0};
  parallel_for(4, 4, [&](int64_t, int32_t) { parallel_for(5, 4, [&](int64_t task, int32_t) { sum += task; }); });
  EXPECT_EQ(sum, 40);
}

TEST(ThreadPool, AWorkersExceptionReachesTheCaller) {
  const auto fail_on_workers = [](int32_t lane) {
    if (lane > 0) fail(Status::kIndex, "lane {}", lane);
  };
  EXPECT_THROW(on_every_lane(3, fail_on_workers), Error);
  EXPECT_TRUE(on_every_lane(3, [](int32_t) {}));
}

TEST(ThreadedGemm, EightCallersAtOnceGetTheBitsOfALoneOne) {
  const Case cases[] = {{150, 130, 90}, {8, 8, 20000}, {1, 900, 300, DType::kFloat32}};
  std::vector<std::string> expected;
  for (const Case& c : cases) {
    Trial trial(c);
    ASSERT_EQ(trial.check(context_with(3)), "");
    expected.push_back(trial.c.bytes());
  }
  std::vector<std::jthread> callers(8);
  for (size_t caller = 0; caller < callers.size(); ++caller) {
    callers[caller] = std::jthread([&, which = caller % 3] {
      Trial trial(cases[which]);
      for (int32_t round = 0; round < 5; ++round) {
        trial.run(context_with(3));
        EXPECT_TRUE(trial.c.bytes() == expected[which]);
      }
    });
  }
}

// Tests that change the whole process do so in a child. Emulators and sanitizers cannot start threads in one.
class ChildProcess : public testing::Test {
 protected:
  void SetUp() override {
    if (kSanitized) GTEST_SKIP() << "sanitizers do not support threads after fork, or limits on memory";
  }

  template <class F>
  static bool passes_in_child(const F& f) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      f();
      fflush(stdout);
      _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
  }
};

TEST_F(ChildProcess, MultipliesOnThreadsThoughTheParentForkedMidProduct) {
  const Case c = {120, 120, 120};
  const std::jthread background([&](const std::stop_token& stop) {
    for (Trial trial(c); !stop.stop_requested();) trial.run(context_with(3));
  });
  for (int32_t round = 0; round < 5; ++round) {
    EXPECT_EQ(Trial(c).check(context_with(3)), "");
    EXPECT_TRUE(passes_in_child([&] {
      EXPECT_EQ(Trial(c).check(context_with(3)), "");
      EXPECT_TRUE(on_every_lane(3, [](int32_t) {}));
    }));
  }
}

TEST_F(ChildProcess, ReadsTheThreadCountFromTheEnvironment) {
  EXPECT_TRUE(passes_in_child([] {
    setenv("DEVMAT_NUM_THREADS", "5", 1);
    EXPECT_EQ(num_threads(), 5);
    set_num_threads(3);
    EXPECT_THROW(set_num_threads(-1), Error);
    EXPECT_THROW(set_num_threads(kMaxThreads + 1), Error);
    EXPECT_EQ(num_threads(), 3);
    for (const char* bad : {"two", "4x", "-1", "4294967297", "1.5"}) {
      setenv("DEVMAT_NUM_THREADS", bad, 1);
      set_num_threads(0);
      EXPECT_THAT(num_threads, testing::ThrowsMessage<Error>(testing::HasSubstr(bad)));
    }
  }));
}

TEST_F(ChildProcess, TakesOpenMPsThreadCountWhereItsOwnIsUnset) {
  EXPECT_TRUE(passes_in_child([] {
    const auto count_with = [](const char* own, const char* openmp) {
      setenv("DEVMAT_NUM_THREADS", own, 1);
      setenv("OMP_NUM_THREADS", openmp, 1);
      set_num_threads(0);
      return num_threads();
    };
    EXPECT_EQ(count_with("4 ", "7"), 4);
    EXPECT_EQ(count_with("\t5\r\n", ""), 5);
    EXPECT_EQ(count_with("", "7"), 7);
    EXPECT_EQ(count_with(" ", " 7 ,2"), 7);
    EXPECT_EQ(count_with("0", "100000"), kMaxThreads);
    for (const char* bad : {"0", "-3", "all", ",999"}) EXPECT_EQ(count_with("", bad), count_with("", "")) << bad;
  }));
}

#ifdef __linux__
TEST_F(ChildProcess, CountsOnlyTheProcessorsOfItsAffinity) {
  EXPECT_TRUE(passes_in_child([] {
    unsetenv("DEVMAT_NUM_THREADS");
    unsetenv("OMP_NUM_THREADS");
    cpu_set_t one = {};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    EXPECT_EQ(num_threads(), 1);
  }));
}

// Lets the address space grow by this much more.
void limit_memory(rlim_t bytes) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit = {pages * sysconf(_SC_PAGESIZE) + bytes, RLIM_INFINITY};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
}

TEST_F(ChildProcess, GetsTheSameBitsWhenNoThreadCanStart) {
  Trial trial({8, 8, 20000});
  ASSERT_EQ(trial.check(context_with(4)), "");
  const std::string expected = trial.c.bytes();
  trial.c.fill(0);
  EXPECT_TRUE(passes_in_child([&] {
    pthread_attr_t impossible_stack;
    pthread_attr_init(&impossible_stack);
    pthread_attr_setstacksize(&impossible_stack, size_t{1} << 60);
    ASSERT_EQ(pthread_setattr_default_np(&impossible_stack), 0);
    ASSERT_THROW(std::jthread([] {}), std::system_error);
    trial.run(context_with(4));
    EXPECT_TRUE(trial.c.bytes() == expected);
  }));
}

TEST_F(ChildProcess, LeavesCAloneWhenThereIsNoMemoryToWorkIn) {
  Trial trial({2000, 2000, 500, DType::kFloat16});
  const std::string before = trial.c.bytes();
  EXPECT_TRUE(passes_in_child([&] {
    const Context context = {default_context(DType::kFloat16).kernels, {}, 256};
    limit_memory(1 << 20);
    EXPECT_THAT([&] { trial.run(context); }, testing::ThrowsMessage<Error>(testing::HasSubstr("out of memory")));
    limit_memory(64 << 20);
    EXPECT_TRUE(trial.c.bytes() == before);
  }));
}
#endif

}  // namespace
}  // namespace devmat::cpu::test
