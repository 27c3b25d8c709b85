#include "problem.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>

namespace bench {
namespace {

// The IEEE layout of each dtype.
struct Format {
  int32_t bytes;
  int32_t fraction_bits;

  int32_t bias() const { return (1 << (8 * bytes - fraction_bits - 2)) - 1; }

  uint64_t bits(const void* data, int64_t index) const {
    uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + index * bytes, bytes);
    return word;
  }

  double value(const void* data, int64_t index) const {
    const uint64_t word = bits(data, index);
    const uint64_t one = uint64_t{1} << fraction_bits;
    const auto exponent = static_cast<int32_t>(word >> fraction_bits) & (2 * bias() + 1);
    if (exponent > 2 * bias()) return std::nan("");
    const double magnitude = std::ldexp(static_cast<double>(word % one + (exponent > 0 ? one : 0)),
                                        std::max(exponent, 1) - bias() - fraction_bits);
    return word >> (8 * bytes - 1) != 0 ? -magnitude : magnitude;
  }

  // Either sign, and a magnitude in [1/4, 1).
  uint64_t random_bits(uint64_t random) const {
    const uint64_t exponent = bias() - 1 - (random >> 62 & 1);
    return (random >> 63) << (8 * bytes - 1) | exponent << fraction_bits |
           (random & ((uint64_t{1} << fraction_bits) - 1));
  }
};

Format format_of(devmat_dtype dtype) {
  if (dtype == DEVMAT_FLOAT64) return {8, 52};
  if (dtype == DEVMAT_FLOAT32) return {4, 23};
  return {2, dtype == DEVMAT_FLOAT16 ? 10 : 7};
}

// Memory that only grows, aligned to a cache line, and filled at random when it does.
class Pool {
 public:
  void* get(int64_t count, Format format, uint64_t seed) {
    if (count > count_) {
      count_ = std::max(count, count_ + count_ / 2);
      data_.reset(static_cast<char*>(std::aligned_alloc(64, (count_ * format.bytes / 64 + 2) * 64)));
      if (data_ == nullptr) throw std::bad_alloc();
      for (int64_t i = 0; i < count_; ++i) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        const uint64_t word = format.random_bits(seed ^ seed >> 32);
        std::memcpy(data_.get() + i * format.bytes, &word, sizeof(word));
      }
    }
    return data_.get();
  }

 private:
  std::unique_ptr<char, void (*)(void*)> data_{nullptr, std::free};
  int64_t count_ = 0;
};

}  // namespace

std::array<int64_t, 6> Shape::strides() const {
  std::array<int64_t, 6> all = {lda(), 1, ldb(), 1, ldc(), 1};
  if (trans_a != column_major) std::swap(all[0], all[1]);
  if (trans_b != column_major) std::swap(all[2], all[3]);
  if (column_major) std::swap(all[4], all[5]);
  return all;
}

Problem::Problem(const Shape& shape) : Shape(shape) {
  static std::map<devmat_dtype, Pool[3]> pools;
  const Format format = format_of(dtype);
  const int64_t copies = complex ? 2 * batch : batch;
  a = pools[dtype][0].get(copies * m * k, format, 1);
  b = routine == Routine::kSyrk ? a : pools[dtype][1].get(copies * k * n, format, 2);
  c = pools[dtype][2].get(copies * m * n, format, 3);
  std::memset(c, 0xFF, copies * m * n * format.bytes);  // NaN
}

Problem Problem::row_major() const {
  Problem p = *this;
  if (!std::exchange(p.column_major, false)) return p;
  std::swap(p.m, p.n);
  std::swap(p.a, p.b);
  std::swap(p.trans_a, p.trans_b);
  return p;
}

void Problem::check(bool after_gelu) const {
  const Format format = format_of(dtype);
  const int64_t count = batch * m * n;
  const int64_t parts = complex ? 2 : 1;
  int64_t unwritten = 0;
  for (int64_t i = 0; i < parts * count * format.bytes; i += format.bytes) {
    const auto* const top = static_cast<const unsigned char*>(c) + i + format.bytes - 2;
    unwritten += (top[0] & top[1]) == 0xFF ? 1 : 0;
  }
  if (unwritten != (routine == Routine::kSyrk ? n * (n - 1) / 2 : 0)) {
    throw std::runtime_error("did not write exactly the elements of the result");
  }
  const auto element = [&](const void* data, int64_t index) {
    return std::complex(format.value(data, parts * index), complex ? format.value(data, 2 * index + 1) : 0);
  };
  const std::array<int64_t, 6> step = strides();
  std::mt19937_64 random(count);
  for (int32_t sample = 0; sample < 16; ++sample) {
    const int64_t index = sample < 2 ? sample * (count - 1) : static_cast<int64_t>(random() % count);
    const int64_t item = index / (m * n);
    int64_t i = index / n % m;
    int64_t j = index % n;
    if (routine == Routine::kSyrk && j > i) std::swap(i, j);
    std::complex<double> sum = 0;
    for (int64_t l = 0; l < k; ++l) {
      sum +=
          element(a, item * m * k + i * step[0] + l * step[1]) * element(b, item * k * n + l * step[2] + j * step[3]);
    }
    if (after_gelu) sum *= 0.5 * std::erfc(-sum.real() / std::sqrt(2.0));
    // Rounding errors of terms below 1 grow about as K does. This would catch TF32 or a half-type sum.
    const double roundoff = dtype == DEVMAT_FLOAT64 ? 0x1p-53 : 0x1p-24;
    // On SYRK's diagonal the terms have one sign, so the sums that are rounded grow too.
    const double growth = routine == Routine::kSyrk && i == j ? std::sqrt(static_cast<double>(k)) : 1;
    const double bound =
        8 * growth * static_cast<double>(parts * k + 2) * roundoff + std::ldexp(std::abs(sum), -format.fraction_bits);
    const std::complex<double> actual = element(c, item * m * n + i * step[4] + j * step[5]);
    if (!(std::abs(actual - sum) <= bound)) {
      throw std::runtime_error("gave " + std::to_string(actual.real()) + " for " + std::to_string(sum.real()));
    }
  }
}

Shape read_shape(std::istream& words) {
  static const std::map<std::string, devmat_dtype> dtypes = {
      {"float32", DEVMAT_FLOAT32},   {"float64", DEVMAT_FLOAT64},   {"float16", DEVMAT_FLOAT16},
      {"bfloat16", DEVMAT_BFLOAT16}, {"complex64", DEVMAT_FLOAT32}, {"complex128", DEVMAT_FLOAT64}};
  static const std::map<std::string, Routine> routines = {
      {"gemm", Routine::kGemm}, {"gemv", Routine::kGemv}, {"syrk", Routine::kSyrk}};
  std::string dtype;
  std::string routine;
  Shape s = {};
  words >> dtype >> s.m >> s.n >> s.k >> s.trans_a >> s.trans_b >> s.batch >> s.column_major >> routine;
  if (!words || std::min({s.m, s.n, s.k, s.batch}) < 1 || !dtypes.contains(dtype) || !routines.contains(routine)) {
    throw std::invalid_argument("cannot read the problem");
  }
  s.dtype = dtypes.at(dtype);
  s.complex = dtype.starts_with("complex");
  s.routine = routines.at(routine);
  return s;
}

}  // namespace bench
