#include "backend/cuda/nccl/collective.hpp"

#include "backend/cuda/stream.hpp"

namespace devmat::cuda::nccl {
namespace {

int summed_type(DType dtype) {
  if (is_float(dtype)) return dtype == DType::kFloat32 ? ncclFloat32 : ncclFloat64;
  return dtype == DType::kInt32 ? ncclInt32 : ncclInt64;
}

// NCCL's work goes on a stream of its own on each card, a lane, because NCCL may launch from another thread, where the
// caller's per-thread stream would be the wrong one. No stream or buffer is locked while NCCL waits for other ranks.
class NcclCollective final : public Collective {
 public:
  NcclCollective(const Api& api, std::span<Backend* const> cards, Ranks ranks, const UniqueId& id, double timeout)
      : api_(api), watchdog_(api, cards, timeout) {
    for (Backend* card : cards) lanes_.push_back(CudaStream::create(static_cast<Card&>(*card), {}));
    watchdog_.call_each("ncclCommInitRankConfig", [&](size_t i, Comm*& comm) {
      Config config;
      return api.ncclCommInitRankConfig(&comm, ranks.size, id, ranks.first + static_cast<int>(i), &config);
    });
  }

  const char* name() const noexcept override { return "nccl"; }
  void abort() noexcept override { watchdog_.abort(); }

  void all_reduce(std::span<const Share> shares) override {
    queue(shares, "ncclAllReduce", [&](size_t i, Comm*& comm) {
      const Tensor& t = shares[i].tensor;
      return api_.ncclAllReduce(t.data(), t.data(), t.size(), summed_type(t.dtype()), ncclSum, comm,
                                lanes_[i]->handle());
    });
  }

  void broadcast(std::span<const Share> shares, int32_t root) override {
    queue(shares, "ncclBroadcast", [&](size_t i, Comm*& comm) {
      const Tensor& t = shares[i].tensor;
      return api_.ncclBroadcast(t.data(), t.data(), t.size(), ncclUint8, root, comm, lanes_[i]->handle());
    });
  }

 private:
  // A write on one stream and then on another makes the second wait for the first, and for all other users.
  void queue(std::span<const Share> shares, const char* name, const Watchdog::Call& call) {
    watchdog_.require_sound();
    std::vector<Access> written;
    written.reserve(shares.size());
    for (const Share& share : shares) written.push_back(share.tensor.write());
    BufferLock(written).pass_on_faults(nullptr);  // each result depends on every input
    Watchdog::Work work;
    for (size_t i = 0; i < shares.size(); ++i) {
      shares[i].stream->note_written(shares[i].tensor.buffer());
      lanes_[i]->note_written(shares[i].tensor.buffer());
      work.starts.push_back(lanes_[i]->record(false));
    }
    watchdog_.call_each(name, call);
    watchdog_.give_up_if_throws([&] {
      for (size_t i = 0; i < shares.size(); ++i) {
        lanes_[i]->note_written(shares[i].tensor.buffer());
        work.ends.push_back(lanes_[i]->record(false));
      }
      watchdog_.watch(std::move(work));
      for (const auto& [tensor, stream] : shares) stream->note_written(tensor.buffer());
    });
  }

  const Api& api_;
  std::vector<Ref<CudaStream>> lanes_;
  Watchdog watchdog_;  // ends first, since NCCL uses the lanes
};

}  // namespace

std::unique_ptr<Collective> make_collective(const Api& api, std::span<Backend* const> cards, Ranks ranks,
                                            const UniqueId& id, double timeout) {
  return std::make_unique<NcclCollective>(api, cards, ranks, id, timeout);
}

}  // namespace devmat::cuda::nccl
