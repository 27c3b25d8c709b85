#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include "backend/cpu/gemm/blocking.hpp"
#include "backends/cpu/gemm_check.hpp"
#include "core/error.hpp"
#include "os/affinity.hpp"

namespace devmat::cpu::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// A made-up /proc and /sys.
class SystemFiles : public testing::Test {
 protected:
  SystemFiles() { EXPECT_NE(mkdtemp(root.data()), nullptr); }
  ~SystemFiles() override { std::filesystem::remove_all(root); }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text << '\n';
  }

  void add_cache(char index, const char* level, const char* type, const char* size, const char* shared_by) const {
    const std::string folder = std::string("/sys/devices/system/cpu/cpu0/cache/index") + index;
    write(folder + "/level", level);
    write(folder + "/type", type);
    write(folder + "/size", size);
    write(folder + "/shared_cpu_map", shared_by);
  }

  std::string root = testing::TempDir() + "devmat-XXXXXX";
};

TEST_F(SystemFiles, TheTightestVersion2QuotaOfAnyAncestorCounts) {
  EXPECT_EQ(os::processor_quota(root), 0);
  write("/proc/self/cgroup", "0::/pods/a:b");
  write("/proc/self/mountinfo", "35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate");
  write("/sys/fs/cgroup/pods/a:b/cpu.max", "max 100000");
  EXPECT_EQ(os::processor_quota(root), 0);
  write("/sys/fs/cgroup/pods/a:b/cpu.max", "800000 100000");
  EXPECT_EQ(os::processor_quota(root), 8);
  write("/sys/fs/cgroup/pods/cpu.max", "200000 100000");
  EXPECT_EQ(os::processor_quota(root), 2);
  write("/sys/fs/cgroup/cpu.max", "50000 100000");
  EXPECT_EQ(os::processor_quota(root), 1);
}

TEST_F(SystemFiles, AVersion1QuotaIsFoundInsideAContainer) {
  write("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc");
  write("/proc/self/mountinfo",
        "40 30 0:31 /docker/abc /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
        "41 30 0:32 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro master:1 - cgroup cgroup rw,cpu,cpuacct");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(os::processor_quota(root), 0);
  write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000");
  EXPECT_EQ(os::processor_quota(root), 2);
}

TEST_F(SystemFiles, CachesAreACoresShare) {
  EXPECT_EQ(find_caches(root).level2, Caches{}.level2);
  add_cache('0', "1", "Data", "48K", "00000001,00000001");
  add_cache('1', "1", "Instruction", "32K", "00000001,00000001");
  add_cache('2', "2", "Unified", "4096K", "0000000f,0000000f");
  add_cache('3', "3", "Unified", "32768K", "000000ff,000000ff");
  const Caches caches = find_caches(root);
  EXPECT_EQ(caches.level1, 48 << 10);
  EXPECT_EQ(caches.level2, 1 << 20);
  EXPECT_EQ(caches.threads_per_core, 2);
}

TEST(Isa, CanBeForcedToAnySupportedSetAndNoOther) {
  for (const Isa isa : kAllIsas) {
    if (is_supported(isa)) {
      EXPECT_EQ(choose_isa(to_string(isa)), isa);
      EXPECT_GE(choose_isa(""), isa);
    } else {
      EXPECT_THAT([&] { choose_isa(to_string(isa)); }, ThrowsMessage<Error>(HasSubstr("cannot run")));
    }
  }
  EXPECT_THAT([] { choose_isa("sse9"); }, ThrowsMessage<Error>(testing::ContainsRegex("\"sse9\".*: portable")));
}

#ifdef __x86_64__
TEST(Isa, AgreesWithTheCompilersRuntime) {
  EXPECT_EQ(is_supported(Isa::kAvx2), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
  EXPECT_EQ(is_supported(Isa::kAvx512), __builtin_cpu_supports("avx512vl") != 0);
  EXPECT_EQ(is_supported(Isa::kAvx512Bf16), __builtin_cpu_supports("avx512bf16") != 0);
}
#endif

// Only plans, so the sizes can be far beyond any memory.
TEST(GemmPlan, ScratchStaysUnder32MiBAThreadWhateverTheSizes) {
  std::mt19937_64 random(7);
  const auto side = [&] { return static_cast<int64_t>(std::exp2(static_cast<double>(random() % 2800) / 100)); };
  for (int32_t round = 0; round < 20000; ++round) {
    const DType dtype = kAllDTypes[random() % 4];
    const int32_t size = item_size(dtype);
    const Caches caches = round % 2 == 0 ? Caches{128 << 10, 2 << 20} : Caches{16 << 10, 128 << 10};
    const Context context = {default_context(dtype).kernels, caches, 1 << (random() % 4)};
    const auto layout = [&](int64_t rows, int64_t columns) {
      const Strided choices[] = {
          {nullptr, columns * size, size}, {nullptr, size, rows * size}, {nullptr, 2 * columns * size, 2 * size}};
      return choices[random() % 3];
    };
    const int64_t m = side();
    const int64_t n = side();
    const int64_t k = side();
    Product p = {layout(m, k), layout(k, n), layout(m, n), {}, m, n, k, 1, 0, Activation::kNone, size, nullptr};
    const Method method = choose_method(p, context);
    if (method.transposed) p.transpose();
    Split split = choose_split(p, 1, method, context);
    const int64_t own = choose_blocking(p, method, context, split).scratch_bytes;
    const int64_t parts_of_c = split.depth_parts > 1 ? split.depth_parts * p.m * round_up(p.n, 16) * 8 : 0;
    ASSERT_LE(own + parts_of_c / split.threads, 28 << 20) << m << "x" << n << "x" << k << " " << to_string(dtype);
  }
}

}  // namespace
}  // namespace devmat::cpu::test
