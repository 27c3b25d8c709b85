// What every transport must do, on each way to spread this machine's devices over processes.
#include <cmath>
#include <numeric>
#include <set>

#include "dist/processes.hpp"

namespace devmat::test {
namespace {

using testing::Each;
using testing::ElementsAre;

struct Layout {
  std::vector<std::vector<Device>> processes;
  uint32_t flags = 0;
};

void PrintTo(const Layout& layout, std::ostream* out) {
  for (const std::vector<Device>& devices : layout.processes) {
    *out << (&devices == layout.processes.data() ? "" : "_");
    for (const Device device : devices) *out << (device.is_gpu() ? "gpu" + std::to_string(device.index()) : "cpu");
  }
  *out << (layout.flags != 0 ? "_no_nccl" : "");
}

std::vector<Layout> layouts() {
  std::vector<Layout> all = {{{{cpu()}}}, {{{cpu()}, {cpu()}, {cpu()}}}};
  std::vector<Device> gpus = all_devices();
  gpus.erase(gpus.begin());
  if (gpus.empty()) return all;
  all.push_back({{{gpus[0]}, {gpus[0]}}});
  all.push_back({{{cpu()}, gpus}});
  if (gpus.size() < 2) return all;
  for (const uint32_t flags : {0U, DEVMAT_GROUP_NO_NCCL}) {
    all.push_back({{{gpus.rbegin(), gpus.rend()}}, flags});
    all.push_back({{{gpus.begin() + 1, gpus.end()}, {gpus[0]}}, flags});
  }
  return all;
}

class Collectives : public testing::TestWithParam<Layout> {
 protected:
  static void in_each_process(const std::function<void(const Group&, FakeProcess&)>& body) {
    const Layout& layout = GetParam();
    run_processes(static_cast<int32_t>(layout.processes.size()), [&](FakeProcess& process) {
      body(process.join(layout.processes[process.rank], 30, layout.flags), process);
      EXPECT_EQ(process.releases, 1);
    });
  }

  // One tensor for each local device, with the values that `values` gives for its rank.
  static std::vector<Tensor> by_rank(const Group& group, const Shape& shape, DType dtype,
                                     const std::function<Values(double)>& values) {
    std::vector<Tensor> tensors;
    for (const Device device : group.devices()) {
      tensors.push_back(make_on(device, values(static_cast<double>(group.rank() + tensors.size())), shape, dtype));
    }
    return tensors;
  }

