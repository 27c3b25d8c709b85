// The thin layer under devmat/files.py.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "module.hpp"
#include "packed.hpp"

namespace devmat::python {
namespace {

DEVMAT_ANNOTATION(Entries,
                  "list[tuple[str, devmat._core.DType | None, str, tuple[int, ...], int, str | None, str | None]]");
DEVMAT_ANNOTATION(Metadata, "dict[str, typing.Any]");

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
  const Py_buffer view = view_of(memory);
  FileOwner handle(ask<devmat_file*>(devmat_file_open_memory, view.buf, view.len));
  return {std::move(memory), std::move(handle)};
}

Entries entries(const File& self) {
  const devmat_file* file = self.handle.get();
  nb::list list;
  for (int32_t i = 0; i < devmat_file_tensor_count(file); ++i) {
    const devmat_dtype dtype = devmat_file_tensor_dtype(file, i);
    const devmat_weight_format blocks = devmat_file_tensor_weight_format(file, i);
    list.append(nb::make_tuple(devmat_file_tensor_name(file, i),
                               dtype != 0 ? nb::object(dtype_object(dtype)) : nb::none(),
                               devmat_file_tensor_stored_dtype(file, i),
                               int_tuple(devmat_file_tensor_shape(file, i), devmat_file_tensor_ndim(file, i)),
                               devmat_file_tensor_bytes(file, i), devmat_file_tensor_problem(file, i),
                               blocks != 0 ? devmat_weight_format_name(blocks) : nullptr));
  }
  return nb::object(list);
}

// A list of the value's items, even if it is not an array.
nb::list items_of(const devmat_file* file, int32_t index) {  // NOLINT(misc-no-recursion): the reader bounds the depth
  const int64_t length = std::abs(devmat_file_metadata_length(file, index));
  const devmat_dtype dtype = devmat_file_metadata_dtype(file, index);
  if (dtype != 0 && length > 0) {
    const Tensor numbers = Tensor::from(devmat_tensor_from_host, devmat_file_metadata_numbers(file, index),
                                        length * devmat_dtype_size(dtype), &length, 1, dtype, kCpu, nullptr);
    return nb::borrow<nb::list>(numbers.attr("tolist")());
  }
  nb::list items;
  for (int64_t i = 0; i < length; ++i) {
    if (const char* text = devmat_file_metadata_string(file, index, i)) {
      items.append(
          owned(PyUnicode_DecodeUTF8(text, devmat_file_metadata_string_bytes(file, index, i), "surrogateescape")));
    } else {
      items.append(items_of(file, devmat_file_metadata_array(file, index, i)));
    }
  }
  return items;
}

Metadata metadata(const File& self) {
  const devmat_file* file = self.handle.get();
  nb::dict pairs;
  for (int32_t i = 0; i < devmat_file_metadata_count(file); ++i) {
    const nb::list items = items_of(file, i);
    pairs[devmat_file_metadata_key(file, i)] =
        devmat_file_metadata_length(file, i) < 0 ? nb::object(items[0]) : nb::object(items);
  }
  return nb::object(pairs);
}

Tensor load_one(const File& self, const std::optional<nb::str>& name, const DeviceLike& device) {
  const devmat_device on = device_of(device);
  return Call(current_stream(on)).make(devmat_file_load, self.handle.get(), name ? c_string(*name) : nullptr, on);
}

Packed load_packed(const File& self, const std::optional<nb::str>& name, const DeviceLike& device) {
  const devmat_device on = device_of(device);
  return Packed(
      Call(current_stream(on))
          .get<devmat_packed*>(devmat_file_load_packed, self.handle.get(), name ? c_string(*name) : nullptr, on));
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
      .def("load_packed", load_packed, "name"_a.none(), "device"_a.none())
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
