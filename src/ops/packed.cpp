#include "ops/packed.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/math/blocks.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
#include "ops/gather.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

int64_t own_layout_bytes(const Shape& shape, WeightFormat format, Stream& stream) {
  const int64_t count = element_count(shape);
  if (count == 0) return 0;
  if (count > INT64_MAX / 32) {  // only a broadcast view is this large, and its padded size would overflow
    fail(Status::kOutOfMemory, "{} is out of memory: cannot hold a packed weight of shape {}", stream.device(), shape);
  }
  return static_cast<int64_t>(
      stream.backend().own_layout_bytes(Packed::matrix_of(nullptr, shape, format, Layout::kOwn)));
}

void submit(const Command& command, std::initializer_list<Access> accesses, WeightFormat format, Stream& stream) {
  if (!stream.backend().runs(command)) {
    fail(Status::kUnsupported, "{} has no kernels for {}; call devmat_dequantize() on the CPU, and move the result",
         stream.device(), format);
  }
  stream.submit(command, accesses);
}

// The chosen rows of a matrix, or all rows, in Layout::kRows.
Packed unpack(const Packed& weight, const Tensor* indices, Stream& stream) {
  if (weight.layout() == Layout::kRows && indices == nullptr) return weight;
  const PackedMatrix from = weight.matrix();
  Shape shape = weight.shape();
  if (indices != nullptr) (shape = indices->shape()).push_back(from.columns);
  if (weight.layout() == Layout::kRows) {
    return {gather_rows(stored_rows(weight, 0, from.rows), *indices, &stream), shape, from.format, Layout::kRows};
  }
  const Tensor rows = empty({checked_stored_bytes(shape, from.format)}, DType::kUInt8, stream);
  if (indices == nullptr) {
    stream.submit(UnpackWeight{from, rows.data(), from.rows, nullptr, {}}, {rows.write(), weight.storage().read()});
  } else if (indices->size() > 0) {
    const Tensor list = contiguous(*indices, &stream);
    stream.submit(UnpackWeight{from, rows.data(), list.size(), list.data(), list.dtype()},
                  {rows.write(), weight.storage().read(), list.read()});
  }
  return {rows, shape, from.format, Layout::kRows};
}

Tensor all_rows(const Packed& weight) { return stored_rows(weight, 0, weight.matrix().rows); }

}  // namespace

void require_matrix(const Shape& shape, const char* name) {
  if (shape.size() != 2) fail(Status::kShape, "{} is {}; it must be a matrix, (outputs, inputs)", name, shape);
}

void require_same_device(const Tensor& a, const char* a_name, const Packed& b, const char* b_name) {
  if (a.device() == b.device()) return;
  fail(Status::kDeviceMismatch, "{} is on {} but {} is on {}; move one with devmat_tensor_to() or devmat_packed_to()",
       a_name, a.device(), b_name, b.device());
}

Packed pack(const Tensor& weight, Stream* stream) {
  require_float(weight.dtype(), "the matrix");
  require_matrix(weight.shape(), "weight");
  Stream& on = runtime::stream_for(weight.device(), stream);
  on.refuse_if_recording("packing");
  const WeightFormat format = format_of(weight.dtype());
  const int64_t bytes = own_layout_bytes(weight.shape(), format, on);
  if (bytes == 0) return {clone(weight, weight.device(), &on), weight.shape(), format, Layout::kRows};
  Packed packed(empty({bytes}, DType::kUInt8, on), weight.shape(), format, Layout::kOwn);
  on.submit(PackWeight{packed.matrix(), {weight.data(), weight.strides()[0], weight.strides()[1], 0}},
            {packed.storage().write(), weight.read()});
  return packed;
}

Packed quantize(const Tensor& weight, WeightFormat format, Stream* stream) {
  if (!can_quantize_to(format)) {
    fail(Status::kUnsupported, "cannot write {}; choose q8_0 or q4_0, or load such a weight from a GGUF file", format);
  }
  require_float(weight.dtype(), "weight");
  require_matrix(weight.shape(), "weight");
  Stream& on = runtime::stream_for(weight.device(), stream);
  const Tensor blocks = empty_blocks(weight.shape(), format, on);
  if (weight.size() > 0) {
    const Tensor values =
        weight.dtype() == DType::kFloat32 ? contiguous(weight, &on) : cast(weight, DType::kFloat32, &on);
    submit(Quantize{Packed::matrix_of(blocks.data(), weight.shape(), format, Layout::kRows),
                    reinterpret_cast<const float*>(values.data())},
           {blocks.write(), values.read()}, format, on);
  }
  return adopt_blocks(blocks, weight.shape(), format, on);
}

int64_t checked_stored_bytes(const Shape& shape, WeightFormat format) {
  checked_bytes(shape, value_dtype(format));
  if (shape.empty()) fail(Status::kShape, "a packed weight needs at least 1 dimension, but its shape is ()");
  if (shape.back() % block_weights(format) != 0) {
    fail(Status::kShape, "shape {} does not suit {}: the last size must be a multiple of {}", shape, format,
         block_weights(format));
  }
  return stored_bytes(format, element_count(shape));
}

