// Times devmat on vulkan:0: products beside cuBLAS's on cuda:0, if that is there, and other kernels beside a copy.
#include <algorithm>
#include <cstdio>
#include <optional>
#include <string_view>

#include "../timing.hpp"

namespace {

using namespace devmat;

bench::Call product_on(const bench::Setup& setup, int64_t m, int64_t n, DType dtype) {
  const Tensor a = normal(0, 1, 1, {m, n}, dtype, setup.device, setup.stream);
  const Tensor b = normal(0, 1, 2, {n, n}, dtype, setup.device, setup.stream).transpose();
  const Tensor c = empty({m, n}, dtype, setup.device, setup.stream);
  return [=] { gemm(1, a, b, 0, c, setup.stream); };
}

void compare_with_cuda(const bench::Setup& setup) {
  std::optional<bench::Setup> cuda;
  const std::vector<Device> all = list_devices();
  if (const Device first("cuda:0"); std::count(all.begin(), all.end(), first) > 0) {
    cuda = {first, Stream(first), setup.small};
    std::printf("The peer is %s, with %s\n", first.get_text("name").c_str(), first.get_text("gemm").c_str());
  }
  std::printf("\n%-8s %5s %5s %15s %15s %7s\n", "product", "m", "n, k", "Vulkan TFLOP/s", "CUDA TFLOP/s", "ratio");
  const int64_t large = setup.small ? 32 : 4096;
  for (const auto& [dtype, target] : {std::pair(DType::float32, 0.6), {DType::float16, 0.5}}) {
    for (const auto& [m, n] : {std::pair(large / 4, large / 4), {large, large}, {1, large}}) {
      const bench::Call ours = product_on(setup, m, n, dtype);
      const auto [time, peer] = bench::compare(setup, bench::Clock::kDevice, ours,
                                               cuda ? product_on(*cuda, m, n, dtype) : ours, cuda ? &*cuda : nullptr);
      const double teraflop = 2e-12 * static_cast<double>(m * n * n);
      std::printf("%-8s %5d %5d %15.3f", name(dtype), static_cast<int>(m), static_cast<int>(n), teraflop / time);
      if (cuda) {
        std::printf(" %15.3f %7.3f  %s", teraflop / peer, peer / time,
                    m == large ? bench::verdict(setup, peer / time >= target) : "");
      }
      std::printf("\n");
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const bool small = argc == 2 && argv[1] == std::string_view("--small");
  if (argc > 1 && !small) {
    std::fprintf(stderr, "usage: %s [--small]\n", argv[0]);
    return 2;
  }
  const Device device("vulkan:0");
  const bench::Setup setup{device, Stream(device), small};
  std::printf("%s, %s, %s%s\n", device.get_text("name").c_str(), device.get_text("type").c_str(),
              device.get_text("gemm").c_str(), small ? " (small sizes: the figures mean nothing)" : "");
  compare_with_cuda(setup);
  // A contiguous copy is vkCmdCopyBuffer.
  bench::compare_bandwidth(setup, 0.7, [&](const Tensor& to, const Tensor& from) -> bench::Call {
    return [=] { to.copy_from(from, setup.stream); };
  });
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
