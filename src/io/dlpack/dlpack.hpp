#pragma once

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"
#include "devmat/detail/dlpack_structs.hpp"

// Managed is DLManagedTensorVersioned or the legacy DLManagedTensor.
namespace devmat::io::dlpack {

struct Import {
  Tensor tensor;
  bool needs_producer;  // not if there are no elements, or if we hold their memory already
};

// A tensor over the producer's memory, which is ready on `stream`. It does not own `managed` yet.
template <class Managed>
Import borrow(const Managed& managed, Stream* stream);

// Makes what borrow() returned the owner. Call it last, when nothing else can fail.
template <class Managed>
void adopt(const Tensor& tensor, bool needs_producer, Managed* managed) noexcept;

// For a consumer that will use the tensor on `stream`; or, without `synchronize`, that orders the work itself.
template <class Managed>
Managed* lend(const Tensor& tensor, bool synchronize, Stream* stream);

// Runs the deleter, if there is one.
template <class Managed>
void release(void* managed) noexcept;

}  // namespace devmat::io::dlpack
