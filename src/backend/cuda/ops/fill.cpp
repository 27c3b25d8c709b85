#include "backend/cuda/kernels/copy.hpp"
#include "backend/cuda/ops/execute.hpp"
#include "backend/cuda/ops/widen.hpp"

namespace devmat::cuda {
namespace {

// The item, as many times as fit in 64 bits.
uint64_t repeated(uint64_t bits, int32_t item_size) {
  if (item_size < 8) bits &= (uint64_t{1} << 8 * item_size) - 1;
  for (int32_t size = item_size; size < 8; size *= 2) bits |= bits << 8 * size;
  return bits;
}

// The driver's memset copes with any alignment and length at full speed, but takes at most 4 bytes of pattern.
bool try_memset(CudaStream& stream, const Fill& fill) {
  if (fill.loop.ndim != 1 || fill.loop.strides[0][0] != 1 || fill.bits != repeated(fill.bits, 4)) return false;
  Context& context = stream.context();
  const CUdeviceptr data = device_pointer(fill.loop.data[0]);
  const size_t bytes = fill.loop.shape[0] * fill.item_size;
  if (fill.item_size == 1) {
    DEVMAT_CU(context, cuMemsetD8Async, data, static_cast<uint8_t>(fill.bits), bytes, stream.handle());
  } else if (fill.item_size == 2) {
    DEVMAT_CU(context, cuMemsetD16Async, data, static_cast<uint16_t>(fill.bits), bytes / 2, stream.handle());
  } else {
    DEVMAT_CU(context, cuMemsetD32Async, data, static_cast<uint32_t>(fill.bits), bytes / 4, stream.handle());
  }
  return true;
}

}  // namespace

void execute(CudaStream& stream, const Fill& given) {
  Fill fill = given;
  fill.bits = repeated(fill.bits, fill.item_size);
  if (try_memset(stream, fill)) return;
  fill.item_size = widen_items(fill.loop, fill.item_size);
  stream.launch("fill_strided", stream.blocks_for(fill.loop.size(), kCopyThreads), kCopyThreads, fill);
}

}  // namespace devmat::cuda
