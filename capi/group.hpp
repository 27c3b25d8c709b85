#pragma once

#include "dist/group.hpp"
#include "handles.hpp"

struct devmat_group final {
  // The handle is allocated before the group is made, so that nothing can fail once it owns the communicator.
  devmat_group(std::vector<devmat::Device> devices, const devmat::dist::GroupOptions& options)
      : value(devmat::make_ref<devmat::dist::Group>(std::move(devices), options)) {}
  const devmat::Ref<devmat::dist::Group> value;
};
