#pragma once

#include "common.hpp"

namespace devmat::python {

// The objects whose `with` blocks surround the running code. It is a context variable, so each thread and each
// asyncio task has its own. The value is a list of pairs (innermost, rest), so one object can be entered anywhere at
// once.
class Scope {
 public:
  void enter(nb::handle object) {
    if (variable_ == nullptr) variable_ = owned(PyContextVar_New("devmat.scope", Py_None)).release().ptr();
    owned(PyContextVar_Set(variable_, nb::make_tuple(object, top()).ptr()));
  }

  void leave(nb::handle object) {
    const nb::object pair = top();
    if (pair.is_none() || !object.is(PyTuple_GET_ITEM(pair.ptr(), 0))) {
      fail(DEVMAT_ERROR_STATE, "%R is not the innermost block; leave blocks in order, in the task that entered them",
           object.ptr());
    }
    owned(PyContextVar_Set(variable_, PyTuple_GET_ITEM(pair.ptr(), 1)));
  }

  // The innermost object that `accept` takes, or null. It lives until its block is left.
  template <class T, class Accept>
  const T* find(Accept accept) const {
    if (variable_ == nullptr) return nullptr;
    const nb::object first = top();
    for (PyObject* pair = first.ptr(); pair != Py_None; pair = PyTuple_GET_ITEM(pair, 1)) {
      const T* object = nb::inst_ptr<T>(PyTuple_GET_ITEM(pair, 0));
      if (accept(*object)) return object;
    }
    return nullptr;
  }

 private:
  nb::object top() const {
    if (variable_ == nullptr) return nb::none();
    PyObject* value = nullptr;
    PyContextVar_Get(variable_, nullptr, &value);
    return owned(value);
  }

  PyObject* variable_ = nullptr;
};

}  // namespace devmat::python
