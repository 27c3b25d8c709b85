#pragma once

#include "devmat/mpi.h"
#include "support/support.hpp"

// A test program that runs in two MPI processes. After a test of the suite MpiFailure, it ends with MPI_Abort.
namespace devmat::test {

inline constexpr double kShortTimeout = 2;

int process();

// This process's share of the GPUs, `most` of them at most; or the CPU.
std::vector<Device> own_devices(int most = 1);

inline Group world_group(const std::vector<Device>& devices, double timeout = 30) {
  return Group::across(devmat_mpi_group_create, MPI_COMM_WORLD, devices, {.timeout = timeout});
}

}  // namespace devmat::test
