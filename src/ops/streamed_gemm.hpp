#pragma once

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

namespace devmat::ops {

// Multiplies host matrices on a GPU a tile at a time, so that they need not fit there. Uploads, products and downloads
// each have a stream, and each kind of tile has two buffers, so the three overlap.
class StreamedGemm {
 public:
  explicit StreamedGemm(Device device);
  ~StreamedGemm();
  StreamedGemm(const StreamedGemm&) = delete;
  StreamedGemm& operator=(const StreamedGemm&) = delete;

  // C = alpha * A * B + beta * C, done on return. None is empty, and C overlaps neither of the others.
  void run(double alpha, const Tensor& a, const Tensor& b, double beta, const Tensor& c) const;

 private:
  Ref<Stream> uploads_;
  Ref<Stream> products_;
  Ref<Stream> downloads_;
};

}  // namespace devmat::ops
