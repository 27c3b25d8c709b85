#version 460
// Variants: float32 float64
#include "common.glsl"
#include "formulas.glsl"
#include "rows.glsl"

// core/commands/loss.hpp
CONSTANT(0, kKind);
ARGUMENTS {
  int64_t scores, gradient, logits, target, target_dtype, factor, fault, fault_kind;
  ROW_ARGUMENTS;
};

#define AT(data) (data + (me.row * row_length + i) * kWorkSize)
#define X load_work(AT(logits))
#define ERROR (X - load_work(AT(target)))

void score(Member me, T loss, bool correct) {
  if (!me.leads || me.part != 0) return;
  store_work(scores + me.row * kWorkSize, loss);
  store_work(scores + (rows + me.row) * kWorkSize, T(correct));
}

void main() {
  const Member me = JOIN_TEAM();
  T sum;
  if (kKind == LOSS_MSE) {
    ROW_SUM(sum, 0, ERROR * ERROR)
    if (gradient != 0) FOR_SHARE(i, me) store_work(AT(gradient), ERROR * real(factor));
    score(me, divide(sum, T(row_length)), false);
    return;
  }
  const int64_t label = load_index(target + me.row * size_of(TYPE(0, target_dtype)), target_dtype);
  T largest, ties;
  ROW_MAX(largest, 0, X)
  ROW_SUM(sum, 1, exponential(X - largest))
  ROW_SUM(ties, 2, T(i < label && X == largest))
  if (label < 0 || label >= row_length) {
    if (me.leads) note_fault(fault, int(fault_kind), label, row_length);
    if (gradient != 0) FOR_SHARE(i, me) store_work(AT(gradient), T(0));
    score(me, NAN, false);  // so that no mean passes for a true one
    return;
  }
  const T share = divide(T(1), sum);
  if (gradient != 0) {
    FOR_SHARE(i, me) store_work(AT(gradient), (exponential(X - largest) * share - T(i == label)) * real(factor));
  }
  const T wanted = load_work(logits + (me.row * row_length + label) * kWorkSize);
  precise T loss = largest - wanted + logarithm(sum);
  score(me, loss, !is_nan(wanted) && wanted == largest && ties == 0);
}
