#include "module.hpp"

NB_MODULE(_core, m) {  // NOLINT(performance-unnecessary-value-param)
  using namespace devmat::python;
  if (devmat_abi_version() < DEVMAT_ABI_VERSION) {
    fail(PyExc_ImportError, "libdevmat %s is older than this package, and was loaded first; import devmat earlier",
         devmat_version());
  }
  // Daemon threads and other libraries may hold tensors and devices at exit.
  nb::set_leak_warnings(false);
  m.doc() = "The compiled half of devmat. Use the names in the package devmat instead.";
  m.attr("__version__") = devmat_version();
  bind_dtypes(m);
  bind_devices(m);
  bind_streams(m);
  TensorClass tensor = bind_tensor(m);
  bind_transfers(m, tensor);
  bind_views(m, tensor);
  bind_indexing(m);
  bind_numbers(m, tensor);
  bind_exchange(m, tensor);
  bind_operations(m, tensor);
  bind_reductions(m, tensor);
  bind_matrices(m, tensor);
  bind_packed(m);
  bind_products(m);
  bind_transformer(m);
  bind_files(m);
  bind_models(m);
  bind_groups(m);
  bind_trainer(m);
}
