#include <atomic>
#include <thread>

#include "devmat/detail/dlpack_structs.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

int32_t dlpack_type(Device device) { return !device.is_gpu() ? 1 : is_cuda(device) ? 2 : 7; }

DEVMAT_SUITE(DLPack);

// Another library, which lends the memory of a float32 tensor.
struct Producer {
  Producer(const Tensor& owner, Shape sizes) : memory(owner), shape(std::move(sizes)) {
    const Device device = memory.device();
    managed.version = {1, 0};
    managed.manager_ctx = this;
    managed.deleter = [](DLManagedTensorVersioned* self) { ++static_cast<Producer*>(self->manager_ctx)->deletions; };
    managed.dl_tensor = {memory.access(Access::write),
                         {dlpack_type(device), std::max(device.index(), 0)},
                         static_cast<int32_t>(shape.size()),
                         {2, 32, 1},
                         shape.data(),
                         nullptr,
                         0};
  }
  ~Producer() { devmat_device_synchronize(memory.device().handle()); }  // runs a deleter that is still due

  Tensor memory;
  Shape shape;
  DLManagedTensorVersioned managed{};
  DLTensor& described = managed.dl_tensor;
  std::atomic<int> deletions{0};
};

TEST_P(DLPack, ImportTakesNullStridesAndAByteOffsetWithoutACopy) {
  Producer producer(iota({8}), {2, 3});
  producer.described.byte_offset = 8;
  const Tensor t = from_dlpack(&producer.managed);
  EXPECT_EQ(t.device(), device());
  EXPECT_EQ(t.data(), static_cast<float*>(producer.memory.data()) + 2);
  EXPECT_EQ(values_of(t), (Values{2, 3, 4, 5, 6, 7}));
}

TEST_P(DLPack, ImportTakesAnyStrideOnASizeOfOneAndNegativeStrides) {
  Producer producer(iota({3}), {1, 3, 1});
  Shape strides = {INT64_MIN, -1, INT64_MAX};
  producer.described.strides = strides.data();
  producer.described.byte_offset = 8;
  EXPECT_EQ(values_of(from_dlpack(&producer.managed)), (Values{2, 1, 0}));
}

TEST_P(DLPack, ImportTakesScalarsBoolAndEmptyTensorsWithNoDeleter) {
  Producer scalar(make({1}, {}, DType::boolean), {});
  scalar.described.dtype = {6, 8, 1};
  scalar.managed.deleter = nullptr;
  const Tensor truth = from_dlpack(&scalar.managed);
  EXPECT_EQ(truth.dtype(), DType::boolean);
  EXPECT_EQ(truth.data(), scalar.memory.data());
  EXPECT_EQ(truth.item(), 1);
  Producer nothing(iota({1}), {0, 3});
  nothing.described.data = nullptr;
  EXPECT_EQ(from_dlpack(&nothing.managed).shape(), (Shape{0, 3}));
}

TEST_P(DLPack, TheDeleterRunsOnceAfterTheLastViewAndItsWorkOnAnyThread) {
  Producer producer(iota({4}), {4});
  Tensor view = from_dlpack(&producer.managed).slice(0, 1, 3);
  const Stream stream(device());
  const Tensor copy = view.clone(stream);
  EXPECT_EQ(producer.deletions, 0);
  std::thread([&] { view = Tensor(); }).join();
  stream.synchronize();
  EXPECT_EQ(producer.deletions, 1);
  EXPECT_EQ(values_of(copy), (Values{1, 2}));
}

