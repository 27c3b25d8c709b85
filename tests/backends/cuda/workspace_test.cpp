// cuBLAS's workspace and the kernels' scratch memory come from the device's allocator.
#include "backends/cuda/machine.hpp"

namespace devmat::test {
namespace {

TEST(Workspace, AGraphWithNoProductTakesNone) {
  on_machine({}, [] {
    const Stream stream(gpu(0));
    const Tensor x = ones_on(gpu(0), {4});
    const int64_t before = alive("device_bytes");
    std::vector<Graph> graphs;
    graphs.reserve(200);
    for (int i = 0; i < 200; ++i) {
      graphs.emplace_back(stream, [&] { binary_into(DEVMAT_BINARY_ADD, x, x, x, stream); });
    }
    graphs.back().replay();
    EXPECT_THAT(values_of(x), Each(2));
    EXPECT_EQ(alive("device_bytes"), before);
  });
}

TEST(Workspace, IsCountedAndGoesWithTheCache) {
  on_machine({}, [] {
    const Tensor x = ones_on(gpu(0), {2, 2});
    const Tensor c = ones_on(gpu(0), {2, 2});
    const int64_t before = alive("device_bytes");
    for (int i = 0; i < 20; ++i) {
      const Stream stream(gpu(0));
      const Graph graph(stream, [&] { gemm(1, x, x, 1, c, stream); });
      graph.replay();
      gemm(1, x, x, 1, c);
      EXPECT_EQ(gpu(0).get_int("live_bytes") + gpu(0).get_int("cached_bytes"), alive("device_bytes"));
    }
    EXPECT_THAT(values_of(c), Each(81));
    gpu(0).empty_cache();
    EXPECT_EQ(alive("device_bytes"), before);
  });
}

TEST(Workspace, ShrinksToTheMemoryLimit) {
  on_machine({}, [] {
    gpu(0).set_memory_limit(1 << 20);
    const Tensor x = ones_on(gpu(0), {8, 8});
    EXPECT_THAT(values_of(matmul(x, x)), Each(8));
    EXPECT_LE(alive("device_bytes"), 1 << 20);
    EXPECT_EQ(counted("products"), 1);
    EXPECT_EQ(counted("workspaceless_products"), 0);
  });
}

TEST(Workspace, AProductWithNoRoomForOneChangesNothing) {
  on_machine({}, [] {
    const Tensor a = ones_on(gpu(0), {2, 2});
    const Tensor c = ones_on(gpu(0), {2, 2});
    gpu(0).set_memory_limit(8 << 10);
    EXPECT_FAILS(gemm(1, a, a, 1, c), DEVMAT_ERROR_OUT_OF_MEMORY, "gpu:0", "limit");
    gpu(0).set_memory_limit(1 << 20);
    gemm(1, a, a, 1, c);
    EXPECT_THAT(values_of(c), Each(3));
  });
}

}  // namespace
}  // namespace devmat::test
