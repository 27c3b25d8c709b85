// misuse_test KIND: a wrong program, whose fault happens inside the library. A sanitizer must report it.
#include <string_view>
#include <thread>
#include <vector>

#include "devmat/devmat.h"

namespace {

constexpr int64_t kSize = 64;

devmat_tensor* tensor_over(float* data) {
  devmat_tensor* tensor = nullptr;
  devmat_tensor_wrap(data, &kSize, nullptr, 1, DEVMAT_FLOAT32, devmat_cpu(), 0, nullptr, nullptr, nullptr, &tensor);
  return tensor;
}

void negate(float* data) {
  devmat_tensor* tensor = tensor_over(data);
  devmat_unary_into(DEVMAT_UNARY_NEGATE, tensor, tensor, nullptr);
  devmat_tensor_release(tensor);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view kind = argc == 2 ? argv[1] : "";
  std::vector<float> data(kSize);
  if (kind == "overrun") {
    negate(data.data() + 4);
  } else if (kind == "leak") {
    for (int i = 0; i < 10; ++i) tensor_over(data.data());
  } else if (kind == "misalignment") {
    alignas(int64_t) char bytes[1 + sizeof(int64_t)] = {};
    devmat_device_get_int(devmat_cpu(), "live_bytes", reinterpret_cast<int64_t*>(bytes + 1));
  } else if (kind == "race") {
    negate(data.data());  // starting the library takes locks, which would order the threads
    const std::jthread other(negate, data.data());
    negate(data.data());
  }
  return 0;
}
