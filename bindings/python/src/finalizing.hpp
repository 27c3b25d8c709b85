#pragma once

#include <unistd.h>

#include <exception>

namespace devmat::python {

// Runs code that may take the GIL, as any Python code may. At exit, Python before 3.14 ends a daemon thread there by
// unwinding its stack, which C++ frames turn into an abort; so the thread sleeps instead, as it does from 3.14 on. The
// body should own no Python object, since that would be released without the GIL.
template <class Body>
auto surviving_exit(const Body& body) {
  struct SleepIfEnded {
    int exceptions = std::uncaught_exceptions();
    bool returned = false;
    ~SleepIfEnded() {
      while (!returned && std::uncaught_exceptions() == exceptions) pause();
    }
  };
  const auto run = +[](const Body& code) {
    SleepIfEnded sleeper;
    auto result = code();
    sleeper.returned = true;
    return result;
  };
  // Inlined into a noexcept function, the destructor need not run.
  const volatile auto opaque = run;
  return opaque(body);
}

}  // namespace devmat::python
