#pragma once

#include <cstdlib>

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace devmat::test {

#ifdef _WIN32
inline const bool kSanitized = false;
#else
// The sanitizer's runtime may have been loaded into a program that was built without it.
inline const bool kSanitized =
    dlsym(RTLD_DEFAULT, "__asan_init") != nullptr || dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr;
#endif

// The long loops of tests take one round in this many, since a sanitizer makes them ten times as slow.
inline const int kSampling = kSanitized && getenv("DEVMAT_TEST_THOROUGH") == nullptr ? 7 : 1;

}  // namespace devmat::test
