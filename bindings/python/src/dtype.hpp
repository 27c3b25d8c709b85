#pragma once

#include "common.hpp"

namespace devmat::python {

struct DType {
  devmat_dtype value;
};

// The one Python object for a dtype.
nb::typed<nb::object, DType> dtype_object(devmat_dtype dtype);

// From ours, a name, or NumPy's or PyTorch's.
devmat_dtype dtype_of(nb::handle dtype);

// NumPy's letter for the kind: 'f', 'i', 'u' or 'b'.
char kind_of(devmat_dtype dtype);

// 0 if there is none.
devmat_dtype find_dtype(char kind, size_t size);

}  // namespace devmat::python
