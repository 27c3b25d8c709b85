#pragma once

#include <cstdint>

namespace devmat::cpu {

// Into rising order, in place. `threads` may share the work.
void sort_keys(int32_t* keys, int64_t count, int32_t threads);
void sort_keys(int64_t* keys, int64_t count, int32_t threads);

}  // namespace devmat::cpu
