// The double is useful only if wrong programs fail on it. Each test shows a wrong program beside a right one.
#include <cublas_v2.h>
#include <cuda.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <array>
#include <cmath>
#include <vector>

#include "backend/cuda/kernels/fatbin.hpp"
#include "control.hpp"
#include "selftest/probes.hpp"

namespace cuda_double {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void ok(int code) { EXPECT_EQ(code, 0); }

void expect_violation(int code, const char* words) {
  EXPECT_NE(code, 0);
  EXPECT_THAT(take_violation(), HasSubstr(words));
}

template <class T = void>
T* pointer(CUdeviceptr address) {
  return reinterpret_cast<T*>(address);
}

class Double : public testing::Test {
 protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");  // a forked child cannot use CUDA
    ok(cuInit(0));
    for (int i = 0; i < 2; ++i) ok(cuDevicePrimaryCtxRetain(&contexts[i], i));
    ok(cuCtxPushCurrent(contexts[0]));
    ok(cuStreamCreate(&first, CU_STREAM_NON_BLOCKING));
    ok(cuStreamCreate(&second, CU_STREAM_NON_BLOCKING));
    ok(cuEventCreate(&event, 0));
    ok(cuMemAlloc(&x, 256));
    ok(cuMemAlloc(&y, 256));
    reset_counts();
  }

  void TearDown() override {
    ok(cuCtxPopCurrent(nullptr));
    for (int i = 0; i < 2; ++i) ok(cuDevicePrimaryCtxRelease(i));
    EXPECT_EQ(take_violation(), "");
    EXPECT_EQ(alive("*"), 0);
  }

  template <class T>
  static T read(CUdeviceptr address, CUstream stream = nullptr) {
    T value{};
    ok(cuMemcpyDtoHAsync(&value, address, sizeof(T), stream));
    ok(cuStreamSynchronize(stream));
    return value;
  }

  void order(CUstream before, CUstream after) const {
    ok(cuEventRecord(event, before));
    ok(cuStreamWaitEvent(after, event, 0));
  }

  static CUresult launch(const char* name, unsigned threads, CUdeviceptr data, int64_t value, unsigned grid_y = 1) {
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    ok(cuModuleLoadData(&module, devmat::cuda::fatbin()));
    ok(cuModuleGetFunction(&function, module, name));
    Probe probe{pointer<int32_t>(data), value};
    void* parameters[] = {&probe};
    return cuLaunchKernel(function, 1, grid_y, 1, threads, 1, 1, 0, nullptr, parameters, nullptr);
  }

  // Runs the kernel to its end, where a violation aborts.
  static void run_fatally(const char* name, unsigned threads, CUdeviceptr data, int64_t value) {
    const Setting aborting("VIOLATIONS", "abort");
    launch(name, threads, data, value);
    cuCtxSynchronize();
  }

  const Setting recording{"VIOLATIONS", "record"};
  CUcontext contexts[2] = {};
  CUstream first = nullptr;
  CUstream second = nullptr;
  CUevent event = nullptr;
  CUdeviceptr x = 0;
  CUdeviceptr y = 0;
};

TEST_F(Double, TheHostFaultsOnDeviceMemory) { EXPECT_DEATH(*pointer<volatile int>(x) = 1, ""); }

TEST_F(Double, FreshMemoryIsPoisonedAndNoBetterAlignedThanPromised) {
  EXPECT_TRUE(std::isnan(read<float>(x)));
  EXPECT_EQ(x % 512, 256U);
}

TEST_F(Double, AReadWithoutAWaitMissesTheWrite) {
  ok(cuMemsetD32Async(x, 7, 1, first));
  EXPECT_NE(read<int>(x, second), 7);
  EXPECT_EQ(pending(0), 1);
  order(first, second);
  EXPECT_EQ(read<int>(x, second), 7);
}

TEST_F(Double, AWriteWithoutAWaitOvertakesTheRead) {
  for (const bool ordered : {false, true}) {
    ok(cuMemsetD32Async(x, 1, 1, first));
    ok(cuCtxSynchronize());
    ok(cuMemcpyDtoDAsync(y, x, 4, first));
    if (ordered) order(first, second);
    ok(cuMemsetD32Async(x, 2, 1, second));
    EXPECT_EQ(read<int>(y, first), ordered ? 1 : 2);
  }
}

TEST_F(Double, TheLegacyStreamIsOrderedOnlyWithBlockingStreams) {
  ok(cuMemsetD32Async(x, 7, 1, nullptr));
  EXPECT_NE(read<int>(x, first), 7);
  EXPECT_EQ(read<int>(x, CU_STREAM_PER_THREAD), 7);
}

