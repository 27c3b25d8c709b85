// Takes one card through NCCL. The public interface never does, since a group of one rank has nothing to send.
#include <cstdio>
#include <stdexcept>

#include "core/collective.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "runtime/registry.hpp"

namespace {

using namespace devmat;

constexpr int kSkipped = 77;
constexpr int64_t kElements = 1 << 20;

template <class T>
void expect_all(const Tensor& tensor, T expected, const char* what) {
  std::vector<T> values(kElements);
  ops::to_host(tensor, values.data(), values.size() * sizeof(T), nullptr);
  if (values != std::vector<T>(kElements, expected)) throw std::runtime_error(std::string(what) + " changed the data");
}

}  // namespace

int main() try {
  const Device device = runtime::try_gpu(0);
  if (!device.is_gpu()) throw std::runtime_error(runtime::gpu_diagnosis());
  Backend* const card = &runtime::backend(device);
  Stream* const stream = &card->default_stream();
  CollectiveLibrary* const nccl = runtime::collective_library({&device, 1});
  if (nccl == nullptr) {
    std::printf("%s\nNCCL was not found\n", runtime::gpu_diagnosis().c_str());
    return kSkipped;
  }
  const auto group = nccl->connect({&card, 1}, Ranks{0, 1}, nccl->new_address(), 60);

  const Share numbers{ops::full({kElements}, 1.5, DType::kFloat32, device, stream), stream};
  group->all_reduce({&numbers, 1});
  expect_all(numbers.tensor, 1.5F, "a sum over one rank");

  const Share bytes{ops::full({kElements}, 7, DType::kUInt8, device, stream), stream};
  group->broadcast({&bytes, 1}, 0);
  expect_all(bytes.tensor, uint8_t{7}, "a broadcast to one rank");

  std::printf("a sum and a broadcast on NCCL %d\n", nccl->version());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
