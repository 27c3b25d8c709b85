// Stands in for NVIDIA's header, with as much of it as the double has.
#pragma once

#include "cublasLt.h"

// NOLINTBEGIN(readability-identifier-naming)
#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasSetStream cublasSetStream_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
// NOLINTEND(readability-identifier-naming)
