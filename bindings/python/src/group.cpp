#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <string>

#include "module.hpp"
#include "training.hpp"

namespace devmat::python {
namespace {

class WithGil {
 public:
  WithGil() : state_(surviving_exit([] { return PyGILState_Ensure(); })) {}
  ~WithGil() { PyGILState_Release(state_); }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;

 private:
  PyGILState_STATE state_;
};

// A Python object with the methods of devmat.mpi.Communicator, as the C interface's callbacks.
class Communicator {
 public:
  explicit Communicator(nb::handle object) : object_(nb::borrow(object)) {}

  devmat_communicator callbacks() {
    return {sizeof(devmat_communicator),
            nb::cast<int32_t>(object_.attr("rank")),
            nb::cast<int32_t>(object_.attr("size")),
            this,
            start_sum,
            start_broadcast,
            poll,
            describe,
            release};
  }

 private:
  template <class Body>
  static int32_t call(void* context, Body body) noexcept {
    auto& self = *static_cast<Communicator*>(context);
    const WithGil gil;
    const nb::error_scope earlier;  // a release may run while an exception is on its way
    try {
      return surviving_exit([&] {
        body(self.object_);
        return 0;
      });
    } catch (const nb::python_error& error) {
      if (error.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
      const nb::object text = nb::steal(PyObject_ASCII(error.value().ptr()));
      self.failure_ = text.is_valid() ? PyUnicode_AsUTF8AndSize(text.ptr(), nullptr) : "an exception";
    } catch (const std::exception& error) {
      self.failure_ = error.what();
    }
    return 1;
  }

  static nb::object view(void* data, size_t bytes) {
    return owned(PyMemoryView_FromMemory(static_cast<char*>(data), static_cast<Py_ssize_t>(bytes), PyBUF_WRITE));
  }

  static int32_t start_sum(void* context, void* data, int32_t count, devmat_dtype dtype) {
    return call(context, [&](nb::handle object) {
      object.attr("start_sum")(view(data, count * devmat_dtype_size(dtype)), dtype_object(dtype));
    });
  }

  static int32_t start_broadcast(void* context, void* data, int32_t bytes, int32_t root) {
    return call(context, [&](nb::handle object) { object.attr("start_broadcast")(view(data, bytes), root); });
  }

  static int32_t poll(void* context, int32_t* done) {
    return call(context, [&](nb::handle object) { *done = nb::cast<bool>(object.attr("poll")()) ? 1 : 0; });
  }

  static const char* describe(void* context, int32_t) { return static_cast<Communicator*>(context)->failure_.c_str(); }

  static void release(void* context) {
    call(context, [](nb::handle object) { object.attr("close")(); });
    const WithGil gil;
    delete static_cast<Communicator*>(context);
  }

  nb::object object_;
  std::string failure_;
};

void create_group(Group* self, const std::vector<Device>& devices, const Any& reach, double timeout, bool nccl) {
  std::vector<devmat_device> values(devices.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = devices[i].value;
  auto communicator = reach.is_none() ? nullptr : std::make_unique<Communicator>(reach);
  const devmat_communicator callbacks = communicator ? communicator->callbacks() : devmat_communicator{};
  const devmat_group_options options = {sizeof(options), communicator ? &callbacks : nullptr, timeout,
                                        nccl ? 0 : DEVMAT_GROUP_NO_NCCL, 0};
  auto* handle = ask<devmat_group*>(devmat_group_create, values.data(), static_cast<int32_t>(values.size()), &options);
  [[maybe_unused]] const Communicator* owned_by_the_group = communicator.release();
  new (self) Group{{handle, release_unlocked<devmat_group, devmat_group_release>}};
}

// A broadcast from `root`, or else a sum.
void exchange(const Group& self, const std::vector<Tensor>& tensors, std::optional<int32_t> root) {
  const auto count = static_cast<int32_t>(tensors.size());
  std::vector<devmat_tensor*> handles(count);
  std::vector<devmat_stream*> streams(count);
  for (int32_t i = 0; i < count; ++i) {
    handles[i] = tensors[i].get();
    streams[i] = current_stream(tensors[i].device());
  }
  const auto group = self.open();
  check(root ? unlocked(devmat_group_broadcast, group.get(), handles.data(), count, *root, streams.data())
             : unlocked(devmat_group_all_reduce, group.get(), handles.data(), count, streams.data()));
}

}  // namespace

std::shared_ptr<devmat_group> Group::open() const {
  if (handle == nullptr) fail(DEVMAT_ERROR_STATE, "the group is closed; use it inside its `with` block");
  return handle;
}

void bind_groups(nb::module_& m) {
  nb::class_<Group>(m, "Group")
      .def("__init__", create_group, "devices"_a, "communicator"_a.none(), "timeout"_a, "nccl"_a)
      .def("rank", [](const Group& self) { return devmat_group_rank(self.open().get()); })
      .def("size", [](const Group& self) { return devmat_group_size(self.open().get()); })
      .def("transport", [](const Group& self) { return devmat_group_transport(self.open().get()); })
      .def("exchange", exchange, "tensors"_a, "root"_a.none())
      .def("abort", [](const Group& self) { devmat_group_abort(self.handle.get()); })
      .def("close", [](Group& self) { std::exchange(self.handle, nullptr); });
}

}  // namespace devmat::python
