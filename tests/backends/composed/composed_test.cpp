// The fused commands are the reference here; the conformance suite holds those to the formulas.
#include <gtest/gtest.h>

#include "ops/composed.hpp"
#include "ops/norm.hpp"
#include "ops/reduce.hpp"
#include "ops/rope.hpp"
#include "ops/sequence.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

Stream& on_cpu() { return runtime::stream_for(Device::cpu(), nullptr); }

Tensor random(const Shape& shape, DType dtype, uint64_t seed, double scale = 1) {
  return uniform(scale / 4, scale, {seed}, shape, dtype, Device::cpu(), nullptr);
}

double distance(const Tensor& a, const Tensor& b) {
  const Composer c(on_cpu(), DType::kFloat64);
  return item(
      reduce(ReduceOp::kMax, c(UnaryOp::kAbs, c(BinaryOp::kSubtract, c.widened(a), c.widened(b))), {}, false, nullptr),
      nullptr);
}

constexpr std::pair<DType, double> kTolerances[] = {
    {DType::kFloat16, 2e-3}, {DType::kFloat32, 2e-6}, {DType::kFloat64, 1e-9}};

TEST(ComposedForms, NormsGiveWhatTheFusedOnesDo) {
  for (const auto& [dtype, tolerance] : kTolerances) {
    for (const double scale : {1.0, is_half(dtype) ? 1e4 : 1e30}) {
      const Tensor x = random({3, 2, 37}, dtype, 1, scale);
      const Tensor weight = random({37}, dtype, 2);
      const Tensor bias = random({37}, dtype, 3);
      const Tensor result = empty(x.shape(), dtype, on_cpu());
      composed_norm(false, x, weight, nullptr, 0.25, result, on_cpu());
      EXPECT_LE(distance(result, rms_norm(x, &weight, 0.25, nullptr)), tolerance);
      composed_norm(true, x, weight, &bias, 0.25, result, on_cpu());
      EXPECT_LE(distance(result, layer_norm(x, &weight, &bias, 0.25, nullptr)), tolerance);
    }
  }
}

TEST(ComposedForms, RopeGivesWhatTheFusedOneDoesEvenInPlace) {
  const Tensor positions = arange(99998, 100003, 1, DType::kInt32, Device::cpu(), nullptr);
  const Tensor factors = random({6}, DType::kFloat32, 2);
  for (const auto& [dtype, tolerance] : kTolerances) {
    for (const bool interleaved : {false, true}) {
      const Tensor x = random({3, 5, 12}, dtype, 1);
      const Tensor expected = rope(x, positions, interleaved ? &factors : nullptr, 500, interleaved, nullptr);
      composed_rope(x, positions, interleaved ? &factors : nullptr, 500, interleaved, x, on_cpu());
      EXPECT_LE(distance(x, expected), tolerance);
    }
  }
}

}  // namespace
}  // namespace devmat::ops
