// Every instruction set's kernels for quantised and half-type weights. Python's tests hold dequantize_run(), which is
// the reference here, to the gguf package.
#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "backend/cpu/gemm/gemm.hpp"
#include "backend/cpu/quantized/product.hpp"
#include "core/math/blocks.hpp"

namespace devmat::cpu::quantized {

namespace emulated_avx512vnni {
extern const KernelSet kKernels;
}

namespace {

constexpr WeightFormat kFormats[] = {
#define DEVMAT_X(id, ...) WeightFormat::id,
    DEVMAT_BLOCK_FORMATS(DEVMAT_X)
#undef DEVMAT_X
};

struct NamedSet {
  const char* name;
  const KernelSet* kernels;
};

std::vector<NamedSet> runnable_sets() {
  std::vector<NamedSet> sets = {{"portable", &portable::kKernels}};
#if defined(__x86_64__)
  sets.push_back({"emulated_avx512vnni", &emulated_avx512vnni::kKernels});
  if (is_supported(Isa::kAvx2)) sets.push_back({"avx2", &avx2::kKernels});
  if (is_supported(Isa::kAvx512) && has_byte_dot_product(Isa::kAvx512)) {
    sets.push_back({"avx512vnni", &avx512vnni::kKernels});
  }
#elif defined(__aarch64__)
  if (has_byte_dot_product(Isa::kNeon)) sets.push_back({"neondot", &neondot::kKernels});
#endif
  return sets;
}

using Floats = std::vector<float>;

// A weight in panels, and its values.
struct Weight {
  // next_byte() fills the blocks, except for their float16 fields, which get next_scale().
  template <class Byte, class Scale>
  Weight(WeightFormat format, int64_t rows, int64_t columns, Byte next_byte, Scale next_scale)
      : matrix{nullptr, rows, columns, format, Layout::kOwn},
        bytes(panel_count(matrix) * panel_bytes(matrix)),
        values(rows * columns) {
    matrix.data = bytes.data();
    for (uint8_t& byte : bytes) byte = next_byte();
    for (size_t at = format == WeightFormat::kQ6_K ? 208 : 0; at < bytes.size(); at += block_bytes(format)) {
      for (size_t i = 0; i < static_cast<size_t>(half_count(format)); ++i) {
        const Float16 scale(next_scale());
        memcpy(&bytes[at + 2 * i], &scale, sizeof(scale));
      }
    }
    visit_block_format(format, [&](auto tag) {
      for (int64_t run = 0; run < rows * columns / kRunWeights; ++run) {
        dequantize_run<decltype(tag)::value>(bytes.data(), run, &values[run * kRunWeights]);
      }
    });
    interleave(matrix, 2);
  }

  PackedMatrix matrix;
  std::vector<uint8_t> bytes;
  Floats values;
};

class QuantizedKernels : public testing::TestWithParam<NamedSet> {
 protected:
  static Floats multiply(const Floats& x, const PackedMatrix& weight, int32_t threads) {
    const int64_t m = std::ssize(x) / weight.columns;
    Floats y(m * weight.rows, NAN);
    Context context = default_context(DType::kFloat32);
    context.threads = threads;
    const PackedGemm product{m,       1,
                             0,       {const_cast<float*>(x.data()), weight.columns, 1, 0},
                             weight,  {y.data(), weight.rows, 1, 0},
                             nullptr, Activation::kNone};
    (is_quantized(weight.format) ? multiply_blocks : multiply_halves)(product, *GetParam().kernels, context);
    return y;
  }

  // Each result must be within `share` of the sum over its groups of max|x| * sum|w|.
  static testing::AssertionResult within(double share, const Floats& x, const Weight& weight, const Floats& y) {
    const int64_t k = weight.matrix.columns;
    const int64_t n = weight.matrix.rows;
    for (int64_t at = 0; at < std::ssize(y); ++at) {
      const float* row = &x[at / n * k];
      const float* weights = &weight.values[at % n * k];
      double sum = 0;
      double reach = 0;
      for (int64_t first = 0; first < k; first += kGroup) {
        double largest = 0;
        double size = 0;
        for (int64_t l = first; l < first + kGroup; ++l) {
          sum += double{row[l]} * weights[l];
          largest = std::max<double>(largest, std::abs(row[l]));
          size += std::abs(weights[l]);
        }
        reach += largest * size;
      }
      if (!(std::abs(y[at] - sum) <= share * reach)) {
        return testing::AssertionFailure()
               << to_string(weight.matrix.format) << ", " << std::ssize(y) / n << " by " << n << " by " << k
               << ": element " << at << " is " << y[at] << ", not " << sum;
      }
    }
    return testing::AssertionSuccess();
  }

  int64_t draw(int64_t low, int64_t high) { return low + static_cast<int64_t>(random_() % (high - low + 1)); }
  float draw_float() { return static_cast<float>(draw(-1000000, 1000000)) * 1e-6F; }
  Weight draw_weight(WeightFormat format, int64_t rows, int64_t columns) {
    return {format, rows, columns, [&] { return static_cast<uint8_t>(random_()); }, [&] { return draw_float() / 64; }};
  }
  // Integers, with a 127 in each group, are rounded to themselves.
  Floats draw_integers(int64_t count) {
    Floats x(count);
    for (int64_t i = 0; i < count; ++i)
      x[i] = static_cast<float>(i % kGroup == i / kGroup % kGroup ? 127 : draw(-127, 127));
    return x;
  }

