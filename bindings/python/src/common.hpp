// What every file of the extension needs: errors, the GIL, and type names for the stubs.
#pragma once

#include <nanobind/nanobind.h>

#include <new>
#include <utility>
#include <vector>

#include "devmat/devmat.h"
#include "finalizing.hpp"

namespace devmat::python {

namespace nb = nanobind;
using namespace nb::literals;

// Raise a Python exception. The format is PyUnicode_FromFormat's; a status picks the class from devmat.errors.
[[noreturn]] void fail(PyObject* type, const char* format, ...);
[[noreturn]] void fail(devmat_status status, const char* format, ...);

inline void check(devmat_status status) {
  if (status != DEVMAT_OK) [[unlikely]] {
    fail(status, "%s", devmat_last_error());
  }
}

// The same, where the user called `call` and the message would start with another name.
void check_as(const char* call, devmat_status status);

// Takes the result of a CPython call that gives NULL on failure.
inline nb::object owned(PyObject* result) {
  if (result == nullptr) nb::raise_python_error();
  return nb::steal(result);
}

class PythonFunction : public nb::object {
 public:
  explicit PythonFunction(nb::object function) noexcept : nb::object(std::move(function)) {}

  template <class... Args>
  nb::object operator()(Args&&... args) const {
    return surviving_exit([&] { return nb::object::operator()(std::forward<Args>(args)...); });
  }
};

// A function of the package's Python half, which is imported on first need.
PythonFunction python_function(const char* module, const char* name);

// Refuses a NUL, at which C would cut the text short.
const char* c_string(nb::handle text);

// Decodes and releases a string that the library gave.
nb::str take_string(char* text);

void take_gil(PyThreadState* state) noexcept;

// Calls a C function without the GIL.
template <class Function, class... Args>
auto unlocked(Function function, Args... args) {
  PyThreadState* state = PyEval_SaveThread();
  const auto result = function(args...);
  take_gil(state);
  return result;
}

// The same for a function whose last argument is its result.
template <class Result, class Function, class... Args>
Result ask(Function function, Args... args) {
  Result result{};
  check(unlocked(function, args..., &result));
  return result;
}

// The same for a function that ends with an array, its capacity and the count.
template <class Element, class Function, class... Args>
std::vector<Element> ask_list(Function function, Args... args) {
  std::vector<Element> list;
  for (int32_t room = 0;; room = static_cast<int32_t>(list.size())) {  // the count may grow between two calls
    const auto count = ask<int32_t>(function, args..., list.data(), room);
    list.resize(count);
    if (count <= room) return list;
  }
}

// Turns the exception in flight into Python's.
void restore_exception() noexcept;

// The body of a raw type slot, which gives `failure` with an exception set.
template <class Result, class Body>
Result slot(Result failure, Body&& body) noexcept {
  try {
    return body();
  } catch (...) {
    restore_exception();
    return failure;
  }
}

template <class Body>
PyObject* object_slot(Body&& body) noexcept {
  return slot<PyObject*>(nullptr, [&] { return body().release().ptr(); });
}

inline bool any_object(PyObject*) { return true; }

// Any object, under a name for signatures and stubs. The function that takes it checks it, and can say what is wrong.
#define DEVMAT_ANNOTATION(Type, name)                                 \
  class Type : public nb::object {                                    \
    NB_OBJECT_DEFAULT(Type, nb::object, name, any_object)             \
    Type(nb::object value) noexcept : nb::object(std::move(value)) {} \
  }

DEVMAT_ANNOTATION(Any, "typing.Any");
DEVMAT_ANNOTATION(DeviceLike, "devmat.typing.DeviceLike");
DEVMAT_ANNOTATION(DTypeLike, "devmat.typing.DTypeLike");
DEVMAT_ANNOTATION(Index, "typing.SupportsIndex");
DEVMAT_ANNOTATION(Ints, "devmat.typing.Ints");
DEVMAT_ANNOTATION(IntTuple, "tuple[int, ...]");
DEVMAT_ANNOTATION(Operand, "devmat.typing.Operand");

// A C handle that a Python object owns.
template <class Handle, void (*Release)(Handle*)>
class Owner {
 public:
  explicit Owner(Handle* handle = nullptr) noexcept : handle_(handle) {}
  Owner(Owner&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owner& operator=(Owner&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owner() { Release(handle_); }
  Handle* get() const noexcept { return handle_; }
  Handle* detach() noexcept { return std::exchange(handle_, nullptr); }

 private:
  Handle* handle_;
};

// What a memoryview describes, which stays true while that lives.
inline Py_buffer view_of(nb::handle memory) {
  Py_buffer view;
  if (PyObject_GetBuffer(memory.ptr(), &view, PyBUF_FULL_RO) != 0) nb::raise_python_error();
  const Py_buffer description = view;
  PyBuffer_Release(&view);
  return description;
}

}  // namespace devmat::python
