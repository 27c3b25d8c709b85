#include <cmath>

#include "support/support.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(Creation);

TEST_P(Creation, ATensorDescribesItself) {
  const Tensor t = empty({2, 3, 4}, DType::int16, device());
  EXPECT_EQ(t.device(), device());
  EXPECT_EQ(t.dtype(), DType::int16);
  EXPECT_EQ(t.shape(), (Shape{2, 3, 4}));
  EXPECT_EQ(t.strides(), (Shape{12, 4, 1}));
  EXPECT_EQ(t.size(), 24);
  EXPECT_EQ(devmat_tensor_flags(t.handle()), DEVMAT_TENSOR_CONTIGUOUS);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(t.data()) % 64, 0U);
}

TEST_P(Creation, ZerosAndOnesInEveryDType) {
  for (const DType dtype : kAllTypes) {
    EXPECT_EQ(values_of(zeros({37}, dtype, device())), Values(37, 0)) << dtype;
    EXPECT_EQ(values_of(ones({3, 11}, dtype, device())), Values(33, 1)) << dtype;
  }
  EXPECT_EQ(values_of(full(7, {}, DType::uint8, device())), Values{7});
}

TEST_P(Creation, FullRoundsOnceToAHalfType) {
  const auto rounded = [](double value, DType dtype) { return full(value, {}, dtype, device()).item(); };
  // Just above a tie, which rounding to float32 first would turn into the tie.
  EXPECT_EQ(rounded(1 + 0x1p-11 + 0x1p-40, DType::float16), 1 + 0x1p-10);
  EXPECT_EQ(rounded(1 + 0x1p-8 + 0x1p-40, DType::bfloat16), 1 + 0x1p-7);
  EXPECT_EQ(rounded(1 + 0x1p-11, DType::float16), 1);
  EXPECT_EQ(rounded(65519, DType::float16), 65504);
  EXPECT_EQ(rounded(65520, DType::float16), INFINITY);
  EXPECT_EQ(rounded(-0x1p-24, DType::float16), -0x1p-24);
  EXPECT_EQ(rounded(-1e300, DType::bfloat16), -INFINITY);
  EXPECT_TRUE(std::isnan(rounded(NAN, DType::float16)));
}

TEST_P(Creation, AnIntegerTypeRefusesWhatItCannotHold) {
  EXPECT_FAILS(full(256, {1}, DType::uint8, device()), DEVMAT_ERROR_DTYPE, "uint8", "256", "0 to 255");
  EXPECT_FAILS(full(2.5, {1}, DType::int32, device()), DEVMAT_ERROR_DTYPE, "2.5");
  EXPECT_FAILS(full(NAN, {1}, DType::int32, device()), DEVMAT_ERROR_DTYPE, "nan");
  EXPECT_FAILS(full(0x1p63, {1}, DType::int64, device()), DEVMAT_ERROR_DTYPE, "int64");
  EXPECT_FAILS(full(2, {1}, DType::boolean, device()), DEVMAT_ERROR_DTYPE, "bool");
  EXPECT_EQ(full(-0x1p63, {}, DType::int64, device()).item_int(), INT64_MIN);
}

TEST_P(Creation, FillWritesOnlyTheView) {
  const Tensor t = zeros({2, 4}, DType::int8, device());
  t.slice(1, 3, 0, -2).fill(-5);
  EXPECT_EQ(values_of(t), (Values{0, -5, 0, -5, 0, -5, 0, -5}));
}

TEST_P(Creation, ImpossibleShapesAreRefused) {
  const auto make_empty = [](const Shape& shape) { return empty(shape, DType::float32, device()); };
  EXPECT_FAILS(make_empty({2, -3}), DEVMAT_ERROR_SHAPE, "(2, -3)", "negative");
  EXPECT_FAILS(make_empty({int64_t{1} << 32, int64_t{1} << 32}), DEVMAT_ERROR_SHAPE, "overflows");
  EXPECT_FAILS(make_empty({int64_t{1} << 61}), DEVMAT_ERROR_SHAPE, "overflows");
  EXPECT_FAILS(make_empty({0, INT64_MAX, INT64_MAX}), DEVMAT_ERROR_SHAPE, "overflows");
  EXPECT_FAILS(make_empty(Shape(9, 1)), DEVMAT_ERROR_SHAPE, "8", "9");
  EXPECT_EQ(make_empty(Shape(8, 1)).ndim(), 8);
}

