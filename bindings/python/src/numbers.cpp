#include "numbers.hpp"

#include <bit>
#include <cmath>
#include <vector>

#include "module.hpp"

namespace devmat::python {
namespace {

bool is_number(nb::handle value) { return PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr()); }

// The dtype of 8 bytes that holds every value of this one.
devmat_dtype widest(devmat_dtype dtype) { return find_dtype(dtype == DEVMAT_BOOL ? 'i' : kind_of(dtype), 8); }

// The number's bits in widest(dtype), if an integer dtype or bool holds it.
std::optional<uint64_t> integer_bits(nb::handle number, devmat_dtype dtype, bool exact) {
  if (dtype == DEVMAT_BOOL && !exact) return PyObject_IsTrue(number.ptr());
  nb::object whole = nb::borrow(number);
  if (PyFloat_Check(number.ptr())) {
    const double value = to_double(number);
    if (!std::isfinite(value) || (exact && value != std::trunc(value))) return std::nullopt;
    whole = owned(PyLong_FromDouble(value));
  }
  const bool is_signed = kind_of(dtype) == 'i';
  const uint64_t bits = is_signed ? PyLong_AsLongLong(whole.ptr()) : PyLong_AsUnsignedLongLong(whole.ptr());
  if (bits == UINT64_MAX && PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    return std::nullopt;
  }
  const size_t spare = dtype == DEVMAT_BOOL ? 63 : 64 - 8 * devmat_dtype_size(dtype);
  const uint64_t kept = is_signed ? static_cast<int64_t>(bits << spare) >> spare : (bits << spare) >> spare;
  return kept == bits ? std::optional(bits) : std::nullopt;
}

uint64_t wide_bits(nb::handle number, devmat_dtype dtype, bool exact) {
  if (kind_of(dtype) == 'f') return std::bit_cast<uint64_t>(to_double(number));
  if (const auto bits = integer_bits(number, dtype, exact)) return *bits;
  fail(DEVMAT_ERROR_DTYPE, "%s cannot hold the value %R; use a dtype that can, through dtype= or .astype()",
       devmat_dtype_name(dtype), number.ptr());
}

nb::object from_wide_bits(uint64_t bits, char kind) {
  if (kind == 'f') return owned(PyFloat_FromDouble(std::bit_cast<double>(bits)));
  if (kind == 'b') return nb::bool_(bits != 0);
  return owned(kind == 'u' ? PyLong_FromUnsignedLongLong(bits) : PyLong_FromLongLong(static_cast<int64_t>(bits)));
}

// The dtype of one of NumPy's scalars; 0 for any other number.
devmat_dtype own_dtype(nb::handle value) {
  const nb::object dtype = nb::getattr(value, "dtype", nb::none());
  const nb::object kind = nb::getattr(dtype, "kind", nb::none());
  return nb::isinstance<nb::str>(kind) ? find_dtype(c_string(kind)[0], nb::cast<size_t>(dtype.attr("itemsize"))) : 0;
}

// A dtype that holds the values of both, as well as any does.
devmat_dtype promoted(devmat_dtype a, devmat_dtype b) {
  if (a == b || b == 0 || b == DEVMAT_BOOL) return a != 0 ? a : b;
  if (a == 0 || a == DEVMAT_BOOL) return b;
  if (kind_of(a) != 'f' && kind_of(b) != 'f')
    return a == DEVMAT_UINT64 || b == DEVMAT_UINT64 ? DEVMAT_UINT64 : DEVMAT_INT64;
  const auto fits_float32 = [](devmat_dtype dtype) { return dtype == DEVMAT_FLOAT32 || devmat_dtype_size(dtype) <= 2; };
  return fits_float32(a) && fits_float32(b) ? DEVMAT_FLOAT32 : DEVMAT_FLOAT64;
}

// The numbers in nested lists, in row-major order.
class Flattened {
 public:
  // False if there is something else than lists and numbers.
  bool add(nb::handle value, int32_t depth = 0) {
    if (!is_list(value)) {
      nb::object number = as_number(value);
      if (!number.is_valid()) return false;
      if (depth != shape_.count) refuse_ragged(depth);
      if (Py_TYPE(value.ptr()) != last_type_) note_type(value, number);
      numbers_.push_back(std::move(number));
      return true;
    }
    // A copy, since a number's own code could change a list.
    const auto items = nb::borrow<nb::tuple>(owned(PySequence_Tuple(value.ptr())));
    const auto size = static_cast<int64_t>(items.size());
    if (depth == shape_.count && numbers_.empty()) shape_.append(size);
    if (depth >= shape_.count || shape_.values[depth] != size) refuse_ragged(depth);
    for (const nb::handle element : items) {
      if (!add(element, depth + 1)) return false;
    }
    return true;
  }

