#pragma once

#include "handles.hpp"
#include "io/contents.hpp"

namespace devmat::capi {

// A caller's two arrays of `count` entries.
std::vector<io::NamedTensor> get_named(const char* const* names, const devmat_tensor* const* tensors, int32_t count);

}  // namespace devmat::capi
