#pragma once

#include "core/commands/fused.hpp"
#include "core/math/convert.hpp"

// X(enumerator, name, ABI suffix, ABI value).
#define DEVMAT_OPTIMIZERS(X) \
  X(kSgd, sgd, SGD, 1)       \
  X(kAdam, adam, ADAM, 2)    \
  X(kAdamW, adamw, ADAMW, 3)

namespace devmat {

DEVMAT_DEFINE_OPS(OptimizerKind, DEVMAT_OPTIMIZERS)

// One optimiser step on one parameter, in place. A trial changes nothing, but closes the gate if the step would leave
// a value that is not finite.
// The gate is float32 on a device with no float64.
struct Update {
  void* value;
  const void* gradient;
  void* first;     // the moments: null for plain SGD
  void* second;    // null for SGD
  double* gate;    // if not null, two numbers: nothing changes unless both are finite. A trial sets the second to NaN
  int64_t* taken;  // if not null, counts the steps that pass the gate
  int64_t size;
  DType dtype;
  bool trial;
  double shrink;  // multiplies the value
  double decay;   // times the value, is added to the gradient
  double rate;    // Adam's includes the first moment's bias correction
  double beta1;   // or SGD's momentum
  double beta2;
  double second_correction;  // multiplies the root of the second moment
  double epsilon;

  template <class T>
  DEVMAT_HOST_DEVICE void run(int64_t begin, int64_t end, int64_t step) const {
    if (gate != nullptr && !is_finite(gate[0])) return;
    if (trial) {
      if (is_moderate<T>(begin, end, step)) return;
      int spoiled = 0;  // not a bool, with which the loops would not vectorise
      compute<T>(begin, end, step, [&](T& /*place*/, T next) { spoiled |= is_finite(next) ? 0 : 1; });
      if (spoiled != 0) close_gate();
    } else if (gate == nullptr || is_finite(gate[1])) {
      compute<T>(begin, end, step, [](T& place, T next) { place = next; });
      if (taken != nullptr && begin == 0) ++*taken;
    }
  }

 private:
  // Within these bounds, no term of a step reaches 2^123. They are much quicker to check than the step is to try.
  template <class T>
  DEVMAT_HOST_DEVICE bool is_moderate(int64_t begin, int64_t end, int64_t step) const {
    if (LibraryMath::fabs(shrink) + decay + rate + beta1 > 0x1p10 || (second != nullptr && epsilon < 0x1p-60)) {
      return false;
    }
    constexpr T kMost = 0x1p40;
    const T* w = static_cast<const T*>(value);
    const T* g = static_cast<const T*>(gradient);
    const T* m = first != nullptr ? static_cast<const T*>(first) : g;
    const T* v = static_cast<const T*>(second);
    int beyond = 0;
    for (int64_t i = begin; i < end; i += step) {
      beyond |= LibraryMath::fabs(w[i]) + LibraryMath::fabs(g[i]) + LibraryMath::fabs(m[i]) < kMost ? 0 : 1;
    }
    if (v == nullptr) return beyond == 0;
    for (int64_t i = begin; i < end; i += step) beyond |= (v[i] < kMost ? 0 : 1) | (v[i] < 0 ? 1 : 0);
    return beyond == 0;
  }

  template <class T, class Store>
  DEVMAT_HOST_DEVICE void compute(int64_t begin, int64_t end, int64_t step, const Store& store) const {
    T* __restrict w = static_cast<T*>(value);
    const T* __restrict g = static_cast<const T*>(gradient);
    T* __restrict m = static_cast<T*>(first);
    T* __restrict v = static_cast<T*>(second);
    const auto lr = static_cast<T>(rate);
    const auto l2 = static_cast<T>(decay);
    const auto keep1 = static_cast<T>(beta1);
    if (m == nullptr) {
      for (int64_t i = begin; i < end; i += step) store(w[i], w[i] - lr * (g[i] + l2 * w[i]));
    } else if (v == nullptr) {
      for (int64_t i = begin; i < end; i += step) {
        const T velocity = flushed(keep1 * m[i] + (g[i] + l2 * w[i]));
        store(m[i], velocity);
        store(w[i], w[i] - lr * velocity);
      }
    } else {
      const auto take1 = static_cast<T>(1 - beta1);
      const auto keep2 = static_cast<T>(beta2);
      const auto take2 = static_cast<T>(1 - beta2);
      const auto kept = static_cast<T>(shrink);
      const auto correction = static_cast<T>(second_correction);
      const auto floor = static_cast<T>(epsilon);
      for (int64_t i = begin; i < end; i += step) {
        const T slope = g[i] + l2 * w[i];
        const T mean = flushed(keep1 * m[i] + take1 * slope);
        const T square = flushed(keep2 * v[i] + take2 * slope * slope);
        store(m[i], mean);
        store(v[i], square);
        store(w[i], kept * w[i] - lr * mean / (LibraryMath::sqrt(square) * correction + floor));
      }
    }
  }

  // Any number of threads may do this at once.
  DEVMAT_HOST_DEVICE void close_gate() const {
    double closed = NAN;
#ifdef __CUDA_ARCH__
    gate[1] = closed;
#else
    __atomic_store(gate + 1, &closed, __ATOMIC_RELAXED);
#endif
  }

  template <class T>
  static DEVMAT_HOST_DEVICE bool is_finite(T x) {
    return LibraryMath::fabs(x) < T(INFINITY);
  }

  // The moments of a dead unit decay into subnormal numbers and stay there, and processors are slow on those.
  template <class T>
  static DEVMAT_HOST_DEVICE T flushed(T x) {
    return LibraryMath::fabs(x) < std::numeric_limits<T>::min() ? T(0) : x;
  }
};

}  // namespace devmat
