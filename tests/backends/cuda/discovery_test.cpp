// Finding cards and libraries, and saying why there are none.
#include <unistd.h>

#include <filesystem>
#include <optional>

#include "backends/cuda/machine.hpp"

namespace devmat::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> card_names() {
  std::vector<std::string> names;
  for (const Device device : try_all_gpus()) names.push_back(device.is_gpu() ? device.get_text("name") : "cpu");
  return names;
}

void expect_a_product_on(Device device) {
  EXPECT_THAT(values_of(matmul(ones_on(device, {2, 3}), ones_on(device, {3, 2}))), Each(3));
}

void expect_no_gpu_because(const std::vector<std::string>& fragments) {
  EXPECT_EQ(try_gpu(0), cpu());
  EXPECT_THAT(try_all_gpus(), ElementsAre(cpu()));
  EXPECT_EQ(best_device(), cpu());
  EXPECT_EQ(num_gpus(), 0);
  for (const std::string& fragment : fragments) {
    EXPECT_THAT(gpu_diagnosis(), HasSubstr(fragment));
    EXPECT_FAILS(ones_on(gpu(0), {1}), DEVMAT_ERROR_NO_DEVICE, fragment);
  }
  expect_a_product_on(cpu());
}

// A folder of links, which goes with the test. A child process finds its parent's.
class Links {
 public:
  Links() : owner_(getenv("DEVMAT_TEST_BODY") == nullptr) {
    folder_ = fs::temp_directory_path() / ("devmat-links-" + std::to_string(owner_ ? getpid() : getppid()));
  }
  ~Links() {
    std::error_code ignored;
    if (owner_) fs::remove_all(folder_, ignored);
  }

  void add(const fs::path& target, const fs::path& name) const {
    if (!owner_) return;
    fs::create_directories((folder_ / name).parent_path());
    fs::create_symlink(target, folder_ / name);
  }
  void add_from_double(const std::vector<std::string>& files, const fs::path& subfolder) const {
    for (const std::string& file : files) add(fs::path(CUDA_DOUBLE_FOLDER) / file, subfolder / file);
  }
  std::string operator/(const std::string& name) const { return folder_ / name; }

 private:
  bool owner_;
  fs::path folder_;
};

TEST(Diagnosis, NoDriver) {
  on_machine({"HIDE=libcuda.so"}, [] {
    EXPECT_EQ(num_gpus(), 0);
    expect_no_gpu_because({"No NVIDIA driver", "libcuda.so.1"});
  });
}

TEST(Diagnosis, TheToolkitsStub) {
  if (!fs::exists(REAL_DRIVER_STUB)) GTEST_SKIP() << "this toolkit has no stub driver";
  const Links links;
  links.add(REAL_DRIVER_STUB, "stubs/libcuda.so.1");
  on_machine({"LD_LIBRARY_PATH=" + links / "stubs"}, [&] {
    EXPECT_EQ(num_gpus(), 0);
    expect_no_gpu_because({"toolkit's stub", links / "stubs"});
  });
}

TEST(Diagnosis, ADriverThatIsTooOld) {
  on_machine({"DRIVER_VERSION=11080"}, [] {
    EXPECT_EQ(num_gpus(), 0);
    expect_no_gpu_because({"too old", "CUDA 11.8", "Install driver"});
  });
  if (CUDA_VERSION >= 13000)
    on_machine({"DRIVER_VERSION=12040"}, [] { expect_no_gpu_because({"built with CUDA 12"}); });
}

TEST(Diagnosis, ACardThatIsTooOld) {
  on_machine({"CAPABILITY=35"}, [] {
    EXPECT_EQ(num_gpus(), 0);
    expect_no_gpu_because({"too old", "compute capability is 3.5", "newer card"});
  });
  if (CUDA_VERSION < 13000) return;
  on_machine({"CAPABILITY=70"}, [] {
    expect_no_gpu_because({"too old", "CUDA 12", "DEVMAT_CUDA_ARCHITECTURES empty or including 70"});
  });
}