  // NumPy's scalars keep their dtype. Python's floats are `floats`, and its integers go along with any float.
  devmat_dtype natural_dtype(devmat_dtype floats) const {
    if (numbers_.empty()) return floats;
    devmat_dtype dtype = promoted(typed_, has_float_ ? floats : 0);
    if (has_int_) dtype = promoted(dtype, dtype != 0 && kind_of(dtype) == 'f' ? floats : DEVMAT_INT64);
    return dtype != 0 ? dtype : DEVMAT_BOOL;
  }

  const std::vector<nb::object>& numbers() const { return numbers_; }

  Tensor tensor(devmat_dtype dtype, devmat_device device, bool exact) const {
    std::vector<uint64_t> wide(numbers_.size());
    for (size_t i = 0; i < wide.size(); ++i) wide[i] = wide_bits(numbers_[i], dtype, exact);
    // The narrowing is done at once, on the CPU's default stream, so that a graph records only the values.
    const Call now(static_cast<devmat_stream*>(nullptr));
    Tensor host = now.make(devmat_tensor_from_host, wide.data(), wide.size() * sizeof(uint64_t), shape_.values,
                           shape_.count, widest(dtype), kCpu);
    if (dtype != host.dtype()) host = now.make(devmat_tensor_cast, host.get(), dtype);
    if (device == kCpu) return host;
    return Call(current_stream(device))
        .make(devmat_tensor_from_host, devmat_tensor_data(host.get()), host.bytes(), shape_.values, shape_.count, dtype,
              device);
  }

 private:
  void note_type(nb::handle value, nb::handle number) {
    last_type_ = Py_TYPE(value.ptr());
    const bool plain = PyFloat_CheckExact(value.ptr()) || PyLong_CheckExact(value.ptr()) || PyBool_Check(value.ptr());
    if (const devmat_dtype dtype = plain ? 0 : own_dtype(value)) {
      typed_ = promoted(typed_, dtype);
    } else if (!PyBool_Check(number.ptr())) {
      (PyFloat_Check(number.ptr()) ? has_float_ : has_int_) = true;
    }
  }

  [[noreturn]] void refuse_ragged(int32_t depth) const {
    fail(DEVMAT_ERROR_SHAPE, "the lists are ragged at depth %d: the first ones have shape %R; pad them to one length",
         depth, int_tuple(shape_.values, shape_.count).ptr());
  }

  Dims shape_;
  std::vector<nb::object> numbers_;
  bool has_float_ = false;
  bool has_int_ = false;
  devmat_dtype typed_ = 0;  // of the numbers that have a dtype
  const PyTypeObject* last_type_ = nullptr;
};

TensorOrNone from_numbers(const Any& numbers, const DTypeLike& dtype, const DeviceLike& device, bool exact,
                          bool wide_floats) {
  Flattened flat;
  if (!flat.add(numbers)) return nb::none();
  const devmat_dtype floats = wide_floats ? DEVMAT_FLOAT64 : DEVMAT_FLOAT32;
  return nb::object(
      flat.tensor(dtype.is_none() ? flat.natural_dtype(floats) : dtype_of(dtype), device_of(device), exact));
}

nb::object nested_lists(const uint64_t*& next, const int64_t* shape, int32_t ndim, char kind) {
  if (ndim == 0) return from_wide_bits(*next++, kind);
  nb::object list = owned(PyList_New(shape[0]));
  for (int64_t i = 0; i < shape[0]; ++i) {
    NB_LIST_SET_ITEM(list.ptr(), i, nested_lists(next, shape + 1, ndim - 1, kind).release().ptr());
  }
  return list;
}

Any to_list(const Tensor& tensor) {
  const Tensor wide = cast(to_device(tensor, kCpu), widest(tensor.dtype()));
  std::vector<uint64_t> bits(tensor.size());
  Call(wide.get()).run(devmat_tensor_to_host, wide.get(), bits.data(), wide.bytes());
  const uint64_t* next = bits.data();
  return nested_lists(next, tensor.shape(), tensor.ndim(), kind_of(tensor.dtype()));
}

}  // namespace

nb::object as_number(nb::handle value) {
  if (is_number(value)) return nb::borrow(value);
  const auto has = [&](int slot) { return PyType_GetSlot(Py_TYPE(value.ptr()), slot) != nullptr; };
  if (has(Py_sq_length) || has(Py_mp_length) || !(has(Py_nb_float) || has(Py_nb_index))) return {};
  if (nb::hasattr(value, "item")) {  // NumPy's scalars
    nb::object plain = value.attr("item")();
    return is_number(plain) ? plain : nb::object();
  }
  if (has(Py_nb_index)) return owned(PyNumber_Index(value.ptr()));
  return owned(PyNumber_Float(value.ptr()));
}

