// ./dev generate writes this file from the C headers.
// clang-format off
#include "operations.hpp"
#include "ops/elementwise.hpp"
#include "ops/gather.hpp"
#include "ops/reduce.hpp"
#include "ops/write_rows.hpp"

using namespace devmat;
using namespace devmat::capi;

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
