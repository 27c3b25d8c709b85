#pragma once

#include "backend/cpu/gemm/blocking.hpp"

namespace devmat::cpu {

// Does one task's part of a product on this thread. For a B that was packed ahead, `part.panels` is the whole of it,
// laid out for `all_columns` columns, and the part starts at `first_column`.
void run_task(const Product& part, int64_t first_column, int64_t all_columns, const Blocking& blocking,
              const Kernels& kernels, char* scratch);

}  // namespace devmat::cpu
