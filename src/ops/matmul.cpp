#include "ops/matmul.hpp"

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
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

  // Whether BLAS can describe it: one unit stride, another that clears a whole line, and batches that run forwards.
  bool has_blas_layout() const {
    for (int32_t d = 0; d < batch_dims; ++d) {
      if (tensor.shape()[d] > 1 && tensor.strides()[d] < 0) return false;
    }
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

// Sets the product's batch to the longest run of matrices that are evenly spaced in all three operands.
void set_batch(Gemm& product, const Loop<3>& batches) {
  const int32_t inner = batches.ndim - 1;
  Matrices* const matrices[] = {&product.c, &product.a, &product.b};
  for (int i = 0; i < 3; ++i) matrices[i]->batch_stride = batches.strides[i][inner];
  product.batch = batches.shape[inner];
  stack_rows(product);
}

// One command for each such run.
void submit_batches(Gemm product, const Loop<3>& batches, std::span<const Access> accesses, Stream& stream) {
  Matrices* const matrices[] = {&product.c, &product.a, &product.b};
  for (int64_t first = 0; first < batches.size(); first += batches.shape[batches.ndim - 1]) {
    int64_t offsets[3];
    batches.locate(first, offsets);
    for (int i = 0; i < 3; ++i) {
      const int64_t item = item_size(i == 0 ? product.output : product.input);
      matrices[i]->data = static_cast<std::byte*>(batches.data[i]) + offsets[i] * item;
    }
    stream.submit(product, accesses);
  }
}

void multiply(double alpha, const Tensor& a, const Tensor& b, double beta, const Tensor& c, const Extras& extras,
              Stream& stream);

// For a product that the back end does not run: first in BLAS's layout, and then in float32.
void multiply_through_copies(double alpha, const Operand& left, const Operand& right, double beta,
                             const Operand& result, Extras extras, Stream& stream) {
  const Tensor& a = left.tensor;
  const Tensor& b = right.tensor;
  const Tensor& c = result.tensor;
  const auto copy_of = [&](const Tensor& t) { return clone(t, t.device(), &stream); };
  if (!left.has_blas_layout()) return multiply(alpha, copy_of(a), b, beta, c, extras, stream);
  if (!right.has_blas_layout()) return multiply(alpha, a, copy_of(b), beta, c, extras, stream);
  if (!result.has_blas_layout()) {
    const Tensor compact = beta == 0 ? empty(c.shape(), c.dtype(), stream) : copy_of(c);
    multiply(alpha, a, b, beta, compact, extras, stream);
    return copy(c, compact, &stream);
  }
  if (!is_half(a.dtype())) fail(Status::kUnsupported, "{} has no product of {}", c.device(), a.dtype());
  const auto widened = [&](const Tensor& t) { return cast(t, DType::kFloat32, &stream); };
  const Tensor sums = beta == 0 ? empty(c.shape(), DType::kFloat32, stream) : widened(c);
  std::optional<Tensor> bias;
  if (extras.bias != nullptr) extras.bias = &bias.emplace(widened(*extras.bias));
  multiply(alpha, widened(a), widened(b), beta, sums, extras, stream);
  cast(sums, c.dtype(), &stream, &c);
}

void multiply(double alpha, const Tensor& a, const Tensor& b, double beta, const Tensor& c, const Extras& extras,
              Stream& stream) {
  if (c.size() == 0) return;
  const auto copy_of = [&](const Tensor& t) { return clone(t, t.device(), &stream); };
  if (a.overlaps(c)) return multiply(alpha, copy_of(a), b, beta, c, extras, stream);
  if (b.overlaps(c)) return multiply(alpha, a, copy_of(b), beta, c, extras, stream);
  if (extras.bias != nullptr && (extras.bias->overlaps(c) || !extras.bias->contiguous())) {
    const Tensor bias = copy_of(*extras.bias);
    return multiply(alpha, a, b, beta, c, {&bias, extras.activation, extras.relaxed}, stream);
  }
  const Operand left(a, a.ndim() > 1, true);
  const Operand right(b, true, b.ndim() > 1);
  const Operand result(c, a.ndim() > 1, b.ndim() > 1);
  Gemm product{a.dtype(),
               c.dtype(),
               1,
               left.rows,
               right.columns,
               alpha == 0 ? 0 : left.columns,
               alpha,
               beta,
               left.matrices,
               right.matrices,
               result.matrices,
               extras.bias != nullptr ? extras.bias->data() : nullptr,
               extras.activation,
               extras.relaxed};
  std::optional<Loop<3>> batches;
  if (result.batch_dims > 0) {
    set_batch(product, batches.emplace(make_loop(result.corners(), left.corners(), right.corners())));
  }
  if (!stream.backend().runs(product)) return multiply_through_copies(alpha, left, right, beta, result, extras, stream);
  const Access all[] = {c.write(), a.read(), b.read(), extras.bias != nullptr ? extras.bias->read() : Access{}};
  const std::span accesses(all, extras.bias != nullptr ? 4 : 3);
  if (batches) return submit_batches(product, *batches, accesses, stream);
  stream.submit(product, accesses);
}

// Whether these are three matrices of one kind that pass every check and need no copy. A tiny product takes less time
// than the general checks do.
bool is_plain_product(const Tensor& a, const Tensor& b, const Tensor& c) {
  if (a.ndim() != 2 || b.ndim() != 2 || c.ndim() != 2) return false;
  return a.shape()[0] == c.shape()[0] && a.shape()[1] == b.shape()[0] && b.shape()[1] == c.shape()[1] && c.size() > 0 &&
         is_float(c.dtype()) && a.dtype() == c.dtype() && b.dtype() == c.dtype() && a.device() == c.device() &&
         b.device() == c.device() && !c.overlaps_itself() && !c.read_only() && !a.overlaps(c) && !b.overlaps(c);
}

[[gnu::noinline]] void check_and_multiply(double alpha, const Tensor& a, const Tensor& b, double beta, const Tensor& c,
                                          Stream* stream, const Extras& extras) {
  check_operands(a, b);
  require_same_device(a, "a", c, "c");
  if (!is_half(a.dtype()) || c.dtype() != DType::kFloat32) require_same_dtype(a, "a", c, "c");
  require_shape(c, "c", result_shape(a, b));
  require_writable(c, "c");
  multiply(alpha, a, b, beta, c, extras, runtime::stream_for(a.device(), stream));
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b, Stream* stream, const Extras& extras) {
  check_operands(a, b);
  Stream& on = runtime::stream_for(a.device(), stream);
  Tensor c = empty(result_shape(a, b), a.dtype(), on);
  multiply(1, a, b, 0, c, extras, on);
  return c;
}

void gemm(double alpha, const Tensor& a, const Tensor& b, double beta, const Tensor& c, Stream* stream,
          const Extras& extras) {
  if (alpha == 0 || extras.bias != nullptr || !is_plain_product(a, b, c)) {
    return check_and_multiply(alpha, a, b, beta, c, stream, extras);
  }
  Stream& on = runtime::stream_for(c.device(), stream);
  const auto matrices = [](const Tensor& t) { return Matrices{t.data(), t.strides()[0], t.strides()[1], 0}; };
  const Command product =
      Gemm{c.dtype(), c.dtype(),   1,           c.shape()[0], c.shape()[1], a.shape()[1],      alpha,
           beta,      matrices(a), matrices(b), matrices(c),  nullptr,      extras.activation, extras.relaxed};
  if (!on.backend().runs(product)) return check_and_multiply(alpha, a, b, beta, c, stream, extras);
  on.submit(product, {c.write(), a.read(), b.read()});
}

}  // namespace devmat::ops
