#pragma once

#include "backend/cpu/gemm/gemm.hpp"
#include "core/command.hpp"

namespace devmat::cpu {

// One for each kind of Command.
void execute(const Copy& copy);
void execute(const Fill& fill);
void execute(const Transfer& transfer);
inline void execute(const Gemm& product) { gemm(product); }

}  // namespace devmat::cpu