TEST_P(DLPack, ARefusedImportLeavesTheStructWithTheCaller) {
  const auto refused = [&](void (*change)(Producer&), devmat_status status, const char* fragment) {
    Producer producer(iota({4}), {2, 2});
    change(producer);
    EXPECT_FAILS(from_dlpack(&producer.managed), status, fragment);
    device().synchronize();
    EXPECT_EQ(producer.deletions, 0) << fragment;
  };
  refused([](Producer& p) { p.managed.version.major = 2; }, DEVMAT_ERROR_UNSUPPORTED, "DLPack 2.0");
  refused([](Producer& p) { p.described.device.device_type = 10; }, DEVMAT_ERROR_UNSUPPORTED, "device type 10");
  refused([](Producer& p) { p.described.device = {2, -1}; }, DEVMAT_ERROR_UNSUPPORTED, "index -1");
  refused([](Producer& p) { p.described.device = {2, 99}; }, DEVMAT_ERROR_NO_DEVICE, ":99");
  refused([](Producer& p) { p.described.dtype = {5, 64, 1}; }, DEVMAT_ERROR_DTYPE, "type code 5");
  refused([](Producer& p) { p.described.dtype.lanes = 4; }, DEVMAT_ERROR_DTYPE, "4 lanes");
  refused([](Producer& p) { p.described.ndim = 9; }, DEVMAT_ERROR_SHAPE, "not 9");
  refused([](Producer& p) { p.described.shape = nullptr; }, DEVMAT_ERROR_INVALID_ARGUMENT, "shape is NULL");
  refused([](Producer& p) { p.shape[0] = -2; }, DEVMAT_ERROR_SHAPE, "negative");
  refused([](Producer& p) { p.described.data = nullptr; }, DEVMAT_ERROR_INVALID_ARGUMENT, "data is NULL");
  refused([](Producer& p) { p.described.byte_offset = 1; }, DEVMAT_ERROR_INVALID_ARGUMENT, "not aligned");
  refused([](Producer& p) { p.described.byte_offset = UINT64_MAX - 3; }, DEVMAT_ERROR_INVALID_ARGUMENT, "byte_offset");
  EXPECT_FAILS(from_dlpack(static_cast<DLManagedTensor*>(nullptr)), DEVMAT_ERROR_INVALID_ARGUMENT, "managed is NULL");
}

TEST_P(DLPack, AReadOnlyTensorStaysReadOnly) {
  Producer producer(iota({2}), {2});
  producer.managed.flags = 1;
  const Tensor t = from_dlpack(&producer.managed);
  EXPECT_EQ(values_of(t), (Values{0, 1}));
  EXPECT_FAILS(t.fill(1), DEVMAT_ERROR_INVALID_ARGUMENT, "read-only");
  EXPECT_FAILS(to_dlpack_legacy(t), DEVMAT_ERROR_UNSUPPORTED, "read-only", "DLPack 1.0");
  for (const Tensor& unwritable : {t, iota({1}).broadcast({3})}) {
    DLManagedTensorVersioned* lent = to_dlpack(unwritable);
    EXPECT_EQ(lent->flags, 1U);
    EXPECT_TRUE(from_dlpack(lent).is_read_only());
  }
}

TEST_P(DLPack, AnExportDescribesTheViewAndKeepsItsMemoryAlive) {
  const int64_t before = device().get_int("live_bytes");
  Tensor view = iota({2, 3}, DType::bfloat16).transpose().slice(0, 1, 3);
  void* const data = view.data();
  DLManagedTensorVersioned* lent = to_dlpack(view);
  view = Tensor();
  const DLTensor& described = lent->dl_tensor;
  EXPECT_EQ(lent->version.major, 1U);
  EXPECT_EQ(lent->flags, 0U);
  EXPECT_EQ(static_cast<char*>(described.data) + described.byte_offset, data);
  EXPECT_EQ(described.device.device_type, dlpack_type(device()));
  EXPECT_EQ(described.device.device_id, std::max(device().index(), 0));
  EXPECT_EQ((Shape{described.dtype.code, described.dtype.bits, described.dtype.lanes}), (Shape{4, 16, 1}));
  EXPECT_EQ(Shape(described.shape, described.shape + described.ndim), (Shape{2, 2}));
  EXPECT_EQ(Shape(described.strides, described.strides + described.ndim), (Shape{1, 3}));
  EXPECT_GT(device().get_int("live_bytes"), before);
  std::thread([&] { devmat_dlpack_release(lent); }).join();
  EXPECT_EQ(device().get_int("live_bytes"), before);
}

TEST_P(DLPack, AnEmptyExportHasNoData) {
  DLManagedTensor* lent = to_dlpack_legacy(make({}, {0}));
  EXPECT_EQ(lent->dl_tensor.data, nullptr);
  EXPECT_EQ(from_dlpack(lent).shape(), Shape{0});
}

TEST_P(DLPack, EveryDTypeGoesThroughBothForms) {
  for (const DType dtype : kAllTypes) {
    const Tensor t = scrambled(make({1, 0, 0, 1, 1, 0}, {2, 3}, dtype));
    const Tensor back = from_dlpack(to_dlpack_legacy(from_dlpack(to_dlpack(t))));
    EXPECT_EQ(back.dtype(), dtype);
    EXPECT_EQ(back.data(), t.data());
    EXPECT_EQ(values_of(back), (Values{1, 0, 0, 1, 1, 0})) << dtype;
  }
}

TEST_P(DLPack, OurOwnTensorComesBackInOrderWithItself) {
  const Tensor t = iota({2});
  const Tensor back = from_dlpack(to_dlpack(t));
  const Stream writer(device());
  t.fill(5, writer);
  EXPECT_EQ(values_of(back, Stream(device())), (Values{5, 5}));
}

