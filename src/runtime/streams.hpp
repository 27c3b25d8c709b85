#pragma once

#include "core/streams/stream.hpp"

namespace devmat::runtime {

namespace detail {
// Once it has been found. A tiny product takes little longer than asking the registry does.
inline constinit std::atomic<Stream*> cpu_stream{nullptr};
Stream& find_stream(Device device, Stream* given);
}  // namespace detail

// The stream for work on `device`: `given`, which must be that device's, or else its default stream.
inline Stream& stream_for(Device device, Stream* given) {
  Stream* const known =
      given == nullptr && device.is_cpu() ? detail::cpu_stream.load(std::memory_order_acquire) : nullptr;
  return known != nullptr ? *known : detail::find_stream(device, given);
}

// The same for a copy: the stream is the GPU side's, or the destination's between two GPUs.
Stream& transfer_stream(Device to, Device from, Stream* given);

void synchronize(Device device);
double seconds_between(Event& start, Event& end);
void replay(Graph& graph, Stream* stream);

}  // namespace devmat::runtime
