// The arithmetic. It shares nothing with devmat: the 16-bit conversions are NVIDIA's.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <vector>

#include "cublas/product.hpp"

namespace cuda_double {
namespace {

double load(const Operand& x, int64_t row, int64_t column) {
  const int64_t i = x.transposed ? column + row * x.ld : row + column * x.ld;
  switch (x.type) {
    case CUDA_R_64F: return static_cast<const double*>(x.data)[i];
    case CUDA_R_32F: return static_cast<const float*>(x.data)[i];
    case CUDA_R_16F: return __half2float(static_cast<const __half*>(x.data)[i]);
    default: return __bfloat162float(static_cast<const __nv_bfloat16*>(x.data)[i]);
  }
}

void store(const Operand& x, int64_t row, int64_t column, double value) {
  const int64_t i = row + column * x.ld;
  void* const data = const_cast<void*>(x.data);
  switch (x.type) {
    case CUDA_R_64F: static_cast<double*>(data)[i] = value; break;
    case CUDA_R_32F: static_cast<float*>(data)[i] = static_cast<float>(value); break;
    case CUDA_R_16F: static_cast<__half*>(data)[i] = __float2half(static_cast<float>(value)); break;
    default: static_cast<__nv_bfloat16*>(data)[i] = __float2bfloat16(static_cast<float>(value));
  }
}

// op(X) as a packed column-major matrix.
template <class T>
std::vector<T> unpack(const Operand& x, int64_t rows, int64_t columns, int mantissa_bits) {
  std::vector<T> result(rows * columns);
  for (int64_t j = 0; j < columns; ++j) {
    for (int64_t i = 0; i < rows; ++i) result[i + j * rows] = static_cast<T>(load(x, i, j));
  }
  if constexpr (std::is_same_v<T, float>) {
    const uint32_t kept = mantissa_bits == 0 ? ~0U : ~0U << (23 - mantissa_bits);
    for (float& value : result) value = std::bit_cast<float>(std::bit_cast<uint32_t>(value) & kept);
  }
  return result;
}

double narrow(double value, cudaDataType type) {
  const auto single = static_cast<float>(value);
  return type == CUDA_R_16F ? __half2float(__float2half(single)) : __bfloat162float(__float2bfloat16(single));
}

double activate(Activation activation, double x) {
  switch (activation) {
    case Activation::kRelu: return std::fmax(x, 0.0);  // nothing promises that a NaN survives
    case Activation::kTanhGelu: {
      const double tanh = std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x));
      return 0.5 * x * (1 + std::round(tanh * 2048) / 2048);  // the hardware's fast tanh has 11 bits
    }
    default: return x;
  }
}

template <class T>
void multiply_as(const Product& p) {
  const int64_t m = p.d.rows;
  const int64_t n = p.d.columns;
  const int64_t k = p.a.transposed ? p.a.rows : p.a.columns;
  const std::vector<T> a = unpack<T>(p.a, m, k, p.input_bits);
  const std::vector<T> b = unpack<T>(p.b, k, n, p.input_bits);
  const bool narrow_sums = p.narrow_sums && size_of(p.d.type) == 2;
  std::vector<T> sums(m);
  for (int64_t j = 0; j < n; ++j) {
    sums.assign(m, 0);
    for (int64_t l = 0; l < k; ++l) {
      const T factor = b[l + j * k];
      for (int64_t i = 0; i < m; ++i) sums[i] += a[i + l * m] * factor;
      for (int64_t i = 0; narrow_sums && i < m; ++i) sums[i] = static_cast<T>(narrow(sums[i], p.d.type));
    }
    for (int64_t i = 0; i < m; ++i) {
      double value = p.alpha * sums[i];
      if (p.beta != 0) value += p.beta * load(p.c, i, j);
      // The epilogue may be a second kernel, which reads what the first has stored.
      if (size_of(p.d.type) == 2) value = narrow(value, p.d.type);
      if (p.bias.rows > 0) value += load(p.bias, i, 0);
      store(p.d, i, j, activate(p.activation, value));
    }
  }
}

}  // namespace

void multiply(const Product& product) {
  return product.a.type == CUDA_R_64F ? multiply_as<double>(product) : multiply_as<float>(product);
}

}  // namespace cuda_double
