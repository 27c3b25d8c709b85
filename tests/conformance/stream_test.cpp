#include "support/support.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(Streams);

TEST_P(Streams, AReaderWaitsForAnotherStreamsWriter) {
  const Stream first(device()), second(device());
  const Tensor t = full(3, {64}, DType::float32, device(), first);
  EXPECT_EQ(values_of(t.clone(second), second), Values(64, 3));
}

TEST_P(Streams, AWriterWaitsForAnotherStreamsReadersAndWriter) {
  const Stream first(device()), second(device()), third(device());
  const Tensor t = full(1, {64}, DType::float32, device(), first);
  const Tensor before = t.clone(second);
  t.fill(2, third);
  EXPECT_EQ(values_of(t, third), Values(64, 2));
  EXPECT_EQ(values_of(before), Values(64, 1));
}

TEST_P(Streams, OrderHoldsAcrossDevices) {
  const Stream here(device());
  const Tensor t = full(1, {64}, DType::float32, device(), here);
  const Tensor moved = t.clone(other_device());
  t.fill(2, here);
  here.synchronize();
  EXPECT_EQ(values_of(moved), Values(64, 1));
}

TEST_P(Streams, MemoryThatIsFreedUnderPendingWorkIsNotReusedEarly) {
  const Stream slow(device()), fast(device());
  std::vector<Tensor> copies(20);
  for (int i = 0; i < 20; ++i) copies[i] = full(i, {8192}, DType::float32, device(), fast).clone(slow);
  fast.synchronize();
  for (int i = 0; i < 20; ++i) EXPECT_TRUE(values_of(copies[i]) == Values(8192, i)) << i;
}

TEST_P(Streams, WorkOutlivesItsStreamsHandle) {
  const Tensor t = iota({4});
  std::vector<Tensor> copies(20);
  for (Tensor& copy : copies) copy = t.clone(Stream(device()));
  t.fill(0);
  for (const Tensor& copy : copies) EXPECT_EQ(values_of(copy), (Values{0, 1, 2, 3}));
}

TEST_P(Streams, EventsMarkOrderAndTime) {
  const Stream stream(device()), other(other_device());
  const Event start = stream.record();
  const Tensor t = ones({1 << 16}, DType::float32, device(), stream);
  const Event end = stream.record();
  other.wait(end);
  other.synchronize();
  EXPECT_TRUE(end.query());
  EXPECT_GT(end.seconds_since(start), 0);
  stream.synchronize();
  EXPECT_TRUE(stream.query());
  if (other_device() != device()) {
    EXPECT_FAILS(other.record().seconds_since(start), DEVMAT_ERROR_DEVICE_MISMATCH, device().str(),
                 other_device().str());
  }
}

TEST_P(Streams, HandlesDescribeThemselvesAndRefuseBadArguments) {
  const Stream stream(device(), DEVMAT_STREAM_TF32);
  EXPECT_EQ(stream.device(), device());
  EXPECT_EQ(stream.native() != nullptr, is_cuda(device()));
  EXPECT_EQ(Stream::wrap(device(), stream.native()).native(), stream.native());
  EXPECT_FAILS(Stream(device(), 6), DEVMAT_ERROR_INVALID_ARGUMENT, "0x6");
  EXPECT_FAILS(Stream().synchronize(), DEVMAT_ERROR_INVALID_ARGUMENT, "stream is NULL");
}

TEST_P(Streams, TheHostWaitsForAPinnedTensorsCopies) {
  const Stream stream(device());
  const Tensor pinned = empty_pinned({16}, DType::float32, device());
  EXPECT_EQ(pinned.device(), cpu());
  EXPECT_EQ(pinned.is_pinned(), device().is_gpu());
  pinned.fill(1);
  const Tensor uploaded = pinned.clone(device(), stream);
  pinned.fill(2);
  EXPECT_EQ(values_of(uploaded), Values(16, 1));
  pinned.copy_from(full(3, {16}, DType::float32, device(), stream), stream);
  EXPECT_EQ(static_cast<float*>(pinned.access(Access::read))[15], 3);
}

