#include "ops/host_product.hpp"

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/streamed_gemm.hpp"

namespace devmat::ops {

// A matrix as runs of neighbouring elements, `pitch` elements apart.
struct Runs {
  int64_t count;
  int64_t length;
  int64_t pitch;
};

struct HostMatrix {
  HostMatrix(const void* first, int64_t height, int64_t width, const int64_t* strides)
      : rows(height),
        columns(width),
        matrices{const_cast<void*>(first), height > 1 ? strides[0] : 0, width > 1 ? strides[1] : 0, 0} {}

  std::optional<Runs> runs() const {
    const auto along = [](int64_t count, int64_t pitch, int64_t length, int64_t stride) {
      return (length == 1 || stride == 1) && pitch >= 0 ? std::optional(Runs{count, length, pitch}) : std::nullopt;
    };
    const auto by_rows = along(rows, matrices.row_stride, columns, matrices.column_stride);
    const auto by_columns = along(columns, matrices.column_stride, rows, matrices.row_stride);
    return by_rows && (!by_columns || by_rows->length > 1) ? by_rows : by_columns;
  }

  // A complex matrix gets a last dimension for the two parts.
  Tensor tensor(DType dtype, int32_t parts = 1) const {
    const int64_t strides[] = {parts * matrices.row_stride, parts * matrices.column_stride, 1};
    const Shape shape = parts == 1 ? Shape{rows, columns} : Shape{rows, columns, parts};
    return borrow(matrices.data, shape, strides, dtype, Device::cpu(), false, nullptr);
  }

  int64_t rows;
  int64_t columns;
  Matrices matrices;
};

namespace {

// No process has more addresses than this, and nothing smaller overflows.
constexpr int64_t kMostHostBytes = int64_t{1} << 48;

// Blocks of one array, such as LAPACK multiplies, interleave without having an element in common.
bool are_disjoint_blocks(const HostMatrix& one, const HostMatrix& other, int64_t size) {
  const std::optional<Runs> x = one.runs();
  const std::optional<Runs> y = other.runs();
  if (!x || !y) return false;
  const int64_t pitch = std::max(x->pitch, y->pitch);
  if (pitch == 0 || (x->count > 1 && x->pitch != pitch) || (y->count > 1 && y->pitch != pitch)) return false;
  // Run j of y starts at offset + (j - i) * pitch from run i of x. Take the least j - i for which it ends past 0.
  const int64_t bytes = reinterpret_cast<intptr_t>(other.matrices.data) - reinterpret_cast<intptr_t>(one.matrices.data);
  if (bytes % size != 0) return false;
  const int64_t offset = bytes / size;
  const int64_t needed = 1 - y->length - offset;
  const int64_t apart = std::max(needed / pitch + (needed % pitch > 0 ? 1 : 0), 1 - x->count);
  return apart >= y->count || offset + apart * pitch >= x->length;
}

void check_array(const void* data, const char* name, DType dtype) {
  if (data == nullptr) fail(Status::kInvalidArgument, "{} is NULL", name);
  if ((reinterpret_cast<uintptr_t>(data) & (item_size(dtype) - 1)) != 0) {
    fail(Status::kInvalidArgument, "{} is not aligned to the {} bytes of a {}", name, item_size(dtype), dtype);
  }
}

}  // namespace

void HostProduct::check_and_plan() {
  require_float(dtype_, "the product");
  const int64_t size = int64_t{item_size(dtype_)} * parts_;
  if (std::min({m_, n_, k_}) < 0 || std::max({m_, n_, k_}) > kMostHostBytes) {
    fail(Status::kShape, "m, n and k are {}, {} and {}; none may be negative, or beyond any memory", m_, n_, k_);
  }
  const auto extent_of = [&](const char* name, int64_t rows, int64_t columns, const int64_t* strides) {
    Extent extent = {0, size};
    for (int side = 0; side < 2; ++side) {
      int64_t reach = 0;
      // A kernel turns even the stride of a side of length 1 into bytes.
      if (__builtin_mul_overflow(std::max<int64_t>((side == 0 ? rows : columns) - 1, 1) * size, strides[side],
                                 &reach) ||
          reach > kMostHostBytes || reach < -kMostHostBytes) {
        fail(Status::kShape, "{} has shape ({}, {}) and strides ({}, {}), which reach beyond any memory", name, rows,
             columns, strides[0], strides[1]);
      }
      if ((side == 0 ? rows : columns) > 1) (reach < 0 ? extent.low : extent.high) += reach;
    }
    return extent;
  };
  const Extent a = extent_of("A", m_, k_, strides_);
  const Extent b = extent_of("B", k_, n_, strides_ + 2);
  const Extent c = extent_of("C", m_, n_, strides_ + 4);
  tiny_.kernel = nullptr;
  if (m_ == 0 || n_ == 0) return;

  const int64_t row = m_ > 1 ? std::abs(strides_[4]) : INT64_MAX;
  const int64_t column = n_ > 1 ? std::abs(strides_[5]) : INT64_MAX;
  const bool apart = m_ == 1 || n_ == 1 || row > (n_ - 1) * column || column > (m_ - 1) * row;
  if (row == 0 || column == 0 || !apart) {
    fail(Status::kInvalidArgument, "C has shape ({}, {}) and strides ({}, {}), so its elements overlap", m_, n_,
         strides_[4], strides_[5]);
  }
  if (k_ > 0) plan(a, b, c, item_size(dtype_));
}

// The caller's arrays, checked, with a copy in place of an operand that shares elements with C.
class HostProduct::Arrays {
 public:
  Arrays(const HostProduct& product, bool reads_operands, const void* left, const void* right, void* result)
      : a(left, product.m_, reads_operands ? product.k_ : 0, product.strides_),
        b(right, a.columns, product.n_, product.strides_ + 2),
        c(result, product.m_, product.n_, product.strides_ + 4),
        product_(product) {
    check_array(result, "c", product.dtype_);
    if (a.columns == 0 || product.are_plain(left, right, result)) return;
    separate(a, "a", product.a_and_c_, a_copy_);
    separate(b, "b", product.b_and_c_, b_copy_);
  }

