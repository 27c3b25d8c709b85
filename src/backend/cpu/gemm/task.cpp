#include "backend/cpu/gemm/task.hpp"

#include <algorithm>

#include "backend/cpu/gemm/complex.hpp"
#include "backend/cpu/gemm/triangle.hpp"
#include "backend/cpu/gemm/tuning.hpp"

namespace devmat::cpu {
namespace {

// One call of a kernel: a range of rows, of columns and along K.
struct Step {
  int64_t i;
  int64_t j;
  int64_t l;
  int64_t rows;
  int64_t columns;
  int64_t depth;  // 0 past the end
};

class Task {
 public:
  Task(const Product& part, int64_t first_column, int64_t all_columns, const Blocking& blocking, const Kernels& kernels,
       char* scratch)
      : p_(part),
        first_column_(first_column),
        all_columns_(all_columns),
        blocking_(blocking),
        kernels_(kernels),
        scratch_(scratch) {}

  void run() const {
    for (Step step = step_at(0, 0, 0); step.depth > 0;) {
      const Step next = step.i + step.rows < p_.m ? step_at(step.i + step.rows, step.j, step.l) : next_block_of_b(step);
      if (packs_b() && step.i == 0) pack_b(step);
      if (blocking_.packs_a && step.j == 0) pack_a(step);
      multiply(step, next);
      step = next;
    }
  }

 private:
  Step step_at(int64_t i, int64_t j, int64_t l) const {
    return {i,
            j,
            l,
            next_block(p_.m - i, blocking_.mc, kMcMultiple / 2),
            std::min(p_.n - j, blocking_.nc),
            next_block(p_.k - l, blocking_.kc, std::min(blocking_.kc, kKcMultiple))};
  }

  Step next_block_of_b(const Step& s) const {
    return s.j + s.columns < p_.n ? step_at(0, s.j + s.columns, s.l) : step_at(0, 0, s.l + s.depth);
  }

  // Before the kernel runs.
  bool packs_b() const { return blocking_.packs_b && !blocking_.millikernel; }

  int64_t values(int64_t depth) const { return divide_up(depth, kernels_.value_depth); }

  // Where the kernel finds each operand of a step.
  Strided a_of(const Step& s) const {
    if (!blocking_.packs_a) return {p_.a.at(s.i, s.l), p_.a.row, p_.a.column * kernels_.value_depth};
    const int64_t row = p_.n > blocking_.nc ? s.i : 0;
    return {scratch_ + blocking_.a_offset + row * blocking_.a_stride, blocking_.a_stride, kernels_.value_size};
  }

  Strided b_of(const Step& s) const {
    const int64_t column_bytes = values(s.depth) * kernels_.value_size;
    if (p_.panels != nullptr) {
      const int64_t block = values(s.l) * divide_up(all_columns_, kernels_.nr) * blocking_.b_stride;
      return {const_cast<char*>(p_.panels) + block + (first_column_ + s.j) * column_bytes, blocking_.b_stride,
              column_bytes};
    }
    if (!packs_b()) return p_.b.from(s.l, s.j);
    return blocking_.dot ? Strided{scratch_, kernels_.value_size, blocking_.b_stride}
                         : Strided{scratch_, blocking_.b_stride, column_bytes};
  }

  Strided sums_of(const Step& s) const {
    if (!blocking_.keeps_sums) return p_.c.from(s.i, s.j);
    const Strided sums = {scratch_ + blocking_.sums_offset, blocking_.sums_stride, kernels_.value_size};
    return p_.k > blocking_.kc ? sums.from(s.i, s.j) : sums;
  }

  void pack_a(const Step& s) const {
    const Pack request = {p_.a.from(s.i, s.l), s.rows, s.depth, a_of(s).data, blocking_.a_stride, s.depth, 0};
    p_.complex != nullptr&& p_.a.column != kernels_.input_size ? pack_complex_a(request, kernels_)
                                                               : kernels_.pack_rows(request);
  }

  void pack_b(const Step& s) const {
    const Strided from = p_.b.from(s.l, s.j);
    if (blocking_.dot) {
      kernels_.pack_rows({from.transposed(), s.columns, s.depth, scratch_, blocking_.b_stride, s.depth, 0});
    } else {
      const Pack request = {
          from, s.depth, s.columns, scratch_, blocking_.b_stride, kernels_.nr, values(s.depth) * blocking_.b_stride};
      p_.complex != nullptr ? pack_complex_b(request, p_, kernels_) : kernels_.pack_panels(request);
    }
  }

