// Random programs over several streams, devices and threads must give what they give in order on the CPU.
#include <array>
#include <future>
#include <optional>

#include "backends/cuda_double/control.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

constexpr int64_t kSize = 6;  // of every operand: a window on a slightly larger matrix
constexpr int kPlaces = 4;
constexpr int kPinned = 1;  // place 0 is ordinary host memory, and those after this one are GPUs
constexpr int kStreams = 5;

// What a program's places and streams stand for.
struct Machine {
  std::vector<Device> devices = std::vector<Device>(kPlaces, cpu());
  std::array<std::array<Stream, kStreams>, kPlaces> streams;
  std::vector<Stream> lenders;
  Device pinned_for = cpu();
};

Machine with_gpus() {
  const std::vector<Device> gpus = try_all_gpus();
  Machine machine;
  machine.pinned_for = gpus[0];
  for (int place = 0; place < kPlaces; ++place) {
    const Device device = place > kPinned ? gpus[place % gpus.size()] : cpu();
    const Stream& lender = machine.lenders.emplace_back(device);
    void* per_thread = is_cuda(device) ? reinterpret_cast<void*>(2) : nullptr;  // CU_STREAM_PER_THREAD
    machine.devices[place] = device;
    machine.streams[place] = {Stream::wrap(device), Stream(device), Stream(device),
                              Stream::wrap(device, lender.native()), Stream::wrap(device, per_thread)};
  }
  return machine;
}

// Every step is exact or correctly rounded, so all devices agree to the bit.
class Program {
 public:
  Program(const Machine& machine, uint64_t seed) : machine_(machine), random_(seed) {}

  // All that the program read back. It changes thread every few steps.
  Values run() {
    for (Slot& slot : slots_) slot = create(draw(kPlaces));
    for (int turn = 0; turn < 12; ++turn) {
      std::async(std::launch::async, [&] {
        for (int i = 0; i < 12; ++i) step();
      }).get();
    }
    for (const Slot& slot : slots_) read(slot.whole, slot.place);
    return seen_;
  }

 private:
  struct Slot {
    int place = 0;
    Tensor whole;
    Tensor window;
  };

  int draw(int count) { return static_cast<int>(random_() % count); }
  Slot& any_slot() { return slots_[draw(static_cast<int>(slots_.size()))]; }
  const Stream& stream_at(int place) { return machine_.streams[place][draw(kStreams)]; }
  const Stream& stream_between(int to, int from) { return stream_at(to > kPinned ? to : from); }

  Slot view_of(int place, const Tensor& whole) {
    Tensor window = whole;
    for (const int32_t axis : {0, 1}) {
      const int64_t start = draw(whole.shape()[axis] > kSize ? 2 : 1);
      window = window.slice(axis, start, start + kSize);
      if (draw(6) == 0) window = window.slice(axis, INT64_MAX, INT64_MIN, -1);
    }
    return {place, whole, draw(4) == 0 ? window.transpose() : window};
  }

  Tensor allocate(int place, int64_t size) {
    const Stream& stream = stream_at(place);
    if (place == kPinned) return empty_pinned({size, size}, DType::float64, machine_.pinned_for);
    return empty({size, size}, DType::float64, machine_.devices[place], stream);
  }

  Slot create(int place) {
    const Tensor whole = allocate(place, kSize + draw(2));
    Values values(whole.size());
    for (double& value : values) value = draw(1000);
    whole.copy_from_host(values.data(), whole.bytes(), stream_at(place));
    return view_of(place, whole);
  }

  // The slot's window, or a copy of it that is released with its work pending.
  Tensor brought_to(int place, const Slot& slot) {
    if (slot.place == place) return slot.window;
    Tensor copy = allocate(place, kSize);
    copy.copy_from(slot.window, stream_between(place, slot.place));
    return copy;
  }

  void read(const Tensor& tensor, int place) {
    const Values values = values_of(tensor, stream_at(place));
    seen_.insert(seen_.end(), values.begin(), values.end());
  }

  void step() {
    Slot& target = any_slot();
    const Slot source = any_slot();
    const int place = target.place;
    const Tensor to = target.window;
    const Stream& stream = stream_at(place);
    switch (draw(12)) {
      case 0: target = create(draw(kPlaces)); return;
      case 1: target = view_of(source.place, source.whole); return;
      case 2: return to.fill(draw(1000), stream);
      case 3:
      case 4: return to.copy_from(source.window, stream_between(place, source.place));
      case 5:
      case 6: return binary_into(DEVMAT_BINARY_SUBTRACT, to, brought_to(place, source), to, stream);
      case 7:
        return binary_into(DEVMAT_BINARY_ADD, to, reduce(DEVMAT_REDUCE_MAX, brought_to(place, source), 0, stream), to,
                           stream);
      case 8: {
        const Tensor unit = identity(kSize, DType::float64, machine_.devices[place], stream_at(place));
        return gemm(1, brought_to(place, source), unit, 0, to, stream);
      }
      case 9: {
        const Tensor operand = brought_to(place, source);
        const Stream recorder(machine_.devices[place]);
        const Graph graph(recorder, [&] { binary_into(DEVMAT_BINARY_ADD, to, operand, to, recorder); });
        graph.replay(stream);
        return graph.replay(stream_at(place));
      }
      case 10: return draw(3) == 0 ? read(to, place) : to.copy_from(to.transpose(), stream);
      default:
        if (draw(3) == 0 && stream.handle() != nullptr) stream.synchronize();
    }
  }

  const Machine& machine_;
  std::mt19937_64 random_;
  std::array<Slot, 8> slots_;
  Values seen_;
};

bool matches_the_cpu(const Machine& machine, uint64_t seed) {
  return Program(machine, seed).run() == Program(Machine(), seed).run();
}

TEST(RandomPrograms, MatchTheCpuInEveryOrderOfWork) {
  const Machine machine = with_gpus();
  uint64_t seed = 0;
  for (const char* order : {"newest", "lazy", "eager"}) {
    std::optional<cuda_double::Setting> setting;
    if (cuda_double::present()) setting.emplace("ORDER", order);
    for (int i = 0; i < 15; ++i, ++seed)
      EXPECT_TRUE(matches_the_cpu(machine, seed)) << "seed " << seed << ", " << order;
  }
}

TEST(RandomPrograms, MatchTheCpuWhenSeveralShareTheStreams) {
  const Machine machine = with_gpus();
  std::vector<std::future<bool>> runs;
  for (uint64_t seed = 100; seed < 112; ++seed) {
    runs.push_back(std::async(std::launch::async, matches_the_cpu, std::cref(machine), seed));
  }
  for (size_t i = 0; i < runs.size(); ++i) EXPECT_TRUE(runs[i].get()) << "seed " << 100 + i;
}

TEST(RandomPrograms, NoticeWhenEventWaitsAreTakenOut) {
  if (!cuda_double::present()) GTEST_SKIP() << "needs the CUDA test double";
  const Machine machine = with_gpus();
  const cuda_double::Setting tolerate("VIOLATIONS", "record");
  const auto noticed = [&](const char* one_in) {
    const cuda_double::Setting drop("DROP_WAITS", one_in);
    int programs = 0;
    for (uint64_t seed = 0; seed < 10; ++seed) programs += matches_the_cpu(machine, seed) ? 0 : 1;
    for (const Device device : machine.devices) device.synchronize();
    return programs;
  };
  EXPECT_EQ(noticed("1"), 10);
  EXPECT_GT(noticed("20"), 0);
  while (!cuda_double::take_violation().empty()) {
  }
}

}  // namespace
}  // namespace devmat::test
