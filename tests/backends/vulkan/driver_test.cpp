// Finding devices, and what happens when the driver fails. Each test starts Vulkan in a child of its own.
#include <dlfcn.h>

#include <csignal>
#include <numeric>

#include "backends/cuda_double/control.hpp"
#include "support/child.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

void set(const std::string& name, const char* value) { setenv(("DEVMAT_TEST_VULKAN_" + name).c_str(), value, 1); }

void* loader() { return dlopen("libvulkan.so.1", RTLD_NOW | RTLD_NOLOAD); }

int64_t counted(const char* what) {
  return reinterpret_cast<int64_t (*)(const char*)>(dlsym(loader(), "test_loader_count"))(what);
}

Tensor ones_on(Device device, const Shape& shape) { return ones(shape, DType::float32, device); }

TEST(Platforms, VulkanIsLoadedOnlyWhenItIsAskedFor) {
  in_forked_child([] {
    unsetenv("DEVMAT_GPU_PLATFORM");
    for (const Device device : try_all_gpus()) EXPECT_EQ(sum(ones_on(device, {3})).item(), 3);
    gpu_diagnosis();
    const Device vulkan("vulkan:0");
    EXPECT_EQ(vulkan.str(), "vulkan:0");
    EXPECT_NE(vulkan, gpu(0));
    EXPECT_EQ(loader(), nullptr);
    EXPECT_EQ(list_devices().front(), cpu());
    EXPECT_EQ(list_devices().back(), vulkan);
    EXPECT_EQ(vulkan.get_text("platform"), "vulkan");
    EXPECT_EQ(vulkan.get_text("type"), "software");
  });
}

TEST(Platforms, TheSettingGivesVulkanTheNameGpu) {
  in_forked_child([] {
    EXPECT_EQ(try_gpu(0), Device("vulkan:0"));
    EXPECT_EQ(gpu(0).str(), "gpu:0");
    EXPECT_EQ(Device("cuda:1").str(), "cuda:1");
    EXPECT_EQ(num_gpus(), 1);
    EXPECT_THAT(gpu_diagnosis(), HasSubstr("software driver"));
    EXPECT_FAILS(ones_on(gpu(3), {1}), DEVMAT_ERROR_NO_DEVICE, "gpu:3", "1 GPU");
    EXPECT_FAILS(Device("vulkan:16777216"), DEVMAT_ERROR_INVALID_ARGUMENT, "16777215");
  });
  in_forked_child([] {
    setenv("DEVMAT_GPU_PLATFORM", "metal", 1);
    EXPECT_EQ(try_gpu(0), cpu());
    EXPECT_FAILS(ones_on(gpu(0), {1}), DEVMAT_ERROR_NO_DEVICE, "DEVMAT_GPU_PLATFORM", "metal");
  });
}

TEST(Platforms, DataCrossesBetweenAnyTwoDevices) {
  if (!cuda_double::present()) GTEST_SKIP() << "needs the CUDA test double";
  in_forked_child([] {
    set("DEVICES", "2");
    const std::vector<Device> devices = {cpu(), Device("cuda:0"), gpu(0), gpu(1)};
    constexpr int64_t kSize = 1'100'000;  // more than one staging chunk
    std::vector<int32_t> values(kSize);
    std::iota(values.begin(), values.end(), 0);
    for (const Device from : devices) {
      for (const Device to : devices) {
        const Stream stream(from);
        const Tensor source = tensor(values, {kSize}, from, stream);
        const Tensor pinned = empty_pinned({kSize}, DType::int32, from);
        pinned.copy_from(source, stream);
        Stream(to).wait(stream.record());
        const Tensor moved[] = {source.clone(to), pinned.clone(to)};
        source.fill(0, stream);
        for (const Tensor& copy : moved) EXPECT_TRUE(copy.to_vector<int32_t>() == values) << from << " to " << to;
      }
    }
    EXPECT_FAILS(ones_on(devices[1], {2}) + ones_on(gpu(0), {2}), DEVMAT_ERROR_DEVICE_MISMATCH, "cuda:0", "gpu:0");
    const Tensor bad = gather_rows(ones_on(gpu(0), {3}), full(7, {1}, DType::int64, gpu(0)));
    EXPECT_FAILS(values_of(bad.to(devices[1])), DEVMAT_ERROR_INDEX, "index 7");
  });
}

TEST(Diagnosis, NamesWhatIsMissing) {
  in_forked_child([] {
    setenv("VK_ICD_FILENAMES", "/no/such/driver.json", 1);
    EXPECT_EQ(num_gpus(), 0);
    EXPECT_THAT(gpu_diagnosis(), HasSubstr("Install the GPU's Vulkan driver"));
  });
  in_forked_child([] {
    set("NO_INT64", "1");
    EXPECT_EQ(try_gpu(0), cpu());
    EXPECT_EQ(gpu(0).get_text("lacks"), "64-bit integers");
    EXPECT_FAILS(ones_on(gpu(0), {1}), DEVMAT_ERROR_NO_DEVICE, "lacks 64-bit integers");
  });
}

