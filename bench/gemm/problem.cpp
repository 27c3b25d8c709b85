#include "problem.hpp"

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>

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

Problem::Problem(devmat_dtype type, int64_t rows, int64_t columns, int64_t depth, bool transpose_a, bool transpose_b,
                 int64_t products)
    : dtype(type), m(rows), n(columns), k(depth), trans_a(transpose_a), trans_b(transpose_b), batch(products) {
  static std::map<devmat_dtype, Pool[3]> pools;
  const Format format = format_of(dtype);
  a = pools[dtype][0].get(batch * m * k, format, 1);
  b = pools[dtype][1].get(batch * k * n, format, 2);
  c = pools[dtype][2].get(batch * m * n, format, 3);
  std::memset(c, 0xFF, batch * m * n * format.bytes);  // NaN
}

void Problem::check(bool after_gelu) const {
  const Format format = format_of(dtype);
  const int64_t count = batch * m * n;
  for (int64_t i = 0; i < count * format.bytes; i += format.bytes) {
    const auto* const top = static_cast<const unsigned char*>(c) + i + format.bytes - 2;
    if ((top[0] & top[1]) == 0xFF) throw std::runtime_error("left part of the result unwritten");
  }
  std::mt19937_64 random(count);
  for (int32_t sample = 0; sample < 16; ++sample) {
    const int64_t index = sample < 2 ? sample * (count - 1) : static_cast<int64_t>(random() % count);
    const int64_t item = index / (m * n);
    const int64_t i = index / n % m;
    const int64_t j = index % n;
    double sum = 0;
    for (int64_t l = 0; l < k; ++l) {
      sum += format.value(a, item * m * k + (trans_a ? l * m + i : i * k + l)) *
             format.value(b, item * k * n + (trans_b ? j * k + l : l * n + j));
    }
    if (after_gelu) sum *= 0.5 * std::erfc(-sum / std::sqrt(2.0));
    // Rounding errors of terms below 1 grow about as K does. This would catch TF32 or a half-type sum.
    const double roundoff = dtype == DEVMAT_FLOAT64 ? 0x1p-53 : 0x1p-24;
    const double bound = 8 * static_cast<double>(k + 2) * roundoff + std::ldexp(std::abs(sum), -format.fraction_bits);
    if (!(std::abs(format.value(c, index) - sum) <= bound)) {
      throw std::runtime_error("gave " + std::to_string(format.value(c, index)) + " for " + std::to_string(sum));
    }
  }
}

devmat_dtype parse_dtype(const std::string& name) {
  static const std::map<std::string, devmat_dtype> dtypes = {{"float32", DEVMAT_FLOAT32},
                                                             {"float64", DEVMAT_FLOAT64},
                                                             {"float16", DEVMAT_FLOAT16},
                                                             {"bfloat16", DEVMAT_BFLOAT16}};
  const auto found = dtypes.find(name);
  if (found == dtypes.end()) throw std::invalid_argument("no such float dtype: " + name);
  return found->second;
}

}  // namespace bench
