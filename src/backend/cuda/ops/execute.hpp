#pragma once

#include "backend/cuda/stream.hpp"
#include "core/commands/command.hpp"

namespace devmat::cuda {

// One for each kind of Command. They only queue work on the stream: they never wait or allocate, because they may be
// running inside a graph's capture.
void execute(CudaStream& stream, const Copy& copy);
void execute(CudaStream& stream, const Fill& fill);
void execute(CudaStream& stream, const Transfer& transfer);
void execute(CudaStream& stream, const Gemm& gemm);
void execute(CudaStream& stream, const PackedGemm& product);
void execute(CudaStream& stream, const Quantize& quantize);
void execute(CudaStream& stream, const Dequantize& dequantize);
// Never submitted: weights stay in rows.
inline void execute(CudaStream&, const PackWeight&) {}
inline void execute(CudaStream&, const UnpackWeight&) {}
void execute(CudaStream& stream, const Cast& cast);
void execute(CudaStream& stream, const Unary& unary);
void execute(CudaStream& stream, const Binary& binary);
void execute(CudaStream& stream, const Where& where);
void execute(CudaStream& stream, const Reduce& reduce);
void execute(CudaStream& stream, const Scan& scan);
void execute(CudaStream& stream, const Compress& compress);
void execute(CudaStream& stream, const Softmax& softmax);
void execute(CudaStream& stream, const TopK& top);
void execute(CudaStream& stream, const Gather& gather);
void execute(CudaStream& stream, const Arange& arange);
void execute(CudaStream& stream, const Random& random);
void execute(CudaStream& stream, const ActivationBackward& step);
void execute(CudaStream& stream, const LayerNorm& norm);
void execute(CudaStream& stream, const LayerNormBackward& norm);
void execute(CudaStream& stream, const Loss& loss);
void execute(CudaStream& stream, const Update& update);
void execute(CudaStream& stream, const Attention& attention);
void execute(CudaStream& stream, const RmsNorm& norm);
void execute(CudaStream& stream, const Rope& rope);
void execute(CudaStream& stream, const WriteRows& write);
void execute(CudaStream& stream, const AddRows& add);

// Backend::scratch_bytes(), for each kind that needs any.
template <class Kind>
size_t scratch_bytes(Card&, const Kind&) {
  return 0;
}
size_t scratch_bytes(Card& card, const Gemm& gemm);
size_t scratch_bytes(Card& card, const Reduce& reduce);
size_t scratch_bytes(Card& card, const Scan& scan);
size_t scratch_bytes(Card& card, const Softmax& softmax);
size_t scratch_bytes(Card& card, const TopK& top);
size_t scratch_bytes(Card& card, const LayerNorm& norm);
size_t scratch_bytes(Card& card, const LayerNormBackward& norm);
size_t scratch_bytes(Card& card, const Loss& loss);
size_t scratch_bytes(Card& card, const Attention& attention);
size_t scratch_bytes(Card& card, const RmsNorm& norm);
size_t scratch_bytes(Card& card, const WriteRows& write);
size_t scratch_bytes(Card& card, const AddRows& add);

// Backend::runs(), for each kind that it may decline.
template <class Kind>
bool runs(Card&, const Kind&) {
  return !std::is_same_v<Kind, PackWeight> && !std::is_same_v<Kind, UnpackWeight>;
}
inline bool runs(Card&, const AddRows& add) { return add.order != nullptr; }
inline bool runs(Card&, const Compress& compress) { return compress.ranks != nullptr; }
bool runs(Card& card, const Gemm& gemm);
bool runs(Card& card, const PackedGemm& product);

}  // namespace devmat::cuda