TEST_F(Double, HostMemoryIsTouchedLate) {
  int value = 1;
  ok(cuMemcpyHtoDAsync(x, &value, 4, first));
  value = 2;
  EXPECT_EQ(read<int>(x, first), 2);

  ok(cuMemsetD32Async(y, 0, 1, second));
  ok(cuMemcpyDtoHAsync(&(value = 3), x, 4, first));
  ok(cuStreamSynchronize(second));
  EXPECT_EQ(value, 3);
  EXPECT_EQ(cuStreamQuery(first), CUDA_ERROR_NOT_READY);
  while (cuStreamQuery(first) == CUDA_ERROR_NOT_READY) continue;
  EXPECT_EQ(value, 2);
}

TEST_F(Double, MisusedMemoryIsAViolation) {
  CUdeviceptr z = 0;
  expect_violation(cuMemAlloc(&z, 0), "0 bytes");
  expect_violation(cuMemsetD8Async(x + 1, 0, 256, first), "passes the end");
  expect_violation(cuMemcpyHtoDAsync(x, pointer(y), 4, first), "device address");
  ok(cuMemFree(y));
  expect_violation(cuMemFree(y), "freed already");
  EXPECT_DEATH(
      {
        const Setting aborting("VIOLATIONS", "abort");
        cuMemsetD8Async(x, 0, 1, first);
        cuMemFree(x);
        cuStreamSynchronize(first);
      },
      "freed before the work on it ran");
}

TEST_F(Double, AnotherDeviceNeedsItsOwnStreamsAndPeerAccess) {
  ok(cuCtxPushCurrent(contexts[1]));
  expect_violation(cuMemsetD8Async(x, 0, 1, first), "another context");
  expect_violation(cuEventRecord(event, nullptr), "another context");
  expect_violation(cuMemsetD8Async(x, 0, 1, nullptr), "no peer access");
  EXPECT_DEATH(run_fatally("probe_write", 1, x, 0), "kernel probe_write: memory");
  ok(cuCtxEnablePeerAccess(contexts[0], 0));
  ok(launch("probe_write", 1, x, 0));
  EXPECT_EQ(read<int>(x), 1);
  ok(cuCtxPopCurrent(nullptr));
}

TEST_F(Double, AKernelWithoutItsBarrierGivesAWrongAnswer) {
  ok(launch("probe_sum", 128, x, 1));
  EXPECT_EQ(read<int>(x), 127 * 128 / 2);
  ok(launch("probe_sum", 128, x, 0));
  EXPECT_NE(read<int>(x), 127 * 128 / 2);
}

TEST_F(Double, BadLaunchesAndBadKernelsAreCaught) {
  expect_violation(launch("probe_sum", 128, x, 1, 65536), "grid");
  expect_violation(launch("probe_sum", 256, x, 1), "block");
  EXPECT_DEATH(run_fatally("probe_divergent", 128, x, 64), "only part of a block");
  EXPECT_DEATH(run_fatally("probe_write", 1, x, 64), "out of bounds");
  EXPECT_DEATH(run_fatally("probe_write", 1, x, 1), "misaligned");
}

