#pragma once

#include <cstdint>

namespace devmat::blas {

// A routine, as it was called.
struct Routine {
  char type;  // s, d, c or z
  const char* name;
  bool cblas;
  bool wide;  // its integers have 64 bits
};

// Tells the program's handler about a bad argument. `position` counts from 1 in Fortran's list; CBLAS's layout is 0.
[[gnu::cold]] void report_bad_argument(Routine routine, int32_t position);

}  // namespace devmat::blas
