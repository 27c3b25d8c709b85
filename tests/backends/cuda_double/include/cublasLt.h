// Stands in for NVIDIA's header, with as much of it as the double has.
#pragma once

#include "../../../../src/backend/cuda/blas/cublas_api.hpp"
