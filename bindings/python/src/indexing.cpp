// The thin layer under devmat/_indexing.py, which has checked the arguments.
#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "dlpack.hpp"
#include "module.hpp"

namespace devmat::python {
namespace {

// The library gives one of its own exports the original memory and ordering, in any layout that stays within it.
Tensor strided_view(const Tensor& tensor, int64_t offset, const Ints& shape, const Ints& strides) {
  const Dims sizes(shape);
  const Dims steps(strides);
  Export lent = export_of(tensor.get());
  DLTensor& managed = lent.get()->dl_tensor;
  managed.data = static_cast<char*>(managed.data) + offset * static_cast<int64_t>(devmat_dtype_size(tensor.dtype()));
  managed.ndim = sizes.count;
  managed.shape = const_cast<int64_t*>(sizes.values);
  managed.strides = const_cast<int64_t*>(steps.values);
  auto* view = Call(tensor.get()).get<devmat_tensor*>(devmat_tensor_from_dlpack, lent.get());
  lent.detach();
  return Tensor::adopt(view);
}

// Where a mask is true, in row-major order, each as the sum of its coordinates times the strides.
Tensor true_offsets(const Tensor& mask, const Ints& steps) {
  const Dims strides(steps);
  std::vector<uint8_t> truths(mask.size());
  Call(mask.get()).run(devmat_tensor_to_host, mask.get(), truths.data(), truths.size());
  const int64_t count = std::ssize(truths) - std::count(truths.begin(), truths.end(), 0);
  std::vector<int64_t> offsets(count + 1);  // the loop writes ahead, so as not to branch
  const int32_t last = mask.ndim() - 1;
  const int64_t* shape = mask.shape();
  int64_t* next = offsets.data();
  for (int64_t row = 0; row * shape[last] < std::ssize(truths); ++row) {
    int64_t offset = 0;
    for (int64_t d = last - 1, rest = row; d >= 0; rest /= shape[d--]) offset += rest % shape[d] * strides.values[d];
    const int64_t stride = strides.values[last];
    for (const uint8_t truth : std::span(truths).subspan(row * shape[last], shape[last])) {
      *next = offset;
      next += truth != 0 ? 1 : 0;
      offset += stride;
    }
  }
  return Call(current_stream(mask.device()))
      .make(devmat_tensor_from_host, offsets.data(), count * sizeof(int64_t), &count, 1, DEVMAT_INT64, mask.device());
}

// x[positions] = rows on the CPU, for rows that are contiguous in both, and positions that are in range.
void put_rows(const Tensor& x, const Tensor& positions, const Tensor& rows) {
  std::vector<int64_t> places(positions.size());
  Call(positions.get()).run(devmat_tensor_to_host, positions.get(), places.data(), positions.bytes());
  const Tensor first = Tensor::from(devmat_tensor_select, x.get(), 0, 0);  // x itself may have rows that overlap
  auto* to = static_cast<char*>(Call(first.get()).get<void*>(devmat_tensor_access, first.get(), DEVMAT_ACCESS_WRITE));
  const auto* from = static_cast<const char*>(devmat_tensor_data(rows.get()));
  const size_t bytes = first.bytes();
  const int64_t pitch = devmat_tensor_strides(x.get())[0] * static_cast<int64_t>(devmat_dtype_size(x.dtype()));
  for (const int64_t place : places) {
    memcpy(to + place * pitch, from, bytes);
    from += bytes;
  }
}

}  // namespace

void bind_indexing(nb::module_& m) {
  m.def("strided_view", strided_view, "x"_a, "offset"_a, "shape"_a, "strides"_a);
  m.def("true_offsets", true_offsets, "mask"_a, "strides"_a);
  m.def("put_rows", put_rows, "x"_a, "positions"_a, "rows"_a);
}

}  // namespace devmat::python