TEST_P(Creation, BadArgumentsLeaveANullResult) {
  const int64_t shape[] = {2};
  const devmat_device on = device().handle();
  auto* out = reinterpret_cast<devmat_tensor*>(1);
  EXPECT_STATUS(devmat_tensor_zeros(shape, 1, 77, on, nullptr, &out), DEVMAT_ERROR_INVALID_ARGUMENT,
                "tensor_zeros: 77 is not a dtype");
  EXPECT_EQ(out, nullptr);
  EXPECT_STATUS(devmat_tensor_ones(nullptr, 1, DEVMAT_INT8, on, nullptr, &out), DEVMAT_ERROR_INVALID_ARGUMENT,
                "shape is NULL");
  EXPECT_STATUS(devmat_tensor_empty(shape, -1, DEVMAT_INT8, on, nullptr, &out), DEVMAT_ERROR_SHAPE, "-1");
  EXPECT_STATUS(devmat_tensor_empty(shape, 1, DEVMAT_INT8, on, nullptr, nullptr), DEVMAT_ERROR_INVALID_ARGUMENT,
                "out is NULL");
  EXPECT_STATUS(devmat_tensor_to(nullptr, on, nullptr, &out), DEVMAT_ERROR_INVALID_ARGUMENT, "t is NULL");
  EXPECT_EQ(devmat_tensor_device(nullptr), DEVMAT_DEVICE_INVALID);
}

DEVMAT_SUITE(Wrap);

void count_release(void* count) { ++*static_cast<int*>(count); }

TEST_P(Wrap, UsesTheCallersMemoryAndStrides) {
  const Tensor owner = iota({6});
  auto* last = static_cast<float*>(owner.access(Access::write)) + 5;
  const Tensor t = wrap(last, {2, 3}, DType::float32, device(), {{-1, -2}, false, nullptr});
  EXPECT_EQ(t.data(), last);
  EXPECT_EQ(values_of(t), (Values{5, 3, 1, 4, 2, 0}));
  t.select(0, 0).fill(9);
  EXPECT_EQ(values_of(owner), (Values{0, 9, 2, 9, 4, 9}));
}

TEST_P(Wrap, ReleaseRunsOnceAfterTheLastViewAndItsWork) {
  const Tensor owner = iota({4});
  const Stream stream(device());
  const int64_t shape[] = {4};
  int releases = 0;
  Tensor view = Tensor::from_call(devmat_tensor_wrap, owner.access(Access::read, stream), shape, nullptr, 1,
                                  DEVMAT_FLOAT32, device().handle(), 0U, count_release, &releases, stream.handle())
                    .slice(0, 1, 3);
  const Tensor copy = view.clone(stream);
  EXPECT_EQ(releases, 0);
  view = Tensor();
  stream.synchronize();
  EXPECT_EQ(releases, 1);
  EXPECT_EQ(values_of(copy), (Values{1, 2}));
  device().synchronize();
  EXPECT_EQ(releases, 1);
}

TEST_P(Wrap, ARefusedCallNeverReleases) {
  const Tensor owner = iota({4});
  int releases = 0;
  const auto try_wrap = [&](void* data, int64_t stride, uint32_t flags) {
    const int64_t size = 4;
    return Tensor::from_call(devmat_tensor_wrap, data, &size, &stride, 1, DEVMAT_FLOAT32, device().handle(), flags,
                             count_release, &releases, nullptr);
  };
  EXPECT_FAILS(try_wrap(nullptr, 1, 0), DEVMAT_ERROR_INVALID_ARGUMENT, "data is NULL");
  EXPECT_FAILS(try_wrap(static_cast<char*>(owner.data()) + 1, 1, 0), DEVMAT_ERROR_INVALID_ARGUMENT, "aligned");
  EXPECT_FAILS(try_wrap(owner.data(), 1, 8), DEVMAT_ERROR_INVALID_ARGUMENT, "0x8");
  for (const int64_t stride : {INT64_MAX, INT64_MIN, -(int64_t{1} << 55)}) {
    EXPECT_FAILS(try_wrap(owner.data(), stride, 0), DEVMAT_ERROR_SHAPE, "address space");
  }
  if (device().is_gpu()) {
    float host[4] = {};
    EXPECT_FAILS(try_wrap(host, 1, 0), DEVMAT_ERROR_DEVICE_MISMATCH, "not memory of " + device().str());
  }
  EXPECT_EQ(releases, 0);
}

TEST_P(Wrap, ReadOnlyMemoryAndItsViewsRefuseWrites) {
  const Tensor owner = iota({2, 2});
  const Tensor t = wrap(owner.access(Access::read), {2, 2}, DType::float32, device(), {{}, true, nullptr});
  EXPECT_FAILS(t.transpose().fill(1), DEVMAT_ERROR_INVALID_ARGUMENT, "read-only");
  EXPECT_FAILS(t.copy_from(owner), DEVMAT_ERROR_INVALID_ARGUMENT, "read-only");
  EXPECT_FAILS(gemm(1, owner, owner, 0, t), DEVMAT_ERROR_INVALID_ARGUMENT, "c is read-only");
  EXPECT_FAILS(t.access(Access::write), DEVMAT_ERROR_INVALID_ARGUMENT, "read-only");
  EXPECT_FALSE(t.clone().is_read_only());
  EXPECT_EQ(values_of(t), (Values{0, 1, 2, 3}));
}

DEVMAT_SUITE(View);

