#pragma once

#include "backend/cpu/gemm/product.hpp"
#include "backend/cpu/quantized/kernels.hpp"

// Products with quantised or half-type weights. Each runs on the context's threads, and ends with its epilogue. If one
// fails, C is unchanged.
namespace devmat::cpu::quantized {

// B is in panels, and the context is that of float32.
void multiply_blocks(const PackedGemm& product, const KernelSet& kernels, const Context& context);

// B is of a half type, in rows, and the context is that of float32.
void multiply_halves(const PackedGemm& product, const KernelSet& kernels, const Context& context);

// Whether a product of two half-type operands has so few rows that packing B, as gemm() does, would take most of its
// time; and the way to do such a one, in the context of its dtype.
bool has_few_half_rows(const Gemm& product);
void multiply_few_half_rows(const Gemm& product, const KernelSet& kernels, const Context& context);

}  // namespace devmat::cpu::quantized
