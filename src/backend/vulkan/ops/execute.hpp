#pragma once

#include "backend/vulkan/card.hpp"
#include "core/commands/command.hpp"

namespace devmat::vulkan {

struct Job {
  Card& card;
  const Resources& resources;
};

// They only queue work. src/ops composes the kinds that have none from those that do.
void execute(const Job& job, const Copy& copy);
void execute(const Job& job, const Fill& fill);
void execute(const Job& job, const Transfer& transfer);
void execute(const Job& job, const Gemm& gemm);
void execute(const Job& job, const PackedGemm& product);
void execute(const Job& job, const Quantize& quantize);
void execute(const Job& job, const Dequantize& dequantize);
void execute(const Job& job, const Cast& cast);
void execute(const Job& job, const Unary& unary);
void execute(const Job& job, const Binary& binary);
void execute(const Job& job, const Where& where);
void execute(const Job& job, const Reduce& reduce);
void execute(const Job& job, const Softmax& softmax);
void execute(const Job& job, const TopK& top);
void execute(const Job& job, const Gather& gather);
void execute(const Job& job, const Arange& arange);
void execute(const Job& job, const Random& random);
void execute(const Job& job, const ActivationBackward& step);
void execute(const Job& job, const LayerNorm& norm);
void execute(const Job& job, const LayerNormBackward& norm);
void execute(const Job& job, const Loss& loss);
void execute(const Job& job, const Update& update);
void execute(const Job& job, const Attention& attention);
void execute(const Job& job, const RmsNorm& norm);
void execute(const Job& job, const Rope& rope);
void execute(const Job& job, const WriteRows& write);
void execute(const Job& job, const AddRows& add);
void execute(const Job& job, const Scan& scan);
void execute(const Job& job, const Compress& compress);

template <class Kind>
concept Executable = requires(const Job& job, const Kind& command) {
  execute(job, command);
};

// Backend::scratch_bytes(), for each kind that needs any.
template <class Kind>
size_t scratch_bytes(Card& /*card*/, const Kind& /*command*/) {
  return 0;
}
size_t scratch_bytes(Card& card, const Gemm& gemm);
size_t scratch_bytes(Card& card, const PackedGemm& product);
size_t scratch_bytes(Card& card, const Reduce& reduce);
size_t scratch_bytes(Card& card, const Softmax& softmax);
size_t scratch_bytes(Card& card, const TopK& top);
size_t scratch_bytes(Card& card, const LayerNorm& norm);
size_t scratch_bytes(Card& card, const LayerNormBackward& norm);
size_t scratch_bytes(Card& card, const Loss& loss);
size_t scratch_bytes(Card& card, const RmsNorm& norm);
size_t scratch_bytes(Card& card, const WriteRows& write);
size_t scratch_bytes(Card& card, const AddRows& add);
size_t scratch_bytes(Card& card, const Scan& scan);

// Backend::runs(), with the kinds that it runs only in some cases.
template <class Kind>
bool runs(const Kind& /*command*/) {
  return Executable<Kind>;
}
bool runs(const PackedGemm& product);
bool runs(const Attention& attention);
bool runs(const AddRows& add);
bool runs(const Compress& compress);

}  // namespace devmat::vulkan
