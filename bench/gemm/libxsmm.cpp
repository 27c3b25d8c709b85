// libxsmm 1, with its kernel compiled outside the timing. It is for small column-major products on one thread.
#include <algorithm>

#include "contender.hpp"

#ifdef DEVMAT_WITH_LIBXSMM
#include <libxsmm.h>
#endif

namespace bench {

#ifdef DEVMAT_WITH_LIBXSMM
namespace {

constexpr int64_t kLongestSide = 128;

template <class T, class Dispatch>
std::function<void()> bind_kernel(Dispatch dispatch, const Problem& p) {
  const T alpha = 1;
  const T beta = 0;
  const int flags = p.trans_a ? LIBXSMM_GEMM_FLAG_TRANS_B : LIBXSMM_GEMM_FLAG_NONE;
  const int prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
  const auto lda = static_cast<libxsmm_blasint>(p.lda());
  const auto kernel = dispatch(int(p.n), int(p.m), int(p.k), nullptr, &lda, nullptr, &alpha, &beta, &flags, &prefetch);
  if (kernel == nullptr) return nullptr;
  const auto* const a = static_cast<const T*>(p.a);
  const auto* const b = static_cast<const T*>(p.b);
  auto* const c = static_cast<T*>(p.c);
  if (p.batch == 1) return [=] { kernel(b, a, c); };
  return [=] {
    for (int64_t i = 0; i < p.batch; ++i) kernel(b + i * p.k * p.n, a + i * p.m * p.k, c + i * p.m * p.n);
  };
}

std::function<void()> bind_libxsmm(const Problem& problem) {
  const Problem p = problem.row_major();
  if (!p.is_real_gemm() || p.trans_b || std::max({p.m, p.n, p.k}) > kLongestSide) return nullptr;
  if (p.dtype == DEVMAT_FLOAT32) return bind_kernel<float>(libxsmm_smmdispatch, p);
  return p.dtype == DEVMAT_FLOAT64 ? bind_kernel<double>(libxsmm_dmmdispatch, p) : nullptr;
}

}  // namespace

Contender make_libxsmm(const std::string& name, int32_t /*threads*/) {
  if (name != "libxsmm") return {};
  return {std::string("libxsmm " LIBXSMM_CONFIG_VERSION " ") + libxsmm_get_target_arch(), bind_libxsmm};
}
#else
Contender make_libxsmm(const std::string& name, int32_t /*threads*/) {
  if (name != "libxsmm") return {};
  return {"libxsmm was not found by the build, and is left out", [](const Problem&) { return nullptr; }};
}
#endif

}  // namespace bench