  Gemm gemm(double alpha, double beta) const {
    const DType dtype = product_.dtype_;
    return {dtype, dtype, 1, c.rows, c.columns, a.columns, alpha, beta, a.matrices, b.matrices, c.matrices};
  }

  HostMatrix a;
  HostMatrix b;
  HostMatrix c;

 private:
  void separate(HostMatrix& x, const char* name, Proximity proximity, std::optional<Tensor>& copy) const {
    const DType dtype = product_.dtype_;
    check_array(x.matrices.data, name, dtype);
    if (!proximity.test(reinterpret_cast<uintptr_t>(x.matrices.data), reinterpret_cast<uintptr_t>(c.matrices.data)) ||
        are_disjoint_blocks(x, c, int64_t{item_size(dtype)} * product_.parts_)) {
      return;
    }
    copy.emplace(clone(x.tensor(dtype, product_.parts_), Device::cpu(), nullptr));
    x.matrices = {copy->data(), x.columns, 1, 0};
  }

  const HostProduct& product_;
  std::optional<Tensor> a_copy_;
  std::optional<Tensor> b_copy_;
};

void HostProduct::run_in_general(double alpha, const void* a, const void* b, double beta, void* c,
                                 const StreamedGemm* gpu) const {
  if (m_ == 0 || n_ == 0) return;
  const Arrays arrays(*this, alpha != 0, a, b, c);
  if (gpu == nullptr || arrays.a.columns == 0) return runtime::gemm(arrays.gemm(alpha, beta));
  gpu->run(alpha, arrays.a.tensor(dtype_), arrays.b.tensor(dtype_), beta, arrays.c.tensor(dtype_));
}

void HostProduct::require_blas_form(const char* what) const {
  if (is_half(dtype_)) fail(Status::kDType, "the dtype is {}; {} needs float32 or float64", dtype_, what);
  if (m_ > 1 && n_ > 1 && strides_[4] != 1 && strides_[5] != 1) {
    fail(Status::kUnsupported, "C has strides ({}, {}); for {}, one must be 1", strides_[4], strides_[5], what);
  }
}

void HostProduct::run_triangle(double alpha, const void* a, const void* b, double beta, void* c,
                               Triangle triangle) const {
  require_blas_form("a triangle");
  if (n_ > 0) runtime::gemm_triangle(Arrays(*this, alpha != 0, a, b, c).gemm(alpha, beta), triangle);
}

void HostProduct::run_complex(const void* a, const void* b, double beta, void* c, const ComplexFactors& factors) const {
  require_blas_form("a complex product");
  if (m_ == 0 || n_ == 0) return;
  const bool reads_operands = factors.alpha_real != 0 || factors.alpha_imaginary != 0;
  runtime::gemm_complex(Arrays(*this, reads_operands, a, b, c).gemm(factors.alpha_real, beta), factors);
}

}  // namespace devmat::ops
