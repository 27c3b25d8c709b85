#include "backend/cuda/ops/execute.hpp"

namespace devmat::cuda {

void execute(CudaStream& stream, const Transfer& transfer) {
  Context& context = stream.context();
  const CUdeviceptr to = device_pointer(transfer.to);
  const CUdeviceptr from = device_pointer(transfer.from);
  if (transfer.from_gpu == nullptr) {
    DEVMAT_CU(context, cuMemcpyHtoDAsync_v2, to, transfer.from, transfer.bytes, stream.handle());
  } else if (transfer.to_gpu == nullptr) {
    DEVMAT_CU(context, cuMemcpyDtoHAsync_v2, transfer.to, from, transfer.bytes, stream.handle());
  } else {
    auto& source = static_cast<Card&>(*transfer.from_gpu);
    source.context().require_alive();
    stream.card().enable_peer(source);
    DEVMAT_CU(context, cuMemcpyPeerAsync, to, context.handle(), from, source.context().handle(), transfer.bytes,
              stream.handle());
  }
}

}  // namespace devmat::cuda
