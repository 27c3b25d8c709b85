// Plays each stage of the scenario with its Nth request failed, for every N, each time in a new process. The failed
// call is made again, and the results and what is left over must be those of a run with no failure.
#include <sys/mman.h>

#include <filesystem>

#include "backends/cuda_double/control.hpp"
#include "reliability/faults/injection.hpp"
#include "reliability/faults/scenario.hpp"
#include "support/child.hpp"
#include "support/files.hpp"
#include "support/sanitizers.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

using testing::AnyOf;
using testing::AnyOfArray;
using testing::HasSubstr;

// What the double counts, apart from events: a pool keeps those, and each has a block on the host while it is in use.
constexpr const char* kObjects[] = {"context",           "module",        "stream",     "graph*",   "device_allocation",
                                    "pinned_allocation", "cublas_handle", "cublaslt_*", "nccl_comm"};

struct Report {
  Transcript transcript;
  bool struck = false;
  int64_t host_blocks = 0;
  int64_t open_files = 0;
  std::array<int64_t, std::size(kObjects)> objects{};
};

// Whether the stage got to its end.
bool play(const Stage& stage, const Place& place, Transcript& transcript) {
  try {
    Run run(transcript);
    stage.play(run, place);
    return true;
  } catch (const Run::Failed&) {
    return false;
  }
}

class Sweep : public testing::TestWithParam<Stage> {
 protected:
  using Attempt = std::function<void(int64_t nth, Report& report)>;

  void SetUp() override {
    in_forked_child([&] {
      Transcript transcript;
      test::Run run(transcript);
      train(run, place_);
    });
  }

  Place place_on(Device device, Device other) const {
    return {device.handle(),           other.handle(),          folder_ / "t.npy", folder_ / "t.npz",
            folder_ / "t.safetensors", folder_ / "t.checkpoint"};
  }

  // Runs the attempt in a child, which also takes stock.
  Report report_of(const Attempt& attempt, int64_t nth) const {
    void* const shared = mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    Report& report = *new (shared) Report();
    in_forked_child([&] {
      attempt(nth, report);
      report.open_files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
      report.host_blocks = live_blocks();
      for (size_t i = 0; on_gpus() && i < std::size(kObjects); ++i) report.objects[i] = cuda_double::alive(kObjects[i]);
    });
    const Report copy = report;
    munmap(shared, sizeof(Report));
    return copy;
  }

  bool on_gpus() const { return place_.device != devmat_cpu(); }

  // Leaves only what the library keeps for good.
  void empty_caches() const {
    for (const Device device : {Device(place_.device), Device(place_.other), cpu()}) {
      if (devmat_device_synchronize(device.handle()) != DEVMAT_OK) devmat_device_synchronize(device.handle());
      device.empty_cache();
      EXPECT_EQ(device.get_int("live_bytes"), 0);
      if (device.is_gpu()) {
        EXPECT_EQ(device.get_int("pinned_live_bytes"), 0);
      }
    }
  }

  // Calls check(report, undisturbed) for each N, and returns how many there were.
  int64_t sweep(const Attempt& attempt, const std::function<void(const Report&, const Report&)>& check) {
    const Report undisturbed = report_of(attempt, 0);
    EXPECT_EQ(undisturbed.transcript.status, DEVMAT_OK) << undisturbed.transcript.message.data();
    int64_t requests = 0;
    int64_t failures = 0;
    for (int64_t nth = 1; !HasFailure(); nth += kSampling, ++requests) {
      SCOPED_TRACE(testing::Message() << "failing request " << nth);
      const Report report = report_of(attempt, nth);
      if (!report.struck) break;
      SCOPED_TRACE(report.transcript.message.data());
      check(report, undisturbed);
      failures += report.transcript.failures > 0 ? 1 : 0;
    }
    std::cout << "requests: " << requests << ", of which gave a status: " << failures << "\n";
    return requests;
  }

  int64_t expect_recovery(const Attempt& attempt, const std::vector<devmat_status>& statuses) {
    return sweep(attempt, [&](const Report& report, const Report& undisturbed) {
      EXPECT_LE(report.transcript.failures, 1);
      EXPECT_THAT(report.transcript.status, AnyOf(DEVMAT_OK, AnyOfArray(statuses)));
      EXPECT_EQ(report.transcript.values, undisturbed.transcript.values);
      EXPECT_LE(report.host_blocks - report.transcript.failures,
                undisturbed.host_blocks);  // the thread keeps a message
      EXPECT_EQ(report.open_files, undisturbed.open_files);
      for (size_t i = 0; i < std::size(kObjects); ++i)
        EXPECT_LE(report.objects[i], undisturbed.objects[i]) << kObjects[i];
      for (const std::string& name : folder_.names()) EXPECT_THAT(name, testing::StartsWith("t."));
    });
  }

  Attempt on_the_host(Trouble trouble) const {
    return [this, trouble](int64_t nth, Report& report) {
      {
        const Injection injection(trouble, nth);
        play(GetParam(), place_, report.transcript);
      }
      report.struck = has_struck();
      empty_caches();
    };
  }

  const ScratchFolder folder_;
  Place place_ = place_on(cpu(), cpu());
};

class OnTheCpu : public Sweep {};

