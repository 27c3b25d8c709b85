// Shapes with little parallelism along one dimension must still fill a large card. The double counts each launch's
// grid.
#include "backends/cuda/machine.hpp"

namespace devmat::test {
namespace {

constexpr int64_t kMultiprocessors = 132;  // an H100's

// Nothing waits, so the double never runs the kernels.
void on_large_card(const std::function<void()>& body) {
  on_machine({"MULTIPROCESSORS=" + std::to_string(kMultiprocessors), "DEVMAT_CUBLAS=off"}, body);
}

Tensor unfilled(const Shape& shape, DType dtype = DType::float32) { return empty(shape, dtype, gpu(0)); }

void expect_a_full_card(const std::string& kernels) {
  const int64_t launches = counted(("kernel:" + kernels).c_str());
  EXPECT_GT(launches, 0) << kernels;
  EXPECT_GE(counted(("blocks:" + kernels).c_str()), launches * kMultiprocessors * 3 / 4) << kernels;
  reset_counts();
}

TEST(Geometry, ProductsOfOneRowOrASmallResult) {
  on_large_card([] {
    const Tensor long_vector = unfilled({10'000'000});
    matmul(long_vector, long_vector);
    expect_a_full_card("gemv_*");
    const Tensor weight = unfilled({4096, 4096});
    for (const Tensor& b : {weight, weight.transpose()}) {
      matmul(unfilled({1, 4096}), b);
      expect_a_full_card("gemv_*");
    }
    for (const int64_t side : {32, 128}) {
      matmul(unfilled({side, 100'000}), unfilled({100'000, side}));
      expect_a_full_card("gemm_*");
    }
  });
}

TEST(Geometry, AFewOfEachRowAreKeptInAWarpsRegisters) {
  on_large_card([] {
    top_k(unfilled({65536, 1024}), 5);
    EXPECT_EQ(counted("kernel:*"), 1);
    expect_a_full_card("top_k_warp_*");
  });
}

TEST(Geometry, FewLongRowsAreSharedOut) {
  on_large_card([] {
    const Tensor rows = unfilled({64, 50'000});
    nn::loss(nn::Loss::cross_entropy, rows, unfilled({64}, DType::int64));
    expect_a_full_card("loss_rows");
    nn::LayerNorm(50'000).to(gpu(0))(rows);
    expect_a_full_card("layer_norm");
    softmax(rows);
    expect_a_full_card("softmax_*");
    sum(unfilled({64, 500'000}, DType::float16), 1);
    expect_a_full_card("reduce_lines_*");
  });
}

TEST(Geometry, ASoftmaxOfRowsThatFitInRegistersIsOneLaunch) {
  on_large_card([] {
    softmax(unfilled({4096, 8192}, DType::float16));
    EXPECT_EQ(counted("kernel:*"), 1);
  });
}

}  // namespace
}  // namespace devmat::test
