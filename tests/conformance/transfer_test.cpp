#include <cstring>
#include <numeric>

#include "support/support.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(Transfer);

TEST_P(Transfer, EveryDTypeComesBackAsItWent) {
  for (const DType dtype : kAllTypes) {
    std::vector<uint8_t> bytes(6 * item_size(dtype));
    std::iota(bytes.begin(), bytes.end(), 1);
    const Tensor tensor = from_host(bytes.data(), bytes.size(), {2, 3}, dtype, device());
    std::vector<uint8_t> back(bytes.size());
    tensor.to(other_device()).to_host(back.data(), back.size());
    EXPECT_EQ(back, bytes) << dtype;
  }
}

TEST_P(Transfer, HostDataMayBeReusedOnReturn) {
  const Stream stream(device());
  std::vector<float> data = {1, 2, 3};
  const Tensor t = tensor(data, {3}, device(), stream);
  data.assign(3, 0);
  EXPECT_EQ(values_of(t), (Values{1, 2, 3}));
}

TEST_P(Transfer, HostDataNeedNotBeAligned) {
  const double values[] = {1, 2, 3, 4};
  alignas(8) char bytes[sizeof(values) + 1];
  memcpy(bytes + 1, values, sizeof(values));
  from_host(bytes + 1, sizeof(values), {2, 2}, DType::float64, device()).transpose().to_host(bytes + 1, sizeof(values));
  Values back(4);
  memcpy(back.data(), bytes + 1, sizeof(values));
  EXPECT_EQ(back, (Values{1, 3, 2, 4}));
}

TEST_P(Transfer, ToTheSameDeviceSharesMemory) {
  const Tensor t = iota({2, 3}).transpose();
  const Tensor same = t.to(device());
  EXPECT_EQ(same.data(), t.data());
  EXPECT_EQ(same.strides(), t.strides());
}

TEST_P(Transfer, CloneAlwaysCopies) {
  const Tensor t = iota({3});
  const Tensor copy = t.clone();
  t.fill(9);
  EXPECT_EQ(values_of(copy), (Values{0, 1, 2}));
}

TEST_P(Transfer, ContiguousCopiesOnlyWhatIsNot) {
  const Tensor t = iota({2, 3});
  EXPECT_EQ(t.contiguous().data(), t.data());
  const Tensor packed = t.transpose().contiguous();
  EXPECT_EQ(packed.strides(), (Shape{2, 1}));
  EXPECT_EQ(values_of(packed), (Values{0, 3, 1, 4, 2, 5}));
}

TEST_P(Transfer, AnyLayoutReachesAnyLayoutOnAnyDevice) {
  for (const Device target : all_devices()) {
    for (int round = 0; round < 24; ++round) {
      Shape shape(draw(0, 4));
      for (int64_t& size : shape) size = draw(1, shape.size() <= 2 ? 70 : 6);
      const DType dtype = kFloatTypes[round % 4];
      const Values values = draw_values(element_count(shape));
      const Tensor destination = scrambled(zeros(shape, dtype, target));
      destination.copy_from(scrambled(make(values, shape, dtype)));
      ASSERT_EQ(values_of(destination), values) << "to " << target << ", round " << round;
    }
  }
}

TEST_P(Transfer, ALargeTransposeHasEveryElementInPlace) {
  constexpr int64_t kRows = 517;
  constexpr int64_t kColumns = 389;
  const Values actual = values_of(iota({2, kRows, kColumns}, DType::int32).transpose());
  Values expected;
  for (int64_t i = 0; i < 2 * kRows * kColumns; ++i) {
    const int64_t matrix = i / (kRows * kColumns);
    expected.push_back(static_cast<double>((matrix * kRows + i % kRows) * kColumns + i / kRows % kColumns));
  }
  EXPECT_TRUE(actual == expected);
}

TEST_P(Transfer, ManyMegabytesArriveWhole) {
  std::vector<int32_t> data((9 << 20) / 4 + 3);
  std::iota(data.begin(), data.end(), 0);
  const Tensor t = tensor(data, {static_cast<int64_t>(data.size())}, device());
  EXPECT_TRUE(t.to(other_device()).to_vector<int32_t>() == data);
}

