// Sharing memory with other libraries: DLPack, NumPy and the CUDA array interface.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include "dlpack.hpp"
#include "lease.hpp"
#include "module.hpp"

namespace devmat::python {
namespace {

DEVMAT_ANNOTATION(NumPyArray, "NDArray[typing.Any]");

using IntPair = std::pair<int32_t, int32_t>;

constexpr char kVersioned[] = "dltensor_versioned";
constexpr char kLegacy[] = "dltensor";
constexpr intptr_t kLegacyStream = 1;

// The current stream's number, as DLPack and the CUDA array interface write it.
intptr_t stream_number(devmat_device device) {
  const auto native = reinterpret_cast<intptr_t>(devmat_stream_native(current_stream(device)));
  return native != 0 ? native : kLegacyStream;
}

IntPair dlpack_device(const Tensor& tensor) {
  const DLDevice place = dlpack_place(tensor.device());
  return {place.device_type, place.device_id};
}

// A consumer renames the capsule when it takes the tensor.
void destroy_capsule(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, kVersioned) != 0) {
    devmat_dlpack_release(static_cast<DLManagedTensorVersioned*>(PyCapsule_GetPointer(capsule, kVersioned)));
  } else if (PyCapsule_IsValid(capsule, kLegacy) != 0) {
    devmat_dlpack_release_legacy(static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, kLegacy)));
  }
}

Any to_dlpack(Tensor tensor, std::optional<intptr_t> stream, std::optional<IntPair> max_version,
              std::optional<IntPair> dl_device, std::optional<bool> copy) {
  refuse_export_if_recording(tensor);
  const bool moves = dl_device && *dl_device != dlpack_device(tensor);
  devmat_device device = tensor.device();
  if (moves) {
    if (copy == false) fail(PyExc_BufferError, "the tensor is on another device, but copy is False");
    device = device_at({dl_device->first, dl_device->second});
  }
  const bool copies = moves || copy == true;
  if (copies) tensor = Call(transfer_stream(device, tensor.device())).make(devmat_tensor_clone, tensor.get(), device);

  if (stream && (*stream < -1 || (device == kCpu && *stream != -1))) {
    fail(DEVMAT_ERROR_INVALID_ARGUMENT, "%zd is not a stream of the tensor's device; pass None", *stream);
  }
  const uint32_t flags = stream == -1 && device != kCpu ? DEVMAT_DLPACK_NO_SYNC : 0;
  const Owner<devmat_stream, devmat_stream_release> consumer(
      stream > kLegacyStream ? ask<devmat_stream*>(devmat_stream_wrap, device, reinterpret_cast<void*>(*stream))
                             : nullptr);
  if (max_version && max_version->first >= 1) {
    auto* managed = ask<DLManagedTensorVersioned*>(devmat_tensor_to_dlpack, tensor.get(), flags, consumer.get());
    if (copies) managed->flags |= kDLFlagIsCopied;
    return owned(PyCapsule_New(managed, kVersioned, destroy_capsule));
  }
  if (tensor.has(DEVMAT_READ_ONLY)) {
    fail(PyExc_BufferError, "the tensor is read-only, which DLPack before 1.0 cannot say; export a .clone()");
  }
  auto* managed = ask<DLManagedTensor*>(devmat_tensor_to_dlpack_legacy, tensor.get(), flags, consumer.get());
  return owned(PyCapsule_New(managed, kLegacy, destroy_capsule));
}

template <class Struct>
Tensor consume(PyObject* capsule, const char* name, const char* used_name,
               devmat_status (*import)(Struct*, devmat_stream*, devmat_tensor**), devmat_stream* stream) {
  auto* managed = static_cast<Struct*>(PyCapsule_GetPointer(capsule, name));
  PyCapsule_SetName(capsule, used_name);  // first, since another thread may hold the capsule too
  devmat_tensor* handle = nullptr;
  const devmat_status status = unlocked(import, managed, stream, &handle);
  if (status != DEVMAT_OK) PyCapsule_SetName(capsule, name);
  check(status);
  return Tensor::adopt(handle);
}

