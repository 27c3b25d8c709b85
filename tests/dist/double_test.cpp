// What only the CUDA test double can show: what is called, and what happens when a call fails.
#include <optional>
#include <thread>

#include "backends/cuda_double/control.hpp"
#include "dist/processes.hpp"

namespace devmat::test {
namespace {

using cuda_double::alive;
using cuda_double::counted;
using testing::Each;
using testing::HasSubstr;

class Transports : public testing::Test {
 protected:
  void SetUp() override {
    if (!cuda_double::present() || num_gpus() < 4) GTEST_SKIP() << "needs four GPUs of the CUDA test double";
  }
  void TearDown() override {
    if (IsSkipped()) return;
    EXPECT_EQ(alive("nccl_comm"), 0);
  }

  // Waits for all work, and collects the reports of collectives that were given up.
  void settle() const {
    for (const Device device : two) devmat_device_synchronize(device.handle());
  }

  const std::vector<Device> two = {gpu(0), gpu(1)};
};

class Nccl : public Transports {};

TEST_F(Transports, ASteadyLoopNeitherWaitsNorAllocatesNorTouchesTheHost) {
  const Group group(try_all_gpus());
  const std::vector<Tensor> tensors = on_each(group, 1);
  for (int step = 0; step < 6; ++step) {
    for (const Device device : group.devices()) device.synchronize();
    cuda_double::reset_counts();
    group.all_reduce(tensors);
    group.broadcast(tensors, 1);
  }
  for (const char* counter : {"waits", "cuMemAlloc_v2", "copies:to_host", "copies:to_device"}) {
    EXPECT_EQ(counted(counter), 0) << counter;
  }
  const bool nccl = group.transport() == "nccl";
  EXPECT_EQ(counted("ncclAllReduce"), nccl ? 4 : 0);
  EXPECT_EQ(counted("cuMemcpyPeerAsync") == 0, nccl);
  EXPECT_THAT(gpu_diagnosis(), HasSubstr(nccl ? "Collectives run on NCCL 2." : "pip install nvidia-nccl-cu1"));
}

TEST_F(Nccl, TheCallbacksOnlyStartIt) {
  run_processes(2, [](FakeProcess& process) {
    const Group group = process.join({gpu(process.rank)});
    const int exchanges = process.exchanges;
    const std::vector<Tensor> tensors = on_each(group, 1);
    group.all_reduce(tensors);
    group.broadcast(tensors, 1);
    EXPECT_THAT(values_of(tensors[0]), Each(2));
    EXPECT_EQ(process.exchanges, exchanges);
  });
}

TEST_F(Nccl, IsLeftOutIfOneProcessLacksIt) {
  run_processes(2, [](FakeProcess& process) {
    EXPECT_EQ(process.join({gpu(process.rank)}, 30, process.rank == 1 ? DEVMAT_GROUP_NO_NCCL : 0).transport(), "host");
  });
}

TEST_F(Nccl, TheThreadsContextIsLeftAlone) {
  const auto current = reinterpret_cast<int (*)(void**)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent"));
  {
    const Group group(two);
    group.all_reduce(on_each(group, 1));
  }
  void* context = &context;
  EXPECT_EQ(current(&context), 0);
  EXPECT_EQ(context, nullptr);
}

TEST_F(Nccl, WorksOnThePerThreadStream) {
  const Group group(two);
  void* const per_thread = reinterpret_cast<void*>(2);
  const std::vector<Tensor> tensors = on_each(group, 1);
  group.all_reduce(tensors, {Stream::wrap(gpu(0), per_thread), Stream::wrap(gpu(1), per_thread)});
  for (const Tensor& t : tensors) EXPECT_THAT(values_of(t), Each(2));
}

TEST_F(Nccl, ReleaseFinishesTheQueuedWork) {
  cuda_double::reset_counts();
  const std::vector<Tensor> tensors = on_each(Group(two, {.flags = DEVMAT_GROUP_NO_NCCL}), 1);
  Group(two).all_reduce(tensors);
  EXPECT_EQ(counted("ncclCommDestroy"), 2);
  EXPECT_EQ(counted("ncclCommAbort"), 0);
  for (const Tensor& t : tensors) EXPECT_THAT(values_of(t), Each(2));
}

TEST_F(Nccl, AnAsynchronousErrorReachesEveryStreamOnce) {
  const Stream first(gpu(0));
  const Stream second(gpu(0));
  run_processes(2, [&](FakeProcess& process) {
    const Group group = process.join({gpu(process.rank)}, 600);
    if (process.rank == 0) {
      const std::vector<Tensor> tensors = on_each(group, 1);
      group.all_reduce(tensors, {first});
      const cuda_double::Setting error("NCCL_ASYNC_ERROR", "6,0");
      EXPECT_FAILS(values_of(tensors[0], second), DEVMAT_ERROR_COMMUNICATION, "undefined", "NCCL error 6");
      second.synchronize();
      Stream(gpu(0)).synchronize();
      EXPECT_FAILS(first.synchronize(), DEVMAT_ERROR_COMMUNICATION, "NCCL error 6");
      EXPECT_FAILS(gpu(0).synchronize(), DEVMAT_ERROR_COMMUNICATION, "NCCL error 6");
      EXPECT_THAT(values_of(ones({2}, DType::float32, gpu(0))), Each(1));
      EXPECT_FAILS(group.all_reduce(tensors), DEVMAT_ERROR_COMMUNICATION, "has failed", "NCCL error 6");
    }
    process.barrier();
    group.abort();
  });
}

TEST_F(Nccl, AnAbortFreesAWaitAtOnce) {
  run_processes(2, [&](FakeProcess& process) {
    const Group group = process.join({gpu(process.rank)}, 600);
    if (process.rank == 0) {
      group.all_reduce(on_each(group, 1));
      std::thread other([&] { group.abort(); });
      EXPECT_FAILS(gpu(0).synchronize(), DEVMAT_ERROR_COMMUNICATION, "aborted");
      other.join();
    }
    process.barrier();
    group.abort();
  });
}

TEST_F(Nccl, ReleaseGivesUpOnAMissingRankAndTheResultIsNotTrusted) {
  run_processes(2, [&](FakeProcess& process) {
    std::optional<Group> group = process.join({gpu(process.rank)}, 0.5);
    if (process.rank == 0) group->all_reduce(on_each(*group, 1));
    group.reset();
    if (process.rank == 0) {
      EXPECT_FAILS(gpu(0).synchronize(), DEVMAT_ERROR_COMMUNICATION, "timed out");
    }
  });
}

TEST_F(Nccl, ARankThatFailsToStartItGivesTheOtherAStatus) {
  cuda_double::fail_call("ncclCommInitRankConfig", 1);
  std::string messages[2];
  run_processes(2, [&](FakeProcess& process) {
    EXPECT_FAILS(process.join({gpu(process.rank)}, 0.5), DEVMAT_ERROR_COMMUNICATION, "ncclCommInitRankConfig");
    messages[process.rank] = devmat_last_error();
  });
  EXPECT_THAT(messages, testing::UnorderedElementsAre(HasSubstr("NCCL error 2"), HasSubstr("timed out")));
}

// A fault is permanent, so it gets a process of its own.
TEST_F(Nccl, AFaultOnOneCardFreesTheOthers) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    const Group group(two, {.timeout = 600});
    const std::vector<Tensor> tensors = on_each(group, 1);
    settle();
    cuda_double::fault(1, 700);
    try {
      group.all_reduce(tensors);
      values_of(tensors[0]);
    } catch (const Error& error) {
      fputs(error.what(), stderr);
    }
    devmat_device_synchronize(gpu(0).handle());
    return ones({}, DType::float32, gpu(0)).item() == 1 ? 0 : 1;
  };
  EXPECT_EXIT(exit(run()), testing::ExitedWithCode(0), "gpu:1 has failed");
}

}  // namespace
}  // namespace devmat::test
