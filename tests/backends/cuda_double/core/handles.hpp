#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "core/call.hpp"

namespace cuda_double {

// A value that no handle of any kind has had.
uintptr_t next_handle();

// The live objects of one kind. A handle is a number that is never used twice, so a stale one is always noticed.
template <class Handle, class T, auto kInvalid>
class Handles {
 public:
  explicit Handles(const char* kind) : kind_(kind) {}

  Handle add(std::shared_ptr<T> object) {
    const auto handle = reinterpret_cast<Handle>(next_handle());
    objects_.emplace(handle, std::move(object));
    ++live(kind_);
    return handle;
  }

  const std::shared_ptr<T>& at(Handle handle) const {
    const auto found = objects_.find(handle);
    if (found == objects_.end()) violation(kInvalid, text("%p is not a live %s", static_cast<void*>(handle), kind_));
    return found->second;
  }

  void remove(Handle handle) {
    at(handle);
    objects_.erase(handle);
    --live(kind_);
  }

  template <class Predicate>
  void remove_if(Predicate predicate) {
    live(kind_) -= static_cast<int64_t>(std::erase_if(objects_, [&](auto& pair) { return predicate(*pair.second); }));
  }

 private:
  const char* kind_;
  std::map<Handle, std::shared_ptr<T>> objects_;
};

}  // namespace cuda_double
