#include "guard.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "os/thread.hpp"

namespace devmat::capi {
namespace {

constinit os::ThreadSlot last_message;
char no_memory[] = "the host is out of memory, even for an error message; release some, and try again";

void free_message(void* message) {
  if (message != no_memory) std::free(message);
}

[[gnu::constructor]] void open_last_message() noexcept { last_message.open(free_message); }

devmat_status set_message(Status status, std::string_view call, const char* text) noexcept {
  if (call.starts_with("devmat_")) call.remove_prefix(strlen("devmat_"));
  const size_t size = call.size() + strlen(text) + sizeof(": ");
  auto* message = static_cast<char*>(std::malloc(size));
  if (message != nullptr) snprintf(message, size, "%.*s: %s", static_cast<int>(call.size()), call.data(), text);
  void* old = last_message.get();
  const bool kept = last_message.set(message != nullptr ? message : no_memory);
  free_message(kept ? old : message);
  return static_cast<devmat_status>(status);
}

}  // namespace

devmat_status translate_exception(const char* call) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return set_message(error.status(), call, error.what());
  } catch (const std::bad_alloc&) {
    return set_message(Status::kOutOfMemory, call, "the host is out of memory; release some, and try again");
  } catch (const std::exception& error) {
    return set_message(Status::kInternal, call, error.what());
  } catch (...) {
    return set_message(Status::kInternal, call, "a callback threw an exception; it must not");
  }
}

void refuse_null(const char* name) { fail(Status::kInvalidArgument, "{} is NULL", name); }

}  // namespace devmat::capi

const char* devmat_last_error(void) {
  const void* message = devmat::capi::last_message.get();
  return message != nullptr ? static_cast<const char*>(message) : "";
}
