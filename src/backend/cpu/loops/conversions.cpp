#include <algorithm>

#include "backend/cpu/loops/plain.hpp"

namespace devmat::cpu {
namespace {

// Half types go by way of float32, so that their bulky code is compiled only as vector loops.
template <class To, class From>
void convert_through_float(void* to, const void* from, int64_t count) {
  constexpr int64_t kBlock = 512;
  const Conversion widen = conversion(DType::kFloat32, kDTypeOf<From>);
  const Conversion narrow = conversion(kDTypeOf<To>, DType::kFloat32);
  float block[kBlock];
  for (int64_t done = 0; done < count; done += kBlock) {
    const int64_t size = std::min(kBlock, count - done);
    const From* in = static_cast<const From*>(from) + done;
    if constexpr (sizeof(From) >= sizeof(float)) {
      for (int64_t i = 0; i < size; ++i) block[i] = narrow_to_odd(static_cast<double>(in[i]));  // as convert() does
    } else {
      widen(block, in, size);
    }
    narrow(static_cast<To*>(to) + done, block, size);
  }
}

template <class To, class From>
Conversion choose_conversion() {
  if constexpr (std::is_same_v<To, From>) {
    return nullptr;
  } else if constexpr (kIsHalf<From> && std::is_same_v<To, float>) {
    return std::is_same_v<From, Float16> ? vector_loops().from_float16 : vector_loops().from_bfloat16;
  } else if constexpr (kIsHalf<To> && std::is_same_v<From, float>) {
    return std::is_same_v<To, Float16> ? vector_loops().to_float16 : vector_loops().to_bfloat16;
  } else if constexpr (kIsHalf<To> || kIsHalf<From>) {
    return convert_through_float<To, From>;
  } else if constexpr (std::is_integral_v<To> && !kIsFloat<From>) {
    return convert_loop<std::make_unsigned_t<To>, From>;  // the low bits are the same with either sign
  } else {
    return convert_loop<To, From>;
  }
}

}  // namespace

Conversion conversion(DType to, DType from) {
  return visit_dtype(to, [&]<class To>(To) {
    return visit_dtype(from, []<class From>(From) { return choose_conversion<To, From>(); });
  });
}

}  // namespace devmat::cpu
