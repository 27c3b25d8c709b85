#pragma once

#include "core/stream.hpp"

namespace devmat::runtime {

// The stream for work on `device`: `given`, which must be that device's, or else its default stream.
Stream& stream_for(Device device, Stream* given);

// The same for a copy: the stream is the GPU side's, or the destination's between two GPUs.
Stream& transfer_stream(Device to, Device from, Stream* given);

void synchronize(Device device);
double seconds_between(Event& start, Event& end);
void replay(Graph& graph, Stream* stream);

}  // namespace devmat::runtime
