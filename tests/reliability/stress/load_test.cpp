#include <unistd.h>

#include <fstream>
#include <thread>

#include "backends/cuda_double/control.hpp"
#include "support/sanitizers.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

int64_t resident_bytes() {
  int64_t mapped = 0;
  int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

constexpr int kCallsPerRound = 20;

// Ten calls that make something, and as many that release it or read it back.
void mixed_calls(const Tensor& shared, const Stream& stream, int round) {
  const int64_t rows = 1 + round % 61;
  const Device device = shared.device();
  const Tensor x = full(round % 7, {rows, 16}, DType::float32, device, stream);
  const Tensor y = matmul(x, shared.transpose(), stream);
  const Tensor z = binary(DEVMAT_BINARY_ADD, y, 1, stream).to(cpu(), stream);
  const Tensor top = reduce(DEVMAT_REDUCE_MAX, z.slice(0, 0, 1));
  ASSERT_EQ(top.item(), 16 * (round % 7) + 1);
  devmat_tensor* none = nullptr;
  ASSERT_EQ(devmat_matmul(x.handle(), nullptr, nullptr, &none), DEVMAT_ERROR_INVALID_ARGUMENT);
  stream.record();
}

TEST(Load, SixteenThreadsMakeAMillionCallsWithFlatMemory) {
  constexpr int kThreads = 16;
  constexpr int kPhases = 10;
  constexpr int kRounds = 1'000'000 / kCallsPerRound / kThreads / kPhases + 1;
  const std::vector<Device> devices = all_devices();
  std::vector<int64_t> resident;
  for (int phase = 0; phase < kPhases; ++phase) {
    std::vector<Tensor> shared(devices.size());
    for (size_t i = 0; i < devices.size(); ++i) shared[i] = ones({16, 16}, DType::float32, devices[i]);
    std::vector<std::thread> threads(kThreads);
    for (size_t i = 0; i < threads.size(); ++i) {
      threads[i] = std::thread([&weights = shared[i % shared.size()]] {
        const Stream stream(weights.device());
        for (int round = 0; round < kRounds; round += kSampling) mixed_calls(weights, stream, round);
      });
    }
    for (std::thread& thread : threads) thread.join();
    resident.push_back(resident_bytes());
  }
  for (const Device device : devices) EXPECT_EQ(device.get_int("live_bytes"), 0) << device;
  printf("resident KiB after each tenth:");
  for (const int64_t bytes : resident) printf(" %lld", static_cast<long long>(bytes >> 10));
  puts("");
  // Half a million calls later. A sanitizer holds on to freed memory, and has a leak check of its own.
  if (!kSanitized) {
    EXPECT_LT(resident.back() - resident[kPhases / 2 - 1], 4 << 20);
  }
}

DEVMAT_SUITE(Large);

TEST_P(Large, TensorsPastTwoToThe31ElementsWork) {
  constexpr int64_t kRows = (int64_t{1} << 21) + 1;
  constexpr int64_t kCount = kRows * 1024;
  if (device().index() > 0 || kSanitized)
    GTEST_SKIP() << "one GPU is enough, and a sanitizer would need too much memory";
  if (!device().is_gpu() && cuda_double::present()) GTEST_SKIP() << "the run without the double covers the CPU";
  if (device().get_int("free_memory") < kCount * 3 / 2) GTEST_SKIP() << "needs 3 GiB";
  const Tensor t = full(1, {kRows, 1024}, DType::uint8, device());
  const Tensor flat = t.reshape({-1});
  flat.select(0, kCount - 2).fill(7);
  EXPECT_EQ(values_of(flat.slice(0, -3, kCount)), (Values{1, 7, 1}));
  EXPECT_EQ(values_of(gather_rows(flat, tensor<int64_t>({kCount - 2}, {1}, device()))), Values{7});
  EXPECT_EQ(t.select(1, -2).clone().select(0, -1).item(), 7);
  // The double runs one GPU thread at a time, which would take minutes for these.
  if (device().is_gpu() && cuda_double::present()) return;
  t += 1;
  EXPECT_EQ(reduce(DEVMAT_REDUCE_ARGMAX, t).item_int(), kCount - 2);
  EXPECT_EQ(reduce(DEVMAT_REDUCE_SUM, t).item_int(), 2 * kCount + 6);
}

TEST_P(Large, AProductReachesElementsPastTwoToThe31) {
  constexpr int64_t kPitch = (int64_t{1} << 31) + 64;
  if (device().index() > 0 || kSanitized)
    GTEST_SKIP() << "one GPU is enough, and a sanitizer would need too much memory";
  if (device().is_gpu() && cuda_double::present()) GTEST_SKIP() << "the double's cards have 4 GiB";
  if (device().get_int("free_memory") < 3 * kPitch) GTEST_SKIP() << "needs 6 GiB";
  const Tensor memory = empty({kPitch + 2}, DType::float16, device());
  const Tensor a = wrap(memory.access(Access::write), {2, 2}, DType::float16, device(), {{kPitch, 1}, false, nullptr});
  a.copy_from(make({1, 2, 3, 4}, {2, 2}, DType::float16));
  EXPECT_EQ(values_of(matmul(a, a.transpose())), (Values{5, 11, 11, 25}));
}

}  // namespace
}  // namespace devmat::test