  void multiply(const Step& s, const Step& next) const {
    const bool direct = !blocking_.keeps_sums;
    const bool last = s.l + s.depth == p_.k;
    Block block = {a_of(s),   b_of(s),         sums_of(s), s.rows,
                   s.columns, values(s.depth), p_.alpha,   s.l > 0 ? 1 : direct ? p_.beta : 0};
    block.panels = (packs_b() || p_.panels != nullptr) && block.b.row == kernels_.nr * kernels_.value_size;
    if (p_.complex != nullptr && p_.complex->beta_imaginary != 0 && s.l == 0) {
      scale_complex_c(block.c, s.rows, s.columns, p_);
      block.beta = 1;
    }
    block.prefetches_c = blocking_.prefetches_c;

    // The kernel adds a bias that runs along its vectors, and a ReLU with it. The rest follows while C is in cache.
    const bool has_bias = p_.bias.data != nullptr;
    if (last && direct && has_bias && blocking_.kernel == kernels_.outer && p_.bias.row == 0) {
      block.bias = p_.bias.at(0, s.j);
      block.relu = p_.activation == Activation::kRelu;
    }
    Prefetcher prefetcher;
    // Dot-product tiles need only be told to: they fetch the rows that follow their own.
    if (blocking_.prefetches && (blocking_.dot || queue_prefetches(s, next, prefetcher)))
      block.prefetcher = &prefetcher;
    if (blocking_.millikernel) {
      const Strided following = b_of(next.depth > 0 ? next : s);
      kernels_.millikernel(
          {block, blocking_.packs_b ? scratch_ : nullptr, blocking_.prefetch, following.data, following.row});
    } else if (p_.triangle != Triangle::kNone) {
      multiply_triangle(block, p_.triangle, p_.diagonal + s.i - s.j, kernels_);
    } else {
      blocking_.kernel(block);
    }

    const bool bias_left = has_bias && block.bias == nullptr;
    const Activation activation = block.relu ? Activation::kNone : p_.activation;
    if (!last || (direct && !bias_left && activation == Activation::kNone)) return;
    epilogue_of(p_, kernels_)({block.c, p_.c.from(s.i, s.j), bias_left ? p_.bias.from(s.i, s.j) : Strided{}, s.rows,
                               s.columns, 1, direct ? 0 : p_.beta, activation});
  }

  // The next step's A and C, and this step's share of the next block of B. False if there is nothing to fetch.
  bool queue_prefetches(const Step& s, const Step& next, Prefetcher& prefetcher) const {
    // Only whole tiles prefetch.
    const int64_t tiles = divide_up(s.rows, kernels_.mr) * (divide_up(s.columns + 1, kernels_.nr) - 1);
    if (next.depth == 0 || tiles == 0) return false;
    const bool one_step = s.rows == p_.m;  // so the same A or C may come round again
    if (blocking_.packs_a && next.j > 0) {
      if (!one_step) queue(prefetcher, a_of(next), next.rows, values(next.depth), kernels_.value_size);
    } else if (!one_step || next.j == 0) {
      queue(prefetcher, p_.a.from(next.i, next.l), next.rows, next.depth, kernels_.input_size);
    }
    if (!one_step || next.l == 0) queue(prefetcher, sums_of(next), next.rows, next.columns, kernels_.value_size);
    queue_share_of_b(s, prefetcher);
    return prefetcher.spread_over(tiles, values(s.depth));
  }

  void queue_share_of_b(const Step& s, Prefetcher& prefetcher) const {
    const Step block = next_block_of_b(s);
    if (block.depth == 0) return;
    const auto queue_share = [&](const Strided& b, int64_t runs, int64_t length, int64_t size) {
      const int64_t first = divide_up(runs * s.i, p_.m);
      queue(prefetcher, b.from(first, 0), divide_up(runs * (s.i + s.rows), p_.m) - first, length, size);
    };
    if (p_.panels != nullptr) {
      const Strided b = b_of(block);
      queue_share({b.data, b.column, kernels_.value_size}, block.columns, values(block.depth), kernels_.value_size);
    } else if (p_.complex != nullptr) {
      const bool by_rows = p_.b.column == kernels_.input_size;
      Strided b = by_rows ? p_.b.from(block.l, block.j) : p_.b.from(block.l, block.j).transposed();
      b.row *= 2;
      queue_share(b, (by_rows ? block.depth : block.columns) / 2, by_rows ? block.columns : block.depth,
                  kernels_.input_size);
    } else if (p_.b.column == kernels_.input_size) {
      queue_share(p_.b.from(block.l, block.j), block.depth, block.columns, kernels_.input_size);
    } else {
      queue_share(p_.b.from(block.l, block.j).transposed(), block.columns, block.depth, kernels_.input_size);
    }
  }

  static void queue(Prefetcher& prefetcher, const Strided& x, int64_t rows, int64_t columns, int64_t size) {
    if (rows == 0) return;
    if (x.column == size) {
      prefetcher.add(x.data, columns * size, rows, x.row);
    } else if (x.row == size) {
      prefetcher.add(x.data, rows * size, columns, x.column);
    }
  }

  const Product& p_;
  int64_t first_column_;
  int64_t all_columns_;
  const Blocking& blocking_;
  const Kernels& kernels_;
  char* scratch_;
};

}  // namespace

void run_task(const Product& part, int64_t first_column, int64_t all_columns, const Blocking& blocking,
              const Kernels& kernels, char* scratch) {
  Task(part, first_column, all_columns, blocking, kernels, scratch).run();
}

}  // namespace devmat::cpu
