#pragma once

// GCC and Clang announce their sanitizers in different ways.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define DEVMAT_SANITIZED 1
#elif defined(__has_feature)
#define DEVMAT_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define DEVMAT_SANITIZED 0
#endif

namespace devmat::test {

inline constexpr bool kSanitized = DEVMAT_SANITIZED != 0;

}  // namespace devmat::test