TEST_P(View, TransposeAndPermuteShareMemory) {
  const Tensor t = iota({2, 1, 3});
  const Tensor turned = t.permute({-1, 0, 1});
  EXPECT_EQ(turned.shape(), (Shape{3, 2, 1}));
  EXPECT_EQ(turned.data(), t.data());
  EXPECT_EQ(values_of(turned), (Values{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(t.transpose(0, -1).strides(), (Shape{1, 3, 3}));
  EXPECT_FAILS(t.transpose(0, 3), DEVMAT_ERROR_INDEX, "axis 3", "(2, 1, 3)");
  EXPECT_FAILS(t.permute({0, 0, 1}), DEVMAT_ERROR_SHAPE, "(0, 0, 1)");
  EXPECT_FAILS(t.permute({0, 1}), DEVMAT_ERROR_SHAPE, "(0, 1)");
}

TEST_P(View, SlicesFollowPython) {
  const Tensor t = iota({6});
  EXPECT_EQ(values_of(t.slice(0, 1, 5, 2)), (Values{1, 3}));
  EXPECT_EQ(values_of(t.slice(0, -2, 100)), (Values{4, 5}));
  EXPECT_EQ(values_of(t.slice(0, INT64_MAX, INT64_MIN, -1)), (Values{5, 4, 3, 2, 1, 0}));
  EXPECT_EQ(values_of(t.slice(0, 4, 0, -3)), (Values{4, 1}));
  EXPECT_EQ(values_of(t.slice(0, INT64_MIN, INT64_MAX, INT64_MAX)), Values{0});
  EXPECT_EQ(values_of(t.slice(0, INT64_MAX, INT64_MIN, INT64_MIN)), Values{5});
  EXPECT_EQ(t.slice(0, 4, 2).shape(), Shape{0});
  EXPECT_EQ(t.slice(0, 2, 4, -1).shape(), Shape{0});
  EXPECT_FAILS(t.slice(0, 0, 1, 0), DEVMAT_ERROR_INVALID_ARGUMENT, "step is 0");
}

TEST_P(View, SelectDropsAnAxis) {
  const Tensor t = iota({2, 3});
  EXPECT_EQ(values_of(t.select(1, -1)), (Values{2, 5}));
  EXPECT_EQ(t.select(0, 1).select(0, 0).shape(), Shape{});
  EXPECT_FAILS(t.select(1, 3), DEVMAT_ERROR_INDEX, "index 3", "size 3");
  EXPECT_FAILS(t.select(1, -4), DEVMAT_ERROR_INDEX, "index -4");
}

TEST_P(View, BroadcastRepeatsWithoutCopying) {
  const Tensor t = iota({2, 1}).broadcast({2, 2, 2});
  EXPECT_EQ(t.strides(), (Shape{0, 1, 0}));
  EXPECT_EQ(values_of(t), (Values{0, 0, 1, 1, 0, 0, 1, 1}));
  EXPECT_FAILS(t.fill(1), DEVMAT_ERROR_INVALID_ARGUMENT, "overlap");
  EXPECT_FAILS(t.broadcast({2, 2}), DEVMAT_ERROR_SHAPE, "(2, 2, 2)", "(2, 2)");
}

TEST_P(View, ReshapeIsAViewOrSaysWhyNot) {
  const Tensor t = iota({4, 6});
  EXPECT_EQ(t.reshape({2, -1, 3}).shape(), (Shape{2, 4, 3}));
  EXPECT_EQ(t.slice(1, 0, 4).reshape({2, 2, 2, 1, 2}).strides()[1], 6);
  EXPECT_EQ(t.slice(1, 0, 6, 2).reshape({12}).strides(), Shape{2});
  EXPECT_FAILS(t.transpose().reshape({24}), DEVMAT_ERROR_UNSUPPORTED, "devmat_tensor_contiguous");
  EXPECT_FAILS(t.reshape({5, -1}), DEVMAT_ERROR_SHAPE, "(5, -1)", "24");
  EXPECT_FAILS(t.reshape({-1, -1}), DEVMAT_ERROR_SHAPE, "only one");
  EXPECT_FAILS(iota({0}).reshape({0, -1}), DEVMAT_ERROR_SHAPE, "ambiguous");
}

TEST_P(View, AReshapeThatSucceedsKeepsRowMajorOrder) {
  const Shape shapes[] = {{24}, {2, 12}, {4, 6}, {6, 4}, {2, 3, 4}, {2, 2, 6}, {1, 8, 1, 3}, {2, 2, 3, 2}};
  int views = 0;
  for (int round = 0; round < 200; ++round) {
    const Tensor t = scrambled(iota(shapes[draw(0, 7)]));
    const Shape& shape = shapes[draw(0, 7)];
    devmat_tensor* view = nullptr;
    if (devmat_tensor_reshape(t.handle(), shape.data(), static_cast<int32_t>(shape.size()), &view) != DEVMAT_OK)
      continue;
    ASSERT_EQ(values_of(Tensor::adopt(view)), values_of(t));
    views += t.is_contiguous() ? 0 : 1;
  }
  EXPECT_GT(views, 20);
}

}  // namespace
}  // namespace devmat::test
