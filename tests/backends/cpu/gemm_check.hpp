#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "backend/cpu/gemm/gemm.hpp"

namespace devmat::cpu::test {

struct Layout {
  int64_t row_stride;
  int64_t column_stride;
  int64_t batch_stride;
};

// A batch of matrices whose lowest or highest element touches a page that faults. The gaps between elements hold NaN.
class Operand {
 public:
  Operand(DType dtype, int64_t batch, int64_t rows, int64_t columns, Layout layout, bool guard_after);
  ~Operand();
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  double get(int64_t item, int64_t row, int64_t column) const;
  void set(int64_t item, int64_t row, int64_t column, double value);
  void fill(double value);
  void fill_randomly(std::mt19937_64& random);  // in [-1, 1]

  std::vector<double> values() const;  // item after item, row-major
  std::string bytes() const;           // all of its pages
  bool gaps_are_untouched() const;
  Matrices matrices() const { return {origin_, layout_.row_stride, layout_.column_stride, layout_.batch_stride}; }

 private:
  char* at(int64_t item, int64_t row, int64_t column) const;
  template <class F>
  void for_each(const F& f) const;

  DType dtype_;
  int64_t batch_;
  int64_t rows_;
  int64_t columns_;
  Layout layout_;
  char* pages_;
  size_t size_;
  char* origin_;
};

// Everything about a product but its data.
struct Case {
  int64_t m;
  int64_t n;
  int64_t k;
  DType input = DType::kFloat32;
  DType output = input;
  int64_t batch = 1;
  Layout a = {k, 1, m* k};
  Layout b = {n, 1, k* n};
  Layout c = {n, 1, m* n};
  double alpha = 1;
  double beta = 0;
  bool bias = false;
  Activation activation = Activation::kNone;
  bool packed = false;  // B is packed ahead of time
  uint64_t seed = 0;
  Triangle triangle = Triangle::kNone;
};

std::string to_string(const Case& c);

// Sides up to `longest`, and up to `most_work` multiply-adds.
Case random_case(std::mt19937_64& random, int64_t longest, int64_t most_work);

// A case with random operands, which a test may change before it runs. With beta = 0, C starts as NaN.
class Trial {
 public:
  explicit Trial(const Case& description);

  void run(const Context& context);

  // Runs it and compares with a plain reference in double. Returns what is wrong, or nothing. With u the unit roundoff
  // of the sums (2^-24, or 2^-53 for float64) and v that of C's type, an element may be off by
  //   (k + 16)·2u·(|alpha|·Σ|a·b| + |beta·c| + |bias|) + v·|result|
  // which is twice the classical bound of a sum in any order, because the reference rounds too. GELU's slope, at most
  // 1.13, and its own error fit in the slack.
  std::string check(const Context& context);

  const Case shape;
  Operand a;
  Operand b;
  Operand c;
  Operand bias;
};

// The activations by their definitions.
double reference_activation(Activation activation, double x);

}  // namespace devmat::cpu::test