TEST(Diagnosis, EachFailureToStartHasItsOwnAdvice) {
  const std::pair<const char*, const char*> cases[] = {{"GPUS=0", "none is fitted"},
                                                       {"CUDA_VISIBLE_DEVICES=", "CUDA_VISIBLE_DEVICES is \"\""},
                                                       {"CUDA_VISIBLE_DEVICES=0,0", "once"},
                                                       {"INIT_ERROR=3", "forked"},
                                                       {"INIT_ERROR=34", "stub"},
                                                       {"INIT_ERROR=802", "fabricmanager"},
                                                       {"INIT_ERROR=803", "Restart"},
                                                       {"INIT_ERROR=804", "forward-compatibility"},
                                                       {"INIT_ERROR=805", "MPS daemon"},
                                                       {"INIT_ERROR=999", "kernel's log"},
                                                       {"INIT_ERROR=997", "997"},
                                                       {"RETAIN_ERROR=46", "exclusive"},
                                                       {"RETAIN_ERROR=2", "no room"},
                                                       {"MODULE_ERROR=209", "DEVMAT_CUDA_ARCHITECTURES"},
                                                       {"MODULE_ERROR=222", "Update the driver"}};
  for (const auto& one : cases) {
    on_machine({one.first}, [&] {
      expect_no_gpu_because({one.second});
      EXPECT_EQ(alive("context"), 0);
    });
  }
}

TEST(Discovery, AMissingIndexFallsBackOrSaysHowManyThereAre) {
  on_machine({"GPUS=2"}, [] {
    EXPECT_EQ(try_gpu(1), gpu(1));
    for (const int index : {-1, 2, 10}) EXPECT_EQ(try_gpu(index), cpu());
    EXPECT_FAILS(ones_on(gpu(10), {1}), DEVMAT_ERROR_NO_DEVICE, "gpu:10", "2 GPUs");
    EXPECT_EQ(alive("context"), 1) << "a card that was not asked for was started";
  });
}

TEST(Discovery, BrokenCardsAreLeftOut) {
  for (const char* broken : {"RETAIN_ERROR=0,46,0", "MODULE_ERROR=0,209,0", "CAPABILITY=80,35,80"}) {
    on_machine({"GPUS=3", broken}, [] {
      EXPECT_EQ(try_gpu(1), cpu());
      EXPECT_THAT(try_all_gpus(), ElementsAre(gpu(0), gpu(2)));
      EXPECT_EQ(num_gpus(), 2);
      EXPECT_THAT(gpu_diagnosis(), HasSubstr("gpu:2 (test double 2) works"));
      expect_a_product_on(gpu(2));
    });
  }
}

TEST(Discovery, ABusyCardCanRecover) {
  on_machine({"GPUS=1"}, [] {
    {
      const cuda_double::Setting busy("RETAIN_ERROR", "46");
      EXPECT_EQ(try_gpu(0), cpu());
    }
    EXPECT_EQ(try_gpu(0), gpu(0));
    EXPECT_EQ(num_gpus(), 1);
  });
}

TEST(Discovery, VisibleDevicesFilterAndReorder) {
  const std::pair<std::string, std::vector<int>> cases[] = {{"1,0", {1, 0}},
                                                            {"2", {2}},
                                                            {"2,7,0", {2}},
                                                            {"0,-1,1", {0}},
                                                            {"GPU-d2,GPU-d0e1f2", {2, 0}},
                                                            {"1,GPU-d2", {1, 2}},
                                                            {"GPU-d", {}},
                                                            {"", {}},
                                                            {"none", {}},
                                                            {"GPU-d1e2f304-1526-3748-596a-7b8c9daebfd0", {1}}};
  for (const auto& one : cases) {
    on_machine({"GPUS=3", "MEMORY_MIB=100,200,300", "CUDA_VISIBLE_DEVICES=" + one.first}, [&] {
      const std::vector<int>& cards = one.second;
      EXPECT_EQ(num_gpus(), cards.size());
      for (int i = 0; i < std::ssize(cards); ++i) {
        EXPECT_EQ(gpu(i).get_text("name"), "test double " + std::to_string(cards[i]));
        for (const char* key : {"total_memory", "free_memory"})
          EXPECT_EQ(gpu(i).get_int(key), (cards[i] + 1) * 100 << 20);
      }
      EXPECT_EQ(try_gpu(static_cast<int>(cards.size())), cpu());
    });
  }
  on_machine({"CUDA_DEVICE_ORDER=PCI_BUS_ID"},
             [] { EXPECT_THAT(card_names(), ElementsAre("test double 1", "test double 0")); });
}

TEST(Discovery, TheBestDeviceHasTheMostFreeMemory) {
  on_machine({"GPUS=4", "MEMORY_MIB=900,400,300,800", "USED_MIB=700,0", "RETAIN_ERROR=0,0,0,46"}, [] {
    EXPECT_EQ(best_device(100 << 20), gpu(1));
    EXPECT_EQ(best_device(500 << 20), cpu());
  });
}

