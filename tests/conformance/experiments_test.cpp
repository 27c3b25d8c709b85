// The structure that makes the experiments of `devmat bench` fast.
#include <cmath>

#include "../../cli/bench/workloads.hpp"
#include "backends/cuda_double/control.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(Experiments);

TEST_P(Experiments, AllThreeLogsHoldTheNorms) {
  const cli::Product product(20, device());
  product.queue();
  double squares = 0;
  for (const double value : values_of(product.result())) squares += value * value;
  const cli::NormLog log(20, 5, device());
  for (const auto& norms : {log.replay(), log.read_once(), log.read_each()}) {
    EXPECT_TRUE(all_close({norms.begin(), norms.end()}, Values(5, std::sqrt(squares)), 1e-5));
  }
}

TEST(ExperimentsOnTheDouble, ALogOnTheDeviceMakesOneTransferAndOneWait) {
  if (!cuda_double::present()) GTEST_SKIP() << "needs the CUDA test double";
  const cli::NormLog log(20, 30, gpu(0));
  const auto transfers_and_waits = [&](std::vector<float> (cli::NormLog::*run)() const) {
    (log.*run)();
    cuda_double::reset_counts();
    (log.*run)();
    return std::pair(cuda_double::counted("copies:to_*"), cuda_double::counted("waits"));
  };
  EXPECT_THAT(transfers_and_waits(&cli::NormLog::read_each), testing::Pair(30, 30));
  EXPECT_THAT(transfers_and_waits(&cli::NormLog::read_once), testing::Pair(1, 1));
  EXPECT_THAT(transfers_and_waits(&cli::NormLog::replay), testing::Pair(1, 1));
  EXPECT_EQ(cuda_double::counted("cuGraphLaunch"), 1);
  EXPECT_EQ(cuda_double::counted("cuLaunchKernel"), 0);
}

TEST(ExperimentsOnTheDouble, BothGpusHaveWorkQueuedBeforeEitherIsWaitedFor) {
  if (!cuda_double::present() || num_gpus() < 2) GTEST_SKIP() << "needs two GPUs of the CUDA test double";
  const cli::Product first(20, gpu(0));
  const cli::Product second(20, gpu(1));
  cli::run_both(first, second, [] {});
  cuda_double::reset_counts();
  cli::run_both(first, second, [] {
    EXPECT_EQ(cuda_double::counted("waits"), 0);
    EXPECT_EQ(cuda_double::pending(0), 1);
    EXPECT_EQ(cuda_double::pending(1), 1);
  });
  EXPECT_EQ(cuda_double::pending(), 0);
}

}  // namespace
}  // namespace devmat::test
