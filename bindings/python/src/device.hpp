#pragma once

#include "common.hpp"

namespace devmat::python {

struct Device {
  devmat_device value;
};

inline const devmat_device kCpu = devmat_cpu();

// From a Device, a string or PyTorch's device. None is the current device.
devmat_device device_of(nb::handle device);

std::vector<Device> as_devices(const std::vector<devmat_device>& values);

// The stream of the innermost `with stream:` for that device, or null for its default stream. All queued work asks.
devmat_stream* current_stream(devmat_device device);

// That stream's object, if devmat created it; null otherwise.
nb::object own_current_stream(devmat_device device);

// The stream for a copy between two devices.
inline devmat_stream* transfer_stream(devmat_device to, devmat_device from) {
  return current_stream(to != kCpu ? to : from);
}

}  // namespace devmat::python
