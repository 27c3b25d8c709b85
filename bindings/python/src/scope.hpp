#pragma once

#include "common.hpp"

namespace devmat::python {

// The objects whose `with` blocks surround the running code. It is a context variable, so each thread and each
// asyncio task has its own. The value is a list of pairs (innermost, rest), so one object can be entered anywhere at
// once.
class Scope {
 public:
  void enter(nb::handle object) {
    if (!get_.is_valid()) {
      // Python's stable ABI has no calls for these.
      const nb::object variable = nb::module_::import_("contextvars").attr("ContextVar")("devmat.scope");
      set_ = nb::getattr(variable, "set").release();
      get_ = nb::getattr(variable, "get").release();
    }
    set_(nb::make_tuple(object, top()));
  }

  void leave(nb::handle object) {
    const nb::object pair = top();
    if (pair.is_none() || !object.is(NB_TUPLE_GET_ITEM(pair.ptr(), 0))) {
      fail(DEVMAT_ERROR_STATE, "%R is not the innermost block; leave blocks in order, in the task that entered them",
           object.ptr());
    }
    set_(nb::handle(NB_TUPLE_GET_ITEM(pair.ptr(), 1)));
  }

  // The innermost object that `accept` takes, or null. It lives until its block is left.
  template <class T, class Accept>
  const T* find(Accept accept) const {
    if (!get_.is_valid()) return nullptr;
    const nb::object first = top();
    for (PyObject* pair = first.ptr(); pair != Py_None; pair = NB_TUPLE_GET_ITEM(pair, 1)) {
      const T* object = nb::inst_ptr<T>(NB_TUPLE_GET_ITEM(pair, 0));
      if (accept(*object)) return object;
    }
    return nullptr;
  }

 private:
  nb::object top() const { return get_.is_valid() ? get_(nb::none()) : nb::none(); }

  nb::handle get_;
  nb::handle set_;
};

}  // namespace devmat::python
