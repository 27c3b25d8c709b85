#include "guard.hpp"

#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace devmat::capi {
namespace {

// A thread's message hangs on a pthread key, not a thread_local object: registering that object's destructor can
// abort when memory is short, and it would be gone for calls from static destructors.
pthread_key_t message_key;
bool has_key = false;
char no_memory[] = "the host is out of memory, even for an error message; release some, and try again";

void free_message(void* message) {
  if (message != no_memory) std::free(message);
}

[[gnu::constructor]] void create_key() noexcept { has_key = pthread_key_create(&message_key, free_message) == 0; }

devmat_status set_message(Status status, std::string_view call, const char* text) noexcept {
  if (call.starts_with("devmat_")) call.remove_prefix(strlen("devmat_"));
  const size_t size = call.size() + strlen(text) + sizeof(": ");
  auto* message = static_cast<char*>(std::malloc(size));
  if (message != nullptr) snprintf(message, size, "%.*s: %s", static_cast<int>(call.size()), call.data(), text);
  void* old = has_key ? pthread_getspecific(message_key) : nullptr;
  const bool kept = has_key && pthread_setspecific(message_key, message != nullptr ? message : no_memory) == 0;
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
  using namespace devmat::capi;
  const void* message = has_key ? pthread_getspecific(message_key) : nullptr;
  return message != nullptr ? static_cast<const char*>(message) : "";
}
