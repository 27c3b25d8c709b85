// The thin layer under devmat/files.py.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "module.hpp"

namespace devmat::python {
namespace {

DEVMAT_ANNOTATION(Entries, "list[tuple[str, devmat._core.DType | None, str, tuple[int, ...], int, str | None]]");
DEVMAT_ANNOTATION(Metadata, "dict[str, str]");

using FileOwner = Owner<devmat_file, devmat_file_release>;

struct File {
  nb::object memory;  // what a file in memory reads from
  FileOwner handle;
};

File open_path(const nb::bytes& path) {
  return {nb::none(), FileOwner(ask<devmat_file*>(devmat_file_open, path.c_str()))};
}

File open_memory(const Any& content) {
  nb::object memory = owned(PyMemoryView_GetContiguous(content.ptr(), PyBUF_READ, 'C'));
  const Py_buffer& view = *PyMemoryView_GET_BUFFER(memory.ptr());
  FileOwner handle(ask<devmat_file*>(devmat_file_open_memory, view.buf, view.len));
  return {std::move(memory), std::move(handle)};
}

Entries entries(const File& self) {
  const devmat_file* file = self.handle.get();
  nb::list list;
  for (int32_t i = 0; i < devmat_file_tensor_count(file); ++i) {
    const devmat_dtype dtype = devmat_file_tensor_dtype(file, i);
    list.append(nb::make_tuple(devmat_file_tensor_name(file, i),
                               dtype != 0 ? nb::object(dtype_object(dtype)) : nb::none(),
                               devmat_file_tensor_stored_dtype(file, i),
                               int_tuple(devmat_file_tensor_shape(file, i), devmat_file_tensor_ndim(file, i)),
                               devmat_file_tensor_bytes(file, i), devmat_file_tensor_problem(file, i)));
  }
  return nb::object(list);
}

Metadata metadata(const File& self) {
  const devmat_file* file = self.handle.get();
  nb::dict pairs;
  for (int32_t i = 0; i < devmat_file_metadata_count(file); ++i) {
    pairs[devmat_file_metadata_key(file, i)] = devmat_file_metadata_value(file, i);
  }
  return nb::object(pairs);
}

Tensor load_one(const File& self, const std::optional<nb::str>& name, const DeviceLike& device) {
  const devmat_device on = device_of(device);
  return Call(current_stream(on)).make(devmat_file_load, self.handle.get(), name ? c_string(*name) : nullptr, on);
}

std::vector<Tensor> load_all(const File& self, const DeviceLike& device) {
  const devmat_device on = device_of(device);
  const int32_t count = devmat_file_tensor_count(self.handle.get());
  std::vector<devmat_tensor*> handles(count);
  std::vector<Tensor> tensors(count);
  check(unlocked(devmat_file_load_all, self.handle.get(), count, on, current_stream(on), handles.data()));
  for (int32_t i = 0; i < count; ++i) tensors[i] = Tensor::adopt(handles[i]);
  return tensors;
}

void save_named(const nb::bytes& path, const NamedTensors& tensors,
                const std::vector<std::pair<nb::str, nb::str>>& pairs, devmat_format format, bool compress) {
  const NamedHandles named(tensors);
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : pairs) {
    keys.push_back(c_string(key));
    values.push_back(c_string(value));
  }
  const devmat_save_options options = {
      sizeof(options), format, compress ? 1 : 0, keys.data(), values.data(), static_cast<int32_t>(keys.size()), 0};
  Call(tensors.empty() ? nullptr : current_stream(tensors[0].second.device()))
      .run(devmat_save_named, path.c_str(), named.names.data(), named.tensors.data(), named.count(), &options);
}

}  // namespace

void bind_files(nb::module_& m) {
  nb::class_<File>(m, "File")
      .def_static("open", open_path, "path"_a)
      .def_static("open_memory", open_memory, "content"_a)
      .def("format", [](const File& self) { return devmat_file_format(self.handle.get()); })
      .def("entries", entries)
      .def("metadata", metadata)
      .def("load", load_one, "name"_a.none(), "device"_a.none())
      .def("load_all", load_all, "device"_a.none());
  m.def(
      "save",
      [](const nb::bytes& path, const Tensor& x) {
        Call(current_stream(x.device())).run(devmat_save, path.c_str(), x.get());
      },
      "path"_a, "x"_a);
  m.def("save_named", save_named, "path"_a, "tensors"_a, "metadata"_a, "format"_a, "compress"_a);
}

}  // namespace devmat::python