TEST(WithoutFloat64, SuchTensorsAreRefusedByName) {
  in_forked_child([] {
    set("NO_FLOAT64", "1");
    EXPECT_EQ(gpu(0).get_text("lacks"), "float64");
    EXPECT_FAILS(ones({2}, DType::float64, gpu(0)), DEVMAT_ERROR_UNSUPPORTED, "gpu:0 has no float64");
    EXPECT_FAILS(ones({2}, DType::float64, cpu()).to(gpu(0)), DEVMAT_ERROR_UNSUPPORTED, "float64");
    EXPECT_FAILS(mean(ones({2}, DType::int32, gpu(0))), DEVMAT_ERROR_UNSUPPORTED, "mean", "float32");
  });
}

TEST(OnlyCuda, HasNativeStreamsProcessListsAndForeignMemory) {
  in_forked_child([] {
    float host[2] = {};
    EXPECT_FAILS(Stream::wrap(gpu(0), host), DEVMAT_ERROR_UNSUPPORTED, "only CUDA has native streams");
    EXPECT_FAILS(gpu(0).processes(), DEVMAT_ERROR_UNSUPPORTED, "NVML");
    EXPECT_FAILS(wrap(host, {2}, DType::float32, gpu(0)), DEVMAT_ERROR_DEVICE_MISMATCH, "Vulkan");
  });
}

TEST(Failures, ALostDeviceIsAStatusAndTheCpuGoesOn) {
  for (const char* code : {"-4", "-2"}) {  // a submission that finds no memory loses accepted work too
    in_forked_child([&] {
      const Tensor x = ones_on(gpu(0), {4});
      set("SUBMIT_ERROR", code);
      EXPECT_FAILS(values_of(x), DEVMAT_ERROR_DEVICE_LOST, "gpu:0", code, "restart");
      set("SUBMIT_ERROR", "0");
      EXPECT_FAILS(x + x, DEVMAT_ERROR_DEVICE_LOST, "gpu:0");
      EXPECT_EQ(try_gpu(0), cpu());
      EXPECT_EQ(sum(ones_on(cpu(), {3})).item(), 3);
    });
  }
}

TEST(Failures, MemoryThatRunsOutLeavesTheDeviceUsable) {
  in_forked_child([] {
    set("MOST_ALLOCATION", "67108864");
    const Tensor x = ones_on(gpu(0), {4});
    EXPECT_FAILS(ones_on(gpu(0), {20 << 20}), DEVMAT_ERROR_OUT_OF_MEMORY, "80.0 MiB", "64.0 MiB", "one allocation");
    set("FULL", "1");
    EXPECT_FAILS(ones_on(gpu(0), {1 << 20}), DEVMAT_ERROR_OUT_OF_MEMORY, "gpu:0", "4.0 MiB");
    EXPECT_FAILS(binary_into(DEVMAT_BINARY_ADD, x, x, x), DEVMAT_ERROR_OUT_OF_MEMORY, "vkCreateComputePipelines");
    set("FULL", "0");
    EXPECT_THAT(values_of(x + x), Each(2));
  });
}

TEST(Failures, AForkedChildIsToldWhy) {
  in_forked_child([] {
    Tensor x = ones_on(gpu(0), {4});
    in_forked_child([&] {
      EXPECT_FAILS(values_of(x), DEVMAT_ERROR_DEVICE_LOST, "forked");
      x = {};
      EXPECT_EQ(sum(ones_on(cpu(), {3})).item(), 3);
    });
    EXPECT_THAT(values_of(x), Each(1));
  });
}

TEST(Structure, SmallCallsShareSubmissionsPipelinesAndAllocations) {
  in_forked_child([] {
    EXPECT_EQ(try_gpu(0), gpu(0));
    EXPECT_EQ(counted("pipelines"), 0);
    std::vector<Tensor> all = {ones_on(gpu(0), {4})};
    for (int i = 0; i < 999; ++i) all.push_back(all.back() + all.front());
    EXPECT_THAT(values_of(all.back()), Each(1000));
    EXPECT_EQ(counted("pipelines"), 2);
    EXPECT_LE(counted("submissions"), 20);
    EXPECT_LE(counted("allocations"), 10);
    all.clear();
    gpu(0).empty_cache();
    EXPECT_EQ(gpu(0).get_int("free_memory"), gpu(0).get_int("total_memory"));
  });
}

TEST(Validation, NoticesADroppedBarrier) {
  const auto round_trip = [] {
    values_of(make_on(gpu(0), {1, 2}, {2}));
    return 0;
  };
  EXPECT_EXIT(exit(round_trip()), testing::ExitedWithCode(0), "");
  EXPECT_EXIT((set("DROP_BARRIERS", "1"), exit(round_trip())), testing::KilledBySignal(SIGABRT), "READ.AFTER.WRITE");
}

}  // namespace
}  // namespace devmat::test
