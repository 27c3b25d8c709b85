#pragma once

#include <span>

#include "io/contents.hpp"
#include "nn/network.hpp"

// Putting values in a network's parameters, and the parameters on devices. A stream serves the work on its own device,
// and other devices use their default streams.
namespace devmat::nn {

Stream& stream_at(Device device, Stream* stream);

// The tensor itself if it is as asked already, and a row-major copy otherwise.
Tensor placed(const Tensor& tensor, Device device, DType dtype, Stream* stream);

// Without a dtype, each layer keeps its own. Writes to no tensor that the network had.
void move_to(Network& network, Device device, std::optional<DType> dtype, Stream* stream);

// Loading takes two steps, so that all is checked and allocated before a parameter is written to. The first sizes lazy
// layers, and returns each parameter's new value on its device.
std::vector<Tensor> ready_values(Network& network, std::span<const io::NamedTensor> state, bool cast, Stream* stream);
void write_values(Network& network, std::span<const Tensor> values, Stream* stream);

}  // namespace devmat::nn
