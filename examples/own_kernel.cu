// Your own kernel, on your own stream, between two devmat calls on another. There is no event and no wait in this
// program: devmat_tensor_access() puts the kernel in its place.
#include <cuda_runtime.h>
#include <devmat/devmat.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int64_t kSize = 1024;

void check(devmat_status status) {
  if (status == DEVMAT_OK) return;
  std::fprintf(stderr, "%s\n", devmat_last_error());
  std::exit(1);
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

__global__ void square_root(float* values, int64_t count) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] = sqrtf(values[i]);
}

}  // namespace

int main() {
  const devmat_device gpu = devmat_gpu(0);
  const int64_t shape[] = {kSize, kSize};
  devmat_tensor* ones = nullptr;
  devmat_tensor* product = nullptr;
  check(devmat_tensor_ones(shape, 2, DEVMAT_FLOAT32, gpu, nullptr, &ones));
  check(devmat_matmul(ones, ones, nullptr, &product));  // queued on the default stream

  // devmat and the CUDA runtime share the device's primary context, and so its memory and streams.
  cudaStream_t native = nullptr;
  devmat_stream* stream = nullptr;
  check(cudaSetDevice(devmat_device_index(gpu)));
  check(cudaStreamCreateWithFlags(&native, cudaStreamNonBlocking));
  check(devmat_stream_wrap(gpu, native, &stream));

  // `native` now waits for the product, and the next use of the tensor will wait for `native`.
  void* data = nullptr;
  check(devmat_tensor_access(product, DEVMAT_ACCESS_WRITE, stream, &data));
  square_root<<<kSize * kSize / 256, 256, 0, native>>>(static_cast<float*>(data), kSize * kSize);
  check(cudaGetLastError());

  std::vector<float> result(kSize * kSize);
  check(devmat_tensor_to_host(product, result.data(), result.size() * sizeof(float), nullptr));

  devmat_tensor_release(product);
  devmat_tensor_release(ones);
  devmat_stream_release(stream);  // before the stream that it wraps
  check(cudaStreamDestroy(native));

  size_t wrong = 0;
  for (const float value : result) wrong += value != 32 ? 1 : 0;
  std::printf("sqrt(ones @ ones) = %g; %zu of %zu elements differ from 32\n", result[0], wrong, result.size());
  return wrong == 0 ? 0 : 1;
}
