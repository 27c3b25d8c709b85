#include "io/print/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "core/format.hpp"
#include "core/scalar.hpp"

namespace devmat::io {
namespace {

constexpr int32_t kMostDecimals = 8;

// A magnitude as d.ddd times a power of ten.
struct Decimal {
  std::string digits;
  int32_t exponent;
};

Decimal rounded(double magnitude, int32_t decimals) {
  std::string text = format("{:.{}e}", magnitude, decimals);
  std::erase(text, '.');
  const size_t e = text.find('e');
  return {text.substr(0, e), std::stoi(text.substr(e + 1))};
}

// The fewest digits that tell the value from every other of its dtype.
Decimal shortest(double magnitude, DType dtype) {
  const uint64_t bits = element_bits(magnitude, dtype);
  for (int32_t decimals = 0;; ++decimals) {
    Decimal nearest = rounded(magnitude, decimals);
    // Above a power of two the neighbours are further apart, so rounding up may do where the nearest does not.
    for (const int64_t up : {0, 1}) {
      const std::string digits = std::to_string(std::stoll(nearest.digits) + up);
      // With no decimal point, strtod reads the same in every locale.
      const double back = std::strtod(format("{}e{}", digits, nearest.exponent - decimals).c_str(), nullptr);
      if (digits.size() == nearest.digits.size() && element_bits(back, dtype) == bits)
        return {digits, nearest.exponent};
    }
    if (decimals == 16) return nearest;  // reached only where the caller has changed the rounding mode
  }
}

// A number on either side of its decimal point.
struct Parts {
  std::string whole;
  std::string fraction;
  int32_t exponent = 0;
};

Parts positional(double magnitude, DType dtype) {
  auto [digits, exponent] = shortest(magnitude, dtype);
  if (std::ssize(digits) - 1 - exponent > kMostDecimals) {
    const std::string text = format("{:.{}f}", magnitude, kMostDecimals);
    const size_t point = text.find('.');
    return {text.substr(0, point), text.substr(point + 1, text.find_last_not_of('0') - point)};
  }
  if (exponent < 0) return {"0", std::string(-exponent - 1, '0') + digits};
  digits.resize(std::max<size_t>(digits.size(), exponent + 1), '0');
  return {digits.substr(0, exponent + 1), digits.substr(exponent + 1)};
}

Parts scientific(const Decimal& decimal) {
  return {decimal.digits.substr(0, 1), decimal.digits.substr(1), decimal.exponent};
}

Parts scientific(double magnitude, DType dtype) {
  Decimal decimal = shortest(magnitude, dtype);
  if (decimal.digits.size() > kMostDecimals + 1) {
    decimal = rounded(magnitude, kMostDecimals);
    decimal.digits.resize(decimal.digits.find_last_not_of('0') + 1);
  }
  return scientific(decimal);
}

// NumPy's rule, which it works out in the array's own precision.
bool needs_exponents(const std::vector<double>& values, DType dtype) {
  double least = INFINITY;
  double most = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    least = std::min(least, std::abs(value));
    most = std::max(most, std::abs(value));
  }
  const auto narrowed = [&](double value) {
    const uint64_t bits = element_bits(value, dtype);
    return element_value(&bits, dtype);
  };
  const double large = dtype == DType::kFloat64 ? 1e8 : dtype == DType::kFloat32 ? 1e6 : 1e3;
  return most >= large || least < narrowed(1e-4) || narrowed(most / least) > 1000;
}

std::vector<std::string> format_floats(const std::vector<double>& values, DType dtype) {
  const bool exponents = needs_exponents(values, dtype);
  std::vector<Parts> numbers(values.size());
  size_t decimals = 0;
  int32_t exponent_digits = 2;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) continue;
    numbers[i] = exponents ? scientific(std::abs(values[i]), dtype) : positional(std::abs(values[i]), dtype);
    decimals = std::max(decimals, numbers[i].fraction.size());
    if (std::abs(numbers[i].exponent) >= 100) exponent_digits = 3;
  }
  std::vector<std::string> words;
  for (size_t i = 0; i < values.size(); ++i) {
    const char* sign = std::signbit(values[i]) ? "-" : "";
    Parts& number = numbers[i];
    if (!std::isfinite(values[i])) {
      words.push_back(std::isnan(values[i]) ? "nan" : format("{}inf", sign));
    } else if (exponents) {
      // The extra digits are the value's own, not zeros.
      if (number.fraction.size() < decimals) {
        number = scientific(rounded(std::abs(values[i]), static_cast<int32_t>(decimals)));
      }
      words.push_back(
          format("{}{}.{}e{:+0{}}", sign, number.whole, number.fraction, number.exponent, exponent_digits + 1));
    } else {
      words.push_back(format("{}{}.{:<{}}", sign, number.whole, number.fraction, decimals));
    }
  }
  return words;
}

std::string format_exact(const std::byte* element, DType dtype) {
  uint64_t bits = 0;
  memcpy(&bits, element, item_size(dtype));
  if (dtype == DType::kBool) return bits != 0 ? "True" : "False";
  if (dtype == DType::kUInt64) return std::to_string(bits);
  return std::to_string(dtype == DType::kInt64 ? static_cast<int64_t>(bits)
                                               : static_cast<int64_t>(element_value(element, dtype)));
}

}  // namespace

std::vector<std::string> format_elements(const Tensor& host) {
  const DType dtype = host.dtype();
  std::vector<std::string> words;
  std::vector<double> floats;
  for (int64_t at = 0; at < host.bytes(); at += item_size(dtype)) {
    if (is_float(dtype)) {
      floats.push_back(element_value(host.data() + at, dtype));
    } else {
      words.push_back(format_exact(host.data() + at, dtype));
    }
  }
  if (is_float(dtype)) words = format_floats(floats, dtype);
  size_t width = dtype == DType::kBool && host.ndim() > 0 ? strlen("False") : 0;
  for (const std::string& word : words) width = std::max(width, word.size());
  for (std::string& word : words) word.insert(0, width - word.size(), ' ');
  return words;
}

}  // namespace devmat::io
