#include "backends/cpu/gemm_check.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <new>

#include "core/format.hpp"

namespace devmat::cpu::test {
namespace {

const size_t kPage = sysconf(_SC_PAGESIZE);
constexpr char kNanByte = '\xFF';  // in every float type

double unit_roundoff(DType dtype) {
  return dtype == DType::kFloat64   ? 0x1p-53
         : dtype == DType::kFloat32 ? 0x1p-24
         : dtype == DType::kFloat16 ? 0x1p-11
                                    : 0x1p-8;
}

// Mostly what users have: row-major or column-major, sometimes padded. Otherwise spread out, reversed or repeated.
Layout random_layout(std::mt19937_64& random, int64_t rows, int64_t columns, bool may_repeat) {
  const auto one_in = [&](uint64_t n) { return random() % n == 0; };
  const bool column_major = one_in(may_repeat ? 2 : 5);
  const int64_t inner = one_in(10) ? 2 : 1;
  const int64_t outer = (column_major ? rows : columns) * inner + (one_in(3) ? static_cast<int64_t>(random() % 20) : 0);
  Layout layout = {column_major ? inner : outer, column_major ? outer : inner, outer * (column_major ? columns : rows)};
  for (int64_t* stride : {&layout.row_stride, &layout.column_stride, &layout.batch_stride}) {
    if (one_in(16)) *stride = -*stride;
    if (may_repeat && one_in(stride == &layout.batch_stride ? 3 : 24)) *stride = 0;
  }
  return layout;
}

std::string to_text(const Layout& l) { return format("({}, {}, {})", l.row_stride, l.column_stride, l.batch_stride); }

}  // namespace

Operand::Operand(DType dtype, int64_t batch, int64_t rows, int64_t columns, Layout layout, bool guard_after)
    : dtype_(dtype), batch_(batch), rows_(rows), columns_(columns), layout_(layout) {
  int64_t lowest = 0;
  int64_t highest = 0;
  for (const int64_t reach :
       {(batch - 1) * layout.batch_stride, (rows - 1) * layout.row_stride, (columns - 1) * layout.column_stride}) {
    (reach < 0 ? lowest : highest) += reach * item_size(dtype);
  }
  const size_t span = rows * columns == 0 ? 0 : highest - lowest + item_size(dtype);
  size_ = (span + kPage - 1) / kPage * kPage;
  void* const mapping = mmap(nullptr, size_ + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  pages_ = static_cast<char*>(mapping) + kPage;
  mprotect(pages_, size_, PROT_READ | PROT_WRITE);
  std::memset(pages_, kNanByte, size_);
  origin_ = span == 0 ? pages_ : pages_ + (guard_after ? size_ - span : 0) - lowest;
}

Operand::~Operand() { munmap(pages_ - kPage, size_ + 2 * kPage); }

char* Operand::at(int64_t item, int64_t row, int64_t column) const {
  return origin_ +
         (item * layout_.batch_stride + row * layout_.row_stride + column * layout_.column_stride) * item_size(dtype_);
}

template <class F>
void Operand::for_each(const F& f) const {
  for (int64_t item = 0; item < batch_; ++item) {
    for (int64_t i = 0; i < rows_; ++i) {
      for (int64_t j = 0; j < columns_; ++j) f(item, i, j);
    }
  }
}

double Operand::get(int64_t item, int64_t row, int64_t column) const {
  return visit_float_dtype(
      dtype_, [&]<class T>(T) -> double { return Compute<T>(*reinterpret_cast<T*>(at(item, row, column))); });
}

void Operand::set(int64_t item, int64_t row, int64_t column, double value) {
  visit_float_dtype(dtype_, [&]<class T>(T) { *reinterpret_cast<T*>(at(item, row, column)) = T(Compute<T>(value)); });
}

void Operand::fill(double value) {
  for_each([&](int64_t item, int64_t i, int64_t j) { set(item, i, j, value); });
}

void Operand::fill_randomly(std::mt19937_64& random) {
  for_each(
      [&](int64_t item, int64_t i, int64_t j) { set(item, i, j, static_cast<double>(random() >> 11) * 0x1p-52 - 1); });
}

std::vector<double> Operand::values() const {
  std::vector<double> all;
  for_each([&](int64_t item, int64_t i, int64_t j) { all.push_back(get(item, i, j)); });
  return all;
}

std::string Operand::bytes() const { return {pages_, size_}; }

bool Operand::gaps_are_untouched() const {
  std::string rest = bytes();
  for_each([&](int64_t item, int64_t i, int64_t j) {
    std::memset(&rest[at(item, i, j) - pages_], kNanByte, item_size(dtype_));
  });
  return rest.find_first_not_of(kNanByte) == std::string::npos;
}

std::string to_string(const Case& c) {
  return format("{} of {}x{}x{}, {} to {}, strides {} {} {}, alpha {}, beta {}, bias {}, activation {}, packed {}",
                c.batch, c.m, c.n, c.k, c.input, c.output, to_text(c.a), to_text(c.b), to_text(c.c), c.alpha, c.beta,
                c.bias, static_cast<int32_t>(c.activation), c.packed);
}

Case random_case(std::mt19937_64& random, int64_t longest, int64_t most_work) {
  const auto one_in = [&](uint64_t n) { return random() % n == 0; };
  const auto side = [&] {
    return static_cast<int64_t>(std::pow(longest + 1, static_cast<double>(random() % 1000) / 1000));
  };
  Case c = {};
  do {
    c = {side(), side(), one_in(50) ? 0 : side()};
    c.batch = one_in(5) ? 2 + static_cast<int64_t>(random() % 8) : 1;
  } while (c.batch * c.m * c.n * (c.k + 4) > most_work);
  c.input = kAllDTypes[random() % 4];
  c.output = is_half(c.input) && one_in(2) ? DType::kFloat32 : c.input;
  c.a = random_layout(random, c.m, c.k, true);
  c.b = random_layout(random, c.k, c.n, true);
  c.c = random_layout(random, c.m, c.n, false);
  c.alpha = one_in(2) ? 1 : -0.75;
  c.beta = one_in(2) ? 0 : one_in(2) ? 1 : 1.5;
  c.bias = one_in(3);
  c.activation = one_in(3) ? static_cast<Activation>(1 + random() % 3) : Activation::kNone;
  c.packed = c.k > 0 && one_in(6);
  if (c.packed) c.b.batch_stride = 0;
  c.seed = random();
  return c;
}

Trial::Trial(const Case& description)
    : shape(description),
      a(shape.input, shape.batch, shape.m, shape.k, shape.a, shape.seed % 3 != 1),
      b(shape.input, shape.batch, shape.k, shape.n, shape.b, shape.seed % 5 != 1),
      c(shape.output, shape.batch, shape.m, shape.n, shape.c, shape.seed % 7 != 1),
      bias(shape.output, 1, 1, shape.n, {0, 1, 0}, shape.seed % 4 != 1) {
  std::mt19937_64 random(shape.seed);
  a.fill_randomly(random);
  b.fill_randomly(random);
  if (shape.beta != 0) c.fill_randomly(random);
  shape.bias ? bias.fill_randomly(random) : bias.fill(0);
}

void Trial::run(const Context& context) {
  Gemm problem = {shape.input,     shape.output, shape.batch,  shape.m,
                  shape.n,         shape.k,      shape.alpha,  shape.beta,
                  a.matrices(),    b.matrices(), c.matrices(), shape.bias ? bias.matrices().data : nullptr,
                  shape.activation};
  if (shape.triangle != Triangle::kNone) return gemm_triangle(problem, shape.triangle, context);
  if (!shape.packed) return gemm(problem, context);
  const auto floats = static_cast<int64_t>(packed_bytes(shape.k, shape.n, context) / sizeof(float));
  const Operand packed(DType::kFloat32, 1, 1, floats, {0, 1, 0}, true);
  pack_operand(problem.b, shape.k, shape.n, context, packed.matrices().data);
  problem.b = {};
  gemm_packed(problem, packed.matrices().data, context);
}

std::string Trial::check(const Context& context) {
  const std::vector<double> x = a.values();
  const std::vector<double> y = b.values();
  const std::vector<double> before = c.values();
  run(context);
  if (!c.gaps_are_untouched()) return "wrote between the elements of C: " + to_string(shape);

  const double u = unit_roundoff(is_half(shape.input) ? DType::kFloat32 : shape.input);
  for (int64_t row = 0; row < shape.batch * shape.m; ++row) {
    const int64_t item = row / shape.m;
    for (int64_t j = 0; j < shape.n; ++j) {
      double sum = 0;
      double magnitude = 0;
      for (int64_t l = 0; l < shape.k; ++l) {
        const double term = x[row * shape.k + l] * y[(item * shape.k + l) * shape.n + j];
        sum += term;
        magnitude += std::abs(term);
      }
      const double kept = shape.beta != 0 ? shape.beta * before[row * shape.n + j] : 0;
      const bool outside = shape.triangle == Triangle::kLower ? j > row : shape.triangle == Triangle::kUpper && j < row;
      const double expected =
          outside ? before[row * shape.n + j]
                  : reference_activation(shape.activation, shape.alpha * sum + kept + bias.get(0, 0, j));
      magnitude = std::abs(shape.alpha) * magnitude + std::abs(kept) + std::abs(bias.get(0, 0, j));
      const double underflow = shape.output == DType::kFloat16 ? 0x1p-25 : 0;
      const double bound = static_cast<double>(shape.k + 16) * 2 * u * magnitude +
                           unit_roundoff(shape.output) * std::abs(expected) + underflow;
      const double actual = c.get(item, row % shape.m, j);
      if (std::isfinite(expected) ? std::abs(actual - expected) <= bound
                                  : actual == expected || (std::isnan(actual) && std::isnan(expected))) {
        continue;
      }
      return format("C[{}][{}][{}] is {}, not {} within {}: {}", item, row % shape.m, j, actual, expected, bound,
                    shape);
    }
  }
  return "";
}

double reference_activation(Activation activation, double x) {
  switch (activation) {
    case Activation::kRelu: return std::isnan(x) ? x : std::max(x, 0.0);
    case Activation::kGelu: return x * 0.5 * std::erfc(-x / std::sqrt(2.0));
    case Activation::kSilu: return x / (1 + std::exp(-x));
    case Activation::kGeluTanh: return x * 0.5 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
    case Activation::kNone: break;
  }
  return x;
}

}  // namespace devmat::cpu::test
