#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "support/sanitizers.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

bool multiplies(Device device, int64_t size) {
  const Tensor a = ones({size, size}, DType::float32, device);
  return matmul(a, a).to_vector<float>() == std::vector<float>(size * size, static_cast<float>(size));
}

// Runs `child` in a forked process. One that hangs is ended by its alarm.
template <class Child>
bool succeeds_in_a_child(Child child) {
  const pid_t pid = fork();
  if (pid == 0) {
    alarm(60);
    _exit(child() ? 0 : 1);
  }
  int status = -1;
  return waitpid(pid, &status, 0) == pid && status == 0;
}

DEVMAT_SUITE(HostProcess);

TEST_P(HostProcess, ExitIsCleanWithWorkQueuedAndTensorsInStaticObjects) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leave = [] {
    static Tensor kept;
    static const Stream stream(device());
    kept = ones({256, 256}, DType::float32, device(), stream);
    kept = matmul(kept, kept, stream);
    std::atexit([] { devmat_matmul(nullptr, nullptr, nullptr, nullptr); });
    std::exit(0);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "");
}

TEST(Fork, AThreadedProductWorksOnBothSides) {
  set_num_threads(2);
  ASSERT_TRUE(multiplies(cpu(), 300));
  EXPECT_TRUE(succeeds_in_a_child([] { return multiplies(cpu(), 300); }));
  EXPECT_TRUE(multiplies(cpu(), 300));
  set_num_threads(0);
}

TEST_P(HostProcess, AChildForkedWhileOtherThreadsAreInsideCanWorkAndRelease) {
  Tensor inherited = iota({64, 64});
  std::atomic<bool> stop{false};
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&, shared = inherited] {
      while (!stop) {
        const Stream stream(device());
        EXPECT_EQ(matmul(shared, shared, stream).select(0, 0).select(0, 0).item(stream), 64 * 85344);  // 64 × Σ i²
        device().empty_cache();
      }
    });
  }
  for (int round = 0; round < 15; ++round) {
    EXPECT_TRUE(succeeds_in_a_child([&] {
      const bool refused = fails([&] { inherited.clone(); }, DEVMAT_ERROR_DEVICE_LOST, {"forked"});
      inherited = Tensor();
      if (kSanitized) set_num_threads(1);  // ThreadSanitizer cannot start threads in such a child
      return refused == device().is_gpu() && multiplies(cpu(), 200);
    }));
  }
  stop = true;
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace devmat::test