// What another library does when it imports a tensor and exports it again.
DLManagedTensorVersioned* passed_on(DLManagedTensorVersioned* ours, int& alive) {
  struct Holder {
    DLManagedTensorVersioned managed;
    DLManagedTensorVersioned* source;
    int* alive;
  };
  auto* holder = new Holder{*ours, ours, &++alive};
  holder->managed.manager_ctx = holder;
  holder->managed.deleter = [](DLManagedTensorVersioned* self) {
    const std::unique_ptr<Holder> ended(static_cast<Holder*>(self->manager_ctx));
    --*ended->alive;
    ended->source->deleter(ended->source);
  };
  return &holder->managed;
}

TEST_P(DLPack, RoundTripsThroughAnotherLibraryDoNotPileUp) {
  int alive = 0;
  Tensor t = iota({300});
  for (int round = 0; round < 200; ++round) {
    t += 1;
    const Tensor part = round % 2 == 0 ? t.slice(0, 1, INT64_MAX) : t.slice(0, 0, -1);
    t = from_dlpack(passed_on(to_dlpack(part), alive));
  }
  EXPECT_LE(alive, 4);
  EXPECT_EQ(values_of(t.slice(0, 0, 2)), (Values{300, 301}));
  t = Tensor();
  for (int link = 0; link < 5; ++link) device().synchronize();  // each deleter orders its consumer's work once more
  EXPECT_EQ(alive, 0);
}

TEST(Owners, ALongChainOfOwnersIsReleasedWithoutRecursion) {
  const int64_t before = cpu().get_int("live_bytes");
  Tensor t = ones({1}, DType::float32, cpu());
  for (int round = 0; round < 100'000; ++round) {
    WrapOptions options;
    options.owner = std::make_shared<Tensor>(t);
    t = wrap(t.data(), {1}, DType::float32, cpu(), options);
  }
  t = Tensor();
  EXPECT_EQ(cpu().get_int("live_bytes"), before);
}

// A second wrap of the memory has no ordering of its own, so it stands for another library's work.
TEST_P(DLPack, AnExportMakesTheConsumersStreamWaitAndLaterWorkWaitForIt) {
  const Stream ours(device());
  const Stream theirs(device());
  const Tensor t = full(3, {2}, DType::float32, device(), ours);
  DLManagedTensorVersioned* lent = to_dlpack(t, theirs);
  const Tensor foreign = wrap(lent->dl_tensor.data, {2}, DType::float32, device(), {}, theirs);
  EXPECT_EQ(values_of(foreign, theirs), (Values{3, 3}));
  foreign.fill(4, theirs);
  EXPECT_EQ(values_of(t, ours), (Values{4, 4}));
  lent->deleter(lent);
}

TEST_P(DLPack, WorkOnTheDefaultStreamIsCoveredUntilTheDeleter) {
  const Tensor t = iota({2});
  DLManagedTensorVersioned* lent = to_dlpack(t);
  t.fill(1);
  Stream::wrap(device()).synchronize();
  wrap(lent->dl_tensor.data, {2}, DType::float32, device()).fill(2);
  lent->deleter(lent);
  EXPECT_EQ(values_of(t, Stream(device())), (Values{2, 2}));
}

TEST_P(DLPack, AnImportWaitsForTheProducersStream) {
  const Stream theirs(device());
  Producer producer(iota({2}), {2});
  producer.memory.fill(6, theirs);
  EXPECT_EQ(values_of(from_dlpack(&producer.managed, theirs), Stream(device())), (Values{6, 6}));
}

TEST_P(DLPack, APinnedExportWaitsForItsCopyUnlessAskedNotTo) {
  const Tensor pinned = empty_pinned({1}, DType::float32, device());
  pinned.copy_from(make({8}, {1}));
  device().reset_statistics();
  devmat_dlpack_release(to_dlpack(pinned, {}, DEVMAT_DLPACK_NO_SYNC));
  EXPECT_EQ(device().get_int("host_waits"), 0);
  DLManagedTensor* lent = to_dlpack_legacy(pinned);
  EXPECT_EQ(*static_cast<float*>(lent->dl_tensor.data), 8);
  devmat_dlpack_release_legacy(lent);
  EXPECT_FAILS(to_dlpack(pinned, {}, 2), DEVMAT_ERROR_INVALID_ARGUMENT, "unknown bits");
}

}  // namespace
}  // namespace devmat::test
