#pragma once

#include "tensor.hpp"

namespace devmat::python {

// A tensor over memory that `owner` keeps alive. The tensor may end on any thread: one that Python does not know
// leaves the owner to the interpreter, since the thread with the GIL may be waiting for it.
Tensor lease(nb::handle owner, void* data, const Dims& shape, const int64_t* strides, devmat_dtype dtype,
             devmat_device device, bool read_only);

// Over a buffer-protocol object's memory, or a copy if its byte order or alignment does not allow that.
Tensor from_buffer(const Any& object, bool may_copy);

// A graph would record the calls before the export, and run none.
void refuse_export_if_recording(const Tensor& tensor);

// A copy of row-major NumPy arrays of one shape and dtype, along a new first axis; None for anything else.
TensorOrNone from_arrays(const Any& sequence);

// The address, once the current stream may use it, and whether it may be written.
std::pair<void*, bool> access_for_export(const Tensor& tensor);

}  // namespace devmat::python
