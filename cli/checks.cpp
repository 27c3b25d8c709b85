#include "checks.hpp"

#include <cmath>
#include <cstring>
#include <random>

#include "devmat/cpp/matmul.hpp"
#include "text.hpp"

namespace devmat::cli {
namespace {

using Bytes = std::vector<uint8_t>;

Bytes bytes_of(const Tensor& tensor) {
  Bytes bytes(tensor.bytes());
  tensor.to_host(bytes.data(), bytes.size());
  return bytes;
}

void check_transfer(Device device, Device via, DType dtype, int64_t rows, int64_t columns) {
  const auto item = static_cast<int64_t>(item_size(dtype));
  std::minstd_rand random(1);
  Bytes plain(rows * columns * item);
  for (uint8_t& byte : plain) byte = static_cast<uint8_t>(random());
  Bytes transposed(plain.size());
  for (int64_t i = 0; i < rows * columns; ++i) {
    memcpy(&transposed[(i % columns * rows + i / columns) * item], &plain[i * item], item);
  }
  const Tensor there = from_host(plain.data(), plain.size(), {rows, columns}, dtype, device);
  const Tensor pinned = empty_pinned({rows, columns}, dtype, device);
  pinned.copy_from(there);
  const auto require = [&](bool same, const char* how) {
    if (!same) throw std::runtime_error(shape_text({rows, columns}) + " " + name(dtype) + " changed in " + how);
  };
  require(bytes_of(there.clone(via).to(device)) == plain, "a copy");
  require(bytes_of(there.transpose().clone(via)) == transposed, "a transposed copy");
  require(bytes_of(pinned.clone(device)) == plain, "a copy through pinned memory");
}

// A binary float format, worked from its definition.
struct FloatFormat {
  explicit FloatFormat(DType type)
      : dtype(type),
        fraction_bits(type == DType::float64   ? 52
                      : type == DType::float32 ? 23
                      : type == DType::float16 ? 10
                                               : 7),
        exponent_bits(static_cast<int>(item_size(type)) * 8 - 1 - fraction_bits),
        bias((1 << (exponent_bits - 1)) - 1) {}

  // Between 1/8 and 2 in size, with every bit of the fraction in use, so that a loss of precision shows.
  Tensor draw(const Shape& shape, Device device, std::mt19937_64& random) const {
    Bytes bytes(shape[0] * shape[1] * item_size(dtype));
    for (size_t at = 0; at < bytes.size(); at += item_size(dtype)) {
      const uint64_t sign = random() % 2;
      const uint64_t exponent = bias - random() % 4;
      const uint64_t bits = (sign << exponent_bits | exponent) << fraction_bits | random() >> (64 - fraction_bits);
      memcpy(&bytes[at], &bits, item_size(dtype));
    }
    return from_host(bytes.data(), bytes.size(), shape, dtype, device);
  }

  std::vector<double> values(const Tensor& tensor) const {
    const Bytes bytes = bytes_of(tensor);
    std::vector<double> result;
    for (size_t at = 0; at < bytes.size(); at += item_size(dtype)) {
      uint64_t bits = 0;
      memcpy(&bits, &bytes[at], item_size(dtype));
      const uint64_t one = uint64_t{1} << fraction_bits;
      const auto exponent = static_cast<int>((bits >> fraction_bits) % (1U << exponent_bits));
      const auto fraction = static_cast<double>(bits % one + (exponent > 0 ? one : 0));
      const double size = std::ldexp(fraction, std::max(exponent, 1) - bias - fraction_bits);
      result.push_back(bits >> (fraction_bits + exponent_bits) != 0 ? -size : size);
    }
    return result;
  }

  DType dtype;
  int fraction_bits;
  int exponent_bits;
  int bias;
};

void check_product(const FloatFormat& format, const Tensor& a, const Tensor& b, const Tensor& c) {
  constexpr double kAlpha = 1.5;
  constexpr double kBeta = -0.5;
  const int64_t k = a.shape()[1];
  const int64_t n = b.shape()[1];
  const std::vector<double> left = format.values(a);
  const std::vector<double> right = format.values(b);
  const std::vector<double> before = format.values(c);
  gemm(kAlpha, a, b, kBeta, c);
  const std::vector<double> after = format.values(c);
  for (int64_t i = 0; i < c.size(); ++i) {
    double expected = kBeta * before[i];
    double scale = std::abs(expected);
    for (int64_t j = 0; j < k; ++j) {
      const double term = kAlpha * left[i / n * k + j] * right[j * n + i % n];
      expected += term;
      scale += std::abs(term);
    }
    // The worst case of a sum in float32 or better, and one rounding to the dtype.
    const double bound = std::ldexp(scale * static_cast<double>(k + 4), -std::max(format.fraction_bits, 23)) +
                         std::ldexp(std::abs(expected), -format.fraction_bits);
    if (!(std::abs(after[i] - expected) <= bound)) {
      throw std::runtime_error("element " + std::to_string(i) + " of " + shape_text(a.shape()) + " @ " +
                               shape_text(b.shape()) + " is " + fixed(after[i], 12) + ", not " + fixed(expected, 12));
    }
  }
}

}  // namespace

void check_transfers(Device device, Device via) {
  for (const DType dtype : {DType::uint8, DType::float16, DType::float32, DType::int64}) {
    check_transfer(device, via, dtype, 37, 53);
  }
  check_transfer(device, via, DType::float64, 701, 811);  // more than one chunk of pinned memory
}

void check_gemm(Device device, DType dtype) {
  const FloatFormat format(dtype);
  std::mt19937_64 random(1);
  const auto draw = [&](int64_t rows, int64_t columns, bool transposed) {
    return transposed ? format.draw({columns, rows}, device, random).transpose()
                      : format.draw({rows, columns}, device, random);
  };
  constexpr int64_t kSizes[][3] = {{2, 3, 4}, {1, 77, 130}, {90, 1, 65}, {64, 64, 16}, {131, 150, 97}};
  for (const auto& [m, n, k] : kSizes) {
    for (int layout = 0; layout < 4; ++layout) {
      const Tensor a = draw(m, k, (layout & 1) != 0);
      const Tensor b = draw(k, n, (layout & 2) != 0);
      check_product(format, a, b, draw(m, n, false));
    }
  }
}

}  // namespace devmat::cli
