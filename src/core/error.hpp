#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "core/format.hpp"

// X(enumerator, ABI suffix, ABI value). include/devmat/status.h says what each means.
#define DEVMAT_STATUSES(X)                 \
  X(kInvalidArgument, INVALID_ARGUMENT, 1) \
  X(kShape, SHAPE, 2)                      \
  X(kDType, DTYPE, 3)                      \
  X(kIndex, INDEX, 4)                      \
  X(kDeviceMismatch, DEVICE_MISMATCH, 5)   \
  X(kNoDevice, NO_DEVICE, 6)               \
  X(kOutOfMemory, OUT_OF_MEMORY, 7)        \
  X(kDevice, DEVICE, 8)                    \
  X(kDeviceLost, DEVICE_LOST, 9)           \
  X(kUnsupported, UNSUPPORTED, 10)         \
  X(kState, STATE, 11)                     \
  X(kNotFound, NOT_FOUND, 12)              \
  X(kIo, IO, 13)                           \
  X(kFormat, FORMAT, 14)                   \
  X(kInternal, INTERNAL, 15)               \
  X(kCommunication, COMMUNICATION, 16)

namespace devmat {

enum class Status : int32_t {
#define DEVMAT_X(id, abi, value) id = value,
  DEVMAT_STATUSES(DEVMAT_X)
#undef DEVMAT_X
};

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Status status() const noexcept { return status_; }

 private:
  Status status_;
};

// Throws an Error. Say what was tried, with which values, and what to do.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Status status, FormatString<Args...> text, const Args&... args) {
  throw Error(status, devmat::format(text, args...));
}

}  // namespace devmat
