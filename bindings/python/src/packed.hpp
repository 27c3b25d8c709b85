#pragma once

#include "common.hpp"

namespace devmat::python {

struct Packed {
  explicit Packed(devmat_packed* owned) noexcept : handle(owned) {}

  const devmat_packed* get() const { return handle.get(); }
  devmat_device device() const { return devmat_packed_device(get()); }

  Owner<devmat_packed, devmat_packed_release> handle;
};

}  // namespace devmat::python
