// Which library does which part of a linear layer. The conformance suite checks the values over many more shapes.
#include <cmath>
#include <numbers>

#include "backends/cuda/machine.hpp"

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

TEST(FusedLinear, CublasAlwaysDoesTheProduct) {
  on_machine({}, [] {
    for (const DType dtype : kFloatTypes) {
      for (const devmat_activation activation : kActivations) {
        for (const Layer& layer :
             {Layer{dtype}, Layer{.dtype = dtype, .biased = false}, Layer{.dtype = dtype, .column_major = true}}) {
          layer.check(activation);
          EXPECT_EQ(counted("products"), 1);
          EXPECT_LE(layer.kernels, 1);
        }
      }
    }
    Layer{}.check(DEVMAT_ACTIVATION_NONE);
    EXPECT_EQ(counted("cublasLtMatmul"), 1);
  });
}

// The double's cuBLASLt applies its epilogue to stored halves, as the real one may.
TEST(FusedLinear, AHalfTypeIsRoundedOnce) {
  on_machine({}, [] {
    const Tensor x = ones({1, 2049}, DType::float16, gpu(0));  // float16 has 2048 and 2050
    const Tensor bias = full(-2048, {1}, DType::float16, gpu(0));
    for (const Activation activation : {Activation::none, Activation::relu}) {
      EXPECT_EQ(linear(x, x, bias, activation).item(), 1);
    }
    EXPECT_EQ(counted("products"), 2);
  });
}

TEST(FusedLinear, ANanSurvivesEachActivation) {
  on_machine({}, [] {
    for (const DType dtype : kFloatTypes) {
      const Tensor x = make_on(gpu(0), {NAN, 1}, {2, 1}, dtype);
      const Tensor weight = ones({2, 1}, dtype, gpu(0));
      for (const Activation activation : {Activation::relu, Activation::gelu, Activation::gelu_tanh}) {
        const Values y = values_of(linear(x, weight, ones({2}, dtype, gpu(0)), activation));
        EXPECT_THAT(y, ElementsAre(testing::IsNan(), testing::IsNan(), testing::Gt(1), testing::Gt(1))) << dtype;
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
    EXPECT_EQ(counted("kernel:gem[mv]_*"), 0);
  });
}

TEST(FusedLinear, PlansAreKeptForEachShapeAndAlignment) {
  on_machine({}, [] {
    for (const int64_t searches : {1, 0}) {
      for (const Layer& layer : {Layer{}, Layer{.rows = 5}, Layer{.offset = 1}, Layer{.offset = 2}}) {
        layer.check(DEVMAT_ACTIVATION_NONE);
        EXPECT_EQ(counted("cublasLtMatmulAlgoGetHeuristic"), searches);
      }
    }
    Layer{.offset = 4}.check(DEVMAT_ACTIVATION_NONE);  // 16 bytes are as good as 256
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
      Layer{}.check(DEVMAT_ACTIVATION_NONE);
      EXPECT_EQ(counted("cublasLtMatmulAlgoGetHeuristic"), 0) << "a refusal is kept too";
    });
  }
}

TEST(FusedLinear, CanBeFirstUsedInAGraph) {
  on_machine({}, [] {
    Layer{}.check(DEVMAT_ACTIVATION_NONE, [](const auto& call) {
      const Stream stream(gpu(0));
      Graph(stream, [&] { call(stream); }).replay();
    });
    EXPECT_EQ(counted("cublasLtMatmul"), 1);
  });
}

TEST(FusedLinear, LeaksNoDescriptorWhenACallFails) {
  on_machine({}, [] {
    Layer{}.check(DEVMAT_ACTIVATION_NONE);
    const int64_t calls = counted("cublasLt*") - counted("cublasLtCreate");
    for (int64_t nth = 1; nth <= calls; ++nth) {
      const Layer layer{.rows = 2 + nth};
      cuda_double::fail_call("cublasLt*", nth);
      try {
        layer.check(DEVMAT_ACTIVATION_NONE);
      } catch (const Error& error) {
        EXPECT_EQ(error.status(), DEVMAT_ERROR_OUT_OF_MEMORY);
      }
      EXPECT_EQ(counted("injected_failures"), 1);
      layer.check(DEVMAT_ACTIVATION_NONE);
      EXPECT_EQ(alive("cublaslt_operation"), 1 + nth);
      EXPECT_EQ(alive("cublaslt_layout"), 3 * (1 + nth));
    }
  });
}

}  // namespace
}  // namespace devmat::test
