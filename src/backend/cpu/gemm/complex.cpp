#include "backend/cpu/gemm/complex.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cpu/gemm/gemm.hpp"
#include "backend/cpu/gemm/parts.hpp"
#include "backend/cpu/gemm/processor.hpp"

namespace devmat::cpu {
namespace {

// One or two complex numbers in 16 bytes, which every processor has vectors for.
template <class T>
struct ComplexVector {
  typedef T Vec __attribute__((vector_size(16)));  // NOLINT(modernize-use-using): GCC drops the attribute there
  static constexpr int64_t kCount = 8 / sizeof(T);

  static Vec repeated(double real, double imaginary) {
    Vec v = {};
    for (int i = 0; i < 2 * kCount; ++i) v[i] = static_cast<T>(i % 2 == 0 ? real : imaginary);
    return v;
  }

  // Each x + iy as y + ix.
  static Vec swapped(Vec v) {
    if constexpr (kCount == 2) {
      return __builtin_shufflevector(v, v, 1, 0, 3, 2);
    } else {
      return __builtin_shufflevector(v, v, 1, 0);
    }
  }

  static Vec read(const char* first, const char* second) {
    typedef uint64_t Words __attribute__((vector_size(16)));  // NOLINT(modernize-use-using)
    uint64_t low = 0;
    uint64_t high = 0;
    std::memcpy(&low, first, 8);
    std::memcpy(&high, kCount == 2 ? second : first + 8, 8);
    return Vec(Words{low, high});
  }
};

template <class T, bool kScales>
void expand_into_panels(const Pack& request, const Product& product) {
  using V = ComplexVector<T>;
  using Vec = typename V::Vec;
  const Pack p = request;  // a copy, which the stores cannot alias
  const ComplexFactors& factors = *product.complex;
  const double a_sign = factors.conjugate_a ? -1 : 1;
  const Vec conjugation = V::repeated(1, factors.conjugate_b ? -1 : 1);
  const Vec second_row = V::repeated(-a_sign, a_sign);
  const Vec alpha_real = V::repeated(factors.alpha_real, factors.alpha_real);
  const Vec alpha_imaginary = V::repeated(-factors.alpha_imaginary, factors.alpha_imaginary);
  const auto expand = [&](Vec v, char* to) {
    v *= conjugation;
    if (kScales) v = v * alpha_real + V::swapped(v) * alpha_imaginary;
    const Vec below = V::swapped(v) * second_row;
    std::memcpy(to, &v, sizeof(v));
    std::memcpy(to + p.row_stride, &below, sizeof(below));
  };

  // Along B's rows a few at a time across all the panels, or else down its columns.
  const int64_t step = 2 * p.from.column;
  const int64_t height = p.from.column == sizeof(T) ? 16 : p.rows;
  for (int64_t top = 0; top < p.rows; top += height) {
    char* panel = p.to;
    for (int64_t first = 0; first < p.columns; first += p.panel_columns, panel += p.panel_stride) {
      const int64_t count = std::min(p.panel_columns, p.columns - first) / 2;
      for (int64_t i = top; i < std::min(top + height, p.rows); i += 2) {
        const char* from = p.from.at(i, first);
        char* to = panel + i * p.row_stride;
        int64_t left = count;
        for (; left >= V::kCount; left -= V::kCount, from += V::kCount * step, to += sizeof(Vec)) {
          expand(V::read(from, from + step), to);
        }
        if (left > 0) expand(V::read(from, from), to);
      }
    }
  }
}

template <class T>
void scale_rows(const Strided& c, int64_t rows, int64_t columns, T real, T imaginary) {
  for (int64_t i = 0; i < rows; ++i) {
    T* const row = reinterpret_cast<T*>(c.at(i, 0));
    for (int64_t j = 0; j < columns; j += 2) {
      const T x = row[j];
      const T y = row[j + 1];
      row[j] = real * x - imaginary * y;
      row[j + 1] = real * y + imaginary * x;
    }
  }
}

}  // namespace

void pack_complex_a(const Pack& request, const Kernels& kernels) {
  Pack p = request;
  p.from.column *= 2;
  p.panel_columns = p.columns /= 2;
  // A pair of floats moves as a double does.
  if (kernels.value_size == sizeof(float)) return active_kernels(DType::kFloat64).pack_rows(p);
  constexpr int64_t kSize = 2 * sizeof(double);
  constexpr int64_t kColumns = kCacheLine / kSize;
  for (int64_t first = 0; first < p.columns; first += kColumns) {
    const int64_t end = std::min(first + kColumns, p.columns);
    for (int64_t i = 0; i < p.rows; ++i) {
      for (int64_t j = first; j < end; ++j) std::memcpy(p.to + i * p.row_stride + j * kSize, p.from.at(i, j), kSize);
    }
  }
}

void pack_complex_b(const Pack& request, const Product& product, const Kernels& kernels) {
  const bool scales = product.complex->alpha_imaginary != 0;
  if (kernels.value_size == sizeof(float)) {
    (scales ? expand_into_panels<float, true> : expand_into_panels<float, false>)(request, product);
  } else {
    (scales ? expand_into_panels<double, true> : expand_into_panels<double, false>)(request, product);
  }
}

void scale_complex_c(const Strided& c, int64_t rows, int64_t columns, const Product& product) {
  const double real = product.beta;
  const double imaginary = product.complex->beta_imaginary;
  if (product.output_size == sizeof(double)) return scale_rows(c, rows, columns, real, imaginary);
  scale_rows(c, rows, columns, static_cast<float>(real), static_cast<float>(imaginary));
}

void gemm_complex(const Gemm& problem, const ComplexFactors& factors, const Context& context) {
  const Gemm& g = problem;
  if (g.n > 1 && g.c.column_stride != 1) {
    ComplexFactors swapped = factors;
    std::swap(swapped.conjugate_a, swapped.conjugate_b);
    return gemm_complex(transposed(g), swapped, context);
  }
  const Kernels& kernels = context.kernels;
  const int32_t size = kernels.value_size;
  Product p = {strided(g.a, g.m, g.k, size),
               strided(g.b, g.k, g.n, size),
               strided(g.c, g.m, g.n, size),
               {},
               g.m,
               2 * g.n,
               2 * g.k,
               factors.alpha_imaginary == 0 ? g.alpha : 1,
               g.beta,
               Activation::kNone,
               size,
               nullptr};
  p.a.row *= 2;
  p.c.row *= 2;
  p.complex = &factors;
  if (g.k == 0) {
    if (factors.beta_imaginary != 0) return scale_complex_c(p.c, p.m, p.n, p);
    if (g.beta != 1) kernels.epilogue({{}, p.c, {}, p.m, p.n, 0, p.beta, Activation::kNone});
    return;
  }
  const CycleCosts& costs = kernels.tuning.cycles;
  const float b_vectors = static_cast<float>(p.k) * static_cast<float>(divide_up(p.n, kernels.lanes));
  const Method method = {false, false, b_vectors * (static_cast<float>(p.m) * costs.fma + costs.pack_transpose)};
  Split split = choose_split(p, 1, method, context);
  const Blocking blocking = choose_blocking(p, method, context, split);
  run_in_parts(p, 1, {}, split, blocking, kernels);
}

void gemm_complex(const Gemm& problem, const ComplexFactors& factors) {
  gemm_complex(problem, factors, default_context(problem.input));
}

}  // namespace devmat::cpu