TEST_P(Streams, CountersShowTransfersAndWaits) {
  const Stream stream(device());
  const Tensor pinned = empty_pinned({100}, DType::float32, device());
  const auto counted = [](const char* key) { return device().get_int(key); };
  const int64_t on_gpu = device().is_gpu() ? 1 : 0;
  device().reset_statistics();
  pinned.copy_from(ones({50, 2}, DType::float32, device(), stream).reshape({100}), stream);
  const Tensor half = pinned.slice(0, 0, 50).to(device(), stream);
  EXPECT_EQ(counted("host_waits"), 0);
  stream.synchronize();
  EXPECT_EQ(counted("host_waits"), on_gpu);
  EXPECT_EQ(counted("transfers_out"), on_gpu);
  EXPECT_EQ(counted("bytes_out"), 400 * on_gpu);
  EXPECT_EQ(counted("transfers_in"), on_gpu);
  EXPECT_EQ(counted("bytes_in"), 200 * on_gpu);
}

TEST_P(Streams, StrictModeRefusesOnlyHiddenReadBacks) {
  const Tensor t = iota({1});
  device().set_strict(true);
  EXPECT_FAILS(t.item(), DEVMAT_ERROR_STATE, "strict mode", device().str());
  EXPECT_EQ(values_of(t), Values{0});
  device().set_strict(false);
  EXPECT_EQ(t.item(), 0);
}

DEVMAT_SUITE(Graphs);

TEST_P(Graphs, RecordingRunsNothingAndEachReplayRunsAll) {
  const Stream stream(device());
  const Tensor x = make({1, 2}, {1, 2});
  const Tensor total = zeros({1, 1}, DType::float32, device());
  const Graph graph(stream, [&] { gemm(1, x, x.transpose().clone(stream), 1, total, stream); });
  EXPECT_EQ(total.item(), 0);
  graph.replay(stream);
  graph.replay();
  EXPECT_EQ(total.item(), 10);
  x.fill(3);
  graph.replay(Stream(device()));
  EXPECT_EQ(total.item(), 28);
}

TEST_P(Graphs, AGraphKeepsItsBuffersAndMayGoWhileItRuns) {
  const Tensor result = zeros({8192}, DType::float32, device());
  const int64_t live = device().get_int("live_bytes");
  {
    const Stream stream(device());
    const Graph graph(stream, [&] { result.copy_from(full(4, {8192}, DType::float32, device()), stream); });
    EXPECT_EQ(device().get_int("live_bytes"), live + 32768);
    const Tensor other = full(5, {8192}, DType::float32, device());
    graph.replay();
  }
  EXPECT_EQ(device().get_int("live_bytes"), live);
  EXPECT_TRUE(values_of(result) == Values(8192, 4));
}

TEST_P(Graphs, PinnedCopiesReadTheirValuesAtEachReplay) {
  const Stream stream(device());
  const Tensor in = empty_pinned({2}, DType::float32, device());
  const Tensor out = empty_pinned({}, DType::float32, device());
  const Graph graph(stream, [&] {
    const Tensor x = in.clone(device(), stream);
    out.copy_from(matmul(x, x, stream), stream);
  });
  device().reset_statistics();
  for (const double value : {2, 3}) {
    in.fill(value);
    graph.replay(stream);
    EXPECT_EQ(out.item(), 2 * value * value);
  }
  EXPECT_EQ(device().get_int("bytes_in"), device().is_gpu() ? 16 : 0);
}

TEST_P(Graphs, HostDataIsRecordedByValue) {
  const Stream stream(device());
  Tensor t;
  const Graph graph(stream, [&] { t = tensor<float>({1, 2}, {2}, device(), stream); });
  t.fill(0);
  graph.replay();
  EXPECT_EQ(values_of(t), (Values{1, 2}));
}

