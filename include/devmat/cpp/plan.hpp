#pragma once

#include <array>

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

// A product of host arrays that is checked once; plan.h describes it. Copies share it, and any thread may run it.
class Plan {
 public:
  Plan(int64_t m, int64_t n, int64_t k, const std::array<int64_t, 6>& strides, DType dtype, Device device = cpu())
      : handle_(detail::call_for_handle(devmat_plan_release, devmat_plan_create, m, n, k, strides.data(),
                                        static_cast<devmat_dtype>(dtype), device.handle())) {}

  // c = alpha * a * b + beta * c.
  void run(double alpha, const void* a, const void* b, double beta, void* c) const {
    check(devmat_plan_run(handle(), alpha, a, b, beta, c));
  }

  devmat_plan* handle() const noexcept { return handle_.get(); }

 private:
  std::shared_ptr<devmat_plan> handle_;
};

}  // namespace v1
}  // namespace devmat
