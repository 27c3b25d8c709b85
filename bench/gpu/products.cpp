// devmat_gemm beside the cuBLAS call that a careful user would write, on the same stream and operands.
#include <cublas_v2.h>

#include <algorithm>
#include <cstdio>
#include <optional>

#include "timing.hpp"

namespace bench {
namespace {

using namespace devmat;

constexpr double kSpeedTarget = 0.98;  // at 4096³
constexpr double kOverheadTarget = 2e-6;

struct Kind {
  const char* name;
  DType dtype;
  uint32_t stream_flags;
  cudaDataType data_type;
  cublasComputeType_t compute_type;
};

constexpr Kind kKinds[] = {{"float32", DType::float32, 0, CUDA_R_32F, CUBLAS_COMPUTE_32F},
                           {"tf32", DType::float32, DEVMAT_STREAM_TF32, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
                           {"float16", DType::float16, 0, CUDA_R_16F, CUBLAS_COMPUTE_32F}};

struct Size {
  int m, n, k;
};

class RawCublas {
 public:
  explicit RawCublas(const Setup& setup) : workspace_(empty({32 << 20}, DType::uint8, setup.device, setup.stream)) {
    check_code(cublasCreate(&handle_), "cublasCreate");
    check_code(cublasSetStream(handle_, static_cast<cudaStream_t>(setup.stream.native())), "cublasSetStream");
    check_code(cublasSetWorkspace(handle_, workspace_.access(Access::write, setup.stream), workspace_.bytes()),
               "cublasSetWorkspace");
    check_code(cublasSetMathMode(handle_, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), "cublasSetMathMode");
  }
  ~RawCublas() { cublasDestroy(handle_); }
  RawCublas(const RawCublas&) = delete;
  RawCublas& operator=(const RawCublas&) = delete;

  // Row-major, with B transposed, as a layer's weight is.
  void multiply(const Kind& kind, const Size& size, const void* a, const void* b, void* c) const {
    const float one = 1;
    const float zero = 0;
    const auto [m, n, k] = size;
    check_code(cublasGemmEx(handle_, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &one, b, kind.data_type, k, a, kind.data_type,
                            k, &zero, c, kind.data_type, n, kind.compute_type, CUBLAS_GEMM_DEFAULT),
               "cublasGemmEx");
  }

 private:
  Tensor workspace_;
  cublasHandle_t handle_ = nullptr;
};

// A card draws less power on constant data, and so runs faster than it would for a user.
Tensor random_tensor(const Setup& setup, const Shape& shape, DType dtype, uint64_t seed) {
  return normal(0, 1, seed, shape, dtype, setup.device, setup.stream);
}

// With an activation, ours is a whole layer with a bias, and cuBLAS's is still the bare product.
std::pair<double, double> time_product(const Setup& given, const Kind& kind, const Size& size, Clock clock,
                                       std::optional<Activation> activation = {}) {
  const Setup setup{given.device, Stream(given.device, kind.stream_flags), given.small};
  const RawCublas cublas(setup);
  const Tensor a = random_tensor(setup, {size.m, size.k}, kind.dtype, 1);
  const Tensor weight = random_tensor(setup, {size.n, size.k}, kind.dtype, 2);
  const Tensor b = weight.transpose();
  const Tensor bias = random_tensor(setup, {size.n}, kind.dtype, 3);
  const Tensor ours = empty({size.m, size.n}, kind.dtype, setup.device, setup.stream);
  const Tensor theirs = empty({size.m, size.n}, kind.dtype, setup.device, setup.stream);
  const void* const a_data = a.access(Access::read, setup.stream);
  const void* const b_data = b.access(Access::read, setup.stream);
  void* const c_data = theirs.access(Access::write, setup.stream);
  const Call product = [&] { gemm(1, a, b, 0, ours, setup.stream); };
  const Call layer = [&] { linear_into(a, weight, bias, *activation, ours, setup.stream); };
  const auto times =
      compare(setup, clock, activation ? layer : product, [&] { cublas.multiply(kind, size, a_data, b_data, c_data); });
  product();
  const Tensor expected = cast(theirs, DType::float32);
  const double error = norm(cast(ours, DType::float32) - expected).item() / norm(expected).item();
  if (!(error < 2e-3)) throw std::runtime_error(std::string("the ") + kind.name + " products differ");
  return times;
}

void print_product(const Setup& setup, const Kind& kind, Size size, const char* label,
                   std::optional<Activation> activation = {}) {
  const bool has_target = !activation && size.m == 4096 && size.n == 4096 && size.k == 4096;
  if (setup.small) size = {std::min(size.m, 16), std::min(size.n, 16), std::min(size.k, 32)};
  const auto [ours, peer] = time_product(setup, kind, size, Clock::kDevice, activation);
  const double teraflop = 2e-12 * size.m * size.n * size.k;
  std::printf("%-8s %-10s %5d %5d %8d %15.3f %15.3f %7.3f  %s\n", kind.name, label, size.m, size.n, size.k,
              teraflop / ours, teraflop / peer, peer / ours,
              has_target ? verdict(setup, peer / ours >= kSpeedTarget) : "");
}

}  // namespace

void compare_products(const Setup& setup) {
  std::printf("\n%-19s %5s %5s %8s %15s %15s %7s\n", "product", "m", "n", "k", "devmat TFLOP/s", "cuBLAS TFLOP/s",
              "ratio");
  for (const Kind& kind : kKinds) {
    for (const int n : {256, 1024, 4096}) print_product(setup, kind, {n, n, n}, "square");
    for (const int m : {1, 16}) print_product(setup, kind, {m, 4096, 4096}, "skinny");
    for (const Size& size : {Size{1, 1, 10'000'000}, Size{64, 64, 100'000}}) print_product(setup, kind, size, "long k");
    const Size layer{512, 3072, 768};
    print_product(setup, kind, layer, "with bias", Activation::none);
    print_product(setup, kind, layer, "with ReLU", Activation::relu);
    print_product(setup, kind, layer, "with GELU", Activation::gelu);
  }
  const auto [ours, peer] = time_product(setup, kKinds[0], {16, 16, 16}, Clock::kHost);
  std::printf("\nHost time to queue a 16x16 product: devmat %.2f us, cuBLAS %.2f us, added %.2f us  %s\n", ours * 1e6,
              peer * 1e6, (ours - peer) * 1e6, verdict(setup, ours - peer <= kOverheadTarget));
}

}  // namespace bench
