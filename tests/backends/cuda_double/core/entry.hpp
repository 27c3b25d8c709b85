#pragma once

#include <new>
#include <type_traits>

#include "core/call.hpp"
#include "core/context.hpp"

namespace cuda_double {

// When an injected failure strikes. A release or a wait does its job first: a real one fails only to report an earlier
// fault, and no caller could recover from one that did nothing. A version query cannot fail.
enum class Fails { kBefore, kAfter, kNever };

// Runs the body of an exported function. The body returns nothing or a code, or refuses. `kFailure` is the code of an
// injected failure, and `kDriverFailure` is what a refusal by the driver becomes in another library.
template <auto kFailure, auto kDriverFailure, class Body>
auto enter(const char* name, Fails fails, Body&& body) noexcept -> decltype(kFailure) {
  using Code = decltype(kFailure);
  const Lock lock(name);
  try {
    count(name, current_device());
    const std::optional<int> injected = fails != Fails::kNever ? injected_failure(name) : std::nullopt;
    Code code{};
    if (!injected || fails == Fails::kAfter) {
      try {
        if constexpr (std::is_void_v<decltype(body())>) {
          body();
        } else {
          code = body();
        }
      } catch (const Refusal<Code>& refusal) {
        code = refusal.code;
      }
    }
    if (injected) code = *injected != 0 ? static_cast<Code>(*injected) : kFailure;
    return code;
  } catch (const Refusal<CUresult>&) {
    return kDriverFailure;
  } catch (...) {
    return kFailure;
  }
}

}  // namespace cuda_double
