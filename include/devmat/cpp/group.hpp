#pragma once

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

struct GroupOptions {
  const devmat_communicator* communicator = nullptr;  // null for this process alone
  double timeout = 0;                                 // seconds; 0 is the default
  uint32_t flags = 0;
};

// Devices, in one or more processes, that sum and broadcast tensors; devmat/group.h documents each call. Copies share
// one handle.
class Group {
 public:
  explicit Group(const std::vector<Device>& devices, const GroupOptions& options = {})
      : Group(devmat_group_create, devices, options) {}
  // Across MPI processes, with devmat/mpi.h: Group::across(devmat_mpi_group_create, MPI_COMM_WORLD, devices).
  template <class Create, class Comm>
  static Group across(Create create, Comm comm, const std::vector<Device>& devices, const GroupOptions& options = {}) {
    return Group([&](auto... args) { return create(comm, args...); }, devices, options);
  }

  devmat_group* handle() const noexcept { return handle_.get(); }
  int32_t rank() const noexcept { return devmat_group_rank(handle()); }
  int32_t size() const noexcept { return devmat_group_size(handle()); }
  std::string transport() const { return devmat_group_transport(handle()); }
  std::vector<Device> devices() const {
    std::vector<Device> all(static_cast<size_t>(devmat_group_device_count(handle())), cpu());
    for (size_t i = 0; i < all.size(); ++i) all[i] = Device(devmat_group_device(handle(), static_cast<int32_t>(i)));
    return all;
  }

  // One tensor for each of devices(); as many streams, or none.
  void all_reduce(const std::vector<Tensor>& tensors, const std::vector<Stream>& streams = {}) const {
    run(devmat_group_all_reduce, tensors, streams);
  }
  void broadcast(const std::vector<Tensor>& tensors, int32_t root = 0, const std::vector<Stream>& streams = {}) const {
    run(devmat_group_broadcast, tensors, streams, root);
  }
  void abort() const noexcept { devmat_group_abort(handle()); }

 private:
  template <class Create>
  Group(Create create, const std::vector<Device>& devices, const GroupOptions& options) {
    const devmat_group_options c{sizeof(c), options.communicator, options.timeout, options.flags, 0};
    handle_ =
        detail::call_for_handle(devmat_group_release, create, handles(devices).data(), detail::length(devices), &c);
  }

  template <class T>
  static auto handles(const std::vector<T>& objects) -> std::vector<decltype(objects[0].handle())> {
    std::vector<decltype(objects[0].handle())> all;
    all.reserve(objects.size());
    for (const T& object : objects) all.push_back(object.handle());
    return all;
  }

  template <class Function, class... Rest>
  void run(Function function, const std::vector<Tensor>& tensors, const std::vector<Stream>& streams,
           Rest... rest) const {
    if (!streams.empty() && streams.size() != tensors.size()) {
      throw Error(DEVMAT_ERROR_INVALID_ARGUMENT, "got " + std::to_string(tensors.size()) + " tensor(s) but " +
                                                     std::to_string(streams.size()) +
                                                     " stream(s); pass one for each, or none");
    }
    check(function(handle(), handles(tensors).data(), detail::length(tensors), rest...,
                   streams.empty() ? nullptr : handles(streams).data()));
  }

  std::shared_ptr<devmat_group> handle_;
};

}  // namespace v1
}  // namespace devmat
