// Which library does which part of a linear layer. The conformance suite checks the values over many more shapes.
#include <cmath>
#include <numbers>

#include "cuda/machine.hpp"

namespace devmat::test {
namespace {

double activated(devmat_activation activation, double x) {
  switch (activation) {
    case DEVMAT_ACTIVATION_RELU: return std::max(x, 0.0);
    case DEVMAT_ACTIVATION_GELU: return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    case DEVMAT_ACTIVATION_GELU_TANH:
      return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
    default: return x;
  }
}

// Small enough values that the two forms of GELU differ.
struct Layer {
  DType dtype = DType::float32;
  int64_t rows = 2;
  int64_t offset = 0;  // of every operand in its allocation, in elements
  bool biased = true;
  bool column_major = false;

  Tensor placed(const Values& values, const Shape& shape) const {
    const int64_t size = std::ssize(values);
    Tensor tensor = empty({size + offset}, dtype, gpu(0)).slice(0, offset, size + offset).reshape(shape);
    tensor.copy_from(make_on(gpu(0), values, shape, dtype));
    return tensor;
  }

  // Leaves the counters with what the layer alone did.
  void check(
      devmat_activation activation, const std::function<void(const std::function<void(const Stream&)>&)>& run =
                                        [](const auto& call) { call({}); }) const {
    const Values weight = {0.5, -1, 0.25};
    const Values bias = {0.25, -0.5, 1};
    Values x;
    Values expected;
    for (int64_t i = 0; i < rows; ++i) {
      x.push_back(static_cast<double>(i % 4 + 1));
      for (int j = 0; j < 3; ++j) expected.push_back(activated(activation, x[i] * weight[j] + (biased ? bias[j] : 0)));
    }
    const Tensor operands[] = {placed(x, {rows, 1}), placed(weight, {3, 1}), biased ? placed(bias, {3}) : Tensor()};
    const Values blank(3 * rows, NAN);
    const Tensor y = column_major ? placed(blank, {3, rows}).transpose() : placed(blank, {rows, 3});
    reset_counts();
    run([&](const Stream& stream) {
      devmat::check(devmat_linear_into(operands[0].handle(), operands[1].handle(), operands[2].handle(), activation,
                                       y.handle(), stream.handle()));
    });
    kernels = counted("kernel:*");
    EXPECT_TRUE(all_close(values_of(y), expected, 4 * epsilon(dtype), 4 * epsilon(dtype))) << dtype << activation;
  }

