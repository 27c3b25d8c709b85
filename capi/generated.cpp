// ./dev generate writes this file from the C headers.
// clang-format off
#include "operations.hpp"
#include "ops/elementwise.hpp"
#include "ops/gather.hpp"
#include "ops/mask.hpp"
#include "ops/reduce.hpp"
#include "ops/sort.hpp"
#include "ops/write_rows.hpp"

using namespace devmat;
using namespace devmat::capi;

devmat_status devmat_clip(const devmat_tensor* x, double low, double high, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::clip(get(x, "x"), low, high, get_optional(stream)); });
}

devmat_status devmat_clip_into(const devmat_tensor* x, double low, double high, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::clip(get(x, "x"), low, high, get_optional(stream), get_result(result)); });
}

devmat_status devmat_where(const devmat_tensor* condition, const devmat_tensor* a, const devmat_tensor* b, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::where(get(condition, "condition"), get(a, "a"), get(b, "b"), get_optional(stream)); });
}

devmat_status devmat_where_into(const devmat_tensor* condition, const devmat_tensor* a, const devmat_tensor* b, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::where(get(condition, "condition"), get(a, "a"), get(b, "b"), get_optional(stream), get_result(result)); });
}

devmat_status devmat_gather_rows(const devmat_tensor* t, const devmat_tensor* indices, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::gather_rows(get(t, "t"), get(indices, "indices"), get_optional(stream)); });
}

devmat_status devmat_gather_rows_into(const devmat_tensor* t, const devmat_tensor* indices, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::gather_rows(get(t, "t"), get(indices, "indices"), get_optional(stream), get_result(result)); });
}

devmat_status devmat_write_rows(devmat_tensor* t, const devmat_tensor* indices, const devmat_tensor* values, devmat_stream* stream) {
  return guard([&] { ops::write_rows(get(t, "t"), get(indices, "indices"), get(values, "values"), get_optional(stream)); });
}

devmat_status devmat_add_rows(devmat_tensor* t, const devmat_tensor* indices, const devmat_tensor* values, devmat_stream* stream) {
  return guard([&] { ops::add_rows(get(t, "t"), get(indices, "indices"), get(values, "values"), get_optional(stream)); });
}

devmat_status devmat_select_by_mask(const devmat_tensor* t, const devmat_tensor* mask, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::select_by_mask(get(t, "t"), get(mask, "mask"), get_optional(stream)); });
}

devmat_status devmat_flatnonzero(const devmat_tensor* x, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::flatnonzero(get(x, "x"), get_optional(stream)); });
}

devmat_status devmat_cumulative_sum(const devmat_tensor* x, int32_t axis, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::cumulative_sum(get(x, "x"), axis, get_optional(stream)); });
}

devmat_status devmat_cumulative_sum_into(const devmat_tensor* x, int32_t axis, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::cumulative_sum(get(x, "x"), axis, get_optional(stream), get_result(result)); });
}

devmat_status devmat_softmax(const devmat_tensor* x, int32_t axis, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::softmax(get(x, "x"), axis, get_optional(stream)); });
}

devmat_status devmat_softmax_into(const devmat_tensor* x, int32_t axis, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::softmax(get(x, "x"), axis, get_optional(stream), get_result(result)); });
}

devmat_status devmat_log_softmax(const devmat_tensor* x, int32_t axis, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::log_softmax(get(x, "x"), axis, get_optional(stream)); });
}

devmat_status devmat_log_softmax_into(const devmat_tensor* x, int32_t axis, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::log_softmax(get(x, "x"), axis, get_optional(stream), get_result(result)); });
}

devmat_status devmat_sort(const devmat_tensor* x, int32_t axis, uint32_t flags, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::sort(get(x, "x"), axis, (get_flags(flags, DEVMAT_SORT_DESCENDING) & DEVMAT_SORT_DESCENDING) != 0, get_optional(stream)); });
}

devmat_status devmat_sort_into(const devmat_tensor* x, int32_t axis, uint32_t flags, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::sort(get(x, "x"), axis, (get_flags(flags, DEVMAT_SORT_DESCENDING) & DEVMAT_SORT_DESCENDING) != 0, get_optional(stream), get_result(result)); });
}

devmat_status devmat_argsort(const devmat_tensor* x, int32_t axis, uint32_t flags, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::argsort(get(x, "x"), axis, (get_flags(flags, DEVMAT_ARGSORT_DESCENDING) & DEVMAT_ARGSORT_DESCENDING) != 0, get_optional(stream)); });
}

devmat_status devmat_argsort_into(const devmat_tensor* x, int32_t axis, uint32_t flags, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::argsort(get(x, "x"), axis, (get_flags(flags, DEVMAT_ARGSORT_DESCENDING) & DEVMAT_ARGSORT_DESCENDING) != 0, get_optional(stream), get_result(result)); });
}
