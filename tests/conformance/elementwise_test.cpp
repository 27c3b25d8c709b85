#include <cfloat>

#include "conformance/operations.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(Elementwise);

struct Function {
  devmat_unary_op op;
  long double (*reference)(long double);
};

const Function kFunctions[] = {
    {DEVMAT_UNARY_NEGATE, [](long double x) { return -x; }},
    {DEVMAT_UNARY_ABS, [](long double x) { return std::fabs(x); }},
    {DEVMAT_UNARY_RELU, [](long double x) { return x < 0 ? 0 : x; }},
    {DEVMAT_UNARY_SQRT, [](long double x) { return std::sqrt(x); }},
    {DEVMAT_UNARY_EXP, [](long double x) { return std::exp(x); }},
    {DEVMAT_UNARY_LOG, [](long double x) { return std::log(x); }},
    {DEVMAT_UNARY_TANH, [](long double x) { return std::tanh(x); }},
    {DEVMAT_UNARY_SIGMOID, [](long double x) { return 1 / (1 + std::exp(-x)); }},
    {DEVMAT_UNARY_SILU, [](long double x) { return x < -1e9 ? 0 : x / (1 + std::exp(-x)); }},
    {DEVMAT_UNARY_SIN, [](long double x) { return std::sin(x); }},
    {DEVMAT_UNARY_COS, [](long double x) { return std::cos(x); }},
    {DEVMAT_UNARY_FLOOR, [](long double x) { return std::floor(x); }},
    {DEVMAT_UNARY_CEIL, [](long double x) { return std::ceil(x); }},
    {DEVMAT_UNARY_ROUND, [](long double x) { return std::nearbyint(x); }},
    {DEVMAT_UNARY_SIGN, [](long double x) { return x > 0 || x < 0 ? std::copysign(1.0L, x) : x; }},
    {DEVMAT_UNARY_GELU, [](long double x) { return x < -1e9 ? 0 : x / 2 * (1 + std::erf(x / std::sqrt(2.0L))); }},
    {DEVMAT_UNARY_GELU_TANH,
     [](long double x) {
       return x < -1e9 ? 0 : x / 2 * (1 + std::tanh(std::sqrt(2 / std::acos(-1.0L)) * (x + 0.044715L * x * x * x)));
     }},
};

double reference(devmat_binary_op op, double a, double b) {
  switch (op) {
    case DEVMAT_BINARY_ADD: return a + b;
    case DEVMAT_BINARY_SUBTRACT: return a - b;
    case DEVMAT_BINARY_MULTIPLY: return a * b;
    case DEVMAT_BINARY_DIVIDE: return a / b;
    case DEVMAT_BINARY_POWER: return std::pow(a, b);
    case DEVMAT_BINARY_MINIMUM: return std::isunordered(a, b) ? kNan : std::min(a, b);
    case DEVMAT_BINARY_MAXIMUM: return std::isunordered(a, b) ? kNan : std::max(a, b);
    case DEVMAT_BINARY_EQUAL: return a == b;
    case DEVMAT_BINARY_NOT_EQUAL: return a != b;
    case DEVMAT_BINARY_LESS: return a < b;
    case DEVMAT_BINARY_LESS_EQUAL: return a <= b;
    case DEVMAT_BINARY_GREATER: return a > b;
    default: return a >= b;
  }
}

testing::AssertionResult is_binary(const Tensor& result, devmat_binary_op op, const Tensor& a, const Tensor& b) {
  const bool divides_integers = op == DEVMAT_BINARY_DIVIDE && !is_float(a.dtype());
  const DType dtype = op >= DEVMAT_BINARY_EQUAL ? DType::boolean : divides_integers ? DType::float64 : a.dtype();
  if (result.dtype() != dtype) return testing::AssertionFailure() << "the dtype is " << result.dtype();
  Values expected = values_of(a.broadcast(result.shape()));
  const Values right = values_of(b.broadcast(result.shape()));
  for (size_t i = 0; i < right.size(); ++i) expected[i] = reference(op, expected[i], right[i]);
  return all_close(values_of(result), rounded(expected, dtype), op == DEVMAT_BINARY_POWER ? 4 * epsilon(dtype) : 0)
         << " for op " << op << " on " << a.dtype();
}

