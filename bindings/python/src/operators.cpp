#include "operators.hpp"

#include <cmath>

#include "numbers.hpp"

namespace devmat::python {
namespace {

Tensor between_tensors(devmat_binary_op op, const devmat_tensor* a, const devmat_tensor* b, const Out& out) {
  return Call(a, b).make_or_write(out, devmat_binary, devmat_binary_into, op, a, b);
}

Tensor with_double(devmat_binary_op op, const Tensor& tensor, double value, bool on_left, const Out& out) {
  const Call call(tensor.get());
  return on_left ? call.make_or_write(out, devmat_scalar_binary, devmat_scalar_binary_into, op, value, tensor.get())
                 : call.make_or_write(out, devmat_binary_scalar, devmat_binary_scalar_into, op, tensor.get(), value);
}

bool compares(devmat_binary_op op) { return op >= DEVMAT_BINARY_EQUAL && op <= DEVMAT_BINARY_GREATER_EQUAL; }

// Whether the result has an integer or bool operand's own dtype.
bool keeps_dtype(devmat_binary_op op) { return !compares(op) && op != DEVMAT_BINARY_DIVIDE; }

// Of an operation that keeps the dtype.
const char* name_of(devmat_binary_op op) {
  static constexpr const char* kNames[] = {"add", "subtract", "multiply", "divide", "power", "minimum", "maximum"};
  if (op > DEVMAT_BINARY_MAXIMUM) return op == DEVMAT_BINARY_REMAINDER ? "remainder" : "floor_divide";
  return kNames[op - DEVMAT_BINARY_ADD];
}

// Whether a comparison or a division of integers with this number is done in float64, as NumPy does it.
bool needs_float64(nb::handle number, devmat_dtype dtype) {
  return !fits(number, dtype) || (PyFloat_Check(number.ptr()) && std::fabs(PyFloat_AsDouble(number.ptr())) >= 0x1p53);
}

Tensor with_number(devmat_binary_op op, const Tensor& tensor, nb::handle number, bool on_left, const Out& out) {
  const devmat_dtype dtype = tensor.dtype();
  if (dtype != DEVMAT_FLOAT32 && kind_of(dtype) != 'f') {
    if (keeps_dtype(op)) {
      // The library itself checks that an integer fits.
      if (dtype == DEVMAT_BOOL || PyFloat_Check(number.ptr())) require_holds(name_of(op), number, dtype);
    } else if (needs_float64(number, dtype)) {  // `labels < 0.5`, `bytes / 256`
      double value = as_double(number, DEVMAT_FLOAT64).value_or(0);
      // An integer that does not fit lies beyond every element, even those that float64 rounds up to it.
      if (compares(op) && PyLong_Check(number.ptr())) value = std::copysign(INFINITY, value);
      return with_double(op, cast(tensor, DEVMAT_FLOAT64), value, on_left, out);
    }
  }
  // The C interface's scalars are numbers, not truth values.
  if (const auto value = as_double(number, dtype); value && (dtype != DEVMAT_BOOL || !keeps_dtype(op))) {
    return with_double(op, tensor, *value, on_left, out);
  }
  if (op == DEVMAT_BINARY_POWER && !on_left && to_double(number) < 0) {
    return with_double(op, tensor, to_double(number), on_left, out);  // which refuses it
  }
  if (keeps_dtype(op)) require_holds(name_of(op), number, dtype);
  const Tensor exact = scalar_tensor(number, dtype, tensor.device());
  return on_left ? between_tensors(op, exact.get(), tensor.get(), out)
                 : between_tensors(op, tensor.get(), exact.get(), out);
}

// Like a number, a list beside a half type stays float32.
Tensor half_with_list(devmat_binary_op op, const Tensor& tensor, nb::handle list, bool on_left, const Out& out) {
  const Tensor wide = cast(tensor, DEVMAT_FLOAT32);
  Tensor other = operand(list, wide);
  if (other.dtype() == tensor.dtype()) other = cast(other, DEVMAT_FLOAT32);  // a list of arrays keeps their dtype
  const Tensor exact =
      on_left ? between_tensors(op, other.get(), wide.get(), {}) : between_tensors(op, wide.get(), other.get(), {});
  const Tensor result = cast(exact, tensor.dtype());
  // Times 1 changes nothing, and checks `out` as any operation does.
  return out ? with_double(DEVMAT_BINARY_MULTIPLY, result, 1, false, out) : result;
}

// Converts whichever operand is not a tensor, and calls `function` with both handles.
template <class Function>
Tensor with_tensors(nb::handle a, nb::handle b, Function function) {
  if (is_tensor(a.ptr()) && is_tensor(b.ptr())) return function(handle_of(a.ptr()), handle_of(b.ptr()));
  const Tensor like = leading(a, b);
  const Tensor left = try_operand(a, like);
  const Tensor right = try_operand(b, like);
  return left.is_valid() && right.is_valid() ? function(left.get(), right.get()) : Tensor();
}

template <class Body>
PyObject* operator_slot(Body&& body) noexcept {
  return slot<PyObject*>(nullptr, [&] {
    Tensor result = body();
    return result.is_valid() ? result.release().ptr() : Py_NewRef(Py_NotImplemented);
  });
}

Out target(PyObject* self, bool in_place) { return in_place ? std::optional(nb::borrow<Tensor>(self)) : std::nullopt; }

template <devmat_binary_op Op, bool InPlace>
PyObject* arithmetic(PyObject* a, PyObject* b) noexcept {
  return operator_slot([&] { return try_binary(Op, a, b, target(a, InPlace)); });
}

template <bool InPlace>
PyObject* power(PyObject* a, PyObject* b, PyObject* modulus) noexcept {
  return modulus == Py_None ? arithmetic<DEVMAT_BINARY_POWER, InPlace>(a, b) : Py_NewRef(Py_NotImplemented);
}

template <bool InPlace>
PyObject* product(PyObject* a, PyObject* b) noexcept {
  return operator_slot([&] { return try_matmul(a, b, target(a, InPlace)); });
}

void require_bool(PyObject* value) {
  if (!is_tensor(value)) {
    const nb::object number = as_number(value);
    if (!number.is_valid() || PyBool_Check(number.ptr())) return;
    fail(DEVMAT_ERROR_DTYPE, "&, | and ^ take bool tensors, True and False, not the number %R", number.ptr());
  }
  if (devmat_tensor_dtype(handle_of(value)) == DEVMAT_BOOL) return;
  fail(DEVMAT_ERROR_DTYPE, "&, |, ^ and ~ take bool tensors, not %s; compare first, as in (x > 0) & (y > 0)",
       devmat_dtype_name(devmat_tensor_dtype(handle_of(value))));
}

template <devmat_binary_op Op, bool InPlace>
PyObject* logic(PyObject* a, PyObject* b) noexcept {
  return operator_slot([&] {
    require_bool(a);
    require_bool(b);
    return try_binary(Op, a, b, target(a, InPlace));
  });
}

PyObject* invert(PyObject* self) noexcept { return logic<DEVMAT_BINARY_EQUAL, false>(self, Py_False); }

template <devmat_unary_op Op>
PyObject* function_of(PyObject* self) noexcept {
  return operator_slot([&] { return unary(Op, nb::borrow<Tensor>(self)); });
}

PyObject* positive(PyObject* self) noexcept { return PyObject_CallMethod(self, "clone", nullptr); }

PyObject* compare(PyObject* a, PyObject* b, int relation) noexcept {
  // In the order of Py_LT to Py_GE.
  static constexpr devmat_binary_op kOps[] = {DEVMAT_BINARY_LESS,    DEVMAT_BINARY_LESS_EQUAL,
                                              DEVMAT_BINARY_EQUAL,   DEVMAT_BINARY_NOT_EQUAL,
                                              DEVMAT_BINARY_GREATER, DEVMAT_BINARY_GREATER_EQUAL};
  return operator_slot([&] { return try_binary(kOps[relation], a, b); });
}

int contains(PyObject* self, PyObject* value) noexcept {
  return slot(-1, [&] {
    const Tensor equal = try_binary(DEVMAT_BINARY_EQUAL, self, value);
    return equal.is_valid() ? PyObject_IsTrue(equal.attr("any")().ptr()) : 0;
  });
}

}  // namespace

Tensor try_binary(devmat_binary_op op, nb::handle a, nb::handle b, const Out& out) {
  const bool on_left = !is_tensor(a.ptr());
  if (on_left || !is_tensor(b.ptr())) {
    const nb::object number = as_number(on_left ? a : b);
    const auto tensor = nb::borrow<Tensor>(on_left ? b : a);
    if (number.is_valid()) return with_number(op, tensor, number, on_left, out);
    if (const nb::handle list = on_left ? a : b; is_list(list) && !compares(op)) {
      const devmat_dtype dtype = tensor.dtype();
      if (dtype == DEVMAT_FLOAT16 || dtype == DEVMAT_BFLOAT16) return half_with_list(op, tensor, list, on_left, out);
      if (keeps_dtype(op)) require_holds(name_of(op), list, dtype);
    }
  }
  return with_tensors(a, b, [&](devmat_tensor* x, devmat_tensor* y) { return between_tensors(op, x, y, out); });
}

Tensor try_matmul(nb::handle a, nb::handle b, const Out& out) {
  return with_tensors(a, b, [&](devmat_tensor* x, devmat_tensor* y) {
    if (!out) return Call(x, y).make(devmat_matmul, x, y);
    const Call call = out->has(DEVMAT_TENSOR_PINNED) ? Call(current_stream(kCpu)) : Call(x, y);
    check_as("matmul", call.attempt(devmat_gemm, 1, x, y, 0, out->get(), call.stream()));
    return *out;
  });
}

Tensor unary(devmat_unary_op op, const Tensor& x, const Out& out) {
  return Call(x.get()).make_or_write(out, devmat_unary, devmat_unary_into, op, x.get());
}

void add_operator_slots(std::vector<PyType_Slot>& slots) {
#define DEVMAT_OPERATOR(plain, in_place, function, op) \
  type_slot(plain, function<op, false>), type_slot(in_place, function<op, true>)
  const PyType_Slot operators[] = {
      DEVMAT_OPERATOR(Py_nb_add, Py_nb_inplace_add, arithmetic, DEVMAT_BINARY_ADD),
      DEVMAT_OPERATOR(Py_nb_subtract, Py_nb_inplace_subtract, arithmetic, DEVMAT_BINARY_SUBTRACT),
      DEVMAT_OPERATOR(Py_nb_multiply, Py_nb_inplace_multiply, arithmetic, DEVMAT_BINARY_MULTIPLY),
      DEVMAT_OPERATOR(Py_nb_true_divide, Py_nb_inplace_true_divide, arithmetic, DEVMAT_BINARY_DIVIDE),
      DEVMAT_OPERATOR(Py_nb_floor_divide, Py_nb_inplace_floor_divide, arithmetic, DEVMAT_BINARY_FLOOR_DIVIDE),
      DEVMAT_OPERATOR(Py_nb_remainder, Py_nb_inplace_remainder, arithmetic, DEVMAT_BINARY_REMAINDER),
      DEVMAT_OPERATOR(Py_nb_and, Py_nb_inplace_and, logic, DEVMAT_BINARY_MULTIPLY),
      DEVMAT_OPERATOR(Py_nb_or, Py_nb_inplace_or, logic, DEVMAT_BINARY_ADD),
      DEVMAT_OPERATOR(Py_nb_xor, Py_nb_inplace_xor, logic, DEVMAT_BINARY_NOT_EQUAL),
      type_slot(Py_nb_power, power<false>),
      type_slot(Py_nb_inplace_power, power<true>),
      type_slot(Py_nb_matrix_multiply, product<false>),
      type_slot(Py_nb_inplace_matrix_multiply, product<true>),
      type_slot(Py_nb_negative, function_of<DEVMAT_UNARY_NEGATE>),
      type_slot(Py_nb_absolute, function_of<DEVMAT_UNARY_ABS>),
      type_slot(Py_nb_positive, positive),
      type_slot(Py_nb_invert, invert),
      type_slot(Py_tp_richcompare, compare),
      type_slot(Py_sq_contains, contains),
  };
#undef DEVMAT_OPERATOR
  slots.insert(slots.end(), std::begin(operators), std::end(operators));
}

}  // namespace devmat::python
