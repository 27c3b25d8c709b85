#include "backend/cpu/gemm/small.hpp"

#include "backend/cpu/gemm/scratch.hpp"

namespace devmat::cpu {
namespace {

// `x`, or a copy of it at `to`, with its rows contiguous.
DEVMAT_INLINE Strided with_contiguous_rows(const Strided& x, int64_t rows, int64_t columns, int64_t stride, char* to,
                                           const Kernels& kernels) {
  if (x.column == kernels.value_size) return x;
  kernels.pack_rows({x, rows, columns, to, stride, columns, 0});
  return {to, stride, kernels.value_size};
}

}  // namespace

void run_small(const Product& p, const Method& method, const Kernels& kernels) {
  const int64_t size = kernels.value_size;
  const int64_t stride = ((method.dot ? p.k : p.n) * size + kCacheLine - 1) & -kCacheLine;
  // Two matrices of such rows may be needed: A and Bᵀ for dot-product tiles, and otherwise B and the sums.
  const int64_t first_rows = (method.dot ? p.a.column : p.b.column) == size ? 0 : method.dot ? p.m : p.k;
  const int64_t second_rows = (method.dot ? p.b.row : p.c.column) == size ? 0 : method.dot ? p.n : p.m;
  const Scratch scratch((first_rows + second_rows) * stride + kCacheLine);
  char* const second = scratch.data() + first_rows * stride;

  const bool direct = method.dot || second_rows == 0;
  const Block block = {method.dot ? with_contiguous_rows(p.a, p.m, p.k, stride, scratch.data(), kernels) : p.a,
                       method.dot
                           ? with_contiguous_rows(p.b.transposed(), p.n, p.k, stride, second, kernels).transposed()
                           : with_contiguous_rows(p.b, p.k, p.n, stride, scratch.data(), kernels),
                       direct ? p.c : Strided{second, stride, size},
                       p.m,
                       p.n,
                       p.k,
                       p.alpha,
                       direct ? p.beta : 0};
  if (method.dot) {
    kernels.dot(block);
  } else {
    const Scaling scaling = {block.alpha, block.beta};
    kernels.tiny(p.m, p.n)({block.a.row, block.a.column, block.b.row, block.c.row, p.n, p.k}, block.a.data,
                           block.b.data, block.c.data, p.m, &scaling);
  }
  if (direct && p.bias.data == nullptr && p.activation == Activation::kNone) return;
  kernels.epilogue({block.c, p.c, p.bias, p.m, p.n, 1, direct ? 0 : p.beta, p.activation});
}

}  // namespace devmat::cpu
