#pragma once

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

namespace devmat::runtime {

// Copies between contiguous, non-empty tensors of one size in bytes on different devices; `stream` is their
// transfer_stream(). Pageable memory has been read, or written, on return. The rest is only queued.
void transfer(const Tensor& to, const Tensor& from, Stream& stream);

}  // namespace devmat::runtime
