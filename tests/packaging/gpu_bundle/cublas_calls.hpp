#pragma once

#include <string>

// The products that cuBLAS has accepted from the library, which has no test mode and is watched from outside.
struct CublasCalls {
  int count = 0;
  std::string function;  // of the last one
  std::string file;      // the library that has that function
};

const CublasCalls& cublas_calls();