  mutable int64_t kernels = 0;
};

constexpr devmat_activation kActivations[] = {DEVMAT_ACTIVATION_NONE, DEVMAT_ACTIVATION_RELU, DEVMAT_ACTIVATION_GELU,
                                              DEVMAT_ACTIVATION_GELU_TANH};

TEST(FusedLinear, OnlyTheExactGeluNeedsAKernelOfOurs) {
  on_machine({}, [] {
    for (const DType dtype : kFloatTypes) {
      for (const devmat_activation activation : kActivations) {
        const Layer layer{dtype};
        layer.check(activation);
        const bool apart = activation == DEVMAT_ACTIVATION_GELU ||
                           (activation == DEVMAT_ACTIVATION_GELU_TANH && dtype == DType::float64);
        EXPECT_EQ(counted("cublasLtMatmul"), 1);
        EXPECT_EQ(counted("products"), 1);
        const int casts =
            activation == DEVMAT_ACTIVATION_GELU && item_size(dtype) == 2 ? 2 : 0;  // the bias and the result
        EXPECT_EQ(layer.kernels, (apart ? 1 : 0) + casts);
        Layer{.dtype = dtype, .biased = false}.check(activation);
        Layer{.dtype = dtype, .column_major = true}.check(activation);
        // Unfused, this one would be rounded twice.
        EXPECT_EQ(counted("products"), activation == DEVMAT_ACTIVATION_GELU_TANH && item_size(dtype) == 2 ? 0 : 1);
      }
    }
  });
}

TEST(FusedLinear, AHalfModelsExactGeluLeavesTheProductToCublas) {
  on_machine({}, [] {
    const nn::Model model = nn::Sequential({nn::Linear(4, 3), nn::GELU()});
    model.to(gpu(0), DType::float16);
    model(ones({2, 4}, DType::float16, gpu(0)));
    EXPECT_EQ(counted("products"), 1);
    EXPECT_EQ(counted("kernel:gemm_*"), 0);
  });
}

TEST(FusedLinear, PlansAreKeptForEachShapeAndAlignment) {
  on_machine({}, [] {
    for (const int64_t searches : {1, 0}) {
      for (const Layer& layer : {Layer{}, Layer{.rows = 5}, Layer{.offset = 1}, Layer{.offset = 2}}) {
        layer.check(DEVMAT_ACTIVATION_RELU);
        EXPECT_EQ(counted("cublasLtMatmulAlgoGetHeuristic"), searches);
      }
    }
    Layer{.offset = 4}.check(DEVMAT_ACTIVATION_RELU);  // 16 bytes are as good as 256
    EXPECT_EQ(counted("cublasLtMatmulAlgoGetHeuristic"), 0);
    for (int64_t rows = 1; rows <= 700; ++rows) Layer{.rows = rows}.check(DEVMAT_ACTIVATION_NONE);
    EXPECT_LT(alive("cublaslt_operation"), 600);
    EXPECT_EQ(alive("cublaslt_preference"), 0);
  });
}

TEST(FusedLinear, FallsBackWhenThereIsNoAlgorithm) {
  for (const char* answer : {"HEURISTIC=none", "HEURISTIC=failed", "HEURISTIC=unsupported"}) {
    on_machine({answer}, [] {
      for (const devmat_activation activation : kActivations) {
        Layer{}.check(activation);
        EXPECT_EQ(counted("cublasGemmEx_64"), 1);
        EXPECT_EQ(counted("cublasLtMatmul"), 0);
      }
      Layer{}.check(DEVMAT_ACTIVATION_RELU);
      EXPECT_EQ(counted("cublasLtMatmulAlgoGetHeuristic"), 0) << "a refusal is kept too";
    });
  }
}

TEST(FusedLinear, SumsHalfTypesInFloat32) {
  on_machine({}, [] {
    const Tensor x = ones({1, 4096}, DType::float16, gpu(0));
    const Tensor bias = full(-4000, {1}, DType::float16, gpu(0));
    const Tensor y =
        Tensor::from_call(devmat_linear, x.handle(), x.handle(), bias.handle(), DEVMAT_ACTIVATION_RELU, nullptr);
    EXPECT_EQ(y.item(), 96);
    EXPECT_EQ(counted("cublasLtMatmul"), 1);
  });
}

TEST(FusedLinear, CanBeFirstUsedInAGraph) {
  on_machine({}, [] {
    Layer{}.check(DEVMAT_ACTIVATION_GELU, [](const auto& call) {
      const Stream stream(gpu(0));
      Graph(stream, [&] { call(stream); }).replay();
    });
    EXPECT_EQ(counted("cublasLtMatmul"), 1);
  });
}

TEST(FusedLinear, LeaksNoDescriptorWhenACallFails) {
  on_machine({}, [] {
    Layer{}.check(DEVMAT_ACTIVATION_RELU);
    const int64_t calls = counted("cublasLt*") - counted("cublasLtCreate");
    for (int64_t nth = 1; nth <= calls; ++nth) {
      const Layer layer{.rows = 2 + nth};
      cuda_double::fail_call("cublasLt*", nth);
      try {
        layer.check(DEVMAT_ACTIVATION_RELU);
      } catch (const Error& error) {
        EXPECT_EQ(error.status(), DEVMAT_ERROR_OUT_OF_MEMORY);
      }
      EXPECT_EQ(counted("injected_failures"), 1);
      layer.check(DEVMAT_ACTIVATION_RELU);
      EXPECT_EQ(alive("cublaslt_operation"), 1 + nth);
      EXPECT_EQ(alive("cublaslt_layout"), 3 * (1 + nth));
    }
  });
}

}  // namespace
}  // namespace devmat::test
