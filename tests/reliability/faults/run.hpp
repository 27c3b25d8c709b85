#pragma once

#include <array>
#include <cstdio>
#include <utility>

#include "devmat/devmat.h"

namespace devmat::test {

// Releases a handle, and passes for it in a call.
template <class T>
class Held {
 public:
  Held() = default;
  Held(Held&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Held() { release(handle_); }

  operator T*() const { return handle_; }
  T** out() { return &handle_; }

 private:
  static void release(devmat_tensor* handle) { devmat_tensor_release(handle); }
  static void release(devmat_stream* handle) { devmat_stream_release(handle); }
  static void release(devmat_event* handle) { devmat_event_release(handle); }
  static void release(devmat_graph* handle) { devmat_graph_release(handle); }
  static void release(devmat_packed* handle) { devmat_packed_release(handle); }
  static void release(devmat_file* handle) { devmat_file_release(handle); }
  static void release(devmat_model* handle) { devmat_model_release(handle); }
  static void release(devmat_trainer* handle) { devmat_trainer_release(handle); }
  static void release(devmat_group* handle) { devmat_group_release(handle); }
  static void release(char* text) { devmat_string_release(text); }

  T* handle_ = nullptr;
};

// What came of a run. It is plain data, so that a child can leave it for its parent.
struct Transcript {
  std::array<float, 256> values{};
  size_t value_count = 0;
  int failures = 0;
  devmat_status status = DEVMAT_OK;  // of the first failure
  std::array<char, 400> message{};
};

// Makes calls of the C interface, and tries a failed one once more. It never allocates.
class Run {
 public:
  struct Failed {};

  explicit Run(Transcript& transcript) : transcript_(transcript) {}

  template <class Function, class... Args>
  void call(Function function, const Args&... args) {
    as_one([&] { check(function(args...)); });
  }

  template <class T = devmat_tensor, class Function, class... Args>
  Held<T> make(Function function, const Args&... args) {
    Held<T> result;
    call(function, args..., result.out());
    return result;
  }

  // For calls that cannot be repeated alone: a failure repeats them all.
  template <class Calls>
  void as_one(const Calls& calls) {
    if (std::exchange(inside_, true)) return calls();
    const size_t noted = transcript_.value_count;
    try {
      calls();
    } catch (const Failed&) {
      transcript_.value_count = noted;
      calls();
    }
    inside_ = false;
  }

  bool has_failed() const { return transcript_.failures > 0; }

  void note(double value) { transcript_.values.at(transcript_.value_count++) = static_cast<float>(value); }

  // Notes the elements of a small float32 tensor.
  void note(const devmat_tensor* tensor, devmat_stream* stream) {
    std::array<float, 32> values{};
    const auto size = static_cast<size_t>(devmat_tensor_size(tensor));
    call(devmat_tensor_to_host, tensor, static_cast<void*>(&values.at(values.size() - size)), size * sizeof(float),
         stream);
    for (size_t i = values.size() - size; i < values.size(); ++i) note(values[i]);
  }

 private:
  void check(devmat_status status) {
    if (status == DEVMAT_OK) return;
    if (transcript_.failures++ == 0) {
      transcript_.status = status;
      snprintf(transcript_.message.data(), transcript_.message.size(), "%s", devmat_last_error());
    }
    throw Failed();
  }

  Transcript& transcript_;
  bool inside_ = false;
};

}  // namespace devmat::test
