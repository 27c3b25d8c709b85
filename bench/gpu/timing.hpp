#pragma once

#include <functional>
#include <utility>

#include "devmat/devmat.hpp"

namespace bench {

using Call = std::function<void()>;

// The card, the one stream that both sides of each comparison use, and how hard to work.
struct Setup {
  devmat::Device device;
  devmat::Stream stream;
  bool small;  // only show that the benchmark runs
};

// Throws if a call of the driver or of cuBLAS failed.
void check_code(int code, const char* call);

// The seconds that a call of each takes: medians of alternating rounds. On the device's clock, from the first call's
// start to the last one's end; or on the host's, for queueing them only. The peer may be on another device.
enum class Clock { kDevice, kHost };
std::pair<double, double> compare(const Setup& setup, Clock clock, const Call& ours, const Call& peer,
                                  const Setup* peer_setup = nullptr);

// Says whether a figure meets its target. A small run is held to none.
const char* verdict(const Setup& setup, bool met);

void compare_products(const Setup& setup);
// copy_of(to, from) gives the driver's own copy, and `target` is a share of its speed.
void compare_bandwidth(const Setup& setup, double target,
                       const std::function<Call(const devmat::Tensor&, const devmat::Tensor&)>& copy_of);

}  // namespace bench
