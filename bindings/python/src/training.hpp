// The handles under devmat/nn.py, trainer.py and group.py.
#pragma once

#include <memory>

#include "tensor.hpp"

namespace devmat::python {

struct Model {
  Owner<devmat_model, devmat_model_release> handle;

  devmat_model* get() const { return handle.get(); }
};

struct Group {
  std::shared_ptr<devmat_group> handle;  // shared with the calls under way, since any thread may close it

  std::shared_ptr<devmat_group> open() const;
};

// From an object of devmat/optim.py.
devmat_optimizer optimizer_of(nb::handle optimizer);

// For a release that may wait for other ranks.
template <class Handle, void (*Release)(Handle*)>
void release_unlocked(Handle* handle) {
  if (handle == nullptr) return;
  PyThreadState* state = PyEval_SaveThread();
  Release(handle);
  take_gil(state);
}

}  // namespace devmat::python
