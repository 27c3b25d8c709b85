#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {

void execute(const Job& job, const Cast& cast) {
  Launch(job, "cast", variant_for(cast.to == DType::kFloat64 ? cast.to : cast.from), cast.to, cast.from)
      .loop(cast.loop, {item_size(cast.to), item_size(cast.from)})
      .add(cast.to, cast.from)
      .run_over(cast.loop.size());
}

void execute(const Job& job, const Unary& unary) {
  const DType result = unary.result_dtype();
  Launch(job, "unary", variant_for(unary.dtype), unary.op, result, unary.dtype)
      .loop(unary.loop, {item_size(result), item_size(unary.dtype)})
      .add(result, unary.dtype)
      .run_over(unary.loop.size());
}

void execute(const Job& job, const Binary& binary) {
  const DType result = binary.result_dtype();
  const DType scalar = is_half(binary.dtype) ? DType::kFloat32 : binary.dtype;
  Launch(job, "binary", variant_for(binary.dtype), binary.op, result, binary.dtype, scalar)
      .loop(binary.loop, {item_size(result), item_size(binary.dtype), item_size(binary.dtype)})
      .add(result, binary.dtype, binary.scalar)
      .run_over(binary.loop.size());
}

void execute(const Job& job, const Where& where) {
  Launch(job, "where", Variant::kInteger, where.item_size)
      .loop(where.loop, {where.item_size, 1, where.item_size, where.item_size})
      .run_over(where.loop.size());
}

}  // namespace devmat::vulkan
