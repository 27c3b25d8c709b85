// The loops that are compiled once, and the choice among the others.
#include <algorithm>

#include "backend/cpu/isa.hpp"
#include "backend/cpu/loops/plain.hpp"

namespace devmat::cpu {
namespace {

template <class T>
void integer_unary_loop(UnaryOp op, void* to, const void* x, int64_t count) {
  visit_op(op, [=](auto which) {
    constexpr UnaryOp kOp = decltype(which)::value;
    if constexpr (is_defined<T>(kOp)) plain_unary<kOp, T>(to, x, count);
  });
}

}  // namespace

const VectorLoops& vector_loops() {
  switch (active_isa()) {
#if defined(__x86_64__)
    case Isa::kAvx2: return avx2::kVectorLoops;
    case Isa::kAvx512:
    case Isa::kAvx512Bf16: return avx512::kVectorLoops;
#endif
    default: return portable::kVectorLoops;  // on ARM, these are NEON already
  }
}

MapLoops map_loops(DType dtype) {
  switch (dtype) {
#define DEVMAT_X(id, T, ...) \
  case DType::id: return {integer_unary_loop<T>, binary_loop<T>};
    DEVMAT_INTEGER_DTYPES(DEVMAT_X)
#undef DEVMAT_X
    case DType::kFloat32: return vector_loops().float32.maps;
    default: return vector_loops().float64.maps;
  }
}

int64_t count_true(const uint8_t* x, int64_t count) {
  constexpr int64_t kBlock = 240;  // whole vectors, whose count fits a byte
  int64_t total = 0;
  for (int64_t first = 0; first < count; first += kBlock) {
    uint8_t part = 0;
    for (int64_t i = first, last = std::min(count, first + kBlock); i < last; ++i) {
      part = static_cast<uint8_t>(part + (x[i] != 0 ? 1 : 0));
    }
    total += part;
  }
  return total;
}

template <class T>
FoldLoops<T> fold_loops() {
  if constexpr (std::is_floating_point_v<T>) {
    return float_loops<T>().folds;
  } else {
    return {plain_fold<T>, fold_columns_loop<T>, plain_fold_rows<T>, nullptr, nullptr, INT64_MAX};
  }
}

template FoldLoops<float> fold_loops();
template FoldLoops<double> fold_loops();
template FoldLoops<int64_t> fold_loops();
template FoldLoops<uint64_t> fold_loops();

}  // namespace devmat::cpu
