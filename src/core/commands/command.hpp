#pragma once

#include <cstddef>
#include <span>
#include <variant>

#include "core/commands/activation_backward.hpp"
#include "core/commands/add_rows.hpp"
#include "core/commands/arange.hpp"
#include "core/commands/attention.hpp"
#include "core/commands/binary.hpp"
#include "core/commands/cast.hpp"
#include "core/commands/compress.hpp"
#include "core/commands/copy.hpp"
#include "core/commands/fill.hpp"
#include "core/commands/gather.hpp"
#include "core/commands/gemm.hpp"
#include "core/commands/layer_norm.hpp"
#include "core/commands/loss.hpp"
#include "core/commands/packed.hpp"
#include "core/commands/random.hpp"
#include "core/commands/reduce.hpp"
#include "core/commands/rms_norm.hpp"
#include "core/commands/rope.hpp"
#include "core/commands/scan.hpp"
#include "core/commands/softmax.hpp"
#include "core/commands/top_k.hpp"
#include "core/commands/transfer.hpp"
#include "core/commands/unary.hpp"
#include "core/commands/update.hpp"
#include "core/commands/where.hpp"
#include "core/commands/write_rows.hpp"

namespace devmat {

// A unit of work that src/ops has checked: plain data that a stream runs, or keeps for a graph. Each back end has an
// execute() for each kind, so a new one does not compile until every back end has it.
using Command =
    std::variant<Copy, Fill, Transfer, Gemm, PackedGemm, PackWeight, UnpackWeight, Quantize, Dequantize, Cast, Unary,
                 Binary, Where, Reduce, Scan, Compress, Softmax, TopK, Gather, Arange, Random, ActivationBackward,
                 LayerNorm, LayerNormBackward, Loss, Update, Attention, RmsNorm, Rope, WriteRows, AddRows>;

// Whether it takes indices, labels, lengths or weights that only its kernel can check.
inline bool can_fault(const Command& command) noexcept {
  if (const auto* attention = std::get_if<Attention>(&command)) return attention->has(Attention::kLength);
  if (std::holds_alternative<WriteRows>(command) || std::holds_alternative<AddRows>(command)) return true;
  const Loss* loss = std::get_if<Loss>(&command);
  return std::holds_alternative<Gather>(command) || std::holds_alternative<Quantize>(command) ||
         (loss != nullptr && loss->kind == LossKind::kCrossEntropy);
}

// What a queued command is given besides its operands.
struct Resources {
  std::span<std::byte> scratch;  // at least Backend::scratch_bytes(), aligned to 256
  Fault* fault = nullptr;        // if can_fault()
};

}  // namespace devmat
