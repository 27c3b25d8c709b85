// Fails the Nth allocation on the host, on whichever thread makes it, for every N.
#include <atomic>
#include <cstdlib>

#include "cuda_double/control.hpp"
#include "dist/processes.hpp"

namespace {

std::atomic<int64_t> allocations_until_failure{0};

}  // namespace

void* operator new(size_t bytes) {
  const bool counts = allocations_until_failure > 0 && !(cuda_double::present() && cuda_double::is_calling());
  void* memory = counts && --allocations_until_failure == 0 ? nullptr : std::malloc(std::max<size_t>(bytes, 1));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new(size_t bytes, const std::nothrow_t&) noexcept { return std::malloc(std::max<size_t>(bytes, 1)); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace devmat::test {
namespace {

TEST(Group, AnyFailedAllocationGivesAStatusOrTheRightSum) {
  if (try_gpu().is_gpu() && !cuda_double::present()) GTEST_SKIP() << "NVIDIA's libraries do not survive this";
  std::vector<Device> devices = try_all_gpus();
  if (devices.size() > 2) devices.erase(devices.begin() + 2, devices.end());
  const auto count = static_cast<int32_t>(devices.size());
  const Group warm(devices);
  const devmat_device names[] = {devices.front().handle(), devices.back().handle()};
  int failures = 0;
  for (int64_t nth = 1;; ++nth) {
    const std::vector<Tensor> tensors = on_each(warm, 2, {4}, DType::float16);
    devmat_tensor* const handles[] = {tensors.front().handle(), tensors.back().handle()};
    devmat_group* group = nullptr;
    allocations_until_failure = nth;
    devmat_status status = devmat_group_create(names, count, nullptr, &group);
    if (status == DEVMAT_OK) status = devmat_group_all_reduce(group, handles, count, nullptr);
    devmat_group_release(group);
    const bool reached = allocations_until_failure.exchange(0) <= 0;
    for (const Device device : devices) status = std::max(status, devmat_device_synchronize(device.handle()));
    EXPECT_THAT(status, testing::AnyOf(DEVMAT_OK, DEVMAT_ERROR_OUT_OF_MEMORY, DEVMAT_ERROR_COMMUNICATION)) << nth;
    if (status == DEVMAT_OK) {
      EXPECT_THAT(values_of(tensors.back()), testing::Each(2 * count)) << nth;
    }
    failures += status != DEVMAT_OK ? 1 : 0;
    if (!reached) break;
  }
  EXPECT_GT(failures, 5);
}

}  // namespace
}  // namespace devmat::test
