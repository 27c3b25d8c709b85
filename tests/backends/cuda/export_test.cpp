// Exports to a consumer's own stream. Python's __dlpack__ has that stream only for the length of the call.
#include "backends/cuda/machine.hpp"
#include "devmat/detail/dlpack_structs.hpp"

namespace devmat::test {
namespace {

CUstream consumers_stream() {
  push_primary_context(0);
  CUstream stream = nullptr;
  EXPECT_CU(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return stream;
}

DLManagedTensorVersioned* export_to(CUstream stream, const Tensor& tensor) {
  return to_dlpack(tensor, Stream::wrap(gpu(0), stream));
}

TEST(Export, AReleaseNeverWaitsAndTheMemoryIsNotReusedUnderTheConsumersWork) {
  for (const bool keeps_handle : {true, false}) {
    on_machine({}, [&] {
      CUstream own = consumers_stream();
      Stream wrapped = Stream::wrap(gpu(0), own);
      DLManagedTensorVersioned* lent = to_dlpack(ones_on(gpu(0), {4}), wrapped);
      void* const data = lent->dl_tensor.data;
      gpu(0).synchronize();
      if (!keeps_handle) wrapped = {};
      float seen = 0;
      EXPECT_CU(cuMemcpyDtoHAsync_v2, &seen, address(data), sizeof(seen), own);
      reset_counts();
      lent->deleter(lent);
      std::vector<Tensor> others;
      while (others.size() < 10) others.push_back(zeros({4}, DType::float32, gpu(0)));
      EXPECT_EQ(counted("waits"), 0);
      Stream::wrap(gpu(0)).synchronize();
      EXPECT_CU(cuStreamSynchronize, own);
      EXPECT_EQ(seen, 1);
      gpu(0).synchronize();
      others.push_back(zeros({4}, DType::float32, gpu(0)));
      EXPECT_TRUE(std::any_of(others.begin(), others.end(), [&](const Tensor& t) { return t.data() == data; }));
    });
  }
}

TEST(Export, TheNextUseOfTheTensorSeesTheConsumersWritesAndWaitsOnce) {
  on_machine({}, [] {
    CUstream own = consumers_stream();
    const Tensor x = ones_on(gpu(0), {1});
    DLManagedTensorVersioned* lent = export_to(own, x);
    EXPECT_EQ(x.item(), 1);  // a reader, which has not waited for the write below
    const float two = 2;
    EXPECT_CU(cuMemcpyHtoDAsync_v2, address(x.data()), &two, sizeof(two), own);
    reset_counts();
    lent->deleter(lent);
    EXPECT_CU(cuStreamDestroy_v2, own);
    EXPECT_EQ(counted("waits"), 0);
    EXPECT_EQ((x + 1).item(), 3);
    x += 1;
    EXPECT_EQ(counted("cuCtxSynchronize*"), 1);
  });
}

TEST(Export, BlocksThatAreSetAsideComeBackWhenMemoryIsShort) {
  on_machine({}, [] {
    CUstream own = consumers_stream();
    constexpr int64_t kElements = 1 << 14;
    for (int round = 0; round < 20; ++round) devmat_dlpack_release(export_to(own, ones_on(gpu(0), {kElements})));
    EXPECT_EQ(counted("cuCtxSynchronize*"), 0);
    gpu(0).set_memory_limit(4 * kElements * sizeof(float));
    for (int round = 0; round < 20; ++round) devmat_dlpack_release(export_to(own, ones_on(gpu(0), {kElements})));
    gpu(0).empty_cache();
    EXPECT_EQ(gpu(0).get_int("cached_bytes"), 0);
  });
}

TEST(Export, ALongLoopOfExportsKeepsFewBlocks) {
  on_machine({}, [] {
    CUstream own = consumers_stream();
    for (int round = 0; round < 500; ++round) devmat_dlpack_release(export_to(own, ones_on(gpu(0), {128})));
    EXPECT_LE(gpu(0).get_int("cached_bytes"), 100 * 512);
    EXPECT_LE(counted("cuCtxSynchronize*"), 10);
  });
}

TEST(Export, BorrowedMemoryGoesBackToItsOwnerOnlyAfterTheConsumersWork) {
  on_machine({}, [] {
    CUstream own = consumers_stream();
    const Tensor memory = ones_on(gpu(0), {1});
    WrapOptions options;
    options.owner = std::make_shared<int>();
    const auto round_trip = [&] {
      devmat_dlpack_release(export_to(own, wrap(memory.data(), {1}, DType::float32, gpu(0), options)));
    };
    round_trip();
    Stream::wrap(gpu(0)).synchronize();
    EXPECT_EQ(options.owner.use_count(), 2);
    for (int round = 0; round < 100; ++round) round_trip();
    EXPECT_LE(options.owner.use_count(), 20);
    gpu(0).empty_cache();
    EXPECT_EQ(options.owner.use_count(), 1);
  });
}

}  // namespace
}  // namespace devmat::test