TEST(Nvml, ReadingsFollowTheCardAndNotItsIndex) {
  if (!has_nvml()) GTEST_SKIP() << "the double was built without nvml.h";
  on_machine({"GPUS=4", "USED_MIB=0,0,64,0", "CUDA_VISIBLE_DEVICES=2,0"}, [] {
    EXPECT_EQ(gpu(0).get_int("temperature"), 42);
    EXPECT_EQ(gpu(1).get_int("temperature"), 40);
    EXPECT_EQ(gpu(0).get_int("power_milliwatts"), 62000);
    EXPECT_EQ(gpu(0).get_int("power_limit_milliwatts"), 302000);
    EXPECT_EQ(gpu(0).get_int("utilization"), 12);
    EXPECT_EQ(gpu(0).get_text("uuid"), "GPU-d2e3f405-1627-3849-5a6b-7c8d9eafc0d1");
    EXPECT_EQ(alive("context"), 0) << "a reading cost a context";
    const std::vector<Process> processes = gpu(0).processes();
    ASSERT_EQ(processes.size(), 1);
    EXPECT_EQ(processes[0].pid, 4242);
    EXPECT_EQ(processes[0].bytes, 64 << 20);
    EXPECT_TRUE(gpu(1).processes().empty());
  });
}

// Drivers 535.43 to 535.86 write longer records than their header declares for the newest call.
TEST(Nvml, ProcessesAreRightWhateverTheDriversRecord) {
  if (!has_nvml()) GTEST_SKIP() << "the double was built without nvml.h";
  on_machine({"USED_MIB=64", "NVML_LONG_RECORDS=1"}, [] {
    const Tensor x = ones_on(gpu(0), {4});
    const std::vector<Process> processes = gpu(0).processes();
    ASSERT_EQ(processes.size(), 2);
    EXPECT_EQ(processes[1].pid, getpid());
  });
}

TEST(Nvml, CardsWorkWithoutIt) {
  for (const char* trouble :
       {"HIDE=libnvidia-ml", "NVML_INIT_ERROR=18", "NVML_HANDLE_ERROR=4", "NVML_READING_ERROR=3"}) {
    on_machine({trouble}, [] {
      EXPECT_EQ(num_gpus(), 2);
      EXPECT_EQ(gpu(0).get_int("free_memory"), int64_t{4096} << 20);
      EXPECT_FAILS(gpu(0).get_int("temperature"), DEVMAT_ERROR_UNSUPPORTED, "temperature");
      EXPECT_FAILS(gpu(0).processes(), DEVMAT_ERROR_UNSUPPORTED, "NVML");
      expect_a_product_on(gpu(1));
    });
  }
}

TEST(Nvml, OnlyCudaCanCountPartitionedCards) {
  on_machine({"MIG=1"}, [] {
    EXPECT_EQ(num_gpus(), 2);
    EXPECT_EQ(counted("cuInit"), 1);
  });
}

TEST(Fork, CountingLeavesTheGpusToTheChild) {
  if (!has_nvml()) GTEST_SKIP() << "the double was built without nvml.h";
  for (const char* visible : {"GPUS=2", "CUDA_VISIBLE_DEVICES=1,0", "CUDA_VISIBLE_DEVICES=GPU-d1,GPU-d0"}) {
    on_machine({visible}, [] {
      EXPECT_EQ(num_gpus(), 2);
      in_forked_child([] {
        expect_a_product_on(gpu(1));
        EXPECT_GT(gpu(1).get_int("temperature"), 0);
      });
      expect_a_product_on(gpu(0));
    });
  }
}

TEST(Fork, WithoutNvmlTheChildIsToldWhy) {
  on_machine({"HIDE=libnvidia-ml"}, [] {
    EXPECT_EQ(num_gpus(), 2);
    in_forked_child([] {
      EXPECT_FAILS(ones_on(gpu(0), {1}), DEVMAT_ERROR_DEVICE_LOST, "forked", "spawn");
      EXPECT_EQ(try_gpu(0), cpu());
      EXPECT_EQ(num_gpus(), 0);
    });
  });
}