class OnGpus : public Sweep {
 protected:
  void SetUp() override {
    if (!cuda_double::present()) GTEST_SKIP() << "needs the CUDA test double";
    Sweep::SetUp();
    place_ = place_on(gpu(0), gpu(1));
    polls_.emplace("POLLS", "0");  // or pools would grow by chance, while work seems unfinished
    // Loading does not start CUDA. It spares each child the time, and keeps the double's own blocks out of the count.
    for (const char* name : {"libcuda.so.1", "libcublas.so.12", "libcublas.so.13", "libnccl.so.2"})
      dlopen(name, RTLD_NOW);
  }

  void play_with_failing_call(const char* calls, int64_t nth, int code, Report& report) const {
    cuda_double::fail_call(calls, nth, code);
    {
      const Injection counting(Trouble::kNone, 0);
      play(GetParam(), place_, report.transcript);
    }
    cuda_double::fail_call(calls, 0);
    report.struck = cuda_double::counted("injected_failures") > 0;
  }

  std::optional<cuda_double::Setting> polls_;
};

std::string stage_name(const testing::TestParamInfo<Stage>& stage) { return stage.param.name; }

std::vector<Stage> gpu_stages() {
  std::vector<Stage> stages(scenario().begin(), scenario().end());
  std::erase_if(stages, [](const Stage& stage) { return stage.name == std::string("large_product"); });
  return stages;
}

INSTANTIATE_TEST_SUITE_P(FailOnce, OnTheCpu, testing::ValuesIn(scenario().begin(), scenario().end()), stage_name);
INSTANTIATE_TEST_SUITE_P(FailOnce, OnGpus, testing::ValuesIn(gpu_stages()), stage_name);

TEST_P(OnTheCpu, AnyAllocation) {
  EXPECT_GT(expect_recovery(on_the_host(Trouble::kNoMemory), {DEVMAT_ERROR_OUT_OF_MEMORY}), 0);
}

TEST_P(OnTheCpu, AnyThread) {
  const int64_t threads = expect_recovery(on_the_host(Trouble::kNoThread), {});
  EXPECT_EQ(threads > 0, GetParam().name == std::string("large_product"));
}

TEST_P(OnGpus, AnyAllocationOrThread) {
  const std::vector<devmat_status> statuses = {DEVMAT_ERROR_OUT_OF_MEMORY, DEVMAT_ERROR_COMMUNICATION};
  EXPECT_GT(expect_recovery(on_the_host(Trouble::kNoMemory), statuses), 0);
  expect_recovery(on_the_host(Trouble::kNoThread), {DEVMAT_ERROR_OUT_OF_MEMORY});
}

TEST_P(OnGpus, AnyCallOfTheDriverCublasOrNccl) {
  const auto attempt = [&](int64_t nth, Report& report) {
    play_with_failing_call("*", nth, 0, report);
    empty_caches();
  };
  EXPECT_GT(expect_recovery(attempt, {DEVMAT_ERROR_OUT_OF_MEMORY, DEVMAT_ERROR_NO_DEVICE, DEVMAT_ERROR_COMMUNICATION}),
            0);
}

TEST_P(OnGpus, APermanentFaultAtAnyPointIsReportedFromThenOnWhileTheCpuWorks) {
  const auto attempt = [&](int64_t nth, Report& report) {
    const cuda_double::Setting for_good("FAIL_DEVICE", "0");
    constexpr int kIllegalAddress = 700;
    // The calls that are left out only switch contexts, and never see a fault.
    play_with_failing_call("[cn][uc][!CT]*", nth, kIllegalAddress, report);
    if (!report.struck) return;
    EXPECT_FAILS(gpu(0).synchronize(), DEVMAT_ERROR_DEVICE_LOST, "gpu:0", "ILLEGAL_ADDRESS", "permanent");
    Transcript again;
    Transcript on_cpu;
    EXPECT_FALSE(play(GetParam(), place_, again));
    EXPECT_EQ(again.status, DEVMAT_ERROR_DEVICE_LOST) << again.message.data();
    EXPECT_TRUE(play(GetParam(), place_on(cpu(), cpu()), on_cpu)) << on_cpu.message.data();
    EXPECT_EQ(gpu(0).get_int("live_bytes"), 0);
  };
  const auto check = [](const Report& report, const Report& undisturbed) {
    if (report.transcript.status == DEVMAT_OK) {
      EXPECT_EQ(report.transcript.values, undisturbed.transcript.values);
      return;
    }
    EXPECT_THAT(report.transcript.message.data(), HasSubstr("gpu:0 has failed with CUDA_ERROR_ILLEGAL_ADDRESS"));
  };
  EXPECT_GT(sweep(attempt, check), 0);
}

// The sweeps would pass for nothing if the count missed the library's blocks.
TEST(Injection, CountsWhatIsLeaked) {
  in_forked_child([] {
    const int64_t size = 1 << 20;
    devmat_tensor* tensor = nullptr;
    cpu().synchronize();
    {
      const Injection counting(Trouble::kNone, 0);
      devmat_tensor_empty(&size, 1, DEVMAT_UINT8, devmat_cpu(), nullptr, &tensor);
    }
    EXPECT_GE(live_blocks(), 2);
    devmat_tensor_release(tensor);
    cpu().empty_cache();
    EXPECT_EQ(live_blocks(), 0);
  });
}

}  // namespace
}  // namespace devmat::test
