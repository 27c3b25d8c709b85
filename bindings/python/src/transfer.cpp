// Making tensors, and copying between them.
#include "module.hpp"
#include "numbers.hpp"

namespace devmat::python {
namespace {

DEVMAT_ANNOTATION(CudaDevice, "int | devmat.typing.DeviceLike");

Tensor cloned(const Tensor& tensor, const DeviceLike& device) {
  const devmat_device to = device.is_none() ? tensor.device() : device_of(device);
  const Call call = to == tensor.device() ? Call(tensor.get()) : Call(transfer_stream(to, tensor.device()));
  return call.make(devmat_tensor_clone, tensor.get(), to);
}

Tensor copied(const Tensor& tensor) { return cloned(tensor, nb::none()); }

Tensor empty(const Ints& sizes, const DTypeLike& dtype, const DeviceLike& device, bool pinned) {
  const Dims shape(sizes);
  const devmat_device on = device_of(device);
  if (pinned) {
    return Tensor::adopt(
        ask<devmat_tensor*>(devmat_tensor_empty_pinned, shape.values, shape.count, dtype_of(dtype), on));
  }
  return Call(current_stream(on)).make(devmat_tensor_empty, shape.values, shape.count, dtype_of(dtype), on);
}

Tensor arange(double start, double stop, double step, const DTypeLike& dtype, const DeviceLike& device) {
  const devmat_device on = device_of(device);
  return Call(current_stream(on)).make(devmat_tensor_arange, start, stop, step, dtype_of(dtype), on);
}

Tensor assigned(const Tensor& tensor, const Operand& value) {
  assign(tensor, value);
  return tensor;
}

void bind_fills(nb::module_& m) {
  m.def("empty", empty, "shape"_a, "dtype"_a, "device"_a.none(), "pinned"_a = false);
  m.def("arange", arange, "start"_a, "stop"_a, "step"_a, "dtype"_a, "device"_a.none());
  m.def(
      "fill_arange",
      [](const Tensor& out, double start, double step) {
        Call(out.get()).run(devmat_tensor_arange_into, start, step, out.get());
      },
      "out"_a, "start"_a, "step"_a);
  m.def(
      "fill_identity", [](const Tensor& out) { Call(out.get()).run(devmat_tensor_identity_into, out.get()); }, "out"_a);
  const auto random = [&](const char* name, decltype(&devmat_tensor_uniform_into) fill) {
    const auto function = [=](const Tensor& out, double a, double b, uint64_t seed, uint64_t offset) {
      Call(out.get()).run(fill, a, b, seed, offset, out.get());
    };
    m.def(name, function, "out"_a, "a"_a, "b"_a, "seed"_a, "offset"_a);
  };
  random("fill_uniform", devmat_tensor_uniform_into);
  random("fill_normal", devmat_tensor_normal_into);
}

}  // namespace

Tensor to_device(const Tensor& tensor, devmat_device device) {
  if (device == tensor.device()) return tensor;
  return Call(transfer_stream(device, tensor.device())).make(devmat_tensor_to, tensor.get(), device);
}

Tensor cast(const Tensor& tensor, devmat_dtype dtype) {
  return dtype == tensor.dtype() ? tensor : Call(tensor.get()).make(devmat_tensor_cast, tensor.get(), dtype);
}

void assign(const Tensor& destination, nb::handle value) {
  const nb::object number = as_number(value);
  if (const auto scalar = number.is_valid() ? as_double(number, destination.dtype()) : std::nullopt) {
    return Call(destination.get()).run(devmat_tensor_full_into, *scalar, destination.get());
  }
  Tensor source = operand(value, destination);
  while (source.ndim() > destination.ndim() && source.shape()[0] == 1) {
    source = Tensor::from(devmat_tensor_select, source.get(), 0, 0);
  }
  const Call call = source.device() == destination.device()
                        ? Call(destination.get(), source.get())
                        : Call(transfer_stream(destination.device(), source.device()));
  call.run(devmat_tensor_copy_into, source.get(), destination.get());
}

void bind_transfers(nb::module_& m, TensorClass& tensor) {
  bind_fills(m);
  tensor
      .def(
          "to", [](const Tensor& self, const DeviceLike& device) { return to_device(self, device_of(device)); },
          "device"_a, "This tensor if it is on the device already, or else a copy there.")
      .def(
          "cpu", [](const Tensor& self) { return to_device(self, kCpu); }, "to() the CPU.")
      .def(
          "cuda",
          [](const Tensor& self, const CudaDevice& device) {
            return to_device(self, device_of(python_function("devmat.cuda", "_device")(device, Device{self.device()})));
          },
          "device"_a = nb::none(),
          "to() a CUDA device, given as an index or a name. By default it is the one that the tensor is on, or the "
          "first.")
      .def("clone", cloned, "device"_a = nb::none(), "Always a row-major, writable copy: here, or on another device.")
      .def(
          "contiguous", [](const Tensor& self) { return self.has(DEVMAT_TENSOR_CONTIGUOUS) ? self : copied(self); },
          "This tensor if it is row-major already, or else a copy that is.")
      .def(
          "astype",
          [](const Tensor& self, const DTypeLike& dtype, bool copy) {
            const devmat_dtype to = dtype_of(dtype);
            return copy && to == self.dtype() ? copied(self) : cast(self, to);
          },
          "dtype"_a, nb::kw_only(), "copy"_a = true,
          "A copy with another dtype; with copy=False, this tensor if it has that dtype.\n\n"
          "Floats become integers by dropping the fraction, and stop at the integer's limits.")
      .def("assign", assigned, "value"_a,
           "Write a number, a list, or a tensor or array from any device, as in `self[...] = value`. Returns self.")
      .def(
          "cast_from",
          [](const Tensor& self, const Tensor& source) {
            Call(self.get(), source.get()).run(devmat_tensor_cast_into, source.get(), self.get());
            return self;
          },
          "source"_a, "Write a tensor of the same shape and device and any dtype, as astype() would. Returns self.")
      .def("copy", copied, "NumPy's name for clone().")
      .def("__copy__", copied)
      .def("__deepcopy__", [](const Tensor& self, const Any&) { return copied(self); })
      .def("__reduce__", [](const Tensor& self) -> Any { return python_function("devmat._convert", "pickled")(self); });

  m.def(
      "to_bytes",
      [](const Tensor& x) {
        const nb::object bytes = owned(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(x.bytes())));
        Call(x.get()).run(devmat_tensor_to_host, x.get(), PyBytes_AsString(bytes.ptr()), x.bytes());
        return nb::borrow<nb::bytes>(bytes);
      },
      "x"_a);
  m.def(
      "fill_bytes",
      [](const Tensor& out, const nb::bytes& data) {
        Call(out.get()).run(devmat_tensor_from_host_into, data.data(), data.size(), out.get());
      },
      "out"_a, "data"_a);
}

}  // namespace devmat::python
