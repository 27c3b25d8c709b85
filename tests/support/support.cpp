#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace devmat::test {
namespace {

// A 16-bit float format, worked from its definition so that it shares nothing with the library's.
struct HalfFormat {
  int fraction_bits;

  int top_exponent() const { return (1 << (15 - fraction_bits)) - 1; }
  int least_power() const { return 1 - top_exponent() / 2 - fraction_bits; }

  double decode(uint16_t bits) const {
    const int exponent = (bits & 0x7FFF) >> fraction_bits;
    const int fraction = bits & ((1 << fraction_bits) - 1);
    double magnitude = std::ldexp(fraction, least_power());
    if (exponent > 0) magnitude = std::ldexp(fraction + (1 << fraction_bits), least_power() + exponent - 1);
    if (exponent == top_exponent()) magnitude = fraction == 0 ? INFINITY : NAN;
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
  }

  uint16_t encode(double value) const {
    const double infinity = top_exponent() << fraction_bits;
    double bits = std::isnan(value) ? 0x7FFF : std::isinf(value) ? infinity : 0;
    if (std::isfinite(value) && value != 0) {
      const int power = std::max(std::ilogb(value) - fraction_bits, least_power());
      const double steps = std::nearbyint(std::ldexp(std::fabs(value), -power));
      bits = std::min(infinity, std::ldexp(power - least_power(), fraction_bits) + steps);
    }
    return static_cast<uint16_t>(static_cast<int>(bits) | (std::signbit(value) ? 0x8000 : 0));
  }
};

template <class T>
struct Plain {
  static T encode(double value) { return static_cast<T>(value); }
  static double decode(T value) { return static_cast<double>(value); }
};

struct Truth {
  static uint8_t encode(double value) { return value != 0 ? 1 : 0; }
  static double decode(uint8_t value) { return value != 0 ? 1 : 0; }
};

template <class F>
auto with_format(DType dtype, F f) {
  switch (dtype) {
    case DType::float32: return f(Plain<float>());
    case DType::float64: return f(Plain<double>());
    case DType::float16: return f(HalfFormat{10});
    case DType::bfloat16: return f(HalfFormat{7});
    case DType::int8: return f(Plain<int8_t>());
    case DType::int16: return f(Plain<int16_t>());
    case DType::int32: return f(Plain<int32_t>());
    case DType::int64: return f(Plain<int64_t>());
    case DType::uint8: return f(Plain<uint8_t>());
    case DType::uint16: return f(Plain<uint16_t>());
    case DType::uint32: return f(Plain<uint32_t>());
    case DType::uint64: return f(Plain<uint64_t>());
    default: return f(Truth());
  }
}

}  // namespace

std::vector<Device> all_devices() {
  std::vector<Device> devices = try_all_gpus();
  if (devices[0].is_gpu()) devices.insert(devices.begin(), cpu());
  return devices;
}

std::string device_name(const testing::TestParamInfo<Device>& info) {
  return info.param.is_gpu() ? "gpu" + std::to_string(info.param.index()) : "cpu";
}

Device DeviceTest::other_device() {
  for (const Device candidate : try_all_gpus()) {
    if (candidate != device()) return candidate;
  }
  return cpu();
}

Tensor DeviceTest::make(const Values& values, const Shape& shape, DType dtype) {
  return make_on(device(), values, shape, dtype);
}

Tensor DeviceTest::iota(const Shape& shape, DType dtype) {
  Values values(element_count(shape));
  std::iota(values.begin(), values.end(), 0);
  return make(values, shape, dtype);
}

Values DeviceTest::draw_values(int64_t count) {
  Values values(count);
  for (double& value : values) value = static_cast<double>(draw(-32, 32)) / 16;
  return values;
}

Tensor DeviceTest::scrambled(const Tensor& tensor) {
  const Shape shape = tensor.shape();
  std::vector<int32_t> place(shape.size());
  std::iota(place.begin(), place.end(), 0);
  for (int32_t d = 1; d < tensor.ndim(); ++d) std::swap(place[d], place[draw(0, d)]);
  Shape room(shape.size());
  Shape steps(shape.size());
  for (int32_t d = 0; d < tensor.ndim(); ++d) {
    steps[d] = Shape{1, 1, 1, 1, 2, -1}[draw(0, 5)];
    room[place[d]] = shape[d] * std::abs(steps[d]) + draw(0, 1) * 3;
  }
  Tensor view = ones(room, tensor.dtype(), tensor.device()).permute(place);
  for (int32_t d = 0; d < tensor.ndim(); ++d) {
    const int64_t spare = room[place[d]] - shape[d] * std::abs(steps[d]);
    const int64_t skip = draw(0, spare);
    view = view.slice(d, steps[d] > 0 ? 0 : INT64_MAX, steps[d] > 0 ? INT64_MAX : INT64_MIN, steps[d]);
    view = view.slice(d, skip / std::abs(steps[d]), skip / std::abs(steps[d]) + shape[d]);
  }
  view.copy_from(tensor);
  return view;
}

Tensor make_on(Device device, const Values& values, const Shape& shape, DType dtype) {
  return with_format(dtype, [&](auto format) {
    std::vector<decltype(format.encode(0))> items(values.size());
    for (size_t i = 0; i < items.size(); ++i) items[i] = format.encode(values[i]);
    return from_host(items.data(), items.size() * sizeof(items[0]), shape, dtype, device);
  });
}

Values values_of(const Tensor& tensor, const Stream& stream) {
  return with_format(tensor.dtype(), [&](auto format) {
    std::vector<decltype(format.encode(0))> items(tensor.size());
    tensor.to_host(items.data(), tensor.bytes(), stream);
    Values values(items.size());
    for (size_t i = 0; i < items.size(); ++i) values[i] = format.decode(items[i]);
    return values;
  });
}

int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

double epsilon(DType dtype) {
  return dtype == DType::float64   ? 0x1p-52
         : dtype == DType::float32 ? 0x1p-23
         : dtype == DType::float16 ? 0x1p-10
                                   : 0x1p-7;
}

testing::AssertionResult failed(devmat_status actual, devmat_status status, const std::vector<std::string>& fragments) {
  return fails([&] { check(actual); }, status, fragments);
}

testing::AssertionResult fails(const std::function<void()>& call, devmat_status status,
                               const std::vector<std::string>& fragments) {
  try {
    call();
  } catch (const Error& error) {
    if (error.status() != status) {
      return testing::AssertionFailure() << "got " << devmat_status_name(error.status()) << ", not "
                                         << devmat_status_name(status) << ": " << error.what();
    }
    for (const std::string& fragment : fragments) {
      if (strstr(error.what(), fragment.c_str()) == nullptr) {
        return testing::AssertionFailure() << "no \"" << fragment << "\" in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "it succeeded, instead of " << devmat_status_name(status);
}

testing::AssertionResult all_close(const Values& actual, const Values& expected, double relative, double absolute) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    const double want = expected[i];
    const bool close = std::isnan(want)   ? std::isnan(actual[i])
                       : std::isinf(want) ? actual[i] == want
                                          : std::fabs(actual[i] - want) <= absolute + relative * std::fabs(want);
    if (!close) return testing::AssertionFailure() << "element " << i << " is " << actual[i] << ", not " << want;
  }
  return testing::AssertionSuccess();
}

}  // namespace devmat::test