  static std::vector<Stream> new_streams(const Group& group) {
    std::vector<Stream> streams;
    for (const Device device : group.devices()) streams.emplace_back(device);
    return streams;
  }
};

INSTANTIATE_TEST_SUITE_P(On, Collectives, testing::ValuesIn(layouts()), testing::PrintToStringParamName());

TEST_P(Collectives, NumbersRanksProcessByProcessAndPicksATransport) {
  const Layout& layout = GetParam();
  std::vector<int32_t> firsts = {0};
  std::set<int32_t> cards;
  for (const std::vector<Device>& devices : layout.processes) {
    firsts.push_back(firsts.back() + static_cast<int32_t>(devices.size()));
    for (const Device device : devices) cards.insert(device.index());
  }
  const char* expect_nccl = getenv("DEVMAT_TEST_EXPECT_NCCL");
  const bool suits_nccl = layout.flags == 0 && !cards.contains(-1) && std::ssize(cards) == firsts.back();
  in_each_process([&](const Group& group, FakeProcess& process) {
    EXPECT_EQ(group.rank(), firsts[process.rank]);
    EXPECT_EQ(group.size(), firsts.back());
    EXPECT_EQ(group.devices(), layout.processes[process.rank]);
    if (suits_nccl && expect_nccl == nullptr) return;
    const char* fallback = layout.processes.size() == 1 ? "copies" : "host";
    EXPECT_EQ(group.transport(), suits_nccl && *expect_nccl == '1' ? "nccl" : fallback);
  });
}

TEST_P(Collectives, SumsEveryNumberType) {
  in_each_process([](const Group& group, FakeProcess&) {
    const double n = group.size();
    for (const DType dtype : kAllTypes) {
      if (dtype == DType::boolean) continue;
      const auto tensors = by_rank(group, {3, 1}, dtype, [](double rank) { return Values{1, rank, 7}; });
      group.all_reduce(tensors);
      for (const Tensor& t : tensors) EXPECT_THAT(values_of(t), ElementsAre(n, n * (n - 1) / 2, 7 * n)) << name(dtype);
    }
  });
}

TEST_P(Collectives, HalfTypesAreSummedInFloat32AndIntegersWrap) {
  in_each_process([](const Group& group, FakeProcess&) {
    const int32_t n = group.size();
    // In float16, 2048 + 1 is 2048. Each rank in turn holds the 2048, so that no order of adding gets by.
    const int32_t ones = (n - 1) / 2 * 2;
    const auto halves = by_rank(group, {n}, DType::float16, [&](double rank) {
      Values values(n);
      for (int32_t i = 0; i <= ones; ++i) values[(static_cast<int32_t>(rank) + i) % n] = i == 0 ? 2048 : 1;
      return values;
    });
    group.all_reduce(halves);
    for (const Tensor& t : halves) EXPECT_THAT(values_of(t), Each(2048 + ones));

    for (const auto& [dtype, range] : {std::pair(DType::uint8, 0x1p8), std::pair(DType::uint32, 0x1p32)}) {
      const auto tensors = on_each(group, range - 1, {2}, dtype);
      group.all_reduce(tensors);
      for (const Tensor& t : tensors) EXPECT_THAT(values_of(t), Each(range - n));
    }
  });
}

TEST_P(Collectives, BroadcastsAnyDtypeFromEachRank) {
  in_each_process([](const Group& group, FakeProcess&) {
    for (int32_t root = 0; root < group.size(); ++root) {
      for (const DType dtype : {DType::float64, DType::bfloat16, DType::boolean}) {
        const auto tensors = by_rank(group, {3}, dtype, [&](double rank) {
          return rank == root ? Values{1, 0, 1} : Values{0, 1, 0};
        });
        group.broadcast(tensors, root);
        for (const Tensor& t : tensors) EXPECT_THAT(values_of(t), ElementsAre(1, 0, 1)) << "from " << root;
      }
    }
  });
}

TEST_P(Collectives, ViewsChangeAndTheirNeighboursDoNot) {
  in_each_process([](const Group& group, FakeProcess&) {
    const double n = group.size();
    const auto wholes =
        by_rank(group, {2, 3}, DType::float32, [](double rank) { return Values{1, 2, 3, 4, 5, 6 + rank}; });
    const auto views = [&](const std::function<Tensor(const Tensor&)>& view) {
      std::vector<Tensor> tensors(wholes.size());
      std::transform(wholes.begin(), wholes.end(), tensors.begin(), view);
      return tensors;
    };
    group.all_reduce(views([](const Tensor& t) { return t.select(1, 0); }));
    group.all_reduce(views([](const Tensor& t) { return t.select(0, 0).select(0, 1); }));
    group.all_reduce(views([](const Tensor& t) { return t.slice(0, 0, 0); }));
    group.broadcast(views([](const Tensor& t) { return t.select(1, 2); }), group.size() - 1);
    for (const Tensor& t : wholes) EXPECT_THAT(values_of(t), ElementsAre(n, 2 * n, 3, 4 * n, 5, 5 + n));
  });
}

// Past one chunk of the host's staging, and an uneven slice for each device.
TEST_P(Collectives, LargeTensorsKeepEachElementInItsPlace) {
  std::vector<int64_t> indices(550'003);
  std::iota(indices.begin(), indices.end(), 0);
  in_each_process([&](const Group& group, FakeProcess&) {
    std::vector<Tensor> sums;
    for (const Device device : group.devices()) sums.push_back(tensor(indices, {std::ssize(indices)}, device));
    group.all_reduce(sums);
    std::vector<Tensor> copies = on_each(group, 0, sums[0].shape(), DType::int64);
    if (group.rank() == 0) copies[0] = sums[0];
    group.broadcast(copies, 0);
    const int64_t n = group.size();
    for (const Tensor& t : {sums.back(), copies.back()}) {
      const std::vector<int64_t> values = t.to_vector<int64_t>();
      EXPECT_TRUE(
          std::equal(values.begin(), values.end(), indices.begin(), [&](int64_t v, int64_t i) { return v == n * i; }));
    }
  });
}

TEST_P(Collectives, IsOrderedWithWorkOnOtherStreams) {
  in_each_process([](const Group& group, FakeProcess&) {
    const std::vector<Stream> before = new_streams(group);
    const std::vector<Stream> during = new_streams(group);
    const std::vector<Stream> after = new_streams(group);
    const double n = group.size();
    for (const bool sum : {true, false}) {
      std::vector<Tensor> tensors = on_each(group, 0);
      std::vector<Tensor> earlier;
      std::vector<Tensor> later;
      for (size_t i = 0; i < tensors.size(); ++i) {
        tensors[i].fill(sum || group.rank() + i == 0 ? 3 : 1, before[i]);
        earlier.push_back(tensors[i].clone(before[i]));
      }
      sum ? group.all_reduce(tensors, during) : group.broadcast(tensors, 0, during);
      for (size_t i = 0; i < tensors.size(); ++i) {
        later.push_back(tensors[i].clone(after[i]));
        tensors[i].fill(-1, after[i]);
      }
      tensors.clear();
      on_each(group, -2);  // may reuse their memory
      for (size_t i = later.size(); i-- > 0;) {
        EXPECT_THAT(values_of(later[i], after[i]), Each(sum ? 3 * n : 3));
        EXPECT_THAT(values_of(earlier[i]), Each(sum || group.rank() + i == 0 ? 3 : 1));
      }
    }
  });
}

TEST_P(Collectives, ManyCanBeQueuedBeforeAWait) {
  in_each_process([](const Group& group, FakeProcess&) {
    const std::vector<Stream> streams = new_streams(group);
    const std::vector<Tensor> tensors = on_each(group, 1, {2}, DType::float64);
    for (int i = 0; i < 12; ++i) group.all_reduce(tensors, i % 2 == 0 ? streams : std::vector<Stream>());
    for (const Tensor& t : tensors) EXPECT_THAT(values_of(t), Each(std::pow(group.size(), 12)));
  });
}

TEST_P(Collectives, ARefusedCallChangesNothing) {
  in_each_process([](const Group& group, FakeProcess&) {
    const std::vector<Tensor> tensors = on_each(group, 1);
    const auto with_last = [&](const Tensor& last) {
      std::vector<Tensor> changed = tensors;
      changed.back() = last;
      return changed;
    };
    const Device device = group.devices().back();
    const std::vector<Stream> streams = new_streams(group);
    const Graph graph(streams.back(), [&] {
      EXPECT_FAILS(group.all_reduce(tensors, streams), DEVMAT_ERROR_STATE, "cannot record a collective");
      EXPECT_FAILS(group.broadcast(tensors, 0, streams), DEVMAT_ERROR_STATE, "cannot record a collective");
    });
    EXPECT_FAILS(group.all_reduce({}), DEVMAT_ERROR_INVALID_ARGUMENT, "0 tensor(s)");
    EXPECT_FAILS(group.all_reduce(with_last({})), DEVMAT_ERROR_INVALID_ARGUMENT, "NULL");
    EXPECT_FAILS(group.all_reduce(on_each(group, 1, {4}, DType::boolean)), DEVMAT_ERROR_DTYPE, "bool");
    EXPECT_FAILS(group.all_reduce(with_last(ones({1}, DType::float32, device).broadcast({4}))),
                 DEVMAT_ERROR_INVALID_ARGUMENT, "tensors[");
    EXPECT_FAILS(group.broadcast(tensors, group.size()), DEVMAT_ERROR_INDEX, "root is");
    EXPECT_FAILS(group.broadcast(tensors, -1), DEVMAT_ERROR_INDEX, "root is -1");
    if (device.is_gpu()) {
      EXPECT_FAILS(group.all_reduce(with_last(ones({4}, DType::float32, cpu()))), DEVMAT_ERROR_DEVICE_MISMATCH,
                   "is on cpu", device.str());
      EXPECT_FAILS(group.all_reduce(tensors, std::vector(tensors.size(), Stream(cpu()))), DEVMAT_ERROR_DEVICE_MISMATCH,
                   "the stream is on cpu");
    }
    if (tensors.size() > 1) {
      EXPECT_FAILS(group.all_reduce(with_last(ones({5}, DType::float32, device))), DEVMAT_ERROR_SHAPE, "(5", "(4");
      EXPECT_FAILS(group.broadcast(with_last(ones({4}, DType::int32, device))), DEVMAT_ERROR_DTYPE, "int32", "float32");
    }
    group.all_reduce(tensors, streams);
    for (const Tensor& t : tensors) EXPECT_THAT(values_of(t), Each(group.size()));
  });
}

TEST_P(Collectives, AMissingRankGivesTheOthersAStatus) {
  const Layout& layout = GetParam();
  if (layout.processes.size() == 1) return;
  run_processes(static_cast<int32_t>(layout.processes.size()), [&](FakeProcess& process) {
    // A real NCCL takes seconds to start.
    const double timeout = getenv("DEVMAT_TEST_EXPECT_NCCL") != nullptr || !try_gpu().is_gpu() ? 1 : 20;
    const Group group = process.join(layout.processes[process.rank], timeout, layout.flags);
    const std::vector<Tensor> tensors = on_each(group, 1);
    if (process.rank != 1) {
      EXPECT_FAILS((group.all_reduce(tensors), values_of(tensors[0])), DEVMAT_ERROR_COMMUNICATION, "timed out");
      EXPECT_FAILS(group.broadcast(tensors), DEVMAT_ERROR_COMMUNICATION, "has failed");
      for (const Device device : group.devices()) {
        devmat_device_synchronize(device.handle());  // collects the report
        EXPECT_THAT(values_of(ones({2}, DType::float32, device)), Each(1));
      }
    }
    process.barrier();
    group.abort();
  });
}

}  // namespace
}  // namespace devmat::test
