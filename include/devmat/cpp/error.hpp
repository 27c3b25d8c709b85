#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "devmat/devmat.h"

// The inline namespace keeps these types apart from the library's own.
namespace devmat {
inline namespace v1 {

// What every failed call throws.
class Error : public std::runtime_error {
 public:
  Error(devmat_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  devmat_status status() const noexcept { return status_; }

 private:
  devmat_status status_;
};

namespace detail {

// The library's advice names C functions. This adds what they are called here.
inline std::string with_cpp_names(std::string message) {
  static constexpr const char* kNames[][2] = {
      {"devmat_device_empty_cache()", "Device::empty_cache()"},
      {"devmat_device_set_memory_limit()", "Device::set_memory_limit()"},
      {"devmat_device_set_strict()", "Device::set_strict()"},
      {"devmat_file_load()", "File::load()"},
      {"devmat_tensor_cast()", "cast()"},
      {"devmat_tensor_clone()", "Tensor::clone()"},
      {"devmat_tensor_contiguous()", "Tensor::contiguous()"},
      {"devmat_tensor_empty_pinned()", "empty_pinned()"},
      {"devmat_tensor_from_host()", "from_host()"},
      {"devmat_tensor_item()", "Tensor::item()"},
      {"devmat_tensor_select()", "Tensor::select()"},
      {"devmat_dequantize()", "dequantize()"},
      {"devmat_packed_to()", "Packed::to()"},
      {"devmat_tensor_to()", "Tensor::to()"},
      {"devmat_tensor_to_host()", "Tensor::to_host()"},
      {"devmat_model_backward()", "Model::backward()"},
      {"devmat_model_forward()", "Model::forward()"},
      {"devmat_model_load_state()", "Model::load_state_dict()"},
      {"devmat_model_step()", "Model::step()"},
      {"devmat_model_to()", "Model::to()"},
  };
  std::string names;
  for (const auto& pair : kNames) {
    if (message.find(pair[0]) != std::string::npos) names.append(names.empty() ? "" : ", ").append(pair[1]);
  }
  if (!names.empty()) message.append(" (in C++: ").append(names).append(")");
  return message;
}

}  // namespace detail

// Throws if a C call failed.
inline void check(devmat_status status) {
  if (status != DEVMAT_OK) throw Error(status, detail::with_cpp_names(devmat_last_error()));
}

namespace detail {

// One of the C interface's structs, with 0 in every field but its size.
template <class Struct>
Struct blank() noexcept {
  Struct made{};
  made.struct_size = sizeof(made);
  return made;
}

// Calls a C function whose last argument is its result.
template <class Result, class Function, class... Args>
Result call(Function function, Args... args) {
  Result result{};
  check(function(args..., &result));
  return result;
}

template <class Function, class... Args>
std::string call_for_text(Function function, Args... args) {
  const std::unique_ptr<char, void (*)(char*)> text(call<char*>(function, args...), devmat_string_release);
  return text.get();
}

// The same for a handle, which its copies then share.
template <class Handle, class Function, class... Args>
std::shared_ptr<Handle> call_for_handle(void (*release)(Handle*), Function function, Args... args) {
  return {call<Handle*>(function, args...), release};
}

}  // namespace detail
}  // namespace v1
}  // namespace devmat
