#include "backend/cpu/gemm/gemm.hpp"

#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu {
namespace {

template <class T>
T& at(const Matrices& x, int64_t item, int64_t row, int64_t column) {
  return static_cast<T*>(x.data)[item * x.batch_stride + row * x.row_stride + column * x.column_stride];
}

template <class In, class Out>
void multiply(const Gemm& p) {
  using T = Compute<In>;
  parallel_for(p.batch * p.m, [&](int64_t task) {
    const int64_t item = task / p.m;
    const int64_t i = task % p.m;
    for (int64_t j = 0; j < p.n; ++j) {
      T sum = 0;
      for (int64_t l = 0; l < p.k; ++l) sum += T(at<In>(p.a, item, i, l)) * T(at<In>(p.b, item, l, j));
      Out& c = at<Out>(p.c, item, i, j);
      const T bias = p.bias != nullptr ? T(static_cast<const Out*>(p.bias)[j]) : 0;
      c = Out(activate(p.activation, (p.k > 0 ? T(p.alpha) * sum : 0) + (p.beta != 0 ? T(p.beta) * T(c) : 0) + bias));
    }
  });
}

}  // namespace

void gemm(const Gemm& problem) {
  visit_float_dtype(problem.input, [&]<class In>(In) {
    problem.output == problem.input ? multiply<In, In>(problem) : multiply<In, Compute<In>>(problem);
  });
}

}  // namespace devmat::cpu
