#pragma once

#include "backend/cpu/gemm/gemm.hpp"
#include "core/commands/command.hpp"

namespace devmat::cpu {

// One for each kind of Command.
void execute(const Copy& copy);
void execute(const Fill& fill);
void execute(const Transfer& transfer);
void execute(const Cast& cast);
void execute(const Unary& unary);
void execute(const Binary& binary);
void execute(const Where& where);
void execute(const Reduce& reduce);
void execute(const Scan& scan);
void execute(const Compress& compress);
void execute(const Softmax& softmax);
void execute(const TopK& top);
void execute(const Gather& gather);
void execute(const Arange& arange);
void execute(const Random& random);
void execute(const ActivationBackward& step);
void execute(const LayerNorm& norm);
void execute(const LayerNormBackward& norm);
void execute(const Loss& loss);
void execute(const Update& update);
void execute(const Attention& attention);
void execute(const RmsNorm& norm);
void execute(const Rope& rope);
void execute(const WriteRows& write);
void execute(const AddRows& add);
void execute(const PackedGemm& product);
void execute(const PackWeight& pack);
void execute(const UnpackWeight& unpack);
void execute(const Quantize& quantize);
void execute(const Dequantize& dequantize);

void gemm_of_halves(const Gemm& product);
inline void execute(const Gemm& product) {
  if (is_half(product.input)) return gemm_of_halves(product);
  product.relaxed ? gemm_of_sparse(product) : gemm(product);
}

// Backend::own_layout_bytes().
size_t own_layout_bytes(const PackedMatrix& weight);

// A top-k of all the elements.
void sort_rows(const TopK& top);

}  // namespace devmat::cpu
