#include "ops/elementwise.hpp"

#include "operations.hpp"

using namespace devmat;
using namespace devmat::capi;

namespace {

UnaryOp get_unary(devmat_unary_op op) { return get_op<UnaryOp>(op, "UNARY"); }
BinaryOp get_binary(devmat_binary_op op) { return get_op<BinaryOp>(op, "BINARY"); }

}  // namespace

devmat_status devmat_tensor_cast(const devmat_tensor* t, devmat_dtype dtype, devmat_stream* stream,
                                 devmat_tensor** out) {
  return produce(out, [&] { return ops::cast(get(t, "t"), get_dtype(dtype), get_optional(stream)); });
}

devmat_status devmat_tensor_cast_into(const devmat_tensor* t, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::cast(get(t, "t"), get_result(result)->dtype(), get_optional(stream), get_result(result)); });
}

devmat_status devmat_unary(devmat_unary_op op, const devmat_tensor* x, devmat_stream* stream, devmat_tensor** out) {
  const auto body = [&] { return ops::unary(get_unary(op), get(x, "x"), get_optional(stream)); };
  return produce(out, body, name_of<UnaryOp>(op));
}

devmat_status devmat_unary_into(devmat_unary_op op, const devmat_tensor* x, devmat_tensor* result,
                                devmat_stream* stream) {
  const auto body = [&] { ops::unary(get_unary(op), get(x, "x"), get_optional(stream), get_result(result)); };
  return guard(body, name_of<UnaryOp>(op));
}

devmat_status devmat_binary(devmat_binary_op op, const devmat_tensor* a, const devmat_tensor* b, devmat_stream* stream,
                            devmat_tensor** out) {
  const auto body = [&] { return ops::binary(get_binary(op), get(a, "a"), get(b, "b"), get_optional(stream)); };
  return produce(out, body, name_of<BinaryOp>(op));
}

devmat_status devmat_binary_into(devmat_binary_op op, const devmat_tensor* a, const devmat_tensor* b,
                                 devmat_tensor* result, devmat_stream* stream) {
  const auto body = [&] {
    ops::binary(get_binary(op), get(a, "a"), get(b, "b"), get_optional(stream), get_result(result));
  };
  return guard(body, name_of<BinaryOp>(op));
}

devmat_status devmat_binary_scalar(devmat_binary_op op, const devmat_tensor* a, double b, devmat_stream* stream,
                                   devmat_tensor** out) {
  const auto body = [&] { return ops::binary(get_binary(op), get(a, "a"), b, get_optional(stream)); };
  return produce(out, body, name_of<BinaryOp>(op));
}

devmat_status devmat_binary_scalar_into(devmat_binary_op op, const devmat_tensor* a, double b, devmat_tensor* result,
                                        devmat_stream* stream) {
  const auto body = [&] { ops::binary(get_binary(op), get(a, "a"), b, get_optional(stream), get_result(result)); };
  return guard(body, name_of<BinaryOp>(op));
}

devmat_status devmat_scalar_binary(devmat_binary_op op, double a, const devmat_tensor* b, devmat_stream* stream,
                                   devmat_tensor** out) {
  const auto body = [&] { return ops::binary(get_binary(op), a, get(b, "b"), get_optional(stream)); };
  return produce(out, body, name_of<BinaryOp>(op));
}

devmat_status devmat_scalar_binary_into(devmat_binary_op op, double a, const devmat_tensor* b, devmat_tensor* result,
                                        devmat_stream* stream) {
  const auto body = [&] { ops::binary(get_binary(op), a, get(b, "b"), get_optional(stream), get_result(result)); };
  return guard(body, name_of<BinaryOp>(op));
}