TEST_P(Graphs, AReplayCanBeRecorded) {
  const Stream stream(device());
  const Tensor one = ones({1}, DType::float32, device());
  const Tensor count = zeros({}, DType::float32, device());
  const Graph step(stream, [&] { gemm(1, one, one, 1, count, stream); });
  const Graph twice(stream, [&] {
    step.replay(stream);
    step.replay(stream);
  });
  twice.replay();
  EXPECT_EQ(count.item(), 2);
}

TEST_P(Graphs, ACallThatWouldWaitIsRefusedAndTheRecordingGoesOn) {
  const Stream stream(device());
  const Tensor t = iota({1});
  const Graph graph(stream, [&] {
    EXPECT_FAILS(t.item(stream), DEVMAT_ERROR_STATE, "recording", "read-back");
    EXPECT_FAILS(stream.synchronize(), DEVMAT_ERROR_STATE, "recording", "devmat_graph_end");
    EXPECT_FAILS(stream.record(), DEVMAT_ERROR_STATE, "an event");
    EXPECT_FAILS(t.access(Access::read, stream), DEVMAT_ERROR_STATE, "outside");
    if (device().is_gpu()) {
      EXPECT_FAILS(t.to(cpu(), stream), DEVMAT_ERROR_STATE, "devmat_tensor_empty_pinned");
    }
    EXPECT_STATUS(devmat_graph_begin(stream.handle()), DEVMAT_ERROR_STATE, "already");
    t.fill(7, stream);
  });
  graph.replay();
  EXPECT_EQ(t.item(), 7);
}

TEST_P(Graphs, ARecordedResultCannotBeReadBeforeAReplay) {
  const Stream stream(device());
  const Tensor x = iota({1});
  const Tensor pinned = empty_pinned({1}, DType::float32, device());
  Tensor y;
  const Graph graph(stream, [&] {
    y = binary(DEVMAT_BINARY_ADD, x, 2, stream);
    EXPECT_FAILS(y.item(), DEVMAT_ERROR_STATE, "no values yet", "replay");
    EXPECT_FAILS(y.access(Access::write), DEVMAT_ERROR_STATE, "no values yet");
    EXPECT_FAILS(y.clone(other_device()), DEVMAT_ERROR_STATE, "no values yet");
    EXPECT_FAILS(binary(DEVMAT_BINARY_ADD, y, 1), DEVMAT_ERROR_STATE, "no values yet");
    pinned.copy_from(y, stream);
    if (device().is_gpu()) {
      EXPECT_FAILS(pinned.item(), DEVMAT_ERROR_STATE, "no values yet");
    }
  });
  EXPECT_FAILS(y.item(), DEVMAT_ERROR_STATE, "no values yet");
  graph.replay();
  EXPECT_EQ(y.item(), 2);
  EXPECT_EQ(pinned.item(), 2);
}

TEST_P(Graphs, OnlyACreatedStreamRecordsAndOnlyItsDeviceReplays) {
  const Stream stream(device());
  devmat_graph* none = nullptr;
  EXPECT_FAILS(Graph(Stream::wrap(device()), [] {}), DEVMAT_ERROR_STATE, "devmat_stream_create");
  EXPECT_STATUS(devmat_graph_end(stream.handle(), &none), DEVMAT_ERROR_STATE, "not recording");
  const Graph nothing(stream, [] {});
  nothing.replay();
  if (other_device() != device()) {
    EXPECT_FAILS(nothing.replay(Stream(other_device())), DEVMAT_ERROR_DEVICE_MISMATCH, "the stream is on");
  }
}

TEST_P(Graphs, AnAbandonedRecordingLetsItsBuffersGo) {
  const int64_t live = device().get_int("live_bytes");
  {
    const Stream stream(device());
    const Tensor t = ones({8}, DType::float32, device(), stream);
    check(devmat_graph_begin(stream.handle()));
    t.fill(2, stream);
  }
  EXPECT_EQ(device().get_int("live_bytes"), live);
}

