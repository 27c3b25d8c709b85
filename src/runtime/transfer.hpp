#pragma once

#include <functional>

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

namespace devmat::runtime {

// Whether the stream's device can copy to and from the tensor's memory by itself.
inline bool reaches(const Stream& stream, const Tensor& tensor) noexcept {
  return tensor.buffer().tracked() && stream.backend().is_peer(tensor.buffer().owner());
}

// Between contiguous tensors of equal bytes on different devices, on the stream that transfer_stream() gives.
void transfer(const Tensor& to, const Tensor& from, Stream& stream);

// Fills a contiguous tensor on the stream's GPU. In order, write(chunk, first) puts the bytes from `first` on into a
// pinned chunk, which holds whole elements.
void upload(const Tensor& to, Stream& stream, const std::function<void(const Tensor&, int64_t)>& write);

}  // namespace devmat::runtime
