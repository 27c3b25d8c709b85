// What devmat takes from its host process, and leaves to it: the float mode, and memory.
#include <unistd.h>

#include <cfenv>
#include <cmath>
#include <fstream>

#include "support/sanitizers.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

using Mode = std::function<void()>;

std::vector<Mode> unusual_modes() {
  std::vector<Mode> modes;
  for (const int direction : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    modes.emplace_back([=] { std::fesetround(direction); });
  }
#ifdef __GLIBC__
  modes.emplace_back([] { feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW); });
#endif
#ifdef __x86_64__
  modes.emplace_back([] { __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); });  // subnormals are 0
#endif
  return modes;
}

std::vector<int64_t> current_mode() {
  std::vector<int64_t> mode = {std::fegetround()};
#ifdef __GLIBC__
  mode.push_back(fegetexcept());
#endif
#ifdef __x86_64__
  mode.push_back(__builtin_ia32_stmxcsr() & ~0x3FU);
#endif
  return mode;
}

DEVMAT_SUITE(FloatMode);

TEST_P(FloatMode, ResultsDoNotDependOnItAndTheCallerKeepsIt) {
  set_num_threads(3);
  const Tensor x = normal(0, 30, {1}, {400, 400}, DType::float32, device());
  const Tensor tiny = full(1e-40, {400, 400}, DType::float32, device());
  const auto compute = [&] {
    std::vector<Tensor> results = {unary(DEVMAT_UNARY_TANH, x),
                                   unary(DEVMAT_UNARY_LOG, x),
                                   softmax(x, 1),
                                   matmul(x, x),
                                   binary(DEVMAT_BINARY_MULTIPLY, tiny, x),
                                   cast(x, DType::float16),
                                   full(0.1, {1}, DType::float32, device()),
                                   full(0.7, {1}, DType::float32, device())};
    for (Tensor& result : results) result = result.to(cpu());
    return results;
  };
  // In this order, the threads start under an unusual mode.
  for (const Mode& enter : unusual_modes()) {
    enter();
    const auto mode = current_mode();
    const std::vector<Tensor> results = compute();
    EXPECT_EQ(devmat_matmul(nullptr, nullptr, nullptr, nullptr), DEVMAT_ERROR_INVALID_ARGUMENT);
    EXPECT_EQ(current_mode(), mode);
    std::fesetenv(FE_DFL_ENV);
    const std::vector<Tensor> expected = compute();
    for (size_t i = 0; i < results.size(); ++i) {
      EXPECT_TRUE(all_close(values_of(results[i]), values_of(expected[i]), 0)) << i;
    }
    EXPECT_NEAR(values_of(results[4])[0] / values_of(x)[0], 1e-40, 1e-43);
  }
  set_num_threads(0);
}

TEST_P(FloatMode, ACallbackHasTheCallersAndMayChangeIt) {
  const Tensor x = normal(0, 1, {1}, {8, 3}, DType::float32, cpu());
  const auto loss_with = [&](const std::function<bool(const devmat_progress&)>& progress) {
    const nn::Model net = nn::Sequential({nn::Linear(3, 3), nn::Tanh()}).initialize(1);
    return Trainer({.max_epochs = 2, .group = Group({device()})})
        .fit(net, {{x, x}, {}, 2, nn::Loss::mse, optim::SGD(0.125), true, false, progress})
        .train_loss;
  };
  const Values expected = loss_with({});
  int direction = FE_UPWARD;
  std::fesetround(direction);
  const Values actual = loss_with([&](const devmat_progress&) {
    EXPECT_EQ(std::fegetround(), direction);
    std::fesetround(direction = FE_DOWNWARD);
    return false;
  });
  EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(actual, expected);
}

#ifdef __GLIBC__
int64_t resident_bytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

TEST(HostMemory, EmptyingTheCacheGivesItBackToTheSystem) {
  if (kSanitized) GTEST_SKIP() << "sanitizers have a malloc of their own";
  constexpr int64_t kBytes = 128 << 20;
  for (const int64_t each : {4 << 10, 64 << 10, 1 << 20}) {
    cpu().empty_cache();
    const int64_t before = resident_bytes();
    std::vector<Tensor> tensors(kBytes / each);
    for (Tensor& tensor : tensors) tensor = ones({each}, DType::uint8, cpu());
    const Tensor last = ones({each}, DType::uint8, cpu());  // so that the others are not the top of the heap
    EXPECT_GT(resident_bytes() - before, kBytes / 2);
    tensors.clear();
    cpu().empty_cache();
    EXPECT_LT(resident_bytes() - before, kBytes / 8) << each;
  }
}
#endif

}  // namespace
}  // namespace devmat::test
