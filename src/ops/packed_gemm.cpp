#include "ops/packed_gemm.hpp"

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

// Of float32 weights: enough for a GPU to be busy with each tile, and little beside a model.
constexpr int64_t kTileBytes = 32 << 20;
constexpr int64_t kTileRowsMultiple = 128;

Matrices matrices(const Tensor& t) { return {t.data(), t.strides()[0], t.strides()[1], 0}; }

// The composed form: some rows of the weight at a time become floats, for an ordinary product.
void multiply_by_tiles(double alpha, const Tensor& a, const Packed& b, double beta, const Tensor& c,
                       const Extras& extras, Stream& stream) {
  const int64_t n = b.shape()[0];
  const int64_t k = b.shape()[1];
  const int64_t step = std::max<int64_t>(1, kTileBytes / 4 / k / kTileRowsMultiple) * kTileRowsMultiple;
  const Tensor room = empty({std::min(step, n), k}, a.dtype(), stream);
  for (int64_t first = 0; first < n; first += step) {
    const int64_t count = std::min(step, n - first);
    const Tensor tile = slice(room, 0, 0, count);
    dequantize({stored_rows(b, first, count), tile.shape(), b.format(), Layout::kRows}, &stream, &tile);
    std::optional<Tensor> bias;
    if (extras.bias != nullptr) bias = slice(*extras.bias, 0, first, first + count);
    gemm(alpha, a, transpose(tile, 0, 1), beta, slice(c, 1, first, first + count), &stream,
         {bias ? &*bias : nullptr, extras.activation});
  }
}

// Makes the operands what PackedGemm asks for, one at a time. Nothing is empty.
void multiply(double alpha, const Tensor& a, const Packed& b, double beta, const Tensor& c, Extras extras,
              Stream& stream) {
  const DType dtype = value_dtype(b.format());
  const auto plain_copy = [&](const Tensor& t) { return cast(t, dtype, &stream); };
  std::optional<Tensor> bias;
  if (extras.bias != nullptr &&
      (extras.bias->dtype() != dtype || !extras.bias->contiguous() || extras.bias->overlaps(c))) {
    extras.bias = &bias.emplace(plain_copy(*extras.bias));
  }
  const int64_t m = c.size() / b.shape()[0];
  const auto as_rows = [&](const Tensor& t) { return t.ndim() == 2 ? t : try_reshape(t, {m, t.shape().back()}); };
  const std::optional<Tensor> left = as_rows(a);
  const bool any_strides = b.format() == format_of(dtype);
  if (!left || a.dtype() != dtype || !(any_strides || has_dense_lines(*left, 1)) || a.overlaps(c)) {
    return multiply(alpha, plain_copy(a), b, beta, c, extras, stream);
  }
  const std::optional<Tensor> result = as_rows(c);
  if (!result || c.dtype() != dtype || c.overlaps(b.storage())) {
    const Tensor sums = beta == 0 ? empty(c.shape(), dtype, stream) : plain_copy(c);
    multiply(alpha, a, b, beta, sums, extras, stream);
    cast(sums, c.dtype(), &stream, &c);
    return;
  }
  const Command product = PackedGemm{m,
                                     alpha,
                                     beta,
                                     matrices(*left),
                                     b.matrix(),
                                     matrices(*result),
                                     extras.bias != nullptr ? extras.bias->data() : nullptr,
                                     extras.activation};
  if (!stream.backend().runs(product)) return multiply_by_tiles(alpha, *left, b, beta, *result, extras, stream);
  const Access all[] = {c.write(), a.read(), b.storage().read(),
                        extras.bias != nullptr ? extras.bias->read() : Access{}};
  stream.submit(product, std::span(all, extras.bias != nullptr ? 4 : 3));
}

}  // namespace

void require_suited(const Tensor& rows, const char* rows_name, WeightFormat format, const char* weight_name) {
  require_float(rows.dtype(), rows_name);
  if (rows.dtype() == value_dtype(format) || format_of(rows.dtype()) == format) return;
  if (is_quantized(format) && is_half(rows.dtype())) return;
  fail(Status::kDType, "{} is {} but {} is {}; convert {} with devmat_tensor_cast()", rows_name, rows.dtype(),
       weight_name, format, rows_name);
}

Shape product_shape(const Tensor& rows, int64_t outputs) {
  Shape shape = rows.shape();
  shape[shape.size() - 1] = outputs;
  return shape;
}

void gemm(double alpha, const Tensor& a, const Packed& b, double beta, const Tensor& c, Stream* stream,
          const Extras& extras) {
  require_same_device(a, "a", b, "b");
  require_matrix(b.shape(), "b");
  require_suited(a, "a", b.format(), "b");
  const int64_t n = b.shape()[0];
  const int64_t k = b.shape()[1];
  if (a.ndim() == 0 || a.shape().back() != k) {
    fail(Status::kShape, "cannot multiply {} by {}: the last size of a must be {}", a.shape(), Shape{k, n}, k);
  }
  if (b.layout() == Layout::kRows && b.format() == format_of(a.dtype())) {
    return gemm(alpha, a, transpose(stored_rows(b, 0, n), 0, 1), beta, c, stream, extras);
  }
  if (alpha == 0 || k == 0 || c.size() == 0) {  // there are no sums, and so no need for b
    return gemm(0, slice(a, -1, 0, 0), a.view({0, n}, {n, 1}), beta, c, stream, extras);
  }
  require_same_device(a, "a", c, "c");
  if (!is_half(a.dtype()) || c.dtype() != DType::kFloat32) require_same_dtype(a, "a", c, "c");
  require_shape(c, "c", product_shape(a, n));
  require_writable(c, "c");
  multiply(alpha, a, b, beta, c, extras, runtime::stream_for(a.device(), stream));
}

}  // namespace devmat::ops