TEST(Fork, AChildReleasesWhatItInheritedWithoutTheDriver) {
  on_machine({}, [] {
    Stream stream(gpu(0));
    Tensor x = matmul(ones_on(gpu(0), {4, 4}), ones_on(gpu(0), {4, 4}), stream);
    Tensor pinned = empty_pinned({4, 4}, DType::float32, gpu(0));
    pinned.copy_from(x, stream);
    std::optional<Event> event = stream.record();
    std::optional<Graph> graph(std::in_place, stream, [&] { x.fill(1, stream); });
    in_forked_child([&] {
      reset_counts();
      EXPECT_FAILS(values_of(x), DEVMAT_ERROR_DEVICE_LOST, "forked");
      EXPECT_FAILS(stream.synchronize(), DEVMAT_ERROR_DEVICE_LOST, "forked");
      EXPECT_FAILS(event->query(), DEVMAT_ERROR_DEVICE_LOST, "forked");
      EXPECT_FAILS(graph->replay(), DEVMAT_ERROR_DEVICE_LOST, "forked");
      EXPECT_FAILS(gpu(1).get_text("name"), DEVMAT_ERROR_DEVICE_LOST, "forked");
      x = pinned = {};
      stream = {};
      event.reset();
      graph.reset();
      devmat_device_empty_cache(gpu(0).handle());
      EXPECT_EQ(counted("cu*"), 0);
      expect_a_product_on(cpu());
    });
    EXPECT_THAT(values_of(pinned), Each(4));
  });
}

TEST(Cublas, WithoutItTheBuiltInKernelMultiplies) {
  on_machine({"HIDE=libcublas"}, [] {
    expect_a_product_on(gpu(0));
    EXPECT_EQ(counted("kernel:gem[mv]_*"), 1);
    EXPECT_EQ(gpu(0).get_text("gemm"), "built-in");
    EXPECT_THAT(gpu_diagnosis(), testing::AllOf(HasSubstr("libcublas.so.12"), HasSubstr("pip install nvidia-cublas")));
  });
}

TEST(Cublas, TheVersionSuitsTheDriver) {
  on_machine({"DRIVER_VERSION=13090"}, [] { EXPECT_THAT(gpu(0).get_text("gemm"), HasSubstr("cuBLAS 13")); });
  on_machine({"HIDE=.so.13"}, [] {
    EXPECT_THAT(gpu(0).get_text("gemm"), HasSubstr("cuBLAS 12"));
    expect_a_product_on(gpu(0));
    EXPECT_EQ(counted("products"), 1);
  });
  if (CUDA_VERSION < 13000) on_machine({}, [] { EXPECT_THAT(gpu(0).get_text("gemm"), HasSubstr("cuBLAS 12")); });
}

const std::string kMajor = std::to_string(CUDA_VERSION / 1000);
const std::string kWheelFolder =
    std::string("lib/python3.12/site-packages/nvidia/") + (kMajor == "12" ? "cublas" : "cu13") + "/lib";

TEST(Cublas, IsFoundInAnEnvironmentThatWasNotActivated) {
  const Links links;
  links.add_from_double({"libcuda.so.1", "libcuda_double.so"}, "driver");
  links.add_from_double({"libcublas.so." + kMajor, "libcublasLt.so." + kMajor}, "venv [1]/" + kWheelFolder);
  links.add(fs::read_symlink("/proc/self/exe"), "venv [1]/bin/python");
  on_machine(
      {"LD_LIBRARY_PATH=" + links / "driver", "HIDE=^libcublas"},
      [&] { EXPECT_THAT(gpu_diagnosis(), HasSubstr(links / "venv [1]")); }, links / "venv [1]/bin/python");
}

TEST(Cublas, IsFoundOffTheLoadersPath) {
  const std::pair<std::string, std::string> cases[] = {
      {"CUDA_HOME", "lib64"}, {"CONDA_PREFIX", "lib"}, {"VIRTUAL_ENV", kWheelFolder}, {"DEVMAT_CUBLAS", ""}};
  const Links links;
  links.add_from_double({"libcuda.so.1", "libcuda_double.so"}, "driver");
  for (const auto& one : cases) {
    const std::string root = links / one.first;
    links.add_from_double({"libcublas.so." + kMajor, "libcublasLt.so." + kMajor}, fs::path(one.first) / one.second);
    on_machine({"LD_LIBRARY_PATH=" + links / "driver", "HIDE=^libcublas"}, [&] {
      setenv(one.first.c_str(), root.c_str(), 1);
      EXPECT_THAT(gpu_diagnosis(), HasSubstr(root));
    });
  }
}

}  // namespace
}  // namespace devmat::test
