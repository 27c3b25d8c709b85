// Multiplies Fashion-MNIST's images on try_gpu(0), and checks that cuBLAS did it and that the CPU agrees.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <devmat/devmat.hpp>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "cublas_calls.hpp"

namespace {

using namespace devmat;

constexpr int64_t kPixels = 28 * 28;

// The first `count` images of an IDX file, one to a row, on the CPU.
Tensor read_images(const std::string& path, int64_t count) {
  std::ifstream file(path, std::ios::binary);
  std::array<char, 16> header{};
  std::vector<uint8_t> pixels(count * kPixels);
  file.read(header.data(), header.size());
  file.read(reinterpret_cast<char*>(pixels.data()), std::ssize(pixels));
  if (!file || header[2] != 8 || header[3] != 3 || header[11] != 28 || header[15] != 28) {
    throw std::runtime_error(path + " is not an IDX file of " + std::to_string(count) + " or more 28x28 images");
  }
  return from_host(pixels.data(), pixels.size(), {count, kPixels}, DType::uint8, cpu());
}

// No term is negative, so each sum's own size is the scale of its error.
double largest_relative_difference(const Tensor& result, const Tensor& expected) {
  const auto xs = cast(result, DType::float64).to_vector<double>();
  const auto ys = cast(expected, DType::float64).to_vector<double>();
  double largest = 0;
  for (size_t i = 0; i < ys.size(); ++i) {
    if (xs.at(i) == ys[i]) continue;
    const double difference = std::abs(xs[i] - ys[i]) / ys[i];
    if (std::isnan(difference)) return difference;
    largest = std::max(largest, difference);
  }
  return largest;
}

struct Case {
  DType dtype;
  double white;           // the value of a pixel of 255
  double error_per_term;  // the most that one term can move a sum, on both devices together
  double last_rounding;
};

// Whole pixel values make every float64 sum exact. Fractions of 255 fill float32's mantissa, so TF32 would show.
// Fractions of 256 are exact in float16, where two sums may round to neighbours.
constexpr Case kCases[] = {
    {DType::float64, 255, 0, 0}, {DType::float32, 1, 0x1p-23, 0}, {DType::float16, 255.0 / 256, 0x1p-23, 0x1p-10}};

bool check(const char* what, const Tensor& a, const Tensor& b, const Case& kind, Device device) {
  const double bound = kind.error_per_term * static_cast<double>(a.shape()[1]) + kind.last_rounding;
  const int before = cublas_calls().count;
  const Tensor product = matmul(a.to(device), b.to(device));
  const bool through_cublas = product.device() == device && cublas_calls().count > before;
  const double difference = largest_relative_difference(product.to(cpu()), matmul(a, b));
  const bool agrees = difference <= bound;
  std::printf("%-8s %-16s %5ld x %5ld x %5ld  %s  differs from the CPU by %.1e, %s %.1e\n", name(a.dtype()), what,
              a.shape()[0], b.shape()[1], a.shape()[1],
              through_cublas ? cublas_calls().function.c_str() : "NOT THROUGH CUBLAS", difference,
              agrees ? "within" : "BEYOND", bound);
  return through_cublas && agrees;
}

}  // namespace

int main(int argc, char** argv) try {
  const int64_t count = argc == 3 ? std::strtoll(argv[2], nullptr, 10) : 0;
  if (count < 10 || count > 60000) {
    std::fprintf(stderr, "usage: %s IDX_FILE IMAGES    (10 to 60000 of them)\n", argv[0]);
    return 2;
  }
  const Device device = try_gpu(0);
  if (!device.is_gpu()) throw std::runtime_error("try_gpu(0) is the CPU. " + gpu_diagnosis());
  const Tensor pixels = cast(read_images(argv[1], count), DType::float64);

  bool passed = true;
  for (const Case& kind : kCases) {
    const Tensor images = cast(pixels * (kind.white / 255), kind.dtype);
    passed &= check("image by image", images, images.slice(0, 0, count / 10).transpose(), kind, device);
    passed &= check("pixel by pixel", images.transpose(), images, kind, device);
  }
  if (!passed) {
    std::printf("%s\nA product missed cuBLAS, or differs from the CPU's.\n", gpu_diagnosis().c_str());
    return 1;
  }
  std::printf("The products went to %s.\n%ld images on %s through %s agree with the CPU\n", cublas_calls().file.c_str(),
              count, device.get_text("name").c_str(), device.get_text("gemm").c_str());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
