#pragma once

#include <cstddef>
#include <span>
#include <variant>

#include "core/elementwise.hpp"
#include "core/gather.hpp"
#include "core/gemm.hpp"
#include "core/loop.hpp"
#include "core/reduce.hpp"
#include "core/sequence.hpp"
#include "core/training.hpp"

namespace devmat {

class Backend;

// Contiguous bytes between two devices. A side on the CPU is pinned memory.
struct Transfer {
  void* to;
  const void* from;
  size_t bytes;
  Backend* to_gpu;  // null for the CPU
  Backend* from_gpu;
};

// A unit of work that src/ops has checked: plain data that a stream runs, or keeps for a graph. Each back end has an
// execute() for each kind, so a new one does not compile until every back end has it.
using Command = std::variant<Copy, Fill, Transfer, Gemm, Cast, Unary, Binary, Where, Reduce, Softmax, TopK, Gather,
                             Arange, Random, Chain, LayerNorm, LayerNormBackward, Loss, Update>;

// Whether it takes indices or labels, which only its kernel can check.
inline bool can_fault(const Command& command) noexcept {
  const Loss* loss = std::get_if<Loss>(&command);
  return std::holds_alternative<Gather>(command) || (loss != nullptr && loss->kind == LossKind::kCrossEntropy);
}

// What a queued command is given besides its operands.
struct Resources {
  std::span<std::byte> scratch;  // at least Backend::scratch_bytes(), aligned to 256
  Fault* fault = nullptr;        // if can_fault()
};

}  // namespace devmat
