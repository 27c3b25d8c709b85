#include "backend/cpu/gemm/method.hpp"

#include <algorithm>
#include <cstdlib>

#include "backend/cpu/gemm/tuning.hpp"

namespace devmat::cpu {
namespace {

using namespace tuning;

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
      : lanes_(static_cast<float>(kernels.lanes)),
        depth_(static_cast<float>(divide_up(k, kernels.value_depth))),
        depth_vectors_(static_cast<float>(divide_up(k, kernels.value_depth * kernels.lanes))),
        in_place_(reads_input(kernels, k)) {}

  float least(const Side& rows, const Side& columns) const {
    return rows.size * columns.size / lanes_ * (depth_ * kMultiplyAdd + kStore);
  }

  float outer(const Side& rows, const Side& columns, bool a_in_place) const {
    const float vectors = rows.size * (columns.vectors + columns.edge);
    const float step = vectors * kMultiplyAdd * (columns.vectors == 1 || rows.size == 1 ? kNarrowTile : 1);
    float cycles = depth_ * std::max(step, kLeastStep) + vectors * kStore;
    if (!a_in_place) cycles += pack_rows(rows);
    if (!in_place_ || !columns.along_itself) {
      cycles += pack(depth_, columns.size, columns.vectors, columns.along_itself, columns.along_depth);
    }
    if (!columns.c_contiguous) {
      cycles +=
          pack(columns.size, rows.size, rows.vectors, false, true) + kPass + columns.size * rows.vectors * kFinish;
    }
    return cycles;
  }

  float dot(const Side& rows, const Side& columns) const {
    const float elements = rows.size * columns.size;
    const float step = elements * kMultiplyAdd * (columns.size == 1 ? kNarrowTile : kDotTile);
    float cycles = depth_vectors_ * std::max(step, kLeastStep) + elements * kAddLanes;
    if (!in_place_ || !rows.along_depth) cycles += pack_rows(rows);
    if (!in_place_ || !columns.along_depth) cycles += pack_rows(columns);
    return cycles;
  }

 private:
  float pack_rows(const Side& side) const {
    return pack(side.size, depth_, depth_vectors_, side.along_depth, side.along_itself);
  }

  float pack(float rows, float columns, float vectors, bool copies, bool transposes) const {
    if (copies) return kPass + rows * vectors * kCopy;
    if (transposes && rows >= std::min(lanes_ / 2, 4.0F) && columns > 1) return kPass + rows * vectors * kTranspose;
    return kPass + rows * columns * kGather;
  }

  float lanes_;
  float depth_;
  float depth_vectors_;
  bool in_place_;
};

// When A's steps along K are long, each takes a new cache line, of which a tile uses a fraction. That is harmless while
// A stays in the first cache, or if the line's other rows follow soon and few tiles come back to it.
bool broadcasts_in_place(const Strided& a, int64_t m, int64_t n, int64_t k, const Machine& machine) {
  const Kernels& kernels = machine.kernels;
  if (!reads_input(kernels, k)) return false;
  if (a.column == kernels.input_size) return true;
  if (kernels.value_depth > 1) return false;
  const int64_t step = std::abs(a.column);
  if (n <= 2 * kernels.tile_columns && step * k <= machine.caches.level2) return true;
  return (step <= kShortStepBytes && n <= kFewColumns) || step * k <= machine.caches.level1 || m == 1;
}

}  // namespace

bool broadcasts_in_place(const Product& p, const Machine& machine) {
  return broadcasts_in_place(p.a, p.m, p.n, p.k, machine);
}

Method choose_method(const Product& p, const Machine& machine) {
  const Kernels& kernels = machine.kernels;
  const auto side = [&](int64_t size, int64_t depth_stride, int64_t own_stride, int64_t c_stride) {
    return Side{static_cast<float>(size),
                static_cast<float>(divide_up(size, kernels.lanes)),
                kernels.has_masks || (size & (kernels.lanes - 1)) == 0 ? 0 : kPartVector,
                depth_stride == kernels.input_size,
                own_stride == kernels.input_size,
                c_stride == p.output_size};
  };
  const Side m = side(p.m, p.a.column, p.a.row, p.c.row);
  const Side n = side(p.n, p.b.row, p.b.column, p.c.column);
  const Estimator estimate(kernels, p.k);

  Method best = {false, false, estimate.outer(m, n, broadcasts_in_place(p, machine))};
  // Near the least that any method needs, weighing the others costs more than it could save.
  const float least = estimate.least(m, n);
  if (p.panels != nullptr || best.cycles < least + kWeighing) return best;
  const auto consider = [&](const Method& other) {
    if (other.cycles < best.cycles) best = other;
  };
  consider({false, true, estimate.outer(n, m, broadcasts_in_place(p.b.transposed(), p.n, p.m, p.k, machine))});
  if (p.k >= kernels.lanes * kernels.value_depth && std::min(p.m, p.n) <= kMostDotColumns) {
    // The longer side passes by once, as the rows.
    consider(p.m >= p.n ? Method{true, false, estimate.dot(m, n)} : Method{true, true, estimate.dot(n, m)});
  }
  return best;
}

}  // namespace devmat::cpu
