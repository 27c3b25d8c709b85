#include "backend/cpu/gemm/method.hpp"

#include <algorithm>
#include <cstdlib>

#include "backend/cpu/gemm/tuning.hpp"

namespace devmat::cpu {
namespace {

// One side of a product, as the estimates see it.
struct Side {
  float size;
  float vectors;      // that cover it
  float edge;         // the extra cost of a last vector that is only a part
  bool along_depth;   // its operand is contiguous along K
  bool along_itself;  // its operand is contiguous along this side
  bool c_contiguous;  // C is contiguous along this side
};

class Estimator {
 public:
  Estimator(const Kernels& kernels, int64_t k)
      : tuning_(kernels.tuning),
        lanes_(static_cast<float>(kernels.lanes)),
        depth_(static_cast<float>(divide_up(k, kernels.value_depth))),
        depth_vectors_(static_cast<float>(divide_up(k, kernels.value_depth * kernels.lanes))),
        in_place_(reads_input(kernels, k)) {}

  float least(const Side& rows, const Side& columns) const {
    return rows.size * columns.size / lanes_ * (depth_ * tuning_.cycles.fma + tuning_.cycles.store);
  }

  float outer(const Side& rows, const Side& columns, bool a_in_place) const {
    const float vectors = rows.size * (columns.vectors + columns.edge);
    const float step =
        vectors * tuning_.cycles.fma * (columns.vectors == 1 || rows.size == 1 ? tuning_.cycles.narrow_tile_factor : 1);
    float cycles = depth_ * std::max(step, tuning_.cycles.min_k_step) + vectors * tuning_.cycles.store;
    if (!a_in_place) cycles += pack_rows(rows);
    if (!in_place_ || !columns.along_itself) {
      cycles += pack(depth_, columns.size, columns.vectors, columns.along_itself, columns.along_depth);
    }
    if (!columns.c_contiguous) {
      cycles += pack(columns.size, rows.size, rows.vectors, false, true) + tuning_.cycles.pass_overhead +
                columns.size * rows.vectors * tuning_.cycles.epilogue;
    }
    return cycles;
  }

  float dot(const Side& rows, const Side& columns) const {
    const float elements = rows.size * columns.size;
    const float step = elements * tuning_.cycles.fma *
                       (columns.size == 1 ? tuning_.cycles.narrow_tile_factor : tuning_.cycles.dot_tile_factor);
    float cycles =
        depth_vectors_ * std::max(step, tuning_.cycles.min_k_step) + elements * tuning_.cycles.horizontal_sum;
    if (!in_place_ || !rows.along_depth) cycles += pack_rows(rows);
    if (!in_place_ || !columns.along_depth) cycles += pack_rows(columns);
    return cycles;
  }

 private:
  float pack_rows(const Side& side) const {
    return pack(side.size, depth_, depth_vectors_, side.along_depth, side.along_itself);
  }

  float pack(float rows, float columns, float vectors, bool copies, bool transposes) const {
    if (copies) return tuning_.cycles.pass_overhead + rows * vectors * tuning_.cycles.pack_copy;
    if (transposes && rows >= std::min(lanes_ / 2, 4.0F) && columns > 1)
      return tuning_.cycles.pass_overhead + rows * vectors * tuning_.cycles.pack_transpose;
    return tuning_.cycles.pass_overhead + rows * columns * tuning_.cycles.pack_gather;
  }

  const Tuning& tuning_;
  float lanes_;
  float depth_;
  float depth_vectors_;
  bool in_place_;
};

// When A's steps along K are long, each takes a new cache line, of which a tile uses a fraction. That is harmless while
// A stays in L1, or if the line's other rows follow soon and few tiles come back to it.
bool broadcasts_in_place(const Strided& a, int64_t m, int64_t n, int64_t k, const Context& context) {
  const Kernels& kernels = context.kernels;
  const Tuning& tuning = kernels.tuning;
  if (!reads_input(kernels, k)) return false;
  if (a.column == kernels.input_size) return true;
  if (kernels.value_depth > 1) return false;
  const int64_t step = std::abs(a.column);
  if (n <= 2 * kernels.nr && step * k <= context.caches.level2) return true;
  return (step <= tuning.unpacked_a_max_stride && n <= tuning.skinny_max_n) || step * k <= context.caches.level1 ||
         m == 1;
}

}  // namespace

bool broadcasts_in_place(const Product& p, const Context& context) {
  return broadcasts_in_place(p.a, p.m, p.n, p.k, context);
}

Method choose_method(const Product& p, const Context& context) {
  const Kernels& kernels = context.kernels;
  const Tuning& tuning = kernels.tuning;
  const auto side = [&](int64_t size, int64_t depth_stride, int64_t own_stride, int64_t c_stride) {
    return Side{static_cast<float>(size),
                static_cast<float>(divide_up(size, kernels.lanes)),
                kernels.has_masks || (size & (kernels.lanes - 1)) == 0 ? 0 : tuning.cycles.partial_vector,
                depth_stride == kernels.input_size,
                own_stride == kernels.input_size,
                c_stride == p.output_size};
  };
  const Side m = side(p.m, p.a.column, p.a.row, p.c.row);
  const Side n = side(p.n, p.b.row, p.b.column, p.c.column);
  const Estimator estimate(kernels, p.k);

  Method best = {false, false, estimate.outer(m, n, broadcasts_in_place(p, context))};
  // Near the least that any method needs, weighing the others costs more than it could save.
  const float least = estimate.least(m, n);
  if (p.panels != nullptr || best.cycles < least + tuning.cycles.planning) return best;
  const auto consider = [&](const Method& other) {
    if (other.cycles < best.cycles) best = other;
  };
  consider({false, true, estimate.outer(n, m, broadcasts_in_place(p.b.transposed(), p.n, p.m, p.k, context))});
  if (p.k >= kernels.lanes * kernels.value_depth && std::min(p.m, p.n) <= tuning.dot_max_n) {
    // The longer side passes by once, as the rows.
    consider(p.m >= p.n ? Method{true, false, estimate.dot(m, n)} : Method{true, true, estimate.dot(n, m)});
  }
  return best;
}

}  // namespace devmat::cpu
