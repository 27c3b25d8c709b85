#pragma once

#include <cuda.h>

#include <bitset>
#include <cstdint>
#include <vector>

#include "core/call.hpp"
#include "core/machine.hpp"

namespace cuda_double {

// A device's primary context. The double has no others.
struct Context {
  int device = 0;
  Card card{};
  int references = 0;
  std::bitset<kMaxGpus> peers;  // the devices whose memory it may touch
  CUresult coming_fault = CUDA_SUCCESS;
  CUresult fault = CUDA_SUCCESS;

  CUcontext handle() { return reinterpret_cast<CUcontext>(this); }

  // Refuses with the fault, once there is one.
  void check_health() const {
    if (fault != CUDA_SUCCESS) refuse(fault);
  }

  // Turns a coming fault into a fault.
  void strike() {
    if (fault == CUDA_SUCCESS) fault = coming_fault;
  }
};

enum class Phase { kNotStarted, kRunning, kForked, kShutDown };

Phase phase();

// What cuInit does.
void start_driver();

// Refuses unless the driver is running.
void check_running();

int device_count();
Context& context_of_device(CUdevice device);
Context& context_of_handle(CUcontext handle);

void push_context(Context& context);
Context& pop_context();
Context* top_context();

// The thread's context, which must exist and be retained.
Context& current_context();
int current_device();

// From now on, the device's context has this fault.
void set_fault(int device, CUresult code);

}  // namespace cuda_double
