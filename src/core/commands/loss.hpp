#pragma once

#include "core/commands/fused.hpp"
#include "core/math/convert.hpp"
#include "core/streams/fault.hpp"

// X(enumerator, name, ABI suffix, ABI value).
#define DEVMAT_LOSSES(X)                            \
  X(kCrossEntropy, cross_entropy, CROSS_ENTROPY, 1) \
  X(kMse, mse, MSE, 2)

namespace devmat {

DEVMAT_DEFINE_OPS(LossKind, DEVMAT_LOSSES)

struct Loss {
  void* scores;    // (2, rows): each row's loss, then 1 where its label has the first of the largest logits, or else 0
  void* gradient;  // like the output, of `scale` times the sum of the losses; or null
  const void* output;
  const void* target;
  int64_t rows;
  int64_t width;
  double scale;
  LossKind kind;
  DType dtype;
  DType target_dtype;
  Fault* fault;  // the back end's to set

  DEVMAT_HOST_DEVICE int64_t label(int64_t row) const { return integer_at(target, target_dtype, row); }
  DEVMAT_HOST_DEVICE bool is_class(int64_t value) const { return value >= 0 && value < width; }

  template <class T, class Team>
  DEVMAT_HOST_DEVICE void run(int64_t row, const Team& team) const {
    const T* x = static_cast<const T*>(output) + row * width;
    T* derivative = gradient != nullptr ? static_cast<T*>(gradient) + row * width : nullptr;
    T correct = 0;
    const T loss = kind == LossKind::kMse
                       ? squared_error(x, static_cast<const T*>(target) + row * width, derivative, team)
                       : cross_entropy(x, label(row), derivative, correct, team);
    if (!team.leads()) return;
    static_cast<T*>(scores)[row] = loss;
    static_cast<T*>(scores)[rows + row] = correct;
  }

 private:
  template <class T, class Team>
  DEVMAT_HOST_DEVICE T squared_error(const T* x, const T* wanted, T* derivative, const Team& team) const {
    const auto factor = static_cast<T>(2 * scale / static_cast<double>(width));
    if (derivative != nullptr) team.each(width, [&](int64_t i) { derivative[i] = (x[i] - wanted[i]) * factor; });
    return team.sum(width, [&](int64_t i) { return (x[i] - wanted[i]) * (x[i] - wanted[i]); }) / static_cast<T>(width);
  }

  template <class T, class Team>
  DEVMAT_HOST_DEVICE T cross_entropy(const T* x, int64_t wanted, T* derivative, T& correct, const Team& team) const {
    if (!is_class(wanted)) {
      if (team.leads()) note_fault(fault, Fault::kLabel, wanted, width);
      if (derivative != nullptr) team.each(width, [&](int64_t i) { derivative[i] = 0; });
      return T(NAN);  // so that no mean passes for a true one
    }
    const T largest = team.max(width, [&](int64_t i) { return x[i]; });
    const T total = team.sum(width, [&](int64_t i) {
      const T term = LibraryMath::exp(x[i] - largest);
      if (derivative != nullptr) derivative[i] = term;
      return term;
    });
    const auto factor = static_cast<T>(scale);
    const T share = 1 / total;
    if (derivative != nullptr) {
      team.each(width, [&](int64_t i) { derivative[i] = (derivative[i] * share - T(i == wanted ? 1 : 0)) * factor; });
    }
    if (x[wanted] == largest) correct = T(team.sum(wanted, [&](int64_t i) { return T(x[i] == largest); }) == 0);
    return largest - x[wanted] + LibraryMath::log(total);
  }
};

}  // namespace devmat
