// Memory that runs out, calls that fail and faults that last.
#include "backends/cuda/machine.hpp"

namespace devmat::test {
namespace {

Tensor mebibytes(int64_t count) { return empty({count << 20}, DType::uint8, gpu(0)); }

TEST(OutOfMemory, TheCacheIsEmptiedFirstAndTheCardStaysUsable) {
  for (const char* free_waits : {"FREE_WAITS=0", "FREE_WAITS=1"}) {
    on_machine({"MEMORY_MIB=32", free_waits}, [] {
      mebibytes(20).fill(1, Stream(gpu(0)));  // cached, with its work pending
      const Tensor large = mebibytes(28);
      EXPECT_FAILS(mebibytes(8), DEVMAT_ERROR_OUT_OF_MEMORY, "gpu:0", "8.0 MiB", "28.0 MiB of 32.0 MiB");
      EXPECT_THAT(values_of(ones_on(gpu(0), {4})), Each(1));
    });
  }
}

TEST(OutOfMemory, PinnedMemoryIsNamed) {
  on_machine({"PINNED_MIB=1"}, [] {
    EXPECT_FAILS(empty_pinned({1 << 20}, DType::float32, gpu(0)), DEVMAT_ERROR_OUT_OF_MEMORY, "pinned");
    EXPECT_THAT(values_of(make_on(gpu(0), {1, 2}, {2})), ElementsAre(1, 2));
  });
}

TEST(PermanentFault, IsReportedOnEveryLaterCallWhileOtherDevicesWork) {
  for (const CUresult code : {CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_ECC_UNCORRECTABLE, CUDA_ERROR_LAUNCH_TIMEOUT}) {
    on_machine({}, [&] {
      const Stream stream(gpu(0));
      const Tensor x = ones_on(gpu(0), {2, 2}, stream);
      const std::string number = "(" + std::to_string(code) + ")";
      cuda_double::fault(0, code);
      EXPECT_FAILS(values_of(x), DEVMAT_ERROR_DEVICE_LOST, "gpu:0", number, "restart");
      EXPECT_FAILS(ones_on(gpu(0), {1}), DEVMAT_ERROR_DEVICE_LOST, number);
      EXPECT_FAILS(empty({2, 2}, DType::float32, gpu(0), stream), DEVMAT_ERROR_DEVICE_LOST, number);
      EXPECT_FAILS(matmul(x, x, stream), DEVMAT_ERROR_DEVICE_LOST, number);
      EXPECT_FAILS(stream.query(), DEVMAT_ERROR_DEVICE_LOST, number);
      EXPECT_FAILS(x.to(gpu(1)), DEVMAT_ERROR_DEVICE_LOST, number);
      EXPECT_THAT(try_all_gpus(), ElementsAre(gpu(1)));
      EXPECT_EQ(num_gpus(), 1);
      for (const Device device : {cpu(), gpu(1)}) EXPECT_THAT(values_of(ones_on(device, {2})), Each(1));
    });
  }
}

TEST(PermanentFault, ReachesACardThatWasWaitingForTheResultOnce) {
  on_machine({}, [] {
    const Tensor sent = ones_on(gpu(0), {4}).to(gpu(1));
    cuda_double::fault(0, CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_FAILS(values_of(sent), DEVMAT_ERROR_DEVICE_LOST, "undefined", "gpu:0 has failed");
    EXPECT_THAT(values_of(ones_on(gpu(1), {2})), Each(1));
  });
}

TEST(PermanentFault, SparesACardThatHasItsCopyAlready) {
  on_machine({}, [] {
    const Tensor sent = ones_on(gpu(0), {4}).to(gpu(1));
    gpu(1).synchronize();
    cuda_double::fault(0, CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_FAILS(gpu(0).synchronize(), DEVMAT_ERROR_DEVICE_LOST, "gpu:0");
    EXPECT_THAT(values_of(sent), Each(1));
  });
}

TEST(PermanentFault, IsSeenBehindCublassOwnCodes) {
  for (const bool has_handle : {false, true}) {
    on_machine({}, [&] {
      const Tensor x = ones_on(gpu(0), {2, 2});
      const Tensor c = ones_on(gpu(0), {2, 2});
      if (has_handle) gemm(1, x, x, 0, c);
      // The caller's own kernel faults, and the caller is the first to hear of it.
      push_primary_context(0);
      cuda_double::fault(0, CUDA_ERROR_ILLEGAL_ADDRESS);
      EXPECT_EQ(CU(cuCtxSynchronize)(), CUDA_ERROR_ILLEGAL_ADDRESS);
      EXPECT_FAILS(gemm(1, x, x, 0, c), DEVMAT_ERROR_DEVICE_LOST, "ILLEGAL_ADDRESS");
    });
  }
}

TEST(PermanentFault, StillReleasesTheCallersMemory) {
  on_machine({}, [] {
    const Tensor memory = ones_on(gpu(0), {4});
    auto owner = std::make_shared<int>();
    wrap(memory.access(Access::write), {4}, DType::float32, gpu(0), {{}, false, owner}).fill(2);
    EXPECT_EQ(owner.use_count(), 2);
    cuda_double::fault(0, CUDA_ERROR_LAUNCH_FAILED);
    EXPECT_FAILS(gpu(0).synchronize(), DEVMAT_ERROR_DEVICE_LOST, "LAUNCH_FAILED");
    cpu().synchronize();
    EXPECT_EQ(owner.use_count(), 1);
  });
}

TEST(FailingCall, AtStartUpIsTheReasonGivenThoughTheNextAttemptWorks) {
  on_machine({}, [] {
    cuda_double::fail_call("cuInit", 1, CUDA_ERROR_SYSTEM_NOT_READY);
    EXPECT_FAILS(ones_on(gpu(0), {2}), DEVMAT_ERROR_NO_DEVICE, "SYSTEM_NOT_READY");
    EXPECT_THAT(values_of(ones_on(gpu(0), {2})), Each(1));
  });
}

// Without its event, a workspace would go to the next stream while the work on it is pending.
TEST(FailingCall, ThatWouldMarkTheEndOfQueuedWorkBecomesAWait) {
  for (const bool replays : {false, true}) {
    on_machine({}, [&] {
      const Tensor x = ones_on(gpu(0), {2, 2});
      const Tensor c = ones_on(gpu(0), {2, 2});
      const Stream lender(gpu(0));
      {
        const Stream wrapped = Stream::wrap(gpu(0), lender.native());
        const Graph graph(lender, [&] { gemm(1, x, x, 1, c, lender); });
        const auto multiply = [&] { replays ? graph.replay(wrapped) : gemm(1, x, x, 1, c, wrapped); };
        multiply();
        cuda_double::fail_call("cuEventRecord", 1);
        multiply();
        EXPECT_EQ(counted("injected_failures"), 1);
      }
      const Stream first(gpu(0));
      const Stream second(gpu(0));
      for (const Tensor& product : {matmul(x, x, first), matmul(x, x, second)})
        EXPECT_THAT(values_of(product), Each(2));
      EXPECT_THAT(values_of(c), Each(5));
    });
  }
}

TEST(Exit, IsCleanWithWorkQueuedAndHandlesInStaticObjects) {
  on_machine({}, [] {
    // Made before CUDA starts, so destroyed after it has shut down.
    static Stream stream;
    static Tensor x;
    static Tensor pinned;
    stream = Stream(gpu(0));
    x = matmul(ones_on(gpu(0), {4, 4}), ones_on(gpu(0), {4, 4}), stream);
    pinned = empty_pinned({4, 4}, DType::float32, gpu(0));
    pinned.copy_from(x, stream);
    EXPECT_GT(pending(0), 0);
  });
}

}  // namespace
}  // namespace devmat::test
