#include "backend/cuda/kernels/groups.cuh"
#include "core/commands/rope.hpp"

namespace devmat::cuda {

// A thread takes one pair of one position, in every head.
DEVMAT_RESIDENT_KERNEL(rope_pairs, kOperationThreads, 2, Rope, rope) {
  const int64_t heads = rope.heads.size();
  for (int64_t i = thread_index(); i < rope.positions.size() * rope.pairs; i += thread_count()) {
    const int64_t pair = i % rope.pairs;
    int64_t at[3];
    rope.positions.locate(i / rope.pairs, at);
    const double angle = static_cast<double>(rope.position_at(at[2])) * rope.frequency(pair);
    const double cosine = LibraryMath::cos(angle);
    const double sine = LibraryMath::sin(angle);
    const int64_t first = rope.interleaved ? 2 * pair : pair;
    const int64_t second = first + (rope.interleaved ? 1 : rope.pairs);
    visit_float_dtype(rope.dtype, [&](auto item) {
      using T = decltype(item);
      for (int64_t head = 0; head < heads; ++head) {
        int64_t row[2];
        rope.heads.locate(head, row);
        Rope::turn(static_cast<T*>(rope.heads.data[0]) + at[0] + row[0],
                   static_cast<const T*>(rope.heads.data[1]) + at[1] + row[1], first, second,
                   static_cast<Compute<T>>(cosine), static_cast<Compute<T>>(sine));
      }
    });
  }
}

}  // namespace devmat::cuda
