#pragma once

#include "core/streams/stream.hpp"
#include "nn/batches.hpp"

namespace devmat::nn {

// Brings one device its share of each batch. From the host to a GPU, rows go through two sets of pinned and device
// buffers in turn, on a stream of their own, so that one batch travels while the one before is trained on.
class Feeder {
 public:
  // `stream` is the one that will use the rows.
  explicit Feeder(Stream& stream) noexcept : stream_(stream) {}

  // Rows [first, first + rows) of the batch. The call after next may reuse their memory.
  Examples bring(const Batch& batch, int64_t first, int64_t rows);

 private:
  struct Slot {
    std::optional<Tensor> pinned;
    std::optional<Tensor> landed;
  };

  Tensor bring(const Tensor& source, const Tensor* order, int64_t first, int64_t rows, Slot& slot);

  Stream& stream_;
  Ref<Stream> copies_;
  Slot slots_[2][2];  // by turn, then for x and y
  int turn_ = 0;
};

}  // namespace devmat::nn
