// Vectors' products, and the diagonals and triangles of matrices. Each is a few calls of the library.
#include <algorithm>

#include "operations.hpp"
#include "operators.hpp"

namespace devmat::python {
namespace {

void require_matrices(const char* call, const Tensor& x) {
  if (x.ndim() < 2)
    fail(DEVMAT_ERROR_SHAPE, "%s: x has shape %R, but it must have at least 2 dimensions", call, x.attr("shape").ptr());
}

Tensor zeros_beside(const Tensor& x, const Dims& shape) {
  return Call(x.get()).make(devmat_tensor_full, 0.0, shape.values, shape.count, x.dtype(), x.device());
}

Tensor sum_of_last_axis(const Tensor& x) {
  const int32_t last = -1;
  return Call(x.get()).make(devmat_reduce, DEVMAT_REDUCE_SUM, x.get(), &last, 1, 0U);
}

Tensor dot(const Tensor& a, const Tensor& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return try_binary(DEVMAT_BINARY_MULTIPLY, a, b);
  if (b.ndim() > 2) fail(DEVMAT_ERROR_SHAPE, "dot: b has %d dimensions; use @ for batches of matrices", b.ndim());
  if (kind_of(a.dtype()) == 'f' || b.ndim() > 1 || a.shape()[a.ndim() - 1] != b.size()) return try_matmul(a, b);
  return cast(sum_of_last_axis(try_binary(DEVMAT_BINARY_MULTIPLY, a, b)), a.dtype());  // a product takes only floats
}

Tensor mm(const Tensor& a, const Tensor& b, const Out& out) {
  if (a.ndim() != 2 || b.ndim() != 2) {
    fail(DEVMAT_ERROR_SHAPE, "mm: the operands have %d and %d dimensions, not 2; use @ for vectors and batches",
         a.ndim(), b.ndim());
  }
  return try_matmul(a, b, out);
}

Tensor outer(const Tensor& a, const Tensor& b) {
  return try_binary(DEVMAT_BINARY_MULTIPLY, reshaped(a, {a.size(), 1}), reshaped(b, {b.size()}));
}

Tensor diagonal_view(const Tensor& x, int64_t offset, bool read_only) {
  const int32_t row = x.ndim() - 2;
  const int64_t* strides = devmat_tensor_strides(x.get());
  offset = std::clamp(offset, -x.shape()[row], x.shape()[row + 1]);
  const int64_t first_row = std::max<int64_t>(-offset, 0);
  const int64_t first_column = std::max<int64_t>(offset, 0);
  Dims shape;
  Dims steps;
  for (int32_t d = 0; d < row; ++d) {
    shape.append(x.shape()[d]);
    steps.append(strides[d]);
  }
  const int64_t length = std::min(x.shape()[row] - first_row, x.shape()[row + 1] - first_column);
  shape.append(length);
  steps.append(length > 1 ? strides[row] + strides[row + 1] : 1);
  if (length == 0 || x.size() == 0) return zeros_beside(x, shape);
  return strided_view(x, first_row * strides[row] + first_column * strides[row + 1], shape, steps, read_only);
}

Tensor diagonal(const Tensor& x, int64_t offset) {
  require_matrices("diagonal", x);
  return diagonal_view(x, offset, false);
}

Tensor diag(const Tensor& x, int32_t k) {
  if (x.ndim() == 2) return diagonal_view(x, k, true);
  if (x.ndim() != 1) fail(DEVMAT_ERROR_SHAPE, "diag: x has %d dimensions; give a vector or a matrix", x.ndim());
  const int64_t size = x.size() + std::abs(int64_t{k});
  Tensor result = zeros_beside(x, {size, size});
  assign(diagonal_view(result, k, false), x);
  return result;
}

Tensor trace(const Tensor& x, int64_t offset) {
  require_matrices("trace", x);
  return sum_of_last_axis(diagonal_view(x, offset, false));
}

// The mask is a view with one element for each diagonal.
Tensor triangle(bool lower, const Tensor& x, int64_t k) {
  require_matrices(lower ? "tril" : "triu", x);
  if (x.size() == 0) return zeros_beside(x, Dims(x));
  const int64_t rows = x.shape()[x.ndim() - 2];
  const int64_t columns = x.shape()[x.ndim() - 1];
  const int64_t diagonals = rows + columns - 1;
  const int64_t boundary = std::clamp(k, -rows, columns) + rows - (lower ? 0 : 1);
  const Call call(x.get());
  const Tensor kept = call.make(devmat_tensor_full, lower ? 1.0 : 0.0, &diagonals, 1, DEVMAT_BOOL, x.device());
  const Tensor beyond = Tensor::from(devmat_tensor_slice, kept.get(), 0, std::max<int64_t>(boundary, 0), diagonals, 1);
  call.run(devmat_tensor_full_into, lower ? 0.0 : 1.0, beyond.get());
  const Tensor mask = strided_view(kept, rows - 1, {rows, columns}, {-1, 1});
  return call.make(devmat_where, mask.get(), x.get(), zeros_beside(x, {columns}).get());
}

}  // namespace

void bind_matrices(nb::module_& m, TensorClass& tensor) {
  const FunctionAndMethod both{m, tensor};
  both("dot", dot, "y"_a, "The inner product of two vectors, or x @ y where one is a matrix.");
  both("mm", mm, "y"_a, nb::kw_only(), "out"_a = nb::none(), "x @ y, for two matrices.");
  both("outer", outer, "y"_a, "The matrix of each element of x times each element of y.");
  both("diagonal", diagonal, "offset"_a = 0,
       "A view of a diagonal of the last two axes; a positive offset is above the main one.");
  both("diag", diag, "k"_a = 0,
       "A matrix with a vector on diagonal k, or a read-only view of that diagonal of a matrix.");
  both("trace", trace, "offset"_a = 0, "The sum of a diagonal of the last two axes.");
  for (const bool lower : {false, true}) {
    both(
        lower ? "tril" : "triu", [=](const Tensor& x, int64_t k) { return triangle(lower, x, k); }, "k"_a = 0,
        lower ? "A copy with zeros above diagonal k of the last two axes."
              : "A copy with zeros below diagonal k of the last two axes.");
  }
}

}  // namespace devmat::python
