#include <memory>

#include "operations.hpp"
#include "ops/host_product.hpp"
#include "ops/streamed_gemm.hpp"

using namespace devmat;
using namespace devmat::capi;

struct devmat_plan final {
  devmat_plan(int64_t m, int64_t n, int64_t k, const int64_t* given, DType dtype, Device device)
      : strides{given[0], given[1], given[2], given[3], given[4], given[5]},
        product(m, n, k, strides, dtype),
        gpu(device.is_cpu() ? nullptr : std::make_unique<ops::StreamedGemm>(device)) {}

  devmat_plan(const devmat_plan&) = delete;  // the product points to the strides
  devmat_plan& operator=(const devmat_plan&) = delete;

  const int64_t strides[6];
  const ops::HostProduct product;
  const std::unique_ptr<const ops::StreamedGemm> gpu;
};

namespace {

// get_dtype() without its call, for the two that BLAS has.
DType get_product_dtype(devmat_dtype dtype) {
  return dtype == DEVMAT_FLOAT32 || dtype == DEVMAT_FLOAT64 ? static_cast<DType>(dtype) : get_dtype(dtype);
}

}  // namespace

devmat_status devmat_plan_create(int64_t m, int64_t n, int64_t k, const int64_t* strides, devmat_dtype dtype,
                                 devmat_device device, devmat_plan** out) {
  return produce(
      out, [&] { return devmat_plan(m, n, k, non_null(strides, "strides"), get_dtype(dtype), get_device(device)); });
}

[[gnu::flatten]] devmat_status devmat_plan_run(const devmat_plan* plan, double alpha, const void* a, const void* b,
                                               double beta, void* c) {
  return guard([&] { non_null(plan, "plan")->product.run(alpha, a, b, beta, c, plan->gpu.get()); });
}

void devmat_plan_release(devmat_plan* plan) { delete plan; }

[[gnu::flatten]] devmat_status devmat_host_gemm(int64_t m, int64_t n, int64_t k, const int64_t* strides,
                                                devmat_dtype dtype, double alpha, const void* a, const void* b,
                                                double beta, void* c) {
  return guard([&] {
    ops::HostProduct(m, n, k, non_null(strides, "strides"), get_product_dtype(dtype)).run(alpha, a, b, beta, c);
  });
}

devmat_status devmat_host_gemm_triangle(devmat_triangle triangle, int64_t n, int64_t k, const int64_t* strides,
                                        devmat_dtype dtype, double alpha, const void* a, const void* b, double beta,
                                        void* c) {
  return guard([&] {
    if (triangle != DEVMAT_TRIANGLE_LOWER && triangle != DEVMAT_TRIANGLE_UPPER) {
      refuse_code(triangle, "triangle", "TRIANGLE");
    }
    ops::HostProduct(n, n, k, non_null(strides, "strides"), get_product_dtype(dtype))
        .run_triangle(alpha, a, b, beta, c, triangle == DEVMAT_TRIANGLE_LOWER ? Triangle::kLower : Triangle::kUpper);
  });
}

devmat_status devmat_host_gemm_complex(int64_t m, int64_t n, int64_t k, const int64_t* strides, devmat_dtype dtype,
                                       uint32_t flags, const double* factors, const void* a, const void* b, void* c) {
  return guard([&] {
    get_flags(flags, DEVMAT_CONJUGATE_A | DEVMAT_CONJUGATE_B);
    non_null(factors, "factors");
    const ComplexFactors complex = {factors[0], factors[1], factors[3], (flags & DEVMAT_CONJUGATE_A) != 0,
                                    (flags & DEVMAT_CONJUGATE_B) != 0};
    ops::HostProduct(m, n, k, non_null(strides, "strides"), get_product_dtype(dtype), ops::HostProduct::Complex{})
        .run_complex(a, b, factors[2], c, complex);
  });
}
