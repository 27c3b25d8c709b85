// Packed weights: making, describing and reading them. products.cpp multiplies them.
#include "packed.hpp"

#include <nanobind/stl/optional.h>

#include <memory>

#include "module.hpp"

namespace devmat::python {
namespace {

DEVMAT_ANNOTATION(Bytes, "bytes | bytearray | memoryview | numpy.typing.NDArray[typing.Any]");
DEVMAT_ANNOTATION(PackedObject, "devmat._core.Packed");

using Self = nb::pointer_and_handle<Packed>;

devmat_weight_format format_of(const nb::str& name) {
  devmat_weight_format format = 0;
  check_as("format", devmat_weight_format_parse(c_string(name), &format));
  return format;
}

IntTuple shape_of(const Packed& self) {
  return int_tuple(devmat_packed_shape(self.get()), devmat_packed_ndim(self.get()));
}

const char* format_name(const Packed& self) { return devmat_weight_format_name(devmat_packed_format(self.get())); }

Call call_on(const Packed& self) { return Call(current_stream(self.device())); }

template <auto Pack>
Packed pack(const Tensor& matrix) {
  return Packed(Call(matrix.get()).get<devmat_packed*>(Pack, matrix.get()));
}

Packed quantize(const Tensor& weight, const nb::str& format) {
  return Packed(Call(weight.get()).get<devmat_packed*>(devmat_quantize, weight.get(), format_of(format)));
}

Packed from_bytes(const Bytes& data, const Ints& sizes, const nb::str& format, const DeviceLike& device) {
  const Dims shape(sizes);
  const devmat_device on = device_of(device);
  Py_buffer view;
  if (PyObject_GetBuffer(data.ptr(), &view, PyBUF_C_CONTIGUOUS) != 0) nb::raise_python_error();
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
  return Packed(Call(current_stream(on))
                    .get<devmat_packed*>(devmat_packed_from_host, view.buf, static_cast<size_t>(view.len), shape.values,
                                         shape.count, format_of(format), on));
}

nb::bytes to_bytes(const Packed& self) {
  const size_t size = devmat_packed_bytes(self.get());
  const nb::object bytes = owned(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
  call_on(self).run(devmat_packed_to_host, self.get(), PyBytes_AsString(bytes.ptr()), size);
  return nb::borrow<nb::bytes>(bytes);
}

PackedObject moved(Self self, const DeviceLike& device) {
  const devmat_device to = device_of(device);
  if (to == self.p->device()) return nb::borrow(self.h);
  return nb::cast(
      Packed(Call(transfer_stream(to, self.p->device())).get<devmat_packed*>(devmat_packed_to, self.p->get(), to)));
}

Tensor gather(const Packed& self, const Tensor& indices, const Out& out) {
  return call_on(self).make_or_write(out, devmat_gather_rows_packed, devmat_gather_rows_packed_into, self.get(),
                                     indices.get());
}

Tensor rows_at(Self self, const Any& key) {
  if (is_tensor(key.ptr())) return gather(*self.p, nb::borrow<Tensor>(key), {});
  return gather(*self.p, nb::cast<Tensor>(python_function("devmat._indexing", "row_indices")(self.h, key)), {});
}

}  // namespace

void bind_packed(nb::module_& m) {
  nb::class_<Packed>(
      m, "Packed", "A weight, float or quantised, in the layout that its device multiplies fastest. It never changes.")
      .def_static("frombytes", from_bytes, "data"_a, "shape"_a, "format"_a, nb::kw_only(), "device"_a = nb::none(),
                  "A weight from its rows of blocks, as a GGUF file has them.")
      .def("tobytes", to_bytes, "The rows of blocks, as a GGUF file has them.")
      .def_prop_ro("shape", shape_of, "(outputs, inputs); for pack(b), the shape of b.T.")
      .def_prop_ro("ndim", [](const Packed& self) { return devmat_packed_ndim(self.get()); })
      .def_prop_ro("format", format_name, "Such as 'q4_k' or 'float32'.")
      .def_prop_ro("nbytes", [](const Packed& self) { return devmat_packed_bytes(self.get()); })
      .def_prop_ro("device", [](const Packed& self) { return Device{self.device()}; })
      .def("to", moved, "device"_a, "This weight if it is on the device already, or else a copy there.")
      .def(
          "dequantize",
          [](const Packed& self, const Out& out) {
            return call_on(self).make_or_write(out, devmat_dequantize, devmat_dequantize_into, self.get());
          },
          nb::kw_only(), "out"_a = nb::none(), "The exact values, as float32; float64 stays float64.")
      .def("gather_rows", gather, "indices"_a, nb::kw_only(), "out"_a = nb::none(),
           "self.dequantize()[indices], which reads only those rows.")
      .def("__getitem__", rows_at, "key"_a.none(),
           "Dequantised rows, by a number, a slice, or a list or tensor of integers.")
      .def("__len__", [](const Packed& self) { return devmat_packed_shape(self.get())[0]; })
      .def(
          "__rmatmul__",
          [](const Packed& self, const Tensor& x) {
            return call_on(self).make(devmat_linear_packed, x.get(), self.get(), nullptr, DEVMAT_ACTIVATION_NONE);
          },
          nb::is_operator())
      .def("__repr__",
           [](const Packed& self) {
             return nb::str("Packed(shape={}, format='{}', device='{}')")
                 .format(shape_of(self), format_name(self), Device{self.device()});
           })
      .def("__reduce__", [](Self self) -> Any { return python_function("devmat._convert", "pickled_weight")(self.h); });
  m.def("pack", pack<devmat_pack>, "b"_a, "Pack the matrix b once, for many products a @ b.");
  m.def("pack_weight", pack<devmat_pack_weight>, "weight"_a, "Pack an (outputs, inputs) matrix once, for linear().");
  m.def("quantize", quantize, "weight"_a, "format"_a,
        "Round an (outputs, inputs) matrix to 'q8_0' or 'q4_0', for linear(). Its inputs are a multiple of 32.");
}

}  // namespace devmat::python
