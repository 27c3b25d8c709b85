#pragma once

#include "backend/cuda/card.hpp"
#include "core/streams/graph.hpp"

namespace devmat::cuda {

// Captures the commands as a CUDA graph, as a stream with these options would run them.
Ref<Graph> compile_graph(Card& card, const StreamOptions& options, Recording recording);

}  // namespace devmat::cuda