TEST_P(Elementwise, FunctionsAreAccurateOverTheWholeRange) {
  Values points = {0,       -0.0,  1,     kInf,   -kInf,  kNan,   FLT_MAX, -FLT_MAX,
                   DBL_MAX, 88.72, 88.73, -103.9, 709.78, 709.79, -745};
  for (int i = 0; i < 1500; ++i) {
    const double fraction = static_cast<double>(draw(-(1LL << 52), 1LL << 52)) * 0x1p-52;
    if (i % 5 == 0) points.push_back(static_cast<double>(draw(1, 1 << (i % 31))) * (M_PI / 2));  // where a sine cancels
    const int64_t reach[] = {4, 10, 150, 1075};
    points.push_back(
        std::ldexp(fraction, static_cast<int>(draw(-reach[i % 4], std::min<int64_t>(reach[i % 4], 1023)))));
  }
  for (const DType dtype : kFloatTypes) {
    const Tensor x = make(points, {static_cast<int64_t>(points.size())}, dtype);
    const double least_normal = dtype == DType::float64 ? DBL_MIN : dtype == DType::float16 ? 0x1p-14 : FLT_MIN;
    for (const auto& [op, function] : kFunctions) {
#ifdef _WIN32
      // MinGW's are no reference for these. The Windows tests have published values.
      if (op == DEVMAT_UNARY_SIN || op == DEVMAT_UNARY_COS) continue;
#endif
      Values expected = values_of(x);
      for (double& value : expected) value = static_cast<double>(function(value));
      const double relative = epsilon(dtype) * (item_size(dtype) == 2 ? 1 : 4);
      const double absolute = op >= DEVMAT_UNARY_GELU && op < DEVMAT_UNARY_SIN ? relative
                              : op == DEVMAT_UNARY_SIGMOID                     ? least_normal
                                                                               : least_normal * epsilon(dtype);
      EXPECT_TRUE(all_close(values_of(unary(op, x)), rounded(expected, dtype),
                            op <= DEVMAT_UNARY_RELU || op >= DEVMAT_UNARY_FLOOR ? 0 : relative, absolute))
          << "op " << op << " on " << dtype;
    }
  }
}

TEST_P(Elementwise, SignsOfZeroAreKept) {
  const Tensor zero = make({-0.0}, {});
  EXPECT_FALSE(std::signbit(abs(zero).item()));
  EXPECT_FALSE(std::signbit((-zero).item()));
  EXPECT_TRUE(std::signbit(tanh(zero).item()));
}

TEST_P(Elementwise, PredicatesClipAndFlooredDivisionFollowPython) {
  for (const DType dtype : kFloatTypes) {
    const Tensor x = make({-7, 7, 0.5, kInf, kNan}, {5}, dtype);
    EXPECT_EQ(values_of(devmat::isnan(x)), (Values{0, 0, 0, 0, 1}));
    EXPECT_EQ(values_of(devmat::isfinite(x)), (Values{1, 1, 1, 0, 0}));
    EXPECT_TRUE(all_close(values_of(clip(x, -1, 2)), {-1, 2, 0.5, 2, kNan}, 0));
    EXPECT_TRUE(all_close(values_of(floor_divide(x, 2)), {-4, 3, 0, kNan, kNan}, 0));
    EXPECT_TRUE(all_close(values_of(remainder(x, -2)), {-1, -1, -1.5, kNan, kNan}, 0));
  }
  const Tensor a = make({-7, 7, 5, INT32_MIN}, {4}, DType::int32);
  const Tensor b = make({2, -2, 0, -1}, {4}, DType::int32);
  EXPECT_EQ(values_of(floor_divide(a, b)), (Values{-4, -4, 0, INT32_MIN}));
  EXPECT_EQ(values_of(remainder(a, b)), (Values{1, -1, 0, 0}));
  EXPECT_EQ(values_of(clip(a, -kInf, 6)), (Values{-7, 6, 5, INT32_MIN}));
  EXPECT_FAILS(remainder(a > 0, b > 0), DEVMAT_ERROR_DTYPE, "remainder: ", "bool");
}

