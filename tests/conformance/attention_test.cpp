#include <cmath>

#include "support/support.hpp"

namespace devmat::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct Problem {
  int64_t batch = 1, key_heads = 1, group = 1, queries = 1, keys = 1, size = 1, value_size = 1;
  bool causal = false;
  double scale = 0.25;
  Values q = {}, k = {}, v = {};
  Values bias = {};  // empty, or one for each score
  Values lengths = {};

  int64_t heads() const { return key_heads * group; }

  Values expected() const {
    Values result;
    for (int64_t row = 0; row < batch * heads() * queries; ++row) {
      const int64_t first_key = row / queries / group * keys;
      const int64_t length = lengths.empty() ? keys : static_cast<int64_t>(lengths[row / queries / heads()]);
      Values sums(value_size);
      double total = 0;
      for (int64_t key = 0; key < (causal ? length - queries + row % queries + 1 : length); ++key) {
        double score = bias.empty() ? 0 : bias[row * keys + key];
        if (score == -kInfinity) continue;
        for (int64_t d = 0; d < size; ++d) score += scale * q[row * size + d] * k[(first_key + key) * size + d];
        total += std::exp(score);
        for (int64_t d = 0; d < value_size; ++d) sums[d] += std::exp(score) * v[(first_key + key) * value_size + d];
      }
      for (const double sum : sums) result.push_back(total == 0 ? 0 : sum / total);
    }
    return result;
  }
};

class Attentions : public DeviceTest {
 protected:
  void fill(Problem& p) {
    p.q = draw_values(p.batch * p.heads() * p.queries * p.size);
    p.k = draw_values(p.batch * p.key_heads * p.keys * p.size);
    p.v = draw_values(p.batch * p.key_heads * p.keys * p.value_size);
  }

  testing::AssertionResult matches(const Problem& p, DType dtype, DType key_dtype, bool bool_mask = false,
                                   bool scramble = false) {
    const auto laid = [&](const Tensor& t) { return scramble ? scrambled(t) : t; };
    AttentionOptions options{p.causal, p.scale};
    if (!p.bias.empty()) {
      Values mask = p.bias;
      for (double& value : mask) value = bool_mask ? double{value == 0 ? 1.0 : 0.0} : value;
      options.mask = laid(make(mask, {p.batch, p.heads(), p.queries, p.keys}, bool_mask ? DType::boolean : dtype));
    }
    if (!p.lengths.empty()) options.length = make(p.lengths, {p.batch}, DType::int32);
    const Tensor result = laid(zeros({p.batch, p.heads(), p.queries, p.value_size}, dtype, device()));
    attention_into(laid(make(p.q, {p.batch, p.heads(), p.queries, p.size}, dtype)),
                   laid(make(p.k, {p.batch, p.key_heads, p.keys, p.size}, key_dtype)),
                   laid(make(p.v, {p.batch, p.key_heads, p.keys, p.value_size}, key_dtype)), options, result);
    return all_close(values_of(result), p.expected(), epsilon(dtype), dtype == DType::float64 ? 1e-13 : 1e-5);
  }
};
INSTANTIATE_TEST_SUITE_P(On, Attentions, testing::ValuesIn(all_devices()), device_name);

TEST_P(Attentions, MatchesTheReferenceForAnyShapeDTypeLayoutAndMask) {
  const std::pair<DType, DType> dtypes[] = {{DType::float32, DType::float32},   {DType::float32, DType::float16},
                                            {DType::float32, DType::bfloat16},  {DType::float16, DType::float16},
                                            {DType::bfloat16, DType::bfloat16}, {DType::float64, DType::float64}};
  for (int32_t round = 0; round < (device().is_gpu() ? 24 : 120); ++round) {
    Problem p{draw(1, 2),
              draw(1, 2),
              draw(1, 3),
              draw(0, 1) == 0 ? draw(1, 3) : draw(4, 30),
              draw(0, 2) == 0 ? draw(100, 280) : draw(1, 50),
              draw(0, 1) == 0 ? 16 * draw(1, 4) : draw(1, 40),
              draw(0, 1) == 0 ? 16 * draw(1, 5) : draw(1, 40),
              draw(0, 1) == 0};
    fill(p);
    const int64_t mask = draw(0, 3);
    if (mask < 2) p.bias = draw_values(p.batch * p.heads() * p.queries * p.keys);
    for (double& bias : p.bias) bias = bias < -1 ? -kInfinity : mask == 0 ? 0 : bias;
    for (int64_t i = 0; round % 5 < 2 && i < p.batch; ++i) p.lengths.push_back(static_cast<double>(draw(0, p.keys)));
    const auto [dtype, key_dtype] = dtypes[round % 6];
    ASSERT_TRUE(matches(p, dtype, key_dtype, mask == 0, draw(0, 1) == 0)) << "round " << round;
  }
}

TEST_P(Attentions, TakesManyRowsLongCachesAndWideHeads) {
  for (Problem p : {Problem{1, 1, 1, 420, 430, 8, 8, true}, Problem{1, 3, 3, 1, 700, 64, 64, true},
                    Problem{1, 1, 2, 5, 9, 160, 200, true}}) {
    fill(p);
    EXPECT_TRUE(matches(p, DType::float32, DType::float16)) << p.queries << " queries";
  }
}

