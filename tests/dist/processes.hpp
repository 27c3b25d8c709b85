#pragma once

#include "support/support.hpp"

// Threads that stand for processes, with a communicator between them.
namespace devmat::test {

class Hub;

struct FakeProcess {
  Hub* hub;
  int32_t rank;
  devmat_communicator communicator;

  int exchanges = 0;
  int releases = 0;
  int32_t poll_result = 0;  // set it to make the next poll fail
  void* data = nullptr;     // of the last exchange

  Group join(const std::vector<Device>& devices, double timeout = 30, uint32_t flags = 0) const {
    return Group(devices, {&communicator, timeout, flags});
  }
  // Waits for all processes.
  void barrier() const;
};

// Runs `body` in `count` threads at once. An exception is a failure.
void run_processes(int32_t count, const std::function<void(FakeProcess&)>& body);

// `value` on each of the group's devices.
std::vector<Tensor> on_each(const Group& group, double value, const Shape& shape = {4}, DType dtype = DType::float32);

}  // namespace devmat::test
