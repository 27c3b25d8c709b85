#include "dist/copies.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "ops/copy.hpp"
#include "ops/elementwise.hpp"
#include "ops/views.hpp"

namespace devmat::dist {
namespace {

// Below this, a copy costs more to queue than to run.
constexpr int64_t kLeastSliceBytes = 1 << 20;

// A collective as the processes compare it: the count, the dtype, and the root or kSum.
using Call = std::array<int64_t, 3>;
constexpr int64_t kSum = -1;

std::string describe(std::span<const int64_t> call) {
  if (call[2] != kSum) return format("broadcasts {} bytes from rank {}", call[0], call[2]);
  const char* dtype = to_string(static_cast<DType>(call[1]));
  return format("sums {} values as {}", call[0], dtype != nullptr ? dtype : "an unknown dtype");
}

Tensor slice_of(const Tensor& tensor, int64_t index, int64_t slices) {
  const int64_t length = (tensor.size() + slices - 1) / slices;
  return ops::slice(tensor, 0, index * length, (index + 1) * length);
}

// Sums one slice of all shares into new memory, on the device whose index the slice has.
Share sum_slice(std::span<const Share> shares, int64_t index, int64_t slices) {
  Stream* stream = shares[index].stream;
  const auto fetch = [&](size_t i) {
    return ops::to(slice_of(shares[i].tensor, index, slices), stream->device(), stream);
  };
  const Tensor sum = ops::binary(BinaryOp::kAdd, fetch(0), fetch(1), stream);
  for (size_t i = 2; i < shares.size(); ++i) ops::binary(BinaryOp::kAdd, sum, fetch(i), stream, &sum);
  return {sum, stream};
}

class Copies final : public Collective {
 public:
  Copies(Link& link, std::vector<int32_t> firsts) noexcept : link_(link), firsts_(std::move(firsts)) {}

  const char* name() const noexcept override { return alone() ? "copies" : "host"; }
  void abort() noexcept override { link_.cut(); }

  // Each device sums one slice, so that all links carry data at once. Nothing is written until all have read.
  void all_reduce(std::span<const Share> shares) override {
    const Tensor& first = shares[0].tensor;
    const int64_t slices = alone() ? std::clamp<int64_t>(first.bytes() / kLeastSliceBytes, 1, std::ssize(shares)) : 1;
    std::vector<Share> sums;
    sums.reserve(slices);
    for (int64_t i = 0; i < slices; ++i) sums.push_back(shares.size() > 1 ? sum_slice(shares, i, slices) : shares[0]);
    with_other_processes(first, kSum, [&] { link_.all_reduce(sums[0]); });
    for (const auto& [tensor, stream] : shares) {
      for (int64_t i = 0; i < slices; ++i) ops::copy(slice_of(tensor, i, slices), sums[i].tensor, stream);
    }
  }

  void broadcast(std::span<const Share> shares, int32_t root) override {
    const auto process =
        static_cast<int32_t>(std::upper_bound(firsts_.begin(), firsts_.end(), root) - firsts_.begin() - 1);
    const Share& source = shares[process == link_.rank() ? root - firsts_[process] : 0];
    with_other_processes(source.tensor, root, [&] { link_.broadcast(source, process); });
    for (const Share& share : shares) {
      if (&share != &source) ops::copy(share.tensor, source.tensor, share.stream);
    }
  }

 private:
  bool alone() const noexcept { return link_.size() == 1; }

  // Compares the calls first: MPI would corrupt memory or hang on counts that differ.
  template <class Exchange>
  void with_other_processes(const Tensor& tensor, int64_t root, Exchange&& exchange) {
    if (alone()) return;
    try {
      const Call own = {tensor.size(), static_cast<int64_t>(tensor.dtype()), root};
      const std::vector<int64_t> calls = link_.gather(own);
      for (int32_t process = 0; process < link_.size(); ++process) {
        const std::span<const int64_t> other(&calls[process * own.size()], own.size());
        if (std::equal(own.begin(), own.end(), other.begin())) continue;
        fail(Status::kCommunication, "process {} {}, but process {} {}; all must make the same calls in the same order",
             link_.rank(), describe(own), process, describe(other));
      }
      exchange();
    } catch (...) {
      link_.cut();
      throw;
    }
  }

  Link& link_;
  const std::vector<int32_t> firsts_;
};

}  // namespace

std::unique_ptr<Collective> collective_by_copies(Link& link, std::vector<int32_t> firsts) {
  return std::make_unique<Copies>(link, std::move(firsts));
}

}  // namespace devmat::dist
