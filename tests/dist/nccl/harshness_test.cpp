// The double's NCCL is useful only if wrong programs fail on it.
#include <cuda.h>
#include <gmock/gmock.h>
#include <nccl.h>

#include <cmath>

#include "control.hpp"

namespace cuda_double {
namespace {

void ok(int code) { EXPECT_EQ(code, 0); }

void expect_violation(int code, const char* words) {
  EXPECT_NE(code, 0);
  EXPECT_THAT(take_violation(), testing::HasSubstr(words));
}

// Two ranks that one thread drives. Rank i holds the number i + 1.
class NcclDouble : public testing::Test {
 protected:
  void SetUp() override {
    ok(cuInit(0));
    for (int i = 0; i < 2; ++i) {
      ok(cuDevicePrimaryCtxRetain(&contexts[i], i));
      ok(cuCtxSetCurrent(contexts[i]));
      ok(cuStreamCreate(&streams[i], CU_STREAM_NON_BLOCKING));
      ok(cuMemAlloc(&data[i], 256));
      const auto value = static_cast<float>(i + 1);
      ok(cuMemcpyHtoD(data[i], &value, sizeof(value)));
      ok(cuCtxSynchronize());
    }
  }

  void TearDown() override {
    for (ncclComm_t comm : comms) {
      if (comm != nullptr) ok(ncclCommAbort(comm));
    }
    for (int i = 0; i < 2; ++i) ok(cuDevicePrimaryCtxRelease(i));
    EXPECT_EQ(take_violation(), "");
  }

  ncclResult_t settle() {
    for (int polls = 0; polls < 20; ++polls) {
      for (ncclComm_t comm : comms) {
        ncclResult_t state = ncclSuccess;
        if (const ncclResult_t code = ncclCommGetAsyncError(comm, &state)) return code;
        if (state != ncclSuccess && state != ncclInProgress) return state;
      }
    }
    return ncclSuccess;
  }

  ncclResult_t connect(int second_device = 1) {
    ncclUniqueId id;
    ok(ncclGetUniqueId(&id));
    ok(ncclGroupStart());
    for (int i = 0; i < 2; ++i) {
      ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
      config.blocking = 0;
      ok(cuCtxSetCurrent(contexts[i * second_device]));
      ok(ncclCommInitRankConfig(&comms[i], 2, id, i, &config));
    }
    EXPECT_EQ(ncclGroupEnd(), ncclInProgress);
    return settle();
  }

  ncclResult_t sum_on(int rank, size_t count = 1) {
    void* const pointer = reinterpret_cast<void*>(data[rank]);
    return ncclAllReduce(pointer, pointer, count, ncclFloat32, ncclSum, comms[rank], streams[rank]);
  }

  // A count of 0 leaves that rank out.
  void start_sum(size_t first_count, size_t second_count) {
    ok(ncclGroupStart());
    ok(sum_on(0, first_count));
    if (second_count > 0) ok(sum_on(1, second_count));
    EXPECT_EQ(ncclGroupEnd(), ncclInProgress);
  }

  float first_value() {
    float value = 0;
    ok(cuCtxSetCurrent(contexts[0]));
    ok(cuMemcpyDtoHAsync(&value, data[0], sizeof(value), streams[0]));
    ok(cuStreamSynchronize(streams[0]));
    return value;
  }

  const Setting record{"VIOLATIONS", "record"};
  CUcontext contexts[2] = {};
  CUstream streams[2] = {};
  CUdeviceptr data[2] = {};
  ncclComm_t comms[2] = {};
};

TEST_F(NcclDouble, NothingIsQueuedUntilTheCommunicatorIsReady) {
  ok(connect());
  start_sum(1, 1);
  EXPECT_EQ(first_value(), 1);
  expect_violation(sum_on(0), "in progress");
  ok(settle());
  EXPECT_GT(pending(), 0);
  EXPECT_EQ(first_value(), 3);
}

TEST_F(NcclDouble, RefusesTwoRanksOnOneDevice) { expect_violation(connect(0), "one device"); }

TEST_F(NcclDouble, RefusesUngroupedCallsAndAnEarlyDestroy) {
  ok(connect());
  expect_violation(sum_on(0), "outside a group");
  expect_violation(ncclCommDestroy(comms[0]), "not finalized");
}

TEST_F(NcclDouble, RefusesDifferentCollectives) {
  ok(connect());
  start_sum(1, 2);
  ok(settle());
  // It would leave the context with a permanent fault.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Setting fatal("VIOLATIONS", "abort");
  EXPECT_DEATH(cuStreamSynchronize(streams[0]), "different collectives");
}

TEST_F(NcclDouble, AMissingRankHoldsTheStreamUntilAnAbort) {
  ok(connect());
  start_sum(1, 0);
  ok(settle());
  for (int i = 0; i < 20; ++i) EXPECT_EQ(cuStreamQuery(streams[0]), CUDA_ERROR_NOT_READY);
  {
    const Setting impatient("HANG_SECONDS", "0");
    expect_violation(cuStreamSynchronize(streams[0]), "would hang");
  }
  ok(ncclCommAbort(comms[0]));
  EXPECT_TRUE(std::isnan(first_value()));
  expect_violation(sum_on(0), "not a live nccl_comm");
  comms[0] = nullptr;
}

TEST_F(NcclDouble, AnAsynchronousErrorIsFinal) {
  ok(connect());
  {
    const Setting error("NCCL_ASYNC_ERROR", "6");
    EXPECT_EQ(settle(), ncclRemoteError);
  }
  expect_violation(sum_on(0), "must be aborted");
}

}  // namespace
}  // namespace cuda_double
