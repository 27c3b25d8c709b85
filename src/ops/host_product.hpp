#pragma once

#include "core/tensor.hpp"
#include "runtime/host_gemm.hpp"

namespace devmat::ops {

class StreamedGemm;

// A product of the caller's arrays, whose sizes and strides have been checked.
class HostProduct {
 public:
  // `strides` are those of the rows and the columns of A, B and C. They must outlive this object.
  HostProduct(int64_t m, int64_t n, int64_t k, const int64_t* strides, DType dtype)
      : m_(m), n_(n), k_(k), strides_(strides), dtype_(dtype) {
    // Small positive numbers cannot overflow, and leave little to check.
    const uint64_t all = (m - uint64_t{1}) | (n - uint64_t{1}) | (k - uint64_t{1}) | strides[0] | strides[1] |
                         strides[2] | strides[3] | strides[4] | strides[5];
    const bool apart = (strides[5] == 1 && strides[4] >= n) || (strides[4] == 1 && strides[5] >= m);
    if (all >> 20 != 0 || !apart || (dtype != DType::kFloat32 && dtype != DType::kFloat64)) [[unlikely]] {
      check_and_plan();
      return;
    }
    const int64_t size = dtype == DType::kFloat32 ? 4 : 8;
    const auto bytes = [&](int64_t rows, int64_t columns, const int64_t* own) {
      return Extent{0, ((rows - 1) * own[0] + (columns - 1) * own[1] + 1) * size};
    };
    plan(bytes(m, k, strides), bytes(k, n, strides + 2), bytes(m, n, strides + 4), size);
  }

  // For elements that are pairs of the dtype.
  struct Complex {};
  HostProduct(int64_t m, int64_t n, int64_t k, const int64_t* strides, DType dtype, Complex /*tag*/)
      : m_(m), n_(n), k_(k), strides_(strides), dtype_(dtype), parts_(2) {
    check_and_plan();
  }

  // C = alpha * A * B + beta * C, through `gpu` if that is given.
  void run(double alpha, const void* a, const void* b, double beta, void* c, const StreamedGemm* gpu = nullptr) const {
    if (tiny_.kernel != nullptr && gpu == nullptr && alpha != 0 && are_plain(a, b, c)) [[likely]] {
      return tiny_.run(alpha, a, b, beta, c);
    }
    run_in_general(alpha, a, b, beta, c, gpu);
  }

  // The same for one triangle of C. m equals n.
  void run_triangle(double alpha, const void* a, const void* b, double beta, void* c, Triangle triangle) const;
  // And for complex elements.
  void run_complex(const void* a, const void* b, double beta, void* c, const ComplexFactors& factors) const;

 private:
  // The bytes of an operand, from its first element.
  struct Extent {
    int64_t low;
    int64_t high;
  };

  // Whether an operand and C have an address range in common.
  struct Proximity {
    bool test(uintptr_t operand, uintptr_t c) const { return c - operand + offset < span; }
    uintptr_t offset;
    uintptr_t span;
  };

  void plan(Extent a, Extent b, Extent c, int64_t size) {
    const auto with_c = [&](Extent x) {
      return Proximity{static_cast<uintptr_t>(c.high - x.low - 1),
                       static_cast<uintptr_t>(x.high - x.low + c.high - c.low - 1)};
    };
    a_and_c_ = with_c(a);
    b_and_c_ = with_c(b);
    misalignment_ = size - 1;
    if (parts_ == 1) runtime::plan_tiny(m_, n_, k_, strides_, dtype_, tiny_);
  }

  bool are_plain(const void* a, const void* b, const void* c) const {
    const auto x = reinterpret_cast<uintptr_t>(a);
    const auto y = reinterpret_cast<uintptr_t>(b);
    const auto z = reinterpret_cast<uintptr_t>(c);
    return x != 0 && y != 0 && z != 0 && ((x | y | z) & misalignment_) == 0 && !a_and_c_.test(x, z) &&
           !b_and_c_.test(y, z);
  }

  void check_and_plan();
  void run_in_general(double alpha, const void* a, const void* b, double beta, void* c, const StreamedGemm* gpu) const;
  void require_blas_form(const char* what) const;
  class Arrays;

  runtime::TinyPlan tiny_;
  Proximity a_and_c_;
  Proximity b_and_c_;
  uintptr_t misalignment_;
  int64_t m_;
  int64_t n_;
  int64_t k_;
  const int64_t* strides_;
  DType dtype_;
  int32_t parts_ = 1;  // of an element
};

}  // namespace devmat::ops
