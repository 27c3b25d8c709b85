// Python's tests hold the values of every format to the gguf package's. Here they are the reference for the products.
#include <cmath>
#include <cstring>

#include "support/support.hpp"

namespace devmat::test {
namespace {

struct BlockFormat {
  WeightFormat format;
  int64_t weights;
  size_t bytes;
  std::vector<size_t> halves;  // where its float16 fields are
};

const std::vector<BlockFormat>& block_formats() {
  static const std::vector<BlockFormat> all = {
      {WeightFormat::q4_0, 32, 18, {0}},      {WeightFormat::q5_0, 32, 22, {0}},
      {WeightFormat::q5_1, 32, 24, {0, 2}},   {WeightFormat::q8_0, 32, 34, {0}},
      {WeightFormat::q4_k, 256, 144, {0, 2}}, {WeightFormat::q5_k, 256, 176, {0, 2}},
      {WeightFormat::q6_k, 256, 210, {208}}};
  return all;
}

using Bytes = std::vector<uint8_t>;

Bytes stored(const Packed& weight) {
  Bytes bytes(weight.bytes());
  weight.to_host(bytes.data(), bytes.size());
  return bytes;
}

class PackedWeight : public DeviceTest {
 protected:
  Bytes draw_blocks(const BlockFormat& f, int64_t weights) {
    Bytes bytes(weights / f.weights * f.bytes);
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(draw(0, 255));
    for (size_t block = 0; block < bytes.size(); block += f.bytes) {
      for (const size_t half : f.halves)
        bytes[block + half + 1] = (bytes[block + half + 1] & 0x87) | 0x18;  // near 1/200
    }
    return bytes;
  }

  Packed draw_weight(const BlockFormat& f, int64_t outputs, int64_t inputs) {
    const Bytes bytes = draw_blocks(f, outputs * inputs);
    return Packed::from_host(bytes.data(), bytes.size(), {outputs, inputs}, f.format, device());
  }
};
INSTANTIATE_TEST_SUITE_P(On, PackedWeight, testing::ValuesIn(all_devices()), device_name);

// x·wᵀ, and how far the header lets a result be from each element.
struct ExactProduct {
  ExactProduct(const Values& x, const Values& w, size_t inputs) {
    for (size_t i = 0; i < x.size(); i += inputs) {
      for (size_t j = 0; j < w.size(); j += inputs) {
        double sum = 0;
        double bound = 0;
        for (size_t first = 0; first < inputs; first += 32) {
          double largest = 0;
          double weights = 0;
          for (size_t l = first; l < first + 32; ++l) {
            sum += x[i + l] * w[j + l];
            largest = std::max(largest, std::abs(x[i + l]));
            weights += std::abs(w[j + l]);
          }
          bound += largest * weights / 254;
        }
        sums.push_back(sum);
        bounds.push_back(bound);
      }
    }
  }

