#include <cmath>

#include "support/support.hpp"

// The expected texts are NumPy 2.3's, with "tensor" for "array". tests/clients/cli compares many more with NumPy
// itself.
namespace devmat::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

DEVMAT_SUITE(Print);

// The text as it would be on the CPU.
std::string shown(const Tensor& tensor) {
  std::string text = to_string(tensor);
  if (!tensor.device().is_gpu()) return text;
  EXPECT_THAT(text, EndsWith("device='" + tensor.device().str() + "')"));
  return text.substr(0, text.rfind(',')) + ")";
}

TEST_P(Print, NamesTheDTypeWhereNumPyDoes) {
  EXPECT_EQ(shown(make({1, 2.5}, {2})), "tensor([1. , 2.5], dtype=float32)");
  EXPECT_EQ(shown(make({1, 2.5}, {2}, DType::float64)), "tensor([1. , 2.5])");
  EXPECT_EQ(shown(make({-1, 20}, {2}, DType::int64)), "tensor([-1, 20])");
  EXPECT_EQ(shown(make({-1, 2}, {2}, DType::int8)), "tensor([-1,  2], dtype=int8)");
  EXPECT_EQ(shown(make({1, 1}, {2}, DType::boolean)), "tensor([ True,  True])");
}

TEST_P(Print, ScalarsAndEmptyTensors) {
  EXPECT_EQ(shown(make({3}, {}, DType::float64)), "tensor(3.)");
  EXPECT_EQ(shown(make({1}, {}, DType::boolean)), "tensor(True)");
  EXPECT_EQ(shown(make({}, {0}, DType::float64)), "tensor([], dtype=float64)");
  EXPECT_EQ(shown(make({}, {2, 0}, DType::int64)), "tensor([], shape=(2, 0), dtype=int64)");
}

TEST_P(Print, FloatsGetTheFewestDigitsOfTheirOwnType) {
  EXPECT_EQ(shown(make({0.1, 1.0 / 3}, {2}, DType::float64)), "tensor([0.1       , 0.33333333])");
  EXPECT_EQ(shown(make({0.1, 1.0 / 3}, {2})), "tensor([0.1       , 0.33333334], dtype=float32)");
  EXPECT_EQ(shown(make({0.1, 1.0 / 3}, {2}, DType::float16)), "tensor([0.1   , 0.3333], dtype=float16)");
  EXPECT_EQ(shown(make({0.1, 1.0 / 3}, {2}, DType::bfloat16)), "tensor([0.1  , 0.334], dtype=bfloat16)");
}

TEST_P(Print, AWideRangeUsesExponents) {
  EXPECT_EQ(shown(make({1e-5, -2.5, 0}, {3}, DType::float64)), "tensor([ 1.0e-05, -2.5e+00,  0.0e+00])");
  EXPECT_EQ(shown(make({1, 1e100}, {2}, DType::float64)), "tensor([1.e+000, 1.e+100])");
  EXPECT_EQ(shown(make({NAN, -INFINITY, -0.0}, {3}, DType::float64)), "tensor([ nan, -inf,  -0.])");
}

TEST_P(Print, IntegersAreExact) {
  EXPECT_EQ(shown(tensor<int64_t>({INT64_MIN}, {1}, device())), "tensor([-9223372036854775808])");
  EXPECT_EQ(shown(tensor<uint64_t>({UINT64_MAX}, {1}, device())), "tensor([18446744073709551615], dtype=uint64)");
}

TEST_P(Print, NestsAndWrapsAnyLayout) {
  EXPECT_EQ(shown(scrambled(iota({2, 2, 2}, DType::int64))),
            "tensor([[[0, 1],\n"
            "         [2, 3]],\n"
            "\n"
            "        [[4, 5],\n"
            "         [6, 7]]])");
  EXPECT_EQ(shown(iota({20}, DType::int64)),
            "tensor([ 0,  1,  2,  3,  4,  5,  6,  7,  8,  9, 10, 11, 12, 13, 14, 15,\n"
            "        16, 17, 18, 19])");
}

TEST_P(Print, ALargeTensorIsElidedAndOnlyItsCornersAreFetched) {
  const Tensor large = iota({100, 100}, DType::int64);
  device().reset_statistics();
  EXPECT_EQ(shown(large),
            "tensor([[   0,    1,    2, ...,   97,   98,   99],\n"
            "        [ 100,  101,  102, ...,  197,  198,  199],\n"
            "        [ 200,  201,  202, ...,  297,  298,  299],\n"
            "        ...,\n"
            "        [9700, 9701, 9702, ..., 9797, 9798, 9799],\n"
            "        [9800, 9801, 9802, ..., 9897, 9898, 9899],\n"
            "        [9900, 9901, 9902, ..., 9997, 9998, 9999]]," +
                std::string(device().is_gpu() ? "\n       " : " ") + "shape=(100, 100))");
  if (!device().is_gpu()) return;
  EXPECT_EQ(device().get_int("transfers_out"), 1);
  EXPECT_EQ(device().get_int("bytes_out"), 36 * 8);
}

TEST_P(Print, AHugeViewCostsNoMemory) {
  EXPECT_THAT(shown(make({7}, {1}, DType::int64).broadcast({int64_t{1} << 50})), HasSubstr("[7, 7, 7, ..., 7, 7, 7]"));
}

TEST_P(Print, IsRefusedInStrictModeAndWhileRecording) {
  const Tensor t = iota({2});
  device().set_strict(true);
  EXPECT_FAILS(to_string(t), DEVMAT_ERROR_STATE, "strict mode", "printing");
  device().set_strict(false);
  const Stream stream(device());
  const Graph graph(stream, [&] { EXPECT_FAILS(to_string(t, stream), DEVMAT_ERROR_STATE, "recording"); });
  EXPECT_FAILS(to_string(Tensor()), DEVMAT_ERROR_INVALID_ARGUMENT, "t is NULL");
}

}  // namespace
}  // namespace devmat::test
