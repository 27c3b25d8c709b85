#include "nn/feeder.hpp"

#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/gather.hpp"
#include "ops/views.hpp"

namespace devmat::nn {

Examples Feeder::bring(const Batch& batch, int64_t first, int64_t rows) {
  Slot* slots = slots_[turn_ ^= 1];
  return {bring(batch.examples.x, batch.order ? &batch.order->x : nullptr, batch.first + first, rows, slots[0]),
          bring(batch.examples.y, batch.order ? &batch.order->y : nullptr, batch.first + first, rows, slots[1])};
}

Tensor Feeder::bring(const Tensor& source, const Tensor* order, int64_t first, int64_t rows, Slot& slot) {
  const Device device = stream_.device();
  Tensor picked = ops::slice(order != nullptr ? *order : source, 0, first, first + rows);
  if (device.is_cpu() || source.device().is_gpu()) {
    if (order != nullptr) return ops::to(ops::gather_rows(source, picked, nullptr), device, nullptr);
    // A GPU asks for the next batch before it uses this one, and a callback may refill the same tensor.
    return device.is_cpu() ? ops::to(picked, device, nullptr) : ops::clone(picked, device, &stream_);
  }

  Shape shape = source.shape();
  shape[0] = rows;
  if (!copies_) copies_ = stream_.backend().create_stream({});
  if (!slot.landed || slot.landed->dtype() != source.dtype() || slot.landed->size() < element_count(shape)) {
    slot = {ops::empty_pinned(shape, source.dtype(), device), ops::empty(shape, source.dtype(), *copies_)};
  }
  const Tensor pinned = slot.pinned->view(shape, row_major_strides(shape));
  Tensor landed = slot.landed->view(shape, pinned.strides());
  if (order != nullptr) {
    ops::gather_rows(source, picked, nullptr, &pinned);
  } else {
    ops::copy(pinned, picked, nullptr);
  }
  ops::copy(landed, pinned, copies_.get());
  return landed;
}

}  // namespace devmat::nn
