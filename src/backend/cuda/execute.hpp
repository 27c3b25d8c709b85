#pragma once

#include "backend/cuda/stream.hpp"
#include "core/command.hpp"

namespace devmat::cuda {

// One for each kind of Command. They only queue work on the stream: they never wait or allocate, because they may be
// running inside a graph's capture.
void execute(CudaStream& stream, const Copy& copy);
void execute(CudaStream& stream, const Fill& fill);
void execute(CudaStream& stream, const Transfer& transfer);
void execute(CudaStream& stream, const Gemm& gemm);

// Our own kernel, for what cuBLAS is not there for or cannot do.
void builtin_gemm(CudaStream& stream, const Gemm& gemm);

}  // namespace devmat::cuda
