#pragma once

#include <cstddef>

#include "backend/cpu/gemm/host.hpp"
#include "backend/cpu/gemm/product.hpp"

namespace devmat::cpu {

// host.hpp's products in a given context, whose kernels are those for the problem's input dtype.
void gemm(const Gemm& problem, const Context& context);
void gemm_triangle(const Gemm& problem, Triangle triangle, const Context& context);
void gemm_complex(const Gemm& problem, const ComplexFactors& factors, const Context& context);

// Does the product without A's zeros, if that is faster. If it returns false, C may hold anything, and gemm() is next.
bool try_sparse_gemm(const Gemm& problem, const Context& context);

// try_sparse_gemm(), and then gemm() if need be, in the default context.
void gemm_of_sparse(const Gemm& problem);

// The active instruction set, the processor's caches and num_threads().
Context default_context(DType input);

const Kernels& kernels_for(Isa isa, DType input);

// A narrow B would leave most of a panel's lanes empty, and is better off with dot-product tiles.
inline bool gains_from_packing(int64_t n, const Context& context) { return n >= 2 * context.kernels.lanes; }

// The bytes that a k×n operand B takes when it is packed ahead of time. k and n are positive.
size_t packed_bytes(int64_t k, int64_t n, const Context& context);

// Packs B into that many bytes, for gemm_packed() on the same kernels and caches.
void pack_operand(const Matrices& b, int64_t k, int64_t n, const Context& context, void* packed);

// Reads column j of a packed float32 or float64 operand back.
void unpack_column(const void* packed, int64_t k, int64_t n, int64_t j, const Context& context, char* to);

// gemm() with such panels in place of problem.b.
void gemm_packed(const Gemm& problem, const void* panels, const Context& context);

}  // namespace devmat::cpu
