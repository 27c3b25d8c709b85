#pragma once

#include "backend/cpu/gemm/host.hpp"

// Products of host memory with no stream in between, for callers who count nanoseconds.
namespace devmat::runtime {

using cpu::gemm;
using cpu::gemm_complex;
using cpu::gemm_triangle;
using cpu::plan_tiny;
using cpu::TinyPlan;

}  // namespace devmat::runtime
