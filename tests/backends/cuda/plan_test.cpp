// How a plan streams host matrices through a card.
#include "backends/cuda/machine.hpp"

namespace devmat::test {
namespace {

constexpr int64_t kStreamedSide = 96;

// The card has room for tiles of 32 by 32.
void run_streamed(std::vector<float>& c) {
  constexpr int64_t kSide = kStreamedSide;
  const std::vector<float> ones(kSide * kSide, 1);
  const Plan plan(kSide, kSide, kSide, {kSide, 1, kSide, 1, kSide, 1}, DType::float32, gpu(0));
  plan.run(1, ones.data(), ones.data(), 0, c.data());
}

TEST(StreamedPlan, CopiesAndProductsRunOnTheirOwnStreamsThroughPinnedMemory) {
  on_machine({}, [] {
    std::vector<float> c(kStreamedSide * kStreamedSide);
    gpu(0).set_memory_limit(12 * 40 * 40 * 4);
    gpu(0).synchronize();
    reset_counts();
    run_streamed(c);
    EXPECT_THAT(c, Each(kStreamedSide));
    EXPECT_EQ(counted("cuStreamCreate*"), 3);
    EXPECT_EQ(counted("copies:to_device"), 2 * 27);
    EXPECT_EQ(counted("copies:to_host"), 9);
    EXPECT_EQ(counted("pageable_copies") + counted("cuCtxSynchronize*"), 0);
  });
}

TEST(StreamedPlan, WithoutRoomForItsTilesLeavesCAsItWas) {
  on_machine({}, [] {
    std::vector<float> c(kStreamedSide * kStreamedSide, 7);
    gpu(0).set_memory_limit(2048);
    EXPECT_FAILS(run_streamed(c), DEVMAT_ERROR_OUT_OF_MEMORY, "gpu:0");
    EXPECT_THAT(c, Each(7));
    EXPECT_EQ(gpu(0).get_int("live_bytes"), 0);
  });
}

}  // namespace
}  // namespace devmat::test
