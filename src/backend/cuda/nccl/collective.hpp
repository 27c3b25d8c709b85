#pragma once

#include "backend/cuda/nccl/watchdog.hpp"

namespace devmat::cuda::nccl {

std::unique_ptr<Collective> make_collective(const Api& api, std::span<Backend* const> cards, Ranks ranks,
                                            const UniqueId& id, double timeout);

}  // namespace devmat::cuda::nccl
