#include "ops/matmul.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

void check_operands(const Tensor& a, const Tensor& b) {
  require_same_device(a, "a", b, "b");
  require_same_dtype(a, "a", b, "b");
  require_float(a.dtype(), "a");
  if (a.ndim() == 0 || b.ndim() == 0) {
    fail(Status::kShape, "cannot multiply {} by {}: each needs at least 1 dimension", a.shape(), b.shape());
  }
  const int64_t inner = b.shape()[std::max(b.ndim() - 2, 0)];
  if (a.shape().back() != inner) {
    fail(Status::kShape, "cannot multiply {} by {}: inner sizes {} and {} differ", a.shape(), b.shape(),
         a.shape().back(), inner);
  }
}

Shape result_shape(const Tensor& a, const Tensor& b) {
  const auto batch_of = [](const Tensor& t) { return t.shape().first(std::max(t.ndim() - 2, 0)); };
  Shape shape = a.ndim() > 2 || b.ndim() > 2 ? broadcast_shapes(batch_of(a), batch_of(b)) : Shape();
  if (a.ndim() > 1) shape.push_back(a.shape()[a.ndim() - 2]);
  if (b.ndim() > 1) shape.push_back(b.shape().back());
  return shape;
}

// A tensor read as a batch of matrices. A vector operand, and the result that comes of it, lack rows or columns.
struct Operand {
  Operand(const Tensor& of, bool has_rows, bool has_columns) : tensor(of), batch_dims(of.ndim()) {
    if (has_columns) {
      columns = of.shape()[--batch_dims];
      matrices.column_stride = of.strides()[batch_dims];
    }
    if (has_rows) {
      rows = of.shape()[--batch_dims];
      matrices.row_stride = of.strides()[batch_dims];
    }
  }

  // Whether BLAS can describe it: one unit stride, and another that clears a whole line.
  bool has_blas_layout() const {
    const auto lines_along = [](int64_t length, int64_t stride, int64_t count, int64_t pitch) {
      return (length == 1 || stride == 1) && (count == 1 || pitch >= length);
    };
    return lines_along(columns, matrices.column_stride, rows, matrices.row_stride) ||
           lines_along(rows, matrices.row_stride, columns, matrices.column_stride);
  }

  // The first element of each matrix.
  Tensor corners() const { return tensor.view(tensor.shape().first(batch_dims), tensor.strides().first(batch_dims)); }

  const Tensor& tensor;
  int32_t batch_dims;
  int64_t rows = 1;
  int64_t columns = 1;
  Matrices matrices{tensor.data(), 0, 0, 0};
};

// Matrices whose rows follow on from each other, times one B, are a single taller product.
void stack_rows(Gemm& product) {
  const auto pitch = [&](const Matrices& x) { return product.m == 1 ? x.batch_stride : x.row_stride; };
  const auto stacked = [&](const Matrices& x, int64_t length) {
    return (length == 1 || x.column_stride == 1) && pitch(x) >= length && x.batch_stride == product.m * pitch(x);
  };
  if (product.b.batch_stride != 0 || !stacked(product.a, product.k) || !stacked(product.c, product.n)) return;
  product.a.row_stride = pitch(product.a);
  product.c.row_stride = pitch(product.c);
  product.m *= std::exchange(product.batch, 1);
}

// One command for each run of matrices that are evenly spaced in all three operands.
void submit_batches(Gemm product, const Operand& a, const Operand& b, const Operand& c, Stream& stream) {
  const Loop<3> batches = make_loop(c.corners(), a.corners(), b.corners());
  const int32_t inner = batches.ndim - 1;
  Matrices* const matrices[] = {&product.c, &product.a, &product.b};
  for (int i = 0; i < 3; ++i) matrices[i]->batch_stride = batches.strides[i][inner];
  product.batch = batches.shape[inner];
  stack_rows(product);
  for (int64_t first = 0; first < batches.size(); first += batches.shape[inner]) {
    int64_t offsets[3];
    batches.locate(first, offsets);
    for (int i = 0; i < 3; ++i) {
      const int64_t item = item_size(i == 0 ? product.output : product.input);
      matrices[i]->data = static_cast<std::byte*>(batches.data[i]) + offsets[i] * item;
    }
    stream.submit(product, {c.tensor.write(), a.tensor.read(), b.tensor.read()});
  }
}

void multiply(double alpha, const Tensor& a, const Tensor& b, double beta, const Tensor& c, Stream& stream) {
  if (c.size() == 0) return;
  const Operand left(a, a.ndim() > 1, true);
  const Operand right(b, true, b.ndim() > 1);
  const Operand result(c, a.ndim() > 1, b.ndim() > 1);
  const int64_t k = alpha == 0 ? 0 : left.columns;
  const auto needs_copy = [&](const Operand& x) {
    return k > 0 && !x.has_blas_layout() && !stream.backend().gemm_takes_any_strides();
  };
  if (a.overlaps(c) || needs_copy(left)) return multiply(alpha, clone(a, a.device(), &stream), b, beta, c, stream);
  if (b.overlaps(c) || needs_copy(right)) return multiply(alpha, a, clone(b, b.device(), &stream), beta, c, stream);
  if (needs_copy(result)) {
    const Tensor packed = beta == 0 ? empty(c.shape(), c.dtype(), stream) : clone(c, c.device(), &stream);
    multiply(alpha, a, b, beta, packed, stream);
    return copy(c, packed, &stream);
  }
  const Gemm product{a.dtype(),      c.dtype(),      1, left.rows, right.columns, k, alpha, beta, left.matrices,
                     right.matrices, result.matrices};
  if (result.batch_dims > 0) return submit_batches(product, left, right, result, stream);
  stream.submit(product, {c.write(), a.read(), b.read()});
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b, Stream* stream) {
  check_operands(a, b);
  Stream& on = runtime::stream_for(a.device(), stream);
  Tensor c = empty(result_shape(a, b), a.dtype(), on);
  multiply(1, a, b, 0, c, on);
  return c;
}

void gemm(double alpha, const Tensor& a, const Tensor& b, double beta, const Tensor& c, Stream* stream) {
  check_operands(a, b);
  require_same_device(a, "a", c, "c");
  if (!is_half(a.dtype()) || c.dtype() != DType::kFloat32) require_same_dtype(a, "a", c, "c");
  require_shape(c, "c", result_shape(a, b));
  require_writable(c, "c");
  multiply(alpha, a, b, beta, c, runtime::stream_for(a.device(), stream));
}

}  // namespace devmat::ops