TEST_P(Elementwise, AValueDoesNotDependOnItsPlaceOrTheThreads) {
  const double expected = exp(make({0.3}, {})).item();
  for (int64_t size = 1; size < 40; ++size) {
    const Tensor room = full(7, {size + 1}, DType::float32, device());
    unary_into(DEVMAT_UNARY_EXP, full(0.3, {size}, DType::float32, device()), room.slice(0, 0, size));
    Values all(size, expected);
    all.push_back(7);
    EXPECT_EQ(values_of(room), all);
  }
  const Values values = draw_values(140'001);
  const Tensor x = make(values, {140'001});
  with_thread_counts([&] {
    EXPECT_TRUE(is_binary(x * x.slice(0, -1, INT64_MIN, -1), DEVMAT_BINARY_MULTIPLY, x, x.slice(0, -1, INT64_MIN, -1)));
  });
}

TEST_P(Elementwise, BinaryOperationsBroadcastOnAnyLayout) {
  const Shape pairs[][2] = {{{37}, {37}}, {{3, 1, 5}, {4, 1}}, {{2, 600}, {2, 1}}, {{}, {2, 9}}, {{6, 8}, {8}},
                            {{}, {}},     {{0, 3}, {1, 3}}};
  for (const DType dtype : kAllTypes) {
    for (devmat_binary_op op = DEVMAT_BINARY_ADD; op <= DEVMAT_BINARY_GREATER_EQUAL; ++op) {
      const bool wraps = op == DEVMAT_BINARY_SUBTRACT && is_unsigned(dtype);
      if (wraps || (op == DEVMAT_BINARY_POWER && !is_float(dtype))) continue;  // IntegersWrapAround has these
      const auto& shapes = pairs[draw(0, std::size(pairs) - 1)];
      const Tensor a = make(suited_to(dtype, draw_values(element_count(shapes[0]))), shapes[0], dtype);
      const Tensor b = make(suited_to(dtype, draw_values(element_count(shapes[1]))), shapes[1], dtype);
      const Tensor result = binary(op, a, b);
      EXPECT_TRUE(is_binary(result, op, a, b));
      const Tensor into = scrambled(zeros(result.shape(), result.dtype(), device()));
      binary_into(op, scrambled(a), scrambled(b), into);
      EXPECT_TRUE(is_binary(into, op, a, b));
      if (dtype == DType::boolean && (op == DEVMAT_BINARY_ADD || op == DEVMAT_BINARY_MULTIPLY)) continue;
      const double scalar = dtype == DType::boolean ? 1 : 3;
      EXPECT_TRUE(is_binary(binary(op, scrambled(a), scalar), op, a, make({scalar}, {}, dtype)));
      EXPECT_TRUE(is_binary(binary(op, scalar, b), op, make({scalar}, {}, dtype), b));
    }
  }
}

TEST_P(Elementwise, SpecialValuesFollowNumPy) {
  for (const DType dtype : kFloatTypes) {
    const Tensor a = make({0, 1, -2, 0.5, kInf, -kInf, kNan}, {7, 1}, dtype);
    for (devmat_binary_op op = DEVMAT_BINARY_ADD; op <= DEVMAT_BINARY_GREATER_EQUAL; ++op) {
      EXPECT_TRUE(is_binary(binary(op, a, a.transpose()), op, a, a.transpose()));
    }
    EXPECT_TRUE(all_close(values_of(pow(a, 2)), {0, 1, 4, 0.25, kInf, kInf, kNan}, 0));
  }
}

TEST_P(Elementwise, AScalarStaysFloat32BesideAHalfType) {
  const auto halves = [&](const Values& values) { return make(values, {std::ssize(values)}, DType::float16); };
  EXPECT_EQ(values_of(halves({1000, 60000}) / 65536), (Values{1000 / 65536.0, 60000 / 65536.0}));
  EXPECT_EQ(values_of(halves({0, 0.001}) * 1e5), (Values{0, 100.0625}));
  EXPECT_EQ(values_of(70000 - halves({60000})), Values{10000});
  EXPECT_EQ(values_of(halves({32768}) * 0x1p-30), Values{0x1p-15});
  EXPECT_EQ(values_of(make({256}, {1}, DType::bfloat16) - 257), Values{-1});
  EXPECT_EQ(values_of(halves({0.1, 0.2}) == 0.1), (Values{1, 0}));
}

TEST_P(Elementwise, AScalarThatWouldChangeTheKindOfDTypeIsRefused) {
  const Tensor counts = iota({3}, DType::int32);
  EXPECT_FAILS((counts > 0) + 1, DEVMAT_ERROR_DTYPE, "add: ", "bool", "C++: cast()");
  EXPECT_FAILS(1.0 * (counts > 0), DEVMAT_ERROR_DTYPE, "multiply: ", "bool", "cast()");
  EXPECT_FAILS(counts * 0.5, DEVMAT_ERROR_DTYPE, "int32 cannot hold the value 0.5", "float dtype", "cast()");
  EXPECT_FAILS(pow(counts, -1), DEVMAT_ERROR_DTYPE, "power: ", "float dtype");
  EXPECT_EQ((sum(counts > 0) / 4).item(), 0.5);
}

TEST_P(Elementwise, IntegersKeepEveryDigit) {
  const DeviceScope scope(device());
  EXPECT_EQ(full(16777217, {1}).to_vector<int64_t>(), std::vector<int64_t>{16777217});
  EXPECT_EQ(arange(20'000'000, 20'000'002).to_vector<int64_t>(), (std::vector<int64_t>{20'000'000, 20'000'001}));
  EXPECT_EQ(full(1.0, {1}).dtype(), DType::float32);
  EXPECT_EQ(arange(0, 1, 0.5).dtype(), DType::float32);
  constexpr int64_t kOdd = (int64_t{1} << 53) + 1;
  EXPECT_FAILS(full(kOdd, {1}), DEVMAT_ERROR_DTYPE, "53 bits");
  EXPECT_FAILS(full(0, {1}) == INT64_MAX, DEVMAT_ERROR_DTYPE, "53 bits");
  EXPECT_EQ((full(1.0, {1}) * kOdd).item(), 0x1p53);
}

TEST_P(Elementwise, IntegersWrapAround) {
  const Tensor bytes = make({127, -128, 100}, {3}, DType::int8);
  EXPECT_EQ(values_of(bytes + 1), (Values{-128, -127, 101}));
  EXPECT_EQ(values_of(bytes * bytes), (Values{1, 0, 16}));
  EXPECT_EQ(values_of(-bytes), (Values{-127, -128, -100}));
  EXPECT_EQ(values_of(abs(-bytes)), (Values{127, -128, 100}));
  EXPECT_EQ(values_of(relu(bytes)), (Values{127, 0, 100}));
  const Tensor words = make({65535, 2}, {2}, DType::uint16);
  EXPECT_EQ(values_of(words * words), (Values{1, 4}));
  EXPECT_EQ(values_of(1 - words), (Values{2, 65535}));
  EXPECT_EQ(values_of(abs(words)), (Values{65535, 2}));
  EXPECT_EQ(values_of(pow(words, 17)), (Values{65535, 0}));
  const Tensor wide = tensor<int64_t>({INT64_MAX, 3, -1, -1, 1, 0, 0}, {7}, device());
  EXPECT_EQ((wide + 1).to_vector<int64_t>()[0], INT64_MIN);
  EXPECT_EQ(pow(wide, tensor<int64_t>({1, 39, -3, -4, -5, -1, 0}, {7}, device())).to_vector<int64_t>(),
            (std::vector<int64_t>{INT64_MAX, 4052555153018976267, -1, 1, 1, 0, 1}));
  EXPECT_EQ(values_of(tensor<uint64_t>({UINT64_MAX, 1}, {2}, device()) > 2), (Values{1, 0}));
}

TEST_P(Elementwise, AnyByteButZeroIsTrue) {
  const uint8_t bytes[] = {0, 1, 2, 128};
  const Tensor odd = from_host(bytes, 4, {4}, DType::boolean, device());
  EXPECT_EQ(values_of(odd == 1), (Values{0, 1, 1, 1}));
  EXPECT_EQ(values_of(odd + odd), (Values{0, 1, 1, 1}));
  EXPECT_EQ(values_of(cast(odd, DType::float16)), (Values{0, 1, 1, 1}));
  EXPECT_EQ(values_of(where(odd, iota({4}), make({9}, {}))), (Values{9, 1, 2, 3}));
  EXPECT_EQ(sum(odd).item(), 3);
}

TEST_P(Elementwise, AScalarTakesTheTensorsDType) {
  EXPECT_EQ((make({0.1}, {}, DType::float16) == 0.1).item(), 1);
  EXPECT_EQ(values_of(iota({2}, DType::int32) / 0.5), (Values{0, 2}));
  EXPECT_FAILS(iota({2}, DType::int32) + 0.5, DEVMAT_ERROR_DTYPE, "add: ", "int32", "0.5");
  EXPECT_FAILS(300 * iota({2}, DType::uint8), DEVMAT_ERROR_DTYPE, "multiply: ", "300");
}

TEST_P(Elementwise, EachOperatorAndNameCallsItsOperation) {
  const Tensor x = make({1, 2, 4}, {3});
  const Tensor results[] = {
      x + 2, x - 2, x * 2, x / 2, pow(x, 2), minimum(x, 2), maximum(x, 2), x == 2, x != 2, x<2, x <= 2, x> 2, x >= 2};
  for (int op = 1; op <= 13; ++op) EXPECT_TRUE(is_binary(results[op - 1], op, x, make({2}, {})));
  const Tensor images[] = {-x, abs(x), relu(x), sqrt(x), exp(x), log(x), tanh(x), sigmoid(x), gelu(x), gelu_tanh(x)};
  for (int op = 1; op <= 10; ++op) EXPECT_EQ(values_of(images[op - 1]), values_of(unary(op, x))) << op;
  (((x += 1) *= x) -= 1) /= 2;
  EXPECT_EQ(values_of(x), (Values{1.5, 4, 12}));
}

TEST_P(Elementwise, AResultMayOverlapItsOperands) {
  const Tensor square = iota({2, 2});
  square += square.transpose();
  EXPECT_EQ(values_of(square), (Values{0, 3, 3, 6}));
  square -= square.select(0, 0);
  EXPECT_EQ(values_of(square), (Values{0, 0, 3, 3}));
  const Tensor line = iota({5});
  unary_into(DEVMAT_UNARY_NEGATE, line.slice(0, 0, 4), line.slice(0, 1, 5));
  EXPECT_EQ(values_of(line), (Values{0, 0, -1, -2, -3}));
  binary_into(DEVMAT_BINARY_SUBTRACT, 1, line.slice(0, -1, INT64_MIN, -1), line);
  EXPECT_EQ(values_of(line), (Values{4, 3, 2, 1, 1}));
  where_into(line > 1, line.slice(0, -1, INT64_MIN, -1), line.select(0, 0), line);
  EXPECT_EQ(values_of(line), (Values{1, 1, 2, 4, 4}));
  const Tensor bytes = iota({4}, DType::int32);
  const Tensor alias = wrap(bytes.access(Access::write), {4}, DType::float32, device());
  cast_into(bytes, alias);
  EXPECT_EQ(values_of(alias), (Values{0, 1, 2, 3}));
}

TEST_P(Elementwise, WhereBroadcastsAllThree) {
  for (const DType dtype : {DType::uint8, DType::float16, DType::float32, DType::int64}) {
    const Tensor condition = make({1, 0, 0, 1, 1}, {5}, DType::boolean);
    const Tensor into = scrambled(zeros({2, 5}, dtype, device()));
    where_into(scrambled(condition), make({20, 30}, {2, 1}, dtype), iota({2, 5}, dtype), into);
    EXPECT_EQ(values_of(into), (Values{20, 1, 2, 20, 20, 30, 6, 7, 30, 30})) << dtype;
  }
}

TEST_P(Elementwise, CastsBetweenEveryPairOfDTypes) {
  for (const DType from : kAllTypes) {
    for (const DType to : kAllTypes) {
      Values values = suited_to(from, draw_values(3 * 530));
      for (double& value : values) value = is_unsigned(to) ? std::fabs(value) : value;
      const Tensor x = make(values, {3, 530}, from);
      EXPECT_EQ(values_of(cast(x, to)), rounded(values, to)) << from << " to " << to;
      const Tensor into = scrambled(zeros({3, 530}, to, device()));
      cast_into(scrambled(x), into);
      EXPECT_EQ(values_of(into), rounded(values, to)) << from << " to " << to;
    }
  }
}

TEST_P(Elementwise, AFloatStopsAtAnIntegersLimits) {
  for (const DType dtype : {DType::float32, DType::float64, DType::bfloat16}) {
    const Tensor x = make({kNan, kInf, -kInf, 0x1p63, -0x1p63, 0x1p64, 0x1p31, -1.75, -0.5, 200.0}, {10}, dtype);
    EXPECT_EQ(values_of(cast(x, DType::int8)), (Values{0, 127, -128, 127, -128, 127, 127, -1, 0, 127}));
    EXPECT_EQ(values_of(cast(x, DType::uint8)), (Values{0, 255, 0, 255, 0, 255, 255, 0, 0, 200}));
    EXPECT_EQ(values_of(cast(x, DType::int32)),
              (Values{0, INT32_MAX, INT32_MIN, INT32_MAX, INT32_MIN, INT32_MAX, INT32_MAX, -1, 0, 200}));
    EXPECT_EQ(cast(x, DType::int64).to_vector<int64_t>(),
              (std::vector<int64_t>{0, INT64_MAX, INT64_MIN, INT64_MAX, INT64_MIN, INT64_MAX, 1LL << 31, -1, 0, 200}));
    EXPECT_EQ(cast(x, DType::uint64).to_vector<uint64_t>(),
              (std::vector<uint64_t>{0, UINT64_MAX, 0, 1ULL << 63, 0, UINT64_MAX, 1ULL << 31, 0, 0, 200}));
    EXPECT_EQ(values_of(cast(x, DType::boolean)), Values(10, 1));
  }
  EXPECT_EQ(values_of(cast(make({-1, 256, 300}, {3}, DType::int32), DType::uint8)), (Values{255, 0, 44}));
}

TEST_P(Elementwise, ACastToAHalfTypeRoundsOnce) {
  // Each is just above a tie, which a rounding to float32 on the way would land on.
  EXPECT_EQ(cast(make({1 + 0x1p-11 + 0x1p-40}, {}, DType::float64), DType::float16).item(), 1 + 0x1p-10);
  EXPECT_EQ(cast(make({0x1p30 + 0x1p22 + 1}, {}, DType::int32), DType::bfloat16).item(), 0x1p30 + 0x1p23);
  Values values = {65519, 65520, 0x1p-25, 0x1.8p-24, kNan, -kInf};
  while (values.size() < 999) values.push_back(std::ldexp(draw(-8191, 8191), static_cast<int>(draw(-38, 4))));
  for (const DType dtype : {DType::float16, DType::bfloat16}) {
    const Tensor narrow = cast(make(values, {999}), dtype);
    EXPECT_TRUE(all_close(values_of(narrow), rounded(values, dtype), 0)) << dtype;
    EXPECT_TRUE(all_close(values_of(cast(narrow, DType::float32)), rounded(values, dtype), 0)) << dtype;
  }
}

TEST_P(Elementwise, BadCallsAreRefusedAndChangeNothing) {
  const Tensor x = iota({2, 3});
  const Tensor truths = x > 1;
  EXPECT_FAILS(x + iota({2}), DEVMAT_ERROR_SHAPE, "add: ", "(2, 3)", "(2,)");
  EXPECT_FAILS(x * iota({3}, DType::float64), DEVMAT_ERROR_DTYPE, "multiply: ", "float32", "float64", "cast");
  EXPECT_FAILS(exp(iota({3}, DType::int32)), DEVMAT_ERROR_DTYPE, "exp: ", "int32", "cast");
  EXPECT_FAILS(-truths, DEVMAT_ERROR_DTYPE, "negate: ", "bool");
  EXPECT_FAILS(truths - truths, DEVMAT_ERROR_DTYPE, "subtract: ", "bool");
  EXPECT_FAILS(pow(truths, 1), DEVMAT_ERROR_DTYPE, "power: ", "bool");
  EXPECT_FAILS(where(x, x, x), DEVMAT_ERROR_DTYPE, "condition is float32");
  EXPECT_FAILS(unary(0, x), DEVMAT_ERROR_INVALID_ARGUMENT, "unary: op is 0", "DEVMAT_UNARY_");
  EXPECT_FAILS(binary(99, x, x), DEVMAT_ERROR_INVALID_ARGUMENT, "binary: op is 99");
  EXPECT_FAILS(x + Tensor(), DEVMAT_ERROR_INVALID_ARGUMENT, "b is NULL");
  EXPECT_FAILS(cast_into(x, Tensor()), DEVMAT_ERROR_INVALID_ARGUMENT, "result is NULL");
  EXPECT_FAILS(x.select(0, 0) += x, DEVMAT_ERROR_SHAPE, "result has shape (3,)", "(2, 3)");
  EXPECT_FAILS(binary_into(DEVMAT_BINARY_LESS, x, x, x), DEVMAT_ERROR_DTYPE, "result is float32", "bool");
  EXPECT_FAILS(x.select(0, 0).broadcast({2, 3}) += 1, DEVMAT_ERROR_INVALID_ARGUMENT, "overlap");
  if (other_device() != device()) {
    const Tensor far = x.to(other_device());
    EXPECT_FAILS(x + far, DEVMAT_ERROR_DEVICE_MISMATCH, device().str(), other_device().str(), "devmat_tensor_to");
    EXPECT_FAILS(unary_into(DEVMAT_UNARY_EXP, far, x), DEVMAT_ERROR_DEVICE_MISMATCH, "result is on");
    EXPECT_FAILS(where(truths.to(other_device()), x, x), DEVMAT_ERROR_DEVICE_MISMATCH, "condition is on");
    EXPECT_FAILS(exp(x, Stream(other_device())), DEVMAT_ERROR_DEVICE_MISMATCH, "stream");
  }
  EXPECT_EQ(values_of(x), (Values{0, 1, 2, 3, 4, 5}));
}

}  // namespace
}  // namespace devmat::test
