#include <memory>

#include "devmat/matmul.h"
#include "product.hpp"

namespace devmat::blas {

template <class T>
bool try_as_batch(const Product<T>& p, int64_t count, const int64_t (&steps)[3]) {
  // Fewer products would not repay the tensors, and large ones have threads, or the GPU, each.
  constexpr int64_t kLeastCount = 16;
  if (count < kLeastCount || static_cast<double>(p.m * p.n) * static_cast<double>(p.k) >= least_gpu_work) return false;
  const auto wrap = [&](const T* data, int64_t rows, int64_t columns, int which) {
    const int64_t shape[] = {count, rows, columns};
    const int64_t strides[] = {steps[which], p.strides[2 * which], p.strides[2 * which + 1]};
    devmat_tensor* tensor = nullptr;
    devmat_tensor_wrap(const_cast<T*>(data), shape, strides, 3, kDType<T>, devmat_cpu(), 0, nullptr, nullptr, nullptr,
                       &tensor);
    return std::unique_ptr<devmat_tensor, void (*)(devmat_tensor*)>(tensor, devmat_tensor_release);
  };
  const auto a = wrap(p.a, p.m, p.k, 0);
  const auto b = wrap(p.b, p.k, p.n, 1);
  const auto c = wrap(p.c, p.m, p.n, 2);
  return a && b && c && devmat_gemm(p.alpha, a.get(), b.get(), p.beta, c.get(), nullptr) == DEVMAT_OK;
}

template bool try_as_batch(const Product<float>&, int64_t, const int64_t (&)[3]);
template bool try_as_batch(const Product<double>&, int64_t, const int64_t (&)[3]);

}  // namespace devmat::blas
