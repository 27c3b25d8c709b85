#include "device.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "module.hpp"
#include "scope.hpp"

namespace devmat::python {
namespace {

DEVMAT_ANNOTATION(Reading, "int | str");

Scope device_scope;

nb::str name_of(const Device& device) {
  char* text = nullptr;
  check(devmat_device_to_string(device.value, &text));
  return take_string(text);
}

// Through the parser, which refuses an index that is negative or too large.
devmat_device numbered(nb::handle name, const Index& index) {
  return device_of(nb::str("{}:{:d}").format(name, owned(PyNumber_Index(index.ptr()))));
}

Device gpu(const Index& index) { return {numbered(nb::str("gpu"), index)}; }

Device try_gpu(const Index& index) {
  const Py_ssize_t wide = PyNumber_AsSsize_t(index.ptr(), nullptr);
  if (wide == -1 && PyErr_Occurred() != nullptr) nb::raise_python_error();
  return {unlocked(devmat_try_gpu, static_cast<int32_t>(std::clamp<Py_ssize_t>(wide, -1, INT32_MAX)))};
}

Reading read_key(const Device& device, const nb::str& key) {
  int64_t number = 0;
  const devmat_status status = unlocked(devmat_device_get_int, device.value, c_string(key), &number);
  if (status == DEVMAT_OK) return nb::object(nb::int_(number));
  return nb::object(take_string(ask<char*>(devmat_device_get_text, device.value, c_string(key))));
}

std::vector<std::pair<int64_t, int64_t>> processes(const Device& device) {
  std::vector<int64_t> pids;
  std::vector<int64_t> bytes;
  int32_t count = 0;
  do {  // more may start between two calls
    pids.resize(count);
    bytes.resize(count);
    count = ask<int32_t>(devmat_device_processes, device.value, pids.data(), bytes.data(), count);
  } while (static_cast<size_t>(count) > pids.size());
  std::vector<std::pair<int64_t, int64_t>> result(count);
  for (int32_t i = 0; i < count; ++i) result[i] = {pids[i], bytes[i]};
  return result;
}

bool same_device(const Device& self, nb::handle other) {
  if (nb::isinstance<Device>(other)) return self.value == nb::cast<const Device&>(other).value;
  devmat_device parsed = DEVMAT_DEVICE_INVALID;
  return PyUnicode_Check(other.ptr()) && devmat_device_parse(c_string(other), &parsed) == DEVMAT_OK &&
         parsed == self.value;
}

void bind_device_class(nb::module_& m) {
  nb::class_<Device> device(
      m, "Device",
      "The CPU or a GPU, written 'cpu', 'gpu:1', 'cuda:1' or 'vulkan:1'. It is only a name: a GPU need not "
      "exist until it is used.\n\nInside `with device:`, new tensors are made there.");
  device
      .def(
          "__init__",
          [](Device* self, const DeviceLike& name, const Index& index) {
            new (self) Device{index.is_none() ? device_of(name) : numbered(name, index)};
          },
          "name"_a, "index"_a = nb::none())
      .def_prop_ro(
          "type",
          [](const Device& self) { return take_string(ask<char*>(devmat_device_get_text, self.value, "platform")); },
          "'cpu', 'cuda' or 'vulkan'.")
      .def_prop_ro(
          "is_gpu", [](const Device& self) { return self.value != kCpu; }, "False for the CPU.")
      .def_prop_ro(
          "index", [](const Device& self) { return devmat_device_index(self.value); },
          "A GPU's index, as its platform counts; -1 for the CPU.")
      .def_prop_ro(
          "name",
          [](const Device& self) { return take_string(ask<char*>(devmat_device_get_text, self.value, "name")); },
          "The model of the processor or card.")
      .def_prop_rw(
          "strict", [](const Device& self) { return ask<int64_t>(devmat_device_get_int, self.value, "strict") != 0; },
          [](const Device& self, bool on) { check(unlocked(devmat_device_set_strict, self.value, on ? 1 : 0)); },
          "If true, printing a tensor of this device or taking its item is an error. It finds hidden read-backs.")
      .def("get", read_key, "key"_a,
           "A fact or a counter, such as 'compute_capability', 'live_bytes' or 'host_waits'. "
           "The C header devmat/device.h lists the keys.")
      .def("processes", processes, "The pid of each process that uses this GPU, and its bytes there (-1 if unknown).")
      .def(
          "set_memory_limit",
          [](const Device& self, size_t bytes) { check(unlocked(devmat_device_set_memory_limit, self.value, bytes)); },
          "bytes"_a, "Bound the live plus cached bytes. 0 removes the limit.")
      .def("__enter__",
           [](nb::pointer_and_handle<Device> self) -> nb::typed<nb::object, Device> {
             device_scope.enter(self.h);
             return nb::borrow(self.h);
           })
      .def("__exit__", [](nb::handle self, const nb::args&) { device_scope.leave(self); })
      .def("__eq__", same_device, nb::arg().none())
      .def("__hash__", [](const Device& self) { return nb::hash(name_of(self)); })
      .def("__str__", name_of)
      .def("__repr__", [](const Device& self) { return nb::str("Device('{}')").format(name_of(self)); })
      .def("__reduce__", [](const Device& self) -> Any {
        return nb::object(nb::make_tuple(nb::type<Device>(), nb::make_tuple(name_of(self))));
      });

  const auto action = [&](const char* name, devmat_status (*function)(devmat_device), const char* doc) {
    device.def(
        name, [=](const Device& self) { check(unlocked(function, self.value)); }, doc);
  };
  action("synchronize", devmat_device_synchronize, "Wait for all the device's streams.");
  action("empty_cache", devmat_device_empty_cache, "Give cached memory back to the system.");
  action("reset_statistics", devmat_device_reset_statistics, "Set the counters to 0, and peak_bytes to live_bytes.");

  const auto size = [&](const char* key, const char* doc) {
    device.def_prop_ro(
        key, [=](const Device& self) { return ask<int64_t>(devmat_device_get_int, self.value, key); }, doc);
  };
  size("total_memory", "The device's memory, in bytes.");
  size("free_memory", "The bytes that no process holds.");
}

}  // namespace

devmat_device device_of(nb::handle device) {
  if (device.is_none()) {
    const auto* entered = device_scope.find<Device>([](const Device&) { return true; });
    return entered != nullptr ? entered->value : devmat_default_device();
  }
  if (nb::isinstance<Device>(device)) return nb::cast<const Device&>(device).value;
  if (nb::hasattr(device, "itemsize")) {
    fail(PyExc_TypeError, "%R is a dtype, not a device; use .astype() on a tensor, or else dtype=", device.ptr());
  }
  if (!PyUnicode_Check(device.ptr()) && !(nb::hasattr(device, "type") && nb::hasattr(device, "index"))) {
    fail(PyExc_TypeError, "%R is not a device; use a Device, or a string such as 'cpu' or 'gpu:0'", device.ptr());
  }
  devmat_device parsed = DEVMAT_DEVICE_INVALID;
  check(devmat_device_parse(c_string(nb::str(device)), &parsed));
  return parsed;
}

std::vector<Device> as_devices(const std::vector<devmat_device>& values) {
  std::vector<Device> devices(values.size());
  for (size_t i = 0; i < values.size(); ++i) devices[i] = {values[i]};
  return devices;
}

void bind_devices(nb::module_& m) {
  bind_device_class(m);
  m.def(
      "cpu", [] { return Device{kCpu}; }, "The CPU.");
  m.def("gpu", gpu, "index"_a = 0, "The name of a GPU, which need not exist until it is used.");
  m.def(
      "num_gpus", [] { return unlocked(devmat_num_gpus); },
      "How many GPUs there are. Where NVML can count them it does not start CUDA, so a later fork is safe.");
  m.def("try_gpu", try_gpu, "index"_a = 0, "That GPU if it exists and works, or else the CPU.");
  m.def(
      "try_all_gpus", [] { return as_devices(ask_list<devmat_device>(devmat_try_all_gpus)); },
      "All GPUs that work, or the CPU alone.");
  m.def(
      "list_devices", [] { return as_devices(ask_list<devmat_device>(devmat_list_devices)); },
      "The CPU, then every working device of every platform.");
  m.def(
      "best_device", [](size_t bytes) { return Device{unlocked(devmat_best_device, bytes)}; }, "bytes"_a = 0,
      "The GPU with the most free memory, or the CPU if none has that many bytes free.");
  m.def(
      "gpu_diagnosis", [] { return take_string(ask<char*>(devmat_gpu_diagnosis)); },
      "Which GPUs and libraries were found, or why none was and what to do.");
  m.def(
      "default_device", [] { return Device{device_of(nb::none())}; },
      "Where new tensors are made: the device of the innermost `with device:`, or else the process's default.");
  m.def(
      "set_default_device",
      [](const DeviceLike& device) { check(unlocked(devmat_set_default_device, device_of(device))); }, "device"_a,
      "Set the default for the whole process. A device that cannot be used is refused.");
  m.def(
      "set_num_threads", [](int32_t count) { check(unlocked(devmat_set_num_threads, count)); }, "count"_a,
      "Set how many threads the CPU uses. 0 restores the default.");
  m.def(
      "get_num_threads", [] { return ask<int64_t>(devmat_device_get_int, kCpu, "threads"); },
      "How many threads the CPU uses.");
}

}  // namespace devmat::python
