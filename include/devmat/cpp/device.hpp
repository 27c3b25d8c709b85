#pragma once

#include <ostream>
#include <utility>
#include <vector>

#include "devmat/cpp/error.hpp"

namespace devmat {
inline namespace v1 {

struct Process {
  int64_t pid;
  int64_t bytes;  // -1 if unknown
};

// A device's name. device.h lists the spellings and the keys.
class Device {
 public:
  explicit Device(devmat_device handle) noexcept : handle_(handle) {}
  explicit Device(const std::string& text) : handle_(detail::call<devmat_device>(devmat_device_parse, text.c_str())) {}

  devmat_device handle() const noexcept { return handle_; }
  bool is_gpu() const noexcept { return index() >= 0; }
  int32_t index() const noexcept { return devmat_device_index(handle_); }
  std::string str() const { return detail::call_for_text(devmat_device_to_string, handle_); }

  int64_t get_int(const char* key) const { return detail::call<int64_t>(devmat_device_get_int, handle_, key); }
  std::string get_text(const char* key) const { return detail::call_for_text(devmat_device_get_text, handle_, key); }
  std::vector<Process> processes() const {
    std::vector<int64_t> pids;
    std::vector<int64_t> bytes;
    int32_t count = 0;
    do {
      pids.resize(static_cast<size_t>(count));
      bytes.resize(pids.size());
      check(devmat_device_processes(handle_, pids.data(), bytes.data(), count, &count));
    } while (static_cast<size_t>(count) > pids.size());
    std::vector<Process> list(static_cast<size_t>(count));
    for (size_t i = 0; i < list.size(); ++i) list[i] = {pids[i], bytes[i]};
    return list;
  }

  void synchronize() const { check(devmat_device_synchronize(handle_)); }
  void reset_statistics() const { check(devmat_device_reset_statistics(handle_)); }
  void set_strict(bool strict) const { check(devmat_device_set_strict(handle_, strict ? 1 : 0)); }
  void set_memory_limit(size_t bytes) const { check(devmat_device_set_memory_limit(handle_, bytes)); }
  void empty_cache() const { check(devmat_device_empty_cache(handle_)); }

  friend bool operator==(Device a, Device b) noexcept { return a.handle_ == b.handle_; }
  friend bool operator!=(Device a, Device b) noexcept { return a.handle_ != b.handle_; }
  friend std::ostream& operator<<(std::ostream& out, Device device) { return out << device.str(); }

 private:
  devmat_device handle_;
};

inline Device cpu() noexcept { return Device(devmat_cpu()); }
inline Device gpu(int32_t index = 0) noexcept { return Device(devmat_gpu(index)); }
inline Device try_gpu(int32_t index = 0) noexcept { return Device(devmat_try_gpu(index)); }
inline Device best_device(size_t bytes = 0) noexcept { return Device(devmat_best_device(bytes)); }
inline int32_t num_gpus() noexcept { return devmat_num_gpus(); }
inline std::string gpu_diagnosis() { return detail::call_for_text(devmat_gpu_diagnosis); }
inline void set_default_device(Device device) { check(devmat_set_default_device(device.handle())); }
inline void set_num_threads(int32_t count) { check(devmat_set_num_threads(count)); }

namespace detail {
inline std::vector<Device> devices_from(decltype(&devmat_list_devices) list) {
  std::vector<devmat_device> handles;
  int32_t count = 8;
  do {
    handles.resize(static_cast<size_t>(count));
    check(list(handles.data(), count, &count));
  } while (static_cast<size_t>(count) > handles.size());
  return {handles.begin(), handles.begin() + count};
}

inline thread_local devmat_device scoped_device = DEVMAT_DEVICE_INVALID;
}  // namespace detail

inline std::vector<Device> try_all_gpus() { return detail::devices_from(devmat_try_all_gpus); }
inline std::vector<Device> list_devices() { return detail::devices_from(devmat_list_devices); }

// Where new tensors go if no device is named: this thread's innermost DeviceScope, or else the process's default.
inline Device default_device() noexcept {
  return Device(detail::scoped_device != DEVMAT_DEVICE_INVALID ? detail::scoped_device : devmat_default_device());
}

// Changes default_device() for this thread, while it lives.
class DeviceScope {
 public:
  explicit DeviceScope(Device device) : outer_(detail::scoped_device) {
    device.str();  // refuses an invalid device
    detail::scoped_device = device.handle();
  }
  ~DeviceScope() { detail::scoped_device = outer_; }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  devmat_device outer_;
};

}  // namespace v1
}  // namespace devmat