double to_double(nb::handle number) {
  const double value = PyFloat_AsDouble(number.ptr());
  if (value == -1 && PyErr_Occurred() != nullptr) nb::raise_python_error();
  return value;
}

std::optional<double> as_double(nb::handle number, devmat_dtype dtype) {
  if (PyFloat_Check(number.ptr())) return PyFloat_AsDouble(number.ptr());
  constexpr long long kExact = 1LL << 53;
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  if (overflow == 0 && value >= -kExact && value <= kExact) return static_cast<double>(value);
  return kind_of(dtype) == 'f' ? std::optional(to_double(number)) : std::nullopt;
}

Tensor scalar_tensor(nb::handle number, devmat_dtype dtype, devmat_device device) {
  if (const auto value = as_double(number, dtype)) {
    return Call(current_stream(device)).make(devmat_tensor_full, *value, nullptr, 0, dtype, device);
  }
  Flattened flat;
  flat.add(number);
  return flat.tensor(dtype, device, true);
}

bool fits(nb::handle number, devmat_dtype dtype) { return integer_bits(number, dtype, true).has_value(); }

void require_holds(const char* call, nb::handle value, devmat_dtype dtype) {
  const char kind = kind_of(dtype);
  if (kind == 'f' || is_tensor(value.ptr())) return;
  const nb::object number = as_number(value);
  if (!number.is_valid()) {
    if (Flattened flat; is_list(value) && flat.add(value)) {
      for (const nb::object& each : flat.numbers()) require_holds(call, each, dtype);
    }
    return;
  }
  const bool is_float = PyFloat_Check(number.ptr());
  if (!fits(number, dtype)) {
    fail(DEVMAT_ERROR_DTYPE, "%s: %s cannot hold the value %R; convert the tensor with .astype(devmat.%s) first", call,
         devmat_dtype_name(dtype), number.ptr(),
         is_float                     ? "float32"
         : fits(number, DEVMAT_INT64) ? "int64"
                                      : "float64");
  }
  if (is_float || (kind == 'b' && !PyBool_Check(number.ptr()))) {
    fail(DEVMAT_ERROR_DTYPE, "%s: the tensor is %s but %R is %s; convert the tensor with .astype(devmat.%s) first",
         call, devmat_dtype_name(dtype), number.ptr(), is_float ? "a float" : "an integer",
         is_float ? "float32" : "int64");
  }
}

Tensor try_operand(nb::handle value, const Tensor& like) {
  if (is_tensor(value.ptr())) return nb::borrow<Tensor>(value);
  if (const nb::object number = as_number(value); number.is_valid()) {
    return scalar_tensor(number, like.dtype(), like.device());
  }
  const nb::object converted = python_function("devmat._convert", "operand")(value, like);
  return converted.is_none() ? Tensor() : nb::cast<Tensor>(converted);
}

Tensor operand(nb::handle value, const Tensor& like) {
  Tensor tensor = try_operand(value, like);
  if (tensor.is_valid()) return tensor;
  fail(PyExc_TypeError, "expected a tensor, an array, a number or a list, not %s", nb::inst_name(value).c_str());
}

Tensor leading(nb::handle a, nb::handle b) {
  if (is_tensor(a.ptr()) || is_tensor(b.ptr())) return nb::borrow<Tensor>(is_tensor(a.ptr()) ? a : b);
  fail(PyExc_TypeError, "one operand must be a tensor; make one with devmat.tensor()");
}

nb::object item(const Tensor& tensor) {
  const Call call(tensor.get());
  const char kind = kind_of(tensor.dtype());
  if (kind == 'f') return nb::float_(call.get<double>(devmat_tensor_item, tensor.get()));
  return from_wide_bits(call.get<int64_t>(devmat_tensor_item_int, tensor.get()), kind);
}

void bind_numbers(nb::module_& m, TensorClass& tensor) {
  tensor
      .def(
          "item", [](const Tensor& self) -> Any { return item(self); },
          "The only element, as a Python float, int or bool. Waits for it.")
      .def("tolist", to_list, "The elements as nested lists. Waits for them.");
  m.def("from_numbers", from_numbers, "numbers"_a.none(), "dtype"_a.none(), "device"_a.none(), "exact"_a,
        "wide_floats"_a = false,
        "A tensor of nested lists of numbers; None if they hold anything else. Unless exact, fractions are dropped.");
}

}  // namespace devmat::python