TEST_P(Attentions, IgnoresWhatAHiddenKeyHoldsAndShowsWhatASeenOneDoes) {
  for (const int64_t queries : {3, 20}) {
    for (const DType dtype : {DType::float32, DType::float64}) {
      Problem p{1, 1, 1, queries, 30, 4, 4, true};
      fill(p);
      p.lengths = {26};
      p.bias.assign(queries * p.keys, 0);
      for (int64_t row = 0; row < queries; ++row) p.bias[row * p.keys + 2] = -kInfinity;
      for (const int64_t key : {2, 26, 29}) p.k[key * 4] = p.v[key * 4 + 1] = kNan;
      p.v[24 * 4 + 2] = kInfinity;  // the last two queries see it
      p.k[25 * 4] = kNan;           // and the last one this
      EXPECT_TRUE(std::isfinite(p.expected()[(queries - 3) * 4 + 2]) && std::isnan(p.expected().back()));
      EXPECT_TRUE(matches(p, dtype, dtype, true));
      EXPECT_TRUE(matches(p, dtype, dtype, false));
    }
  }
}

TEST_P(Attentions, BroadcastsKeysAndMasksAndTakesMatrices) {
  Problem p{2, 1, 2, 11, 7, 4, 3};
  fill(p);
  std::copy_n(p.k.begin(), 28, p.k.begin() + 28);
  std::copy_n(p.v.begin(), 21, p.v.begin() + 21);
  const Values mask = {1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0};
  for (int64_t i = 0; i < 2 * 2 * 11 * 7; ++i)
    p.bias.push_back(mask[i / (2 * 11 * 7) * 7 + i % 7] == 1 ? 0 : -kInfinity);
  p.scale = 0.5;  // the default, for a size of 4
  const Tensor result =
      attention(make(p.q, {2, 2, 11, 4}), make(p.k, {14, 4}).slice(0, 0, 7), make(p.v, {14, 3}).slice(0, 0, 7),
                {false, {}, make(mask, {2, 1, 1, 7}, DType::boolean)});
  EXPECT_TRUE(all_close(values_of(result), p.expected(), 0, 1e-5));
}

TEST_P(Attentions, SurvivesLargeScoresAndOverlapAndEmptiness) {
  const Tensor x = make({1000, 0, 0, 1000}, {2, 2});
  attention_into(x, x, x, {false}, x);
  EXPECT_EQ(values_of(x), (Values{1000, 0, 0, 1000}));
  EXPECT_EQ(values_of(attention(x, iota({0, 2}), iota({0, 1}))), (Values{0, 0}));
  EXPECT_EQ(values_of(attention(iota({2, 0}), iota({2, 0}), make({2, 4}, {2, 1}))), (Values{2, 3}));
  EXPECT_EQ(attention(iota({3, 0, 2}), x, x).shape(), (Shape{3, 0, 2}));
}

TEST_P(Attentions, ReplaysAsTheCacheFills) {
  const Stream stream(device());
  const Tensor cache = full(kNan, {1, 4, 2}, DType::float16, device());
  const Tensor position = zeros({1}, DType::int32, device());
  const Tensor q = zeros({2, 1, 2}, DType::float32, device());
  const Tensor row = make({0, 0}, {2}, DType::float16);
  Tensor mean;
  const Graph step(stream, [&] {
    binary_into(DEVMAT_BINARY_ADD, row, 2.0, row, stream);
    write_rows(cache.transpose(0, 1), position, row, stream);
    binary_into(DEVMAT_BINARY_ADD, position, 1.0, position, stream);
    mean = attention(q, cache, cache, {true, {}, {}, position}, stream);
  });
  for (const double expected : {2, 3, 4, 5}) {
    step.replay(stream);
    EXPECT_EQ(values_of(mean, stream), Values(4, expected));
  }
}

TEST_P(Attentions, RefusesWhatDoesNotFit) {
  const Tensor x = iota({2, 3, 4});
  EXPECT_FAILS(attention(x, iota({2, 3, 5}), x), DEVMAT_ERROR_SHAPE, "(2, 3, 5)", "same last size");
  EXPECT_FAILS(attention(x, x, iota({2, 2, 4})), DEVMAT_ERROR_SHAPE, "same heads and positions");
  EXPECT_FAILS(attention(iota({3, 3, 4}), x, x), DEVMAT_ERROR_SHAPE, "multiple");
  EXPECT_FAILS(attention(x, iota({2, 2, 3, 4}), x), DEVMAT_ERROR_SHAPE, "broadcast");
  EXPECT_FAILS(attention(iota({2, 3, 4}, DType::float16), x, x), DEVMAT_ERROR_DTYPE, "float16", "float32");
  EXPECT_FAILS(attention(x, x, x, {true, {}, iota({3, 2})}), DEVMAT_ERROR_SHAPE, "mask is (3, 2)", "(2, 3, 3)");
  EXPECT_FAILS(attention(x, x, x, {true, {}, iota({3}, DType::int64)}), DEVMAT_ERROR_DTYPE, "mask is int64");
  EXPECT_FAILS(attention(x, x, x, {true, {}, {}, iota({2}, DType::int32)}), DEVMAT_ERROR_SHAPE, "length is (2,)");
  EXPECT_FAILS(attention(x, x, x, {true, kNan}), DEVMAT_ERROR_INVALID_ARGUMENT, "scale is nan");
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const double length : {4, -1}) {
      const Tensor y = iota({3, 4}, dtype);
      EXPECT_FAILS(values_of(attention(y, y, y, {true, {}, {}, make({length}, {}, DType::int64)})), DEVMAT_ERROR_INDEX,
                   "out of range");
    }
  }
}

}  // namespace
}  // namespace devmat::test