nb::object ask_for_capsule(nb::handle producer, const nb::object& stream) {
  try {
    return producer.attr("__dlpack__")("stream"_a = stream, "max_version"_a = nb::make_tuple(1, 0));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return producer.attr("__dlpack__")("stream"_a = stream);
}

Tensor from_dlpack(const Any& source) {
  nb::object capsule = source;
  devmat_stream* stream = nullptr;
  if (nb::hasattr(source, "__dlpack__")) {
    const nb::object place = surviving_exit([&] { return source.attr("__dlpack_device__")(); });
    const auto type = nb::cast<int32_t>(owned(PyNumber_Long(nb::object(place[0]).ptr())));
    nb::object number = nb::none();
    if (type == kDLCUDA || type == kDLCUDAManaged) {
      const devmat_device device = device_at({kDLCUDA, nb::cast<int32_t>(place[1])});
      stream = current_stream(device);
      number = nb::int_(stream_number(device));
    }
    capsule = surviving_exit([&] { return ask_for_capsule(source, number); });
  }
  Tensor tensor;
  if (PyCapsule_IsValid(capsule.ptr(), kVersioned) != 0) {
    tensor = consume(capsule.ptr(), kVersioned, "used_dltensor_versioned", devmat_tensor_from_dlpack, stream);
  } else if (PyCapsule_IsValid(capsule.ptr(), kLegacy) != 0) {
    tensor = consume(capsule.ptr(), kLegacy, "used_dltensor", devmat_tensor_from_dlpack_legacy, stream);
  } else {
    fail(PyExc_TypeError, "expected an object with __dlpack__, or a DLPack capsule that has not been used, not %s",
         nb::inst_name(source).c_str());
  }
  if (tensor.device() != kCpu || tensor.has(DEVMAT_TENSOR_PINNED)) return tensor;
  // A producer's deleter takes the GIL, so it must not run on just any thread.
  return lease(tensor, devmat_tensor_data(tensor.get()), Dims(tensor), devmat_tensor_strides(tensor.get()),
               tensor.dtype(), kCpu, tensor.has(DEVMAT_READ_ONLY));
}

Tensor from_pointer(uintptr_t address, const Ints& shape, const DTypeLike& dtype, const DeviceLike& device,
                    const Ints& strides, bool read_only, const Any& owner) {
  const Dims sizes(shape);
  const Dims steps = strides.is_none() ? sizes : Dims(strides);
  if (steps.count != sizes.count) {
    fail(DEVMAT_ERROR_SHAPE, "strides %R do not match shape %R; give one for each axis", strides.ptr(), shape.ptr());
  }
  return lease(owner, reinterpret_cast<void*>(address), sizes, strides.is_none() ? nullptr : steps.values,
               dtype_of(dtype), device_of(device), read_only);
}

nb::set kept_by(const Tensor& tensor) {
  PyObject*& kept = reinterpret_cast<TensorObject*>(tensor.ptr())->kept;
  if (kept == nullptr) {
    Export known = export_of(tensor.get());
    const nb::object capsule = owned(PyCapsule_New(known.get(), kVersioned, destroy_capsule));
    known.detach();
    kept = nb::set(nb::make_tuple(capsule)).release().ptr();
  }
  return nb::borrow<nb::set>(kept);
}

Any cuda_array_interface(const Tensor& tensor) {
  if (dlpack_place(tensor.device()).device_type != kDLCUDA) {
    fail(PyExc_AttributeError, "only a tensor on a CUDA device has __cuda_array_interface__");
  }
  if (tensor.dtype() == DEVMAT_BFLOAT16) fail(PyExc_AttributeError, "__cuda_array_interface__ has no bfloat16");
  const auto [data, writable] = access_for_export(tensor);
  // The interface has no release, so the stream that it names must last as long as the object.
  intptr_t number = kLegacyStream;
  if (const nb::object stream = own_current_stream(tensor.device()); stream.is_valid()) {
    kept_by(tensor).add(stream);
    number = stream_number(tensor.device());
  } else {  // we cannot keep another library's stream alive, so the default one stands in
    kept_by(tensor);
    ask<void*>(devmat_tensor_access, tensor.get(), writable ? DEVMAT_ACCESS_WRITE : DEVMAT_ACCESS_READ, nullptr);
  }
  return python_function("devmat._convert", "cuda_interface")(tensor, reinterpret_cast<uintptr_t>(data), writable,
                                                              number);
}

uintptr_t access(const Tensor& tensor, bool write) {
  const int32_t mode = write ? DEVMAT_ACCESS_WRITE : DEVMAT_ACCESS_READ;
  return reinterpret_cast<uintptr_t>(Call(tensor.get()).get<void*>(devmat_tensor_access, tensor.get(), mode));
}

}  // namespace

DLDevice dlpack_place(devmat_device device) {
  if (device == kCpu) return {kDLCPU, 0};
  const nb::str platform = take_string(ask<char*>(devmat_device_get_text, device, "platform"));
  return {platform.equal(nb::str("cuda")) ? kDLCUDA : kDLVulkan, devmat_device_index(device)};
}

devmat_device device_at(DLDevice place) {
  if (place.device_type == kDLCPU) return kCpu;
  if (place.device_type != kDLCUDA && place.device_type != kDLVulkan) {
    fail(PyExc_BufferError, "DLPack device type %d is not the CPU, or a GPU of CUDA or Vulkan", place.device_type);
  }
  return device_of(nb::str("{}:{}").format(place.device_type == kDLCUDA ? "cuda" : "vulkan", place.device_id));
}

void bind_exchange(nb::module_& m, TensorClass& tensor) {
  const auto none = nb::none();
  tensor
      .def("__dlpack__", to_dlpack, nb::kw_only(), "stream"_a = none, "max_version"_a = none, "dl_device"_a = none,
           "copy"_a = none)
      .def("__dlpack_device__", dlpack_device)
      .def_prop_ro("__cuda_array_interface__", cuda_array_interface)
      .def("access", access, "write"_a = false,
           "The address of the first element, for your own code on the current stream. That code is ordered with "
           "devmat's work, up to the next call that uses the tensor.")
      .def(
          "numpy", [](const Tensor& self) -> NumPyArray { return python_function("devmat._numpy", "to_numpy")(self); },
          "A NumPy array: over the same memory on the CPU, and a copy from a GPU.")
      .def(
          "__array__",
          [](const Tensor& self, const Any& dtype, std::optional<bool> copy) -> NumPyArray {
            return python_function("devmat._numpy", "as_array")(self, dtype, copy);
          },
          "dtype"_a = none, "copy"_a = none)
      .def("__array_ufunc__", [](const Tensor&, const nb::args& arguments, const nb::kwargs& options) -> Any {
        return python_function("devmat._numpy", "apply_ufunc")(*arguments, **options);
      });
  m.def("from_dlpack", from_dlpack, "source"_a.none());
  m.def("from_buffer", from_buffer, "source"_a, "may_copy"_a);
  m.def("from_arrays", from_arrays, "arrays"_a);
  m.def("from_pointer", from_pointer, "address"_a, "shape"_a, "dtype"_a, "device"_a, nb::kw_only(), "strides"_a = none,
        "read_only"_a = false, "owner"_a = none,
        "A tensor over memory that you vouch for, which is ready on the current stream. Strides count elements. "
        "`owner` is kept alive until devmat's work on the memory has ended.");
}

}  // namespace devmat::python