  Values sums;
  Values bounds;
};

TEST_P(PackedWeight, ProductsKeepTheErrorBoundInEveryFormatAndLayout) {
  for (int32_t round = 0; round < 42; ++round) {
    const BlockFormat& f = block_formats()[round % 7];
    const int64_t inputs = f.weights * draw(1, f.weights == 32 ? 20 : 3);
    const int64_t outputs = draw(1, 40);
    const Shape batch = round / 7 % 3 == 0 ? Shape{} : round / 7 % 3 == 1 ? Shape{draw(2, 8)} : Shape{draw(2, 3), 5};
    const auto with = [&](int64_t last) {
      Shape shape = batch;
      shape.push_back(last);
      return shape;
    };
    Values x = draw_values(element_count(with(inputs)));
    for (int32_t i = 0; i < 3; ++i) x[draw(0, static_cast<int64_t>(x.size()) - 1)] *= 1024;  // outliers
    const Packed weight = draw_weight(f, outputs, inputs);
    const Values b = draw_values(outputs);
    const Values c = draw_values(element_count(with(outputs)));
    const Tensor input = scrambled(make(x, with(inputs)));

    const Values layer = values_of(linear(input, weight, scrambled(make(b, {outputs})), Activation::relu));
    const Tensor updated = scrambled(make(c, with(outputs)));
    gemm(-0.5, input, weight, 2, updated);
    const Values update = values_of(updated);
    const ExactProduct exact(x, values_of(dequantize(weight)), inputs);
    ASSERT_EQ(layer.size(), exact.sums.size());
    for (size_t i = 0; i < layer.size(); ++i) {
      const double bound = exact.bounds[i] * (device().is_gpu() ? 0.001 : 1.001) + 1e-6;
      ASSERT_NEAR(layer[i], std::max(0.0, exact.sums[i] + b[i % outputs]), bound) << to_string(f.format);
      ASSERT_NEAR(update[i], 2 * c[i] - exact.sums[i] / 2, bound) << to_string(f.format);
    }
  }
}

TEST_P(PackedWeight, NaNAndInfinityReachTheirOwnRowsAsWithFloats) {
  for (const BlockFormat& f : block_formats()) {
    for (const int64_t rows : {4, 11}) {
      Values x = draw_values(rows * 256);
      x[40] = NAN;
      x[256 + 200] = INFINITY;
      x[512 + 3] = -INFINITY;
      x[512 + 100] = INFINITY;
      const Packed weight = draw_weight(f, 19, 256);
      const Values y = values_of(linear(make(x, {rows, 256}), weight));
      const Values exact = ExactProduct(x, values_of(dequantize(weight)), 256).sums;
      EXPECT_TRUE(all_close({y.begin(), y.begin() + 57}, {exact.begin(), exact.begin() + 57}, 0))
          << to_string(f.format);
      EXPECT_TRUE(std::all_of(y.begin() + 57, y.end(), [](double value) { return std::isfinite(value); }));
    }
  }
}

TEST_P(PackedWeight, HalfRowsAreRoundedOnceAndTheResultMayBeTheInput) {
  const Packed weight = draw_weight(block_formats()[0], 64, 64);
  const Tensor x = make(draw_values(int64_t{3} * 64), {3, 64});
  const Tensor bias = make(draw_values(64), {64});
  const Tensor y = linear(x, weight, bias);
  const Tensor narrow = linear(cast(x, DType::bfloat16), weight, cast(bias, DType::bfloat16));
  EXPECT_EQ(narrow.dtype(), DType::bfloat16);
  EXPECT_EQ(values_of(narrow), values_of(cast(y, DType::bfloat16)));
  linear_into(x, weight, bias, Activation::none, x);
  EXPECT_EQ(values_of(x), values_of(y));
}

// These sums are exact in float32.
TEST_P(PackedWeight, Float32RowsTakeHalfWeightsWhichStayTheirSize) {
  for (int32_t round = 0; round < 24; ++round) {
    const int64_t rows = round < 20 ? draw(1, 10) : draw(60, 70);
    const int64_t inputs = draw(1, 90);
    const int64_t outputs = draw(1, 50);
    Values values = draw_values(rows * inputs);
    for (double& value : values) value += 0x1p-11;  // which no half type holds
    const Tensor x = scrambled(make(values, {rows, inputs}));
    const Values w = draw_values(outputs * inputs);
    const Tensor weight = scrambled(make(w, {outputs, inputs}, round % 2 == 0 ? DType::float16 : DType::bfloat16));
    const Values b = draw_values(outputs);
    Values exact(rows * outputs);
    for (int64_t i = 0; i < rows * outputs; ++i) {
      exact[i] = b[i % outputs];
      for (int64_t l = 0; l < inputs; ++l) exact[i] += values[i / outputs * inputs + l] * w[i % outputs * inputs + l];
    }
    EXPECT_EQ(values_of(linear(x, weight, make(b, {outputs}))), exact);
    EXPECT_EQ(values_of(linear(x, Packed::weight(weight), make(b, {outputs}))), exact);
  }
  const Tensor large = zeros({256, 512}, DType::bfloat16, device());
  const int64_t before = device().get_int("live_bytes");
  const Packed packed = Packed::weight(large);
  EXPECT_LT(device().get_int("live_bytes") - before, 256 * 512 * 3);
}

// A GPU turns it into floats in two tiles.
TEST_P(PackedWeight, ALargeWeightGivesEachOutputItsOwnRowAndBias) {
  constexpr int64_t kInputs = 1 << 16;
  Bytes blocks(130 * kInputs / 32 * 18);
  Values expected;
  for (size_t row = 0; row < 130; ++row) {
    uint8_t* last = &blocks[(row + 1) * kInputs / 32 * 18 - 18];
    last[1] = 0x3C;  // a scale of 1
    last[17] = static_cast<uint8_t>(row % 13 << 4);
    expected.push_back(127 * (static_cast<double>(row % 13) - 8) + static_cast<double>(row));
  }
  const Packed weight = Packed::from_host(blocks.data(), blocks.size(), {130, kInputs}, WeightFormat::q4_0, device());
  const Tensor x = zeros({11, kInputs}, DType::float32, device());
  x.select(1, -1).fill(127);
  EXPECT_EQ(values_of(linear(x, weight, iota({130})).select(0, 10)), expected);
}

TEST_P(PackedWeight, IsDescribedMovedAndGatheredFrom) {
  std::vector<Packed> weights;
  for (const BlockFormat& f : block_formats()) {
    const Bytes bytes = draw_blocks(f, int64_t{37} * 512);
    weights.push_back(Packed::from_host(bytes.data(), bytes.size(), {37, 512}, f.format, device()));
    EXPECT_EQ(weights.back().format(), f.format);
    EXPECT_EQ(stored(weights.back()), bytes);
  }
  const Values values = draw_values(int64_t{37} * 512);
  for (const DType dtype : kFloatTypes) {
    weights.push_back(Packed::operand(make(values, {37, 512}, dtype).transpose()));
    EXPECT_EQ(values_of(dequantize(weights.back())), values);
  }
  for (const Packed& weight : weights) {
    SCOPED_TRACE(to_string(weight.format()));
    EXPECT_EQ(weight.shape(), (Shape{37, 512}));
    EXPECT_EQ(weight.device(), device());
    for (const Device other : {cpu(), other_device()}) {
      EXPECT_EQ(weight.to(other).device(), other);
      EXPECT_EQ(stored(weight.to(other).to(device())), stored(weight));
    }
    const Tensor indices = scrambled(make({36, 0, -1, 17, -37, 17}, {2, 3}, DType::int32));
    const Tensor rows = gather_rows(weight, indices);
    EXPECT_EQ(rows.shape(), (Shape{2, 3, 512}));
    EXPECT_EQ(values_of(rows), values_of(gather_rows(dequantize(weight), indices)));
    const Tensor into = scrambled(zeros(rows.shape(), rows.dtype(), device()));
    gather_rows_into(weight, indices, into);
    EXPECT_EQ(values_of(into), values_of(rows));
    EXPECT_FAILS(values_of(gather_rows(weight, make({37}, {1}, DType::int64))), DEVMAT_ERROR_INDEX, "37");
  }
}

TEST_P(PackedWeight, EmptyShapesGiveEmptyResultsOrTheBias) {
  const auto quantized = [&](int64_t outputs, int64_t inputs) {
    return quantize(ones({outputs, inputs}, DType::float32, device()), WeightFormat::q4_0);
  };
  EXPECT_EQ(linear(iota({0, 32}), quantized(3, 32)).shape(), (Shape{0, 3}));
  EXPECT_EQ(linear(iota({2, 32}), quantized(0, 32)).shape(), (Shape{2, 0}));
  EXPECT_EQ(values_of(linear(iota({1, 0}), quantized(3, 0), iota({3}))), (Values{0, 1, 2}));
  EXPECT_EQ(dequantize(quantized(0, 32).to(other_device())).shape(), (Shape{0, 32}));
  EXPECT_EQ(gather_rows(quantized(3, 32), iota({0}, DType::int64)).shape(), (Shape{0, 32}));
}

TEST_P(PackedWeight, AGraphQuantisesGathersAndMultiplies) {
  const Stream stream(device());
  const Tensor table = zeros({20, 32}, DType::float32, device());
  for (const int64_t rows : {1, 12}) {
    const Tensor ids = ones({rows}, DType::int64, device());
    Tensor y;
    const Graph graph(stream, [&] {
      const Packed tied = quantize(table, WeightFormat::q8_0, stream);
      y = linear(gather_rows(tied, ids, stream), tied, {}, Activation::none, stream);
    });
    for (const double value : {127.0, -254.0}) {
      table.fill(value);
      graph.replay(stream);
      EXPECT_EQ(values_of(y), Values(rows * 20, 32 * value * value));
    }
  }
}

TEST_P(PackedWeight, RefusesWhatAFormatCannotHold) {
  const Tensor weight = iota({2, 64});
  EXPECT_FAILS(quantize(weight, WeightFormat::q4_k), DEVMAT_ERROR_UNSUPPORTED, "q4_k", "q8_0 or q4_0");
  EXPECT_FAILS(quantize(weight, static_cast<WeightFormat>(5)), DEVMAT_ERROR_INVALID_ARGUMENT, "5 is no weight format");
  EXPECT_FAILS(quantize(iota({2, 48}), WeightFormat::q8_0), DEVMAT_ERROR_SHAPE, "(2, 48)", "multiple of 32");
  EXPECT_FAILS(quantize(iota({2, 32}, DType::int8), WeightFormat::q8_0), DEVMAT_ERROR_DTYPE, "int8");
  for (const double value : {double{NAN}, double{-INFINITY}, 1e7}) {
    weight.select(0, 1).select(0, 40).fill(value);
    EXPECT_FAILS(stored(quantize(weight, WeightFormat::q8_0)), DEVMAT_ERROR_INVALID_ARGUMENT, "row 1", "column 32");
  }
  const Bytes bytes(36);
  EXPECT_FAILS(Packed::from_host(bytes.data(), 35, {2, 32}, WeightFormat::q4_0, device()), DEVMAT_ERROR_SHAPE, "35",
               "36");
  const Packed stack = Packed::from_host(bytes.data(), 36, {2, 1, 32}, WeightFormat::q4_0, device());
  EXPECT_EQ(dequantize(stack).shape(), (Shape{2, 1, 32}));
  EXPECT_FAILS(linear(iota({32}), stack), DEVMAT_ERROR_SHAPE, "(2, 1, 32)", "matrix");
  const Packed packed = quantize(iota({2, 32}), WeightFormat::q4_0);
  EXPECT_FAILS(linear(iota({32}, DType::float64), packed), DEVMAT_ERROR_DTYPE, "float64", "q4_0");
  EXPECT_FAILS(linear(iota({64}), packed), DEVMAT_ERROR_SHAPE, "(64,)", "(2, 32)");
}

}  // namespace
}  // namespace devmat::test
