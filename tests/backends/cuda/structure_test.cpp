// What reaches the driver: the structure that makes work fast, and safe beside the caller's own CUDA code.
#include <atomic>
#include <cmath>
#include <thread>

#include "backends/cuda/machine.hpp"

namespace devmat::test {
namespace {

constexpr unsigned kTwoAsBits = 0x40000000;

TEST(Structure, WorkOnOneStreamRecordsNoEventsAndNeverWaits) {
  on_machine({}, [] {
    for (const Stream& stream : {Stream(), Stream(gpu(0))}) {
      const Tensor a = ones_on(gpu(0), {8, 8}, stream);
      Tensor c = matmul(a, a, stream);
      gpu(0).synchronize();
      reset_counts();
      for (int i = 0; i < 20; ++i) c = matmul(a, a.transpose().contiguous(stream), stream);
      EXPECT_EQ(counted("cuEvent*") + counted("cuStreamWaitEvent") + counted("waits") + counted("bytes:to_*"), 0);
      EXPECT_EQ(pending(0), 40);
      EXPECT_THAT(values_of(c, stream), Each(8));
      EXPECT_EQ(counted("waits"), 1);
      EXPECT_EQ(counted("copies:to_host"), 1);
    }
  });
}

TEST(Structure, ReadersNeverWaitForReaders) {
  on_machine({"ORDER=lazy"}, [] {
    const Stream first(gpu(0));
    const Stream second(gpu(0));
    const Tensor x = ones_on(gpu(0), {4});
    const Tensor slow = x.clone(first);
    const Tensor fast = x.clone(second);
    second.synchronize();
    EXPECT_EQ(pending(0), 1);
    x.fill(2, second);
    second.synchronize();
    EXPECT_EQ(pending(0), 0) << "the writer must wait for the first reader";
    EXPECT_THAT(values_of(slow), Each(1));
  });
}

TEST(Structure, ASteadyLoopAsksTheDriverForNothing) {
  on_machine({}, [] {
    const Stream stream(gpu(0));
    const Tensor weights = ones_on(gpu(0), {16, 16});
    const std::vector<float> batch(64, 1);
    const auto step = [&] {
      const Tensor x = tensor(batch, {4, 16}, gpu(0), stream);
      EXPECT_THAT(values_of(matmul(matmul(x, weights, stream), weights, stream), stream), Each(256));
    };
    for (int i = 0; i < 10; ++i) step();
    reset_counts();
    for (int i = 0; i < 100; ++i) step();
    EXPECT_EQ(counted("cuMem*Alloc*") + counted("cuMemFree*") + counted("*Create*") + counted("cuModule*"), 0);
    EXPECT_EQ(counted("cublasSet*") + counted("workspaceless_products") + counted("pageable_copies"), 0);
    EXPECT_EQ(counted("waits"), 100);
  });
}

TEST(Structure, ShortLivedStreamsReuseOneWorkspaceAndHandle) {
  on_machine({}, [] {
    for (int i = 0; i < 20; ++i) {
      const Stream stream(gpu(0));
      const Tensor a = ones_on(gpu(0), {4, 4}, stream);
      EXPECT_THAT(values_of(matmul(a, a, stream), stream), Each(4));
    }
    EXPECT_LE(alive("cublas_handle"), 2);
    gpu(0).empty_cache();
    EXPECT_EQ(alive("stream"), 0);
  });
}

TEST(Structure, BothCardsHaveWorkBeforeEitherIsWaitedFor) {
  on_machine({}, [] {
    const Tensor a = ones_on(gpu(0), {4, 4});
    const Tensor b = a.to(gpu(1));
    gpu(1).synchronize();
    const Tensor products[] = {matmul(a, a), matmul(b, b)};
    EXPECT_EQ(pending(0), 1);
    EXPECT_EQ(pending(1), 1);
    for (const Tensor& product : products) EXPECT_THAT(values_of(product), Each(4));
  });
}

TEST(Peers, CopyDirectlyWhereTheMachineAllows) {
  const std::pair<const char*, const char*> cases[] = {{"PEER=yes", "copies:peer"},
                                                       {"PEER=on", "copies:peer"},
                                                       {"PEER=no", "copies:through_host"},
                                                       {"PEER=full", "copies:through_host"}};
  for (const auto& one : cases) {
    on_machine({one.first}, [&] {
      const Tensor x = make_on(gpu(0), {1, 2, 3, 4, 5, 6}, {2, 3});
      const Tensor y = x.transpose().to(gpu(1));
      const Tensor z = x.to(gpu(1));
      x.fill(0);
      EXPECT_EQ(counted("waits"), 0);
      EXPECT_THAT(values_of(y), ElementsAre(1, 4, 2, 5, 3, 6));
      EXPECT_THAT(values_of(z), ElementsAre(1, 2, 3, 4, 5, 6));
      EXPECT_EQ(counted(one.second), 2);
      EXPECT_EQ(counted("cuDeviceCanAccessPeer"), 1);
    });
  }
}

TEST(Products, TransposedAndPaddedOperandsAreNotCopied) {
  on_machine({}, [] {
    // Ones, in a larger block of NaNs.
    const auto operand = [](int64_t rows, int64_t columns, bool transposed, const Shape& batch) {
      Shape shape = batch;
      shape.insert(shape.end(), {9, 11});
      const Tensor block = full(NAN, shape, DType::float32, gpu(0));
      Tensor view = (transposed ? block.transpose() : block).slice(-2, 1, 1 + rows).slice(-1, 2, 2 + columns);
      view.fill(1);
      return view;
    };
    for (int layouts = 0; layouts < 8; ++layouts) {
      for (const Shape& size : {Shape{3, 4, 5}, {1, 4, 5}, {3, 1, 5}, {3, 4, 1}, {1, 1, 1}}) {
        for (const Shape& batch : {Shape{}, {2}}) {
          const Tensor a = operand(size[0], size[2], (layouts & 1) != 0, batch);
          const Tensor b = operand(size[2], size[1], (layouts & 2) != 0, {});
          const Tensor c = operand(size[0], size[1], (layouts & 4) != 0, batch);
          reset_counts();
          gemm(2, a, b, 3, c);
          EXPECT_EQ(counted("products"), 1);
          EXPECT_EQ(counted("kernel:*") + counted("copies:*"), 0);
          EXPECT_THAT(values_of(c), Each(2 * size[2] + 3));
        }
      }
    }
  });
}

TEST(Products, UseTf32OnlyOnAStreamThatAsksForIt) {
  on_machine({}, [] {
    constexpr double kValue = 1 + 0x1p-20;  // beyond TF32's 10 bits
    const auto product_on = [](const Stream& stream, DType dtype = DType::float32) {
      return matmul(full(kValue, {1, 1}, dtype, gpu(0)), ones({1, 1}, dtype, gpu(0)), stream).item();
    };
    EXPECT_EQ(product_on(Stream(gpu(0), DEVMAT_STREAM_TF32)), 1);
    EXPECT_EQ(product_on(Stream(gpu(0), DEVMAT_STREAM_TF32), DType::float64), kValue);
    gpu(0).empty_cache();  // so that the next stream inherits a handle
    EXPECT_EQ(product_on(Stream(gpu(0))), kValue);
    EXPECT_EQ(product_on({}), kValue);
    EXPECT_EQ(counted("reduced_precision_products"), 1);
  });
}

TEST(Products, NvidiasOverrideCannotTurnOnTf32) {
  on_machine({}, [] {
    setenv("NVIDIA_TF32_OVERRIDE", "1", 1);
    constexpr double kValue = 1 + 0x1p-20;
    const Tensor x = full(kValue, {1, 1}, DType::float32, gpu(0));
    EXPECT_EQ(matmul(x, ones_on(gpu(0), {1, 1})).item(), kValue);
    EXPECT_EQ(linear(x, ones_on(gpu(0), {1, 1}), zeros({1}, DType::float32, gpu(0))).item(), kValue);
    EXPECT_EQ(counted("products"), 2);
  });
}

TEST(Products, ReachCublasAsFloat32OnACardWithoutBFloat16) {
  on_machine({"CAPABILITY=75", "GPUS=1"}, [] {
    if (try_gpu(0) == cpu()) return;  // the build is for newer cards only
    const Tensor a = ones({3, 300}, DType::bfloat16, gpu(0));
    EXPECT_THAT(values_of(matmul(a, a.transpose())), Each(300));
    EXPECT_EQ(counted("products"), 1);
    EXPECT_EQ(counted("kernel:gem[mv]_*"), 0);
  });
}

TEST(Products, ReachCublasInLayoutsThatItCannotDescribe) {
  on_machine({}, [] {
    const Tensor x = make_on(gpu(0), {1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2});
    const Tensor y = ones_on(gpu(0), {2, 2, 2});
    EXPECT_THAT(values_of(matmul(x.slice(0, 1, INT64_MIN, -1), y)), ElementsAre(11, 11, 15, 15, 3, 3, 7, 7));
    EXPECT_THAT(values_of(matmul(x.slice(1, 1, INT64_MIN, -1), y)), ElementsAre(7, 7, 3, 3, 15, 15, 11, 11));
    EXPECT_EQ(counted("products"), 2);
    EXPECT_EQ(counted("kernel:gem[mv]_*"), 0);
  });
}

TEST(Caller, KeepsItsCurrentContext) {
  on_machine({}, [] {
    const auto expect_after_work = [](CUcontext expected) {
      {
        const Stream stream(gpu(0));
        const Tensor a = ones_on(gpu(0), {2, 2}, stream);
        EXPECT_THAT(values_of(matmul(a, a, stream).to(gpu(1))), Each(2));
        EXPECT_FAILS(ones_on(gpu(0), {int64_t{1} << 40}), DEVMAT_ERROR_OUT_OF_MEMORY, "gpu:0");
      }
      gpu(0).empty_cache();
      CUcontext current = nullptr;
      auto mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
      EXPECT_CU(cuCtxGetCurrent, &current);
      EXPECT_CU(cuThreadExchangeStreamCaptureMode, &mode);
      EXPECT_EQ(current, expected);
      EXPECT_EQ(mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
    };
    expect_after_work(nullptr);
    expect_after_work(push_primary_context(1));
  });
}

TEST(Caller, JoinsTheOrderingOnAnyKindOfStream) {
  on_machine({}, [] {
    push_primary_context(0);
    CUstream own = nullptr;
    EXPECT_CU(cuStreamCreate, &own, CU_STREAM_NON_BLOCKING);
    const Stream ours(gpu(0));
    for (CUstream native : {own, CUstream{}, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD}) {
      const Stream wrapped = Stream::wrap(gpu(0), native);
      EXPECT_EQ(wrapped.native(), native != nullptr ? native : CU_STREAM_LEGACY);
      const Tensor x = ones_on(gpu(0), {4}, ours);
      EXPECT_CU(cuMemsetD32Async, address(x.access(Access::write, wrapped)), kTwoAsBits, 2, native);
      EXPECT_THAT(values_of(x.clone(ours), ours), ElementsAre(2, 2, 1, 1));
      EXPECT_EQ(matmul(x, x, wrapped).item(ours), 10);
    }
  });
}

TEST(Caller, MayDestroyItsStreamOnceTheHandleIsReleased) {
  on_machine({}, [] {
    push_primary_context(0);
    CUstream own = nullptr;
    EXPECT_CU(cuStreamCreate, &own, CU_STREAM_NON_BLOCKING);
    Stream wrapped = Stream::wrap(gpu(0), own);
    Tensor x = ones_on(gpu(0), {2, 2});
    Tensor product = matmul(x, x, wrapped);
    EXPECT_CU(cuMemsetD32Async, address(x.access(Access::write, wrapped)), kTwoAsBits, 4, own);
    wrapped = {};
    EXPECT_CU(cuStreamDestroy_v2, own);
    EXPECT_THAT(values_of(x), Each(2));
    EXPECT_THAT(values_of(product), Each(2));
    x = product = {};
    gpu(0).empty_cache();
  });
}

TEST(Caller, PerThreadStreamsOfTwoThreadsAreOrdered) {
  on_machine({}, [] {
    const Stream per_thread = Stream::wrap(gpu(0), CU_STREAM_PER_THREAD);
    Tensor x = ones_on(gpu(0), {2, 2}, per_thread);
    for (int i = 0; i < 2; ++i) std::thread([&] { x = matmul(x, x, per_thread); }).join();
    EXPECT_THAT(values_of(x, per_thread), Each(8));
  });
}

TEST(Caller, StreamsAndMemoryOfAnotherDeviceAreRefused) {
  on_machine({}, [] {
    push_primary_context(1);
    CUstream stream = nullptr;
    CUdeviceptr memory = 0;
    EXPECT_CU(cuStreamCreate, &stream, 0);
    EXPECT_CU(cuMemAlloc_v2, &memory, 16);
    EXPECT_CU(cuMemsetD32Async, memory, kTwoAsBits, 4, stream);
    void* const data = reinterpret_cast<void*>(memory);
    float host[4] = {};
    EXPECT_FAILS(Stream::wrap(gpu(0), stream), DEVMAT_ERROR_DEVICE_MISMATCH, "gpu:0");
    EXPECT_FAILS(wrap(data, {4}, DType::float32, gpu(0)), DEVMAT_ERROR_DEVICE_MISMATCH, "gpu:1");
    EXPECT_FAILS(wrap(host, {4}, DType::float32, gpu(0)), DEVMAT_ERROR_DEVICE_MISMATCH, "host memory");
    const Tensor x = wrap(data, {4}, DType::float32, gpu(1), {}, Stream::wrap(gpu(1), stream));
    EXPECT_THAT(values_of(x, Stream(gpu(1))), Each(2));
  });
}

TEST(Caller, ItsCaptureIsNeitherJoinedNorSpoiled) {
  on_machine({}, [] {
    push_primary_context(0);
    CUstream own = nullptr;
    CUgraph graph = nullptr;
    EXPECT_CU(cuStreamCreate, &own, CU_STREAM_NON_BLOCKING);
    const Stream wrapped = Stream::wrap(gpu(0), own);
    const Tensor x = ones_on(gpu(0), {2, 2});
    EXPECT_CU(cuStreamBeginCapture_v2, own, CU_STREAM_CAPTURE_MODE_GLOBAL);
    std::thread([&] { EXPECT_NO_THROW(EXPECT_THAT(values_of(matmul(x, x)), Each(2))); }).join();
    EXPECT_THAT(values_of(ones_on(gpu(0), {1000})), Each(1));  // the capturing thread allocates and waits too
    EXPECT_FAILS(x.fill(3, wrapped), DEVMAT_ERROR_STATE, "being captured");
    EXPECT_THAT(values_of(x), Each(1));  // the refused call has left no claim on it
    EXPECT_FAILS(wrapped.synchronize(), DEVMAT_ERROR_STATE, "being captured");
    EXPECT_CU(cuStreamEndCapture, own, &graph);
    EXPECT_THAT(values_of(x), Each(1));
  });
}

TEST(Graphs, AreCapturedWhileAnotherThreadWaitsForTheDevice) {
  on_machine({}, [] {
    const Stream stream(gpu(0));
    const Tensor x = ones_on(gpu(0), {4});
    std::atomic<bool> finished{false};
    std::thread waiter([&] {
      while (!finished) ASSERT_EQ(devmat_device_synchronize(gpu(0).handle()), DEVMAT_OK) << devmat_last_error();
    });
    const auto many_calls = [&] {
      for (int i = 0; i < 2000; ++i) x.fill(i, stream);
    };
    for (int i = 0; i < 10; ++i) EXPECT_NO_THROW(Graph(stream, many_calls).replay());
    finished = true;
    waiter.join();
    EXPECT_THAT(values_of(x), Each(1999));
  });
}

}  // namespace
}  // namespace devmat::test
