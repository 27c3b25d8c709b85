// The thin layer under devmat/_indexing.py, which has checked the arguments.
#include "dlpack.hpp"
#include "module.hpp"

namespace devmat::python {

// The library gives one of its own exports the original memory and ordering.
Tensor strided_view(const Tensor& tensor, int64_t offset, const Dims& shape, const Dims& strides, bool read_only) {
  Export lent = export_of(tensor.get());
  if (read_only) lent.get()->flags |= kDLFlagReadOnly;
  DLTensor& managed = lent.get()->dl_tensor;
  managed.data = static_cast<char*>(managed.data) + offset * static_cast<int64_t>(devmat_dtype_size(tensor.dtype()));
  managed.ndim = shape.count;
  managed.shape = const_cast<int64_t*>(shape.values);
  managed.strides = const_cast<int64_t*>(strides.values);
  auto* view = Call(tensor.get()).get<devmat_tensor*>(devmat_tensor_from_dlpack, lent.get());
  lent.detach();
  return Tensor::adopt(view);
}

void bind_indexing(nb::module_& m) {
  m.def(
      "strided_view",
      [](const Tensor& x, int64_t offset, const Ints& shape, const Ints& strides) {
        return strided_view(x, offset, Dims(shape), Dims(strides));
      },
      "x"_a, "offset"_a, "shape"_a, "strides"_a);
}

}  // namespace devmat::python
