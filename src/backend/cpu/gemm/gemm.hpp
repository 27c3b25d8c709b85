#pragma once

#include "core/gemm.hpp"

namespace devmat::cpu {

// Does the products on up to num_threads() threads. If it fails, C is unchanged.
void gemm(const Gemm& problem);

}  // namespace devmat::cpu
