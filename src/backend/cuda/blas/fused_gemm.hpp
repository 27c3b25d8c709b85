#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>

#include "backend/cuda/blas/blas_product.hpp"

namespace devmat::cuda {

class CudaStream;

// Products with a bias, through cuBLASLt. Choosing an algorithm takes longer than a small product
// does, so each choice is kept as a plan. One stream uses the object at a time, and it is never destroyed.
class FusedGemm {
 public:
  // Needs the context to be current.
  FusedGemm(const Cublas& api, Context& context);
  ~FusedGemm();

  // `bias` has one value for each row of C. False if cuBLASLt has no kernel for it, and has queued nothing.
  bool run(CudaStream& stream, const BlasProduct& product, const void* bias, std::span<std::byte> workspace);

 private:
  class Plan;
  using Key = std::array<int64_t, 20>;

  const Cublas& api_;
  cublasLtHandle_t handle_ = nullptr;
  std::map<Key, std::unique_ptr<Plan>> plans_;
};

}  // namespace devmat::cuda
