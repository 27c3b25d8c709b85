#include "backend/cpu/attention/group.hpp"

namespace devmat::cpu::attention {

Block Group::block(Attention::Operand operand, int64_t stride, int64_t size, int64_t first, int64_t count, bool reused,
                   float* buffer) const {
  const Line start = line(operand, command_.key_dtype, first * stride);
  const int64_t lanes = vector_loops().attention->lanes;
  const int64_t pitch = divide_up(size, lanes) * lanes;
  const bool is_half_type = is_half(start.dtype);
  if (!is_half_type && pitch == size && (stride == size || !reused)) return {static_cast<float*>(start.data), stride};

  const Conversion widen = is_half_type ? conversion(DType::kFloat32, start.dtype) : nullptr;
  if (is_half_type && pitch == size && stride == size) {
    widen(buffer, start.data, count * size);
    return {buffer, pitch};
  }
  for (int64_t i = 0; i < count; ++i) {
    float* to = buffer + i * pitch;
    const void* from = start.offset(i * stride).data;
    is_half_type ? widen(to, from, size) : void(memcpy(to, from, size * sizeof(float)));
    std::fill(to + size, to + pitch, 0.0F);
  }
  return {buffer, pitch};
}

}  // namespace devmat::cpu::attention
