#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "devmat/devmat.hpp"

// What tests of the public interface share. None of it calls the code that it helps to check, beyond plain transfers.
namespace devmat::test {

using Values = std::vector<double>;

inline constexpr DType kFloatTypes[] = {DType::float32, DType::float64, DType::float16, DType::bfloat16};
inline constexpr DType kAllTypes[] = {DType::float32, DType::float64, DType::float16, DType::bfloat16, DType::int8,
                                      DType::int16,   DType::int32,   DType::int64,   DType::uint8,    DType::uint16,
                                      DType::uint32,  DType::uint64,  DType::boolean};

// The CPU, then every GPU that works.
std::vector<Device> all_devices();

inline bool is_cuda(Device device) { return device.get_text("platform") == "cuda"; }

// A test that runs once on each device. Name a suite with DEVMAT_SUITE(Name), then write TEST_P(Name, Behaviour).
class DeviceTest : public testing::TestWithParam<Device> {
 protected:
  static Device device() { return GetParam(); }
  // Another device: a second GPU for a GPU if there is one. It is the CPU again only on a machine without GPUs.
  static Device other_device();

  // A tensor on this device; the values are rounded to the dtype.
  static Tensor make(const Values& values, const Shape& shape, DType dtype = DType::float32);
  // 0, 1, 2, ... in row-major order.
  static Tensor iota(const Shape& shape, DType dtype = DType::float32);

  // Seeded, so that a test draws the same numbers on every run and device.
  int64_t draw(int64_t low, int64_t high) { return low + static_cast<int64_t>(random_() % (high - low + 1)); }
  // Multiples of 1/16 in [-2, 2], which every float type holds exactly.
  Values draw_values(int64_t count);
  // The same elements in a random layout: permuted, padded, stepped or reversed.
  Tensor scrambled(const Tensor& tensor);

 private:
  std::mt19937_64 random_{20261225};
};

std::string device_name(const testing::TestParamInfo<Device>& info);

#define DEVMAT_SUITE(Name)                           \
  class Name : public ::devmat::test::DeviceTest {}; \
  INSTANTIATE_TEST_SUITE_P(On, Name, testing::ValuesIn(::devmat::test::all_devices()), ::devmat::test::device_name)

Tensor make_on(Device device, const Values& values, const Shape& shape, DType dtype = DType::float32);
// The elements of a tensor of any dtype, in row-major order.
Values values_of(const Tensor& tensor, const Stream& stream = {});
int64_t element_count(const Shape& shape);
// The distance from 1 to the next value of a float type.
double epsilon(DType dtype);

// Whether `call` throws an Error with this status, whose message has all the fragments.
testing::AssertionResult fails(const std::function<void()>& call, devmat_status status,
                               const std::vector<std::string>& fragments);
// The same for the status that a C call has just returned.
testing::AssertionResult failed(devmat_status actual, devmat_status status, const std::vector<std::string>& fragments);

// EXPECT_FAILS(matmul(a, b), DEVMAT_ERROR_SHAPE, "(2, 3)", "(4, 5)")
#define EXPECT_FAILS(call, status, ...) EXPECT_TRUE(::devmat::test::fails([&] { (void)(call); }, status, {__VA_ARGS__}))
#define EXPECT_STATUS(call, status, ...) EXPECT_TRUE(::devmat::test::failed(call, status, {__VA_ARGS__}))

// Whether each value is within absolute + relative * |expected|. NaN matches NaN, and an infinity itself.
testing::AssertionResult all_close(const Values& actual, const Values& expected, double relative, double absolute = 0);

}  // namespace devmat::test