 private:
  std::mt19937_64 random_{7};
};
INSTANTIATE_TEST_SUITE_P(, QuantizedKernels, testing::ValuesIn(runnable_sets()),
                         [](const auto& each) { return each.param.name; });

constexpr double kFloatRounding = 1e-6;

TEST_P(QuantizedKernels, EveryEdgeOfTilesChunksAndTasksIsRight) {
  struct Case {
    int64_t m, n, k;
  };
  const Case cases[] = {{1, 150, 256}, {2, 1, 512},   {5, 70, 256}, {13, 17, 1280},
                        {14, 3, 256},  {19, 70, 256}, {263, 2, 256}};
  for (const WeightFormat format : kFormats) {
    for (const auto [m, n, k] : cases) {
      const Weight weight = draw_weight(format, n, block_weights(format) == kGroup ? k - kGroup : k);
      const Floats x = draw_integers(m * weight.matrix.columns);
      ASSERT_TRUE(within(kFloatRounding, x, weight, multiply(x, weight.matrix, static_cast<int32_t>(draw(1, 3)))));
    }
  }
}

// Sums that are kept in int16 must not saturate or wrap: all the largest weights, or the least, by all ±127.
TEST_P(QuantizedKernels, ExtremeBlocksAreSummedExactly) {
  for (const WeightFormat format : kFormats) {
    for (const uint8_t byte : std::initializer_list<uint8_t>{0x00, 0x7F, 0x80, 0xFF}) {
      for (const int64_t m : {3, 13}) {
        int64_t count = 0;
        // A q6_k scale of 0 would hide its weights.
        const auto next_byte = [&] {
          return format == WeightFormat::kQ6_K && count++ % 210 >= 192 ? uint8_t{0x80} : byte;
        };
        const Weight weight(format, 2, 256, next_byte, [] { return 65504.0F; });
        Floats x(m * 256);
        for (int64_t i = 0; i < m * 256; ++i) x[i] = i / 256 % 3 == 0 || (i / 256 % 3 == 1 && i % 2 == 0) ? 127 : -127;
        ASSERT_TRUE(within(kFloatRounding, x, weight, multiply(x, weight.matrix, 1))) << int{byte};
      }
    }
  }
}

TEST_P(QuantizedKernels, RoundingKeepsItsBoundWithOutliersAndAtAnyMagnitude) {
  for (const WeightFormat format : kFormats) {
    const Weight weight = draw_weight(format, 5, 256);
    for (const float magnitude : {0.0F, 1e-37F, 1.0F, 1e28F}) {
      Floats x(draw(0, 1) == 0 ? 256 : 13 * 256);
      for (float& value : x) value = draw_float() * magnitude * (draw(0, 99) == 0 ? 1e4F : 1);
      ASSERT_TRUE(within(1.001 / 254, x, weight, multiply(x, weight.matrix, 1))) << magnitude;
    }
  }
}

TEST_P(QuantizedKernels, ARowsResultDependsOnNeitherTheOtherRowsNorTheThreads) {
  for (const WeightFormat format : kFormats) {
    const Weight weight = draw_weight(format, 33, 768);
    Floats x(size_t{13} * 768);
    for (float& value : x) value = draw_float();
    const Floats all = multiply(x, weight.matrix, 3);
    for (const int64_t m : {1, 2}) {
      EXPECT_EQ(multiply({x.end() - m * 768, x.end()}, weight.matrix, 1), Floats(all.end() - m * 33, all.end()));
    }
  }
}

template <class Half>
void fill_halves(const Floats& values, std::vector<uint16_t>& bits) {
  for (const float value : values) bits.push_back(Half(value).bits);
}

// These sums are exact in float32.
TEST_P(QuantizedKernels, HalfWeightsAreWidenedExactly) {
  for (int32_t round = 0; round < 40; ++round) {
    const int64_t m = round % 10 < 8 ? draw(1, 8) : 16 + round % 10;
    const bool in_parts = round == 39;  // too large to widen at once
    const int64_t n = in_parts ? 200 : draw(1, 40);
    const int64_t k = in_parts ? 5500 : draw(1, 100);
    const Floats x = draw_integers(m * k);
    Floats w = draw_integers(n * k);
    for (float& value : w) value *= round % 4 < 2 ? 1 : 0x1p-24F;  // subnormal as float16
    std::vector<uint16_t> bits;
    (round % 2 == 0 ? fill_halves<Float16> : fill_halves<BFloat16>)(w, bits);
    Floats exact(m * n);
    for (int64_t at = 0; at < m * n; ++at) {
      for (int64_t l = 0; l < k; ++l) exact[at] += x[at / n * k + l] * w[at % n * k + l];
    }
    const WeightFormat format = round % 2 == 0 ? WeightFormat::kFloat16 : WeightFormat::kBFloat16;
    ASSERT_EQ(multiply(x, {bits.data(), n, k, format, Layout::kRows}, 2), exact) << m << " by " << n << " by " << k;
  }
}

}  // namespace
}  // namespace devmat::cpu::quantized