TEST_P(Transfer, CopyIntoAViewLeavesTheRestAlone) {
  const Tensor t = zeros({2, 3}, DType::float32, device());
  const float column[] = {7, 8};
  t.select(1, 1).copy_from_host(column, sizeof(column));
  EXPECT_EQ(values_of(t), (Values{0, 7, 0, 0, 8, 0}));
}

TEST_P(Transfer, TheSourceIsBroadcast) {
  const Tensor t = zeros({2, 3}, DType::float32, other_device());
  t.copy_from(make({1, 2, 3}, {3}));
  EXPECT_EQ(values_of(t), (Values{1, 2, 3, 1, 2, 3}));
}

TEST_P(Transfer, OverlapGivesTheResultWithoutOverlap) {
  const Tensor row = iota({5});
  row.slice(0, 1, 5).copy_from(row.slice(0, 0, 4));
  EXPECT_EQ(values_of(row), (Values{0, 0, 1, 2, 3}));
  const Tensor square = iota({2, 2});
  square.copy_from(square.transpose());
  EXPECT_EQ(values_of(square), (Values{0, 2, 1, 3}));
}

TEST_P(Transfer, EmptyTensorsMove) {
  const Tensor t = from_host(nullptr, 0, {0, 3}, DType::float32, device()).to(other_device());
  EXPECT_EQ(t.shape(), (Shape{0, 3}));
  EXPECT_EQ(t.device(), other_device());
  EXPECT_EQ(devmat_tensor_to_host(t.handle(), nullptr, 0, nullptr), DEVMAT_OK);
}

TEST_P(Transfer, ABadCopyIsRefusedAndChangesNothing) {
  const Tensor t = iota({2, 2});
  float data[5] = {};
  EXPECT_FAILS(t.copy_from(iota({3})), DEVMAT_ERROR_SHAPE, "(3,)", "(2, 2)");
  EXPECT_FAILS(t.copy_from(iota({2, 2}, DType::int32)), DEVMAT_ERROR_DTYPE, "float32", "int32", "devmat_tensor_cast");
  EXPECT_FAILS(t.copy_from_host(data, 20), DEVMAT_ERROR_SHAPE, "20", "16 bytes");
  EXPECT_FAILS(t.copy_from_host(nullptr, 16), DEVMAT_ERROR_INVALID_ARGUMENT, "data is NULL");
  EXPECT_FAILS(t.to_host(data, 12), DEVMAT_ERROR_SHAPE, "12", "16 bytes");
  EXPECT_FAILS(t.select(0, 0).broadcast({2, 2}).copy_from(t), DEVMAT_ERROR_INVALID_ARGUMENT, "overlap");
  EXPECT_FAILS(t.to_vector<int32_t>(), DEVMAT_ERROR_DTYPE, "float32", "int32");
  EXPECT_EQ(values_of(t), (Values{0, 1, 2, 3}));
}

TEST_P(Transfer, TheStreamBelongsToTheGpuSideOrTheDestination) {
  const Device from = device();
  const Device target = other_device();
  if (from == target) GTEST_SKIP() << "needs a GPU";
  const Device owner = target.is_gpu() ? target : from;
  const Tensor t = iota({3});
  EXPECT_EQ(values_of(t.to(target, Stream(owner))), (Values{0, 1, 2}));
  EXPECT_FAILS(t.to(target, Stream(owner == from ? target : from)), DEVMAT_ERROR_DEVICE_MISMATCH, owner.str());
}

TEST_P(Transfer, ItemReadsTheOneElement) {
  EXPECT_EQ(make({1, 2.5}, {2}, DType::float16).select(0, 1).item(), 2.5);
  EXPECT_EQ(tensor<int64_t>({INT64_MAX - 1}, {1, 1}, device()).item_int(), INT64_MAX - 1);
  EXPECT_EQ(make({-3}, {}, DType::int8).item_int(), -3);
  EXPECT_FAILS(iota({2}).item(), DEVMAT_ERROR_SHAPE, "2 elements");
  EXPECT_FAILS(iota({1}).item_int(), DEVMAT_ERROR_DTYPE, "float32");
}

}  // namespace
}  // namespace devmat::test