TEST_F(Double, ACaptureRunsNothingAndForbidsAllocation) {
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  ok(cuStreamBeginCapture(first, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  ok(cuMemsetD32Async(x, 7, 1, first));
  ok(cuStreamEndCapture(first, &graph));
  EXPECT_NE(read<int>(x, first), 7);
  ok(cuGraphInstantiateWithFlags(&executable, graph, 0));
  ok(cuGraphLaunch(executable, second));
  EXPECT_EQ(read<int>(x, second), 7);
  ok(cuGraphExecDestroy(executable));
  ok(cuGraphDestroy(graph));

  ok(cuStreamBeginCapture(first, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  EXPECT_EQ(cuMemAlloc(&y, 4), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_EQ(cuStreamEndCapture(first, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

TEST_F(Double, APeerCopyCannotBeCaptured) {
  CUgraph graph = nullptr;
  ok(cuMemcpyPeerAsync(x, contexts[0], y, contexts[0], 4, first));
  ok(cuStreamBeginCapture(first, CU_STREAM_CAPTURE_MODE_RELAXED));
  expect_violation(cuMemcpyPeerAsync(x, contexts[0], y, contexts[0], 4, first), "cannot be captured");
  ok(cuStreamEndCapture(first, &graph));
  ok(cuGraphDestroy(graph));
}

TEST_F(Double, TheNthCallFailsOnce) {
  fail_call("cuMemAlloc*", 2);
  std::vector<CUresult> results(3);
  for (CUresult& result : results) result = cuMemAlloc(&y, 4);
  EXPECT_THAT(results, ElementsAre(CUDA_SUCCESS, CUDA_ERROR_OUT_OF_MEMORY, CUDA_SUCCESS));
  EXPECT_EQ(counted("cuMemAlloc_v2"), 3);
  EXPECT_EQ(alive("device_allocation"), 4);
}

TEST_F(Double, AFaultComesLateAndStays) {
  const auto faults = [&] {
    fault(0, CUDA_ERROR_ILLEGAL_ADDRESS);
    const bool queued = cuMemsetD8Async(x, 0, 1, first) == CUDA_SUCCESS;
    const bool reported = cuStreamSynchronize(first) == CUDA_ERROR_ILLEGAL_ADDRESS;
    _exit(queued && reported && cuMemAlloc(&y, 4) == CUDA_ERROR_ILLEGAL_ADDRESS ? 0 : 1);
  };
  EXPECT_EXIT(faults(), testing::ExitedWithCode(0), "");
}

TEST_F(Double, AForkedChildCannotUseTheDriver) {
  const pid_t child = fork();
  if (child == 0) _exit(cuInit(0) == CUDA_ERROR_NOT_INITIALIZED && cuMemFree(x) != 0 && counted("violations") == 1);
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), 1);
}

class DoubleBlas : public Double {
 protected:
  void SetUp() override {
    Double::SetUp();
    ok(cublasCreate(&handle));
  }

  void TearDown() override {
    ok(cublasDestroy(handle));
    Double::TearDown();
  }

  // y = x' * x, for an x of k by n.
  cublasStatus_t gram(int n, int k, int ld, cudaDataType type = CUDA_R_32F,
                      cublasComputeType_t compute = CUBLAS_COMPUTE_32F) const {
    const float one = 1;
    const float zero = 0;
    return cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, n, k, &one, pointer(x), type, ld, pointer(x), type, ld,
                        &zero, pointer(y), type, n, compute, CUBLAS_GEMM_DEFAULT);
  }

  cublasHandle_t handle = nullptr;
};

TEST_F(DoubleBlas, MultipliesInColumnOrderAndChecksItsArguments) {
  const float values[] = {1, 2, 3, 4};
  ok(cuMemcpyHtoD(x, values, sizeof(values)));
  ok(gram(2, 2, 2));
  EXPECT_THAT((read<std::array<float, 4>>(y)), ElementsAre(5, 11, 11, 25));
  expect_violation(gram(1, 2, 1), "leading dimension");
  expect_violation(gram(2, 2, 63), "passes the end");
  expect_violation(gram(2, 2, 2, CUDA_R_32F, CUBLAS_COMPUTE_64F), "do not go together");
}

TEST_F(DoubleBlas, LosesPrecisionWhenAllowedTo) {
  const float value = 1 + 0x1p-12F;
  ok(cuMemcpyHtoD(x, &value, sizeof(value)));
  ok(gram(1, 1, 1));
  EXPECT_GT(read<float>(y), 1);
  ok(gram(1, 1, 1, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32));
  EXPECT_EQ(read<float>(y), 1);

  ok(cuMemAlloc(&x, 8192));
  ok(cuMemsetD16Async(x, 0x3C00, 4096, nullptr));  // float16 ones
  ok(gram(1, 4096, 4096, CUDA_R_16F));
  EXPECT_EQ(read<uint16_t>(y), 0x6800);  // 2048
  ok(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
  ok(gram(1, 4096, 4096, CUDA_R_16F));
  EXPECT_EQ(read<uint16_t>(y), 0x6C00);  // 4096
}

TEST_F(DoubleBlas, AWorkspaceServesOneStreamAtATime) {
  CUdeviceptr workspace = 0;
  ok(cuMemAlloc(&workspace, 1 << 20));
  const auto multiply_on = [&](CUstream stream) {
    ok(cublasSetStream(handle, stream));
    ok(cublasSetWorkspace(handle, pointer(workspace), 1 << 20));
    return gram(1, 1, 1);
  };
  ok(multiply_on(first));
  order(first, second);
  ok(multiply_on(second));
  expect_violation(multiply_on(first), "one workspace");
  ok(cublasSetStream(handle, first));
  ok(gram(1, 1, 1));
  EXPECT_EQ(counted("workspaceless_products"), 1);
}

}  // namespace
}  // namespace cuda_double