Tensor empty_blocks(const Shape& shape, WeightFormat format, Stream& stream) {
  const int64_t bytes = checked_stored_bytes(shape, format);
  return empty({std::max(bytes, own_layout_bytes(shape, format, stream))}, DType::kUInt8, stream).byte_range(0, bytes);
}

Packed adopt_blocks(const Tensor& blocks, const Shape& shape, WeightFormat format, Stream& stream) {
  const int64_t bytes = own_layout_bytes(shape, format, stream);
  if (bytes == 0) return {blocks, shape, format, Layout::kRows};
  Packed packed(blocks.view({bytes}, {1}), shape, format, Layout::kOwn);
  stream.submit(PackWeight{packed.matrix(), {}}, {blocks.write()});
  return packed;
}

Packed packed_from_host(const void* data, size_t bytes, const Shape& shape, WeightFormat format, Device device,
                        Stream* stream) {
  const int64_t needed = checked_stored_bytes(shape, format);
  if (bytes != static_cast<size_t>(needed)) {
    fail(Status::kShape, "bytes is {}, but a {} weight of shape {} has {} bytes", bytes, format, shape, needed);
  }
  Stream& on = runtime::stream_for(device, stream);
  if (!is_quantized(format)) return pack(from_host(data, bytes, shape, dtype_of(format), device, &on), &on);
  const Tensor blocks = empty_blocks(shape, format, on);
  copy_from_host(blocks, data, bytes, &on);
  return adopt_blocks(blocks, shape, format, on);
}

void to_host(const Packed& weight, void* data, size_t bytes, Stream* stream) {
  const int64_t needed = checked_stored_bytes(weight.shape(), weight.format());
  if (bytes != static_cast<size_t>(needed)) {
    fail(Status::kShape, "bytes is {}, but a {} weight of shape {} has {} bytes", bytes, weight.format(),
         weight.shape(), needed);
  }
  Stream& on = runtime::stream_for(weight.device(), stream);
  on.refuse_if_recording("a read-back, which would wait");
  to_host(all_rows(unpack(weight, nullptr, on)), data, bytes, &on);
}

Packed to(const Packed& weight, Device device, Stream* stream) {
  Stream& on = runtime::transfer_stream(device, weight.device(), stream);
  if (device == weight.device()) return weight;
  on.refuse_if_recording("moving a packed weight");
  const auto stream_at = [&](Device at) -> Stream& {
    return runtime::stream_for(at, on.device() == at ? &on : nullptr);
  };
  const Tensor rows = all_rows(unpack(weight, nullptr, stream_at(weight.device())));
  Stream& there = stream_at(device);
  if (!is_quantized(weight.format())) return pack(clone(rows, device, &on), &there);
  const Tensor blocks = empty_blocks(weight.shape(), weight.format(), there);
  copy(blocks, reshape(rows, blocks.shape()), &on);
  return adopt_blocks(blocks, weight.shape(), weight.format(), there);
}

Tensor stored_rows(const Packed& weight, int64_t first, int64_t count) {
  const PackedMatrix matrix = weight.matrix();
  const DType dtype = is_quantized(matrix.format) ? DType::kUInt8 : dtype_of(matrix.format);
  const Shape shape{count, matrix.row_bytes() / item_size(dtype)};
  const Tensor& storage = weight.storage();
  return {Ref(&storage.buffer()), storage.data() + first * matrix.row_bytes(), dtype, shape, row_major_strides(shape)};
}

Tensor dequantize(const Packed& weight, Stream* stream, const Tensor* into) {
  Stream& on = runtime::stream_for(weight.device(), stream);
  Tensor result = result_for(into, weight.shape(), value_dtype(weight.format()), on);
  if (result.size() == 0) return result;
  const Packed rows = unpack(weight, nullptr, on);
  if (!is_quantized(rows.format())) return cast(reshape(all_rows(rows), rows.shape()), result.dtype(), &on, &result);
  const Tensor values = result.contiguous() ? result : empty(result.shape(), result.dtype(), on);
  submit(Dequantize{reinterpret_cast<float*>(values.data()), rows.matrix()}, {values.write(), rows.storage().read()},
         rows.format(), on);
  copy(result, values, &on);
  return result;
}

Tensor gather_rows(const Packed& weight, const Tensor& indices, Stream* stream, const Tensor* into) {
  require_same_device(indices, "indices", weight, "weight");
  require_matrix(weight.shape(), "weight");
  if (!is_integer(indices.dtype())) {
    fail(Status::kDType, "indices is {}, not an integer type; convert it with devmat_tensor_cast()", indices.dtype());
  }
  Stream& on = runtime::stream_for(weight.device(), stream);
  Shape shape = indices.shape();
  shape.push_back(weight.shape().back());
  const Tensor result = result_for(into, shape, value_dtype(weight.format()), on);
  return dequantize(unpack(weight, &indices, on), &on, &result);
}

}  // namespace devmat::ops
