// The parts of the module, in the order in which they are added.
#pragma once

#include "tensor.hpp"

namespace devmat::python {

void bind_dtypes(nb::module_& m);
void bind_devices(nb::module_& m);
void bind_streams(nb::module_& m);
TensorClass bind_tensor(nb::module_& m);
void bind_transfers(nb::module_& m, TensorClass& tensor);
void bind_views(nb::module_& m, TensorClass& tensor);
void bind_indexing(nb::module_& m);
void bind_numbers(nb::module_& m, TensorClass& tensor);
void bind_exchange(nb::module_& m, TensorClass& tensor);
void bind_operations(nb::module_& m, TensorClass& tensor);
void bind_reductions(nb::module_& m, TensorClass& tensor);
void bind_matrices(nb::module_& m, TensorClass& tensor);
void bind_packed(nb::module_& m);
void bind_products(nb::module_& m);
void bind_transformer(nb::module_& m);
void bind_files(nb::module_& m);
void bind_models(nb::module_& m);
void bind_groups(nb::module_& m);
void bind_trainer(nb::module_& m);

}  // namespace devmat::python
