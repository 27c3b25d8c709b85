// Times devmat on gpu:0, beside cuBLAS and the driver. docs/gpu-testing.md gives the method.
#include <cuda.h>

#include <cstdio>
#include <string_view>

#include "timing.hpp"

int main(int argc, char** argv) try {
  const bool small = argc == 2 && argv[1] == std::string_view("--small");
  if (argc > 1 && !small) {
    std::fprintf(stderr, "usage: %s [--small]\n", argv[0]);
    return 2;
  }
  const devmat::Device device = devmat::gpu(0);
  const bench::Setup setup{device, devmat::Stream(device), small};
  std::printf("%s, CUDA %s, %s%s\n", device.get_text("name").c_str(), device.get_text("cuda_version").c_str(),
              device.get_text("gemm").c_str(), small ? " (small sizes: the figures mean nothing)" : "");

  // The raw calls need the context that devmat uses.
  CUcontext context = nullptr;
  bench::check_code(cuStreamGetCtx(static_cast<CUstream>(setup.stream.native()), &context), "cuStreamGetCtx");
  bench::check_code(cuCtxSetCurrent(context), "cuCtxSetCurrent");
  bench::compare_products(setup);
  bench::compare_bandwidth(setup, 0.85, [&](const devmat::Tensor& out, const devmat::Tensor& x) -> bench::Call {
    const auto from = reinterpret_cast<CUdeviceptr>(x.access(devmat::Access::read, setup.stream));
    const auto to = reinterpret_cast<CUdeviceptr>(out.access(devmat::Access::write, setup.stream));
    auto* stream = static_cast<CUstream>(setup.stream.native());
    return
        [=, bytes = x.bytes()] { bench::check_code(cuMemcpyDtoDAsync(to, from, bytes, stream), "cuMemcpyDtoDAsync"); };
  });
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
