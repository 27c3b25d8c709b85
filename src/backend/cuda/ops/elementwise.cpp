#include "backend/cuda/ops/launch.hpp"

namespace devmat::cuda {

void execute(CudaStream& stream, const Cast& cast) {
  launch_over(stream, DEVMAT_KERNEL_FOR("cast", cast.from), group_count(cast.loop), cast);
}

void execute(CudaStream& stream, const Unary& unary) {
  launch_over(stream, DEVMAT_KERNEL_FOR("unary", unary.dtype), group_count(unary.loop), unary);
}

void execute(CudaStream& stream, const Binary& binary) {
  launch_over(stream, DEVMAT_KERNEL_FOR("binary", binary.dtype), group_count(binary.loop), binary);
}

void execute(CudaStream& stream, const Where& where) {
  launch_over(stream, "where_items", group_count(where.loop), where);
}

}  // namespace devmat::cuda
