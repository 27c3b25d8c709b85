// devmat_gemm beside the cuBLAS call that a careful user would write, on the same stream and operands.
#include <cublas_v2.h>

#include <cstdio>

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

  // Square and row-major.
  void multiply(const Kind& kind, int n, const void* a, const void* b, void* c) const {
    const float one = 1;
    const float zero = 0;
    check_code(cublasGemmEx(handle_, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, kind.data_type, n, a, kind.data_type,
                            n, &zero, c, kind.data_type, n, kind.compute_type, CUBLAS_GEMM_DEFAULT),
               "cublasGemmEx");
  }

 private:
  Tensor workspace_;
  cublasHandle_t handle_ = nullptr;
};

// A card draws less power on constant data, and so runs faster than it would for a user.
Tensor random_matrix(const Setup& setup, int n, DType dtype, uint64_t seed) {
  return normal(0, 1, seed, {n, n}, dtype, setup.device, setup.stream);
}

std::pair<double, double> time_product(const Setup& given, const Kind& kind, int n, Clock clock) {
  const Setup setup{given.device, Stream(given.device, kind.stream_flags), given.small};
  const RawCublas cublas(setup);
  const Tensor a = random_matrix(setup, n, kind.dtype, 1);
  const Tensor b = random_matrix(setup, n, kind.dtype, 2);
  const Tensor ours = empty({n, n}, kind.dtype, setup.device, setup.stream);
  const Tensor theirs = empty({n, n}, kind.dtype, setup.device, setup.stream);
  const void* const a_data = a.access(Access::read, setup.stream);
  const void* const b_data = b.access(Access::read, setup.stream);
  void* const c_data = theirs.access(Access::write, setup.stream);
  const auto times = compare(
      setup, clock, [&] { gemm(1, a, b, 0, ours, setup.stream); },
      [&] { cublas.multiply(kind, n, a_data, b_data, c_data); });
  const Tensor expected = cast(theirs, DType::float32);
  const double error = norm(cast(ours, DType::float32) - expected).item() / norm(expected).item();
  if (!(error < 1e-3)) throw std::runtime_error(std::string("the ") + kind.name + " products differ");
  return times;
}

}  // namespace

void compare_products(const Setup& setup) {
  std::printf("\n%-8s %6s %16s %16s %7s\n", "product", "size", "devmat TFLOP/s", "cuBLAS TFLOP/s", "ratio");
  for (const Kind& kind : kKinds) {
    for (const int n : setup.small ? std::vector{32} : std::vector{256, 1024, 4096}) {
      const auto [ours, peer] = time_product(setup, kind, n, Clock::kDevice);
      const double teraflop = 2e-12 * n * n * n;
      std::printf("%-8s %6d %16.3f %16.3f %7.3f  %s\n", kind.name, n, teraflop / ours, teraflop / peer, peer / ours,
                  n == 4096 ? verdict(setup, peer / ours >= kSpeedTarget) : "");
    }
  }
  const auto [ours, peer] = time_product(setup, kKinds[0], 16, Clock::kHost);
  std::printf("\nHost time to queue a 16x16 product: devmat %.2f us, cuBLAS %.2f us, added %.2f us  %s\n", ours * 1e6,
              peer * 1e6, (ours - peer) * 1e6, verdict(setup, ours - peer <= kOverheadTarget));
}

}  // namespace bench
