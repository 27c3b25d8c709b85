#include "common.hpp"

#include <cstdarg>
#include <cstring>

namespace devmat::python {

void fail(PyObject* type, const char* format, ...) {
  va_list values;
  va_start(values, format);
  PyErr_FormatV(type, format, values);
  va_end(values);
  nb::raise_python_error();
}

void fail(devmat_status status, const char* format, ...) {
  va_list values;
  va_start(values, format);
  PyObject* text = PyUnicode_FromFormatV(format, values);
  va_end(values);
  const nb::object message = owned(text);
  const nb::object error = python_function("devmat.errors", "_from_status")(status, message);
  PyErr_SetObject(error.type().ptr(), error.ptr());
  nb::raise_python_error();
}

PythonFunction python_function(const char* module, const char* name) {
  const nb::object imported = owned(surviving_exit([=] { return PyImport_ImportModule(module); }));
  return PythonFunction(nb::getattr(imported, name));
}

void check_as(const char* call, devmat_status status) {
  if (status == DEVMAT_OK) return;
  const char* rest = strstr(devmat_last_error(), ": ");
  fail(status, "%s: %s", call, rest != nullptr ? rest + 2 : devmat_last_error());
}

const char* c_string(nb::handle text) {
  if (!PyUnicode_Check(text.ptr())) fail(PyExc_TypeError, "expected a string, not %R", text.ptr());
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) nb::raise_python_error();
  if (strlen(bytes) != static_cast<size_t>(size)) {
    fail(DEVMAT_ERROR_INVALID_ARGUMENT, "%R holds a NUL character; remove it", text.ptr());
  }
  return bytes;
}

nb::str take_string(char* text) {
  const Owner<char, devmat_string_release> owner(text);
  return nb::borrow<nb::str>(owned(PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(strlen(text)), "replace")));
}

void take_gil(PyThreadState* state) noexcept {
  surviving_exit([=] {
    PyEval_RestoreThread(state);
    return true;
  });
}

void restore_exception() noexcept {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

}  // namespace devmat::python
