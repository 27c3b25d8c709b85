#pragma once

#include <cstdint>
#include <type_traits>

#include "core/host_device.hpp"

// From a list of X(enumerator, name, ABI suffix, ABI value): the enum; to_string(), which is null for a value that is
// not listed; and visit_op(op, f), which calls f with the operation as a std::integral_constant.
#define DEVMAT_OP_ENUMERATOR(id, name, abi, value) id = value,
#define DEVMAT_OP_NAME(id, name, ...) \
  if (op == decltype(op)::id) return #name;
#define DEVMAT_OP_VISIT(id, ...) \
  case decltype(op)::id:         \
    return f(std::integral_constant<decltype(op), decltype(op)::id>{});
#define DEVMAT_DEFINE_OPS(Op, LIST)                       \
  enum class Op : int32_t { LIST(DEVMAT_OP_ENUMERATOR) }; \
  constexpr const char* to_string(Op op) {                \
    LIST(DEVMAT_OP_NAME)                                  \
    return nullptr;                                       \
  }                                                       \
  template <class F>                                      \
  DEVMAT_HOST_DEVICE void visit_op(Op op, F&& f) {        \
    switch (op) { LIST(DEVMAT_OP_VISIT) }                 \
  }