class Memory : public DeviceTest {
 protected:
  static constexpr int64_t kMiB = 1 << 20;

  void SetUp() override {
    device().empty_cache();
    device().reset_statistics();
  }
  void TearDown() override { device().set_memory_limit(0); }

  static Tensor bytes(int64_t count, const Stream& stream = {}) {
    return empty({count}, DType::uint8, device(), stream);
  }
  static int64_t statistic(const char* key) { return device().get_int(key); }
};
INSTANTIATE_TEST_SUITE_P(On, Memory, testing::ValuesIn(all_devices()), device_name);

TEST_P(Memory, StatisticsFollowATensorsLife) {
  const int64_t live = statistic("live_bytes");
  Tensor t = bytes(kMiB);
  EXPECT_EQ(statistic("live_bytes"), live + kMiB);
  t = Tensor();
  EXPECT_EQ(statistic("live_bytes"), live);
  EXPECT_EQ(statistic("cached_bytes"), kMiB);
  EXPECT_EQ(statistic("peak_bytes"), live + kMiB);
  device().empty_cache();
  EXPECT_EQ(statistic("cached_bytes"), 0);
}

TEST_P(Memory, ASteadyLoopNeitherAllocatesNorWaits) {
  const Stream first(device()), second(device());
  const auto loop = [&] {
    for (int i = 0; i < 30; ++i) ones({70, 70}, DType::float32, device(), first).clone(first).clone(second);
  };
  loop();
  device().reset_statistics();
  loop();
  EXPECT_EQ(statistic("driver_allocations"), 0);
  EXPECT_EQ(statistic("host_waits"), 0);
}

TEST_P(Memory, VaryingSizesDoNotGrowTheCacheWithoutBound) {
  std::vector<Tensor> held(4);
  int64_t most_cached = 0;
  for (int i = 0; i < 10000; ++i) {
    held[draw(0, 3)] = bytes(draw(1, int64_t{1} << draw(8, 23)));  // 5 GiB in all
    most_cached = std::max(most_cached, statistic("cached_bytes"));
  }
  EXPECT_LT(most_cached, 6 * statistic("peak_bytes"));
  EXPECT_LT(statistic("driver_allocations"), 400);
}

TEST_P(Memory, TheLimitEmptiesTheCacheBeforeItRefuses) {
  const int64_t limit = statistic("live_bytes") + 8 * kMiB;
  device().set_memory_limit(limit);
  EXPECT_EQ(statistic("memory_limit"), limit);
  bytes(7 * kMiB).fill(1);
  const Tensor kept = bytes(4 * kMiB);
  EXPECT_LE(statistic("live_bytes") + statistic("cached_bytes"), limit);
  EXPECT_FAILS(bytes(5 * kMiB), DEVMAT_ERROR_OUT_OF_MEMORY, device().str() + " is out of memory: asked for 5.0 MiB",
               "4.0 MiB of 8.0 MiB", "devmat_device_set_memory_limit");
  EXPECT_EQ(values_of(iota({2})), (Values{0, 1}));
}

TEST_P(Memory, RunningOutIsAStatusAndTheLibraryGoesOn) {
  const int64_t live = statistic("live_bytes");
  bytes(kMiB);
  EXPECT_FAILS(bytes(int64_t{1} << 60), DEVMAT_ERROR_OUT_OF_MEMORY, "asked for 1.0 EiB", "hold live tensors");
  EXPECT_FAILS(bytes(INT64_MAX), DEVMAT_ERROR_OUT_OF_MEMORY, "asked for 8.0 EiB");
  EXPECT_EQ(statistic("cached_bytes"), 0);
  EXPECT_EQ(statistic("live_bytes"), live);
  EXPECT_EQ(values_of(iota({2})), (Values{0, 1}));
}

}  // namespace
}  // namespace devmat::test
