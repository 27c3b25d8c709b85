#include "xerbla.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstring>

// Weak, so that the handler is the program's own or else its BLAS's, and there need not be one.
extern "C" {
[[gnu::weak]] void xerbla_(const char* name, const void* position, size_t length);
[[gnu::weak]] void xerbla_64_(const char* name, const void* position, size_t length);
[[gnu::weak]] void cblas_xerbla(int position, const char* name, const char* format, ...);
}

namespace devmat::blas {

void report_bad_argument(Routine routine, int32_t position) {
  char name[32];
  if (routine.cblas) {
    ++position;
    std::snprintf(name, sizeof(name), "cblas_%c%s", routine.type, routine.name);
    if (cblas_xerbla != nullptr && !routine.wide) return cblas_xerbla(position, name, "");
  } else {
    std::snprintf(name, sizeof(name), "%c%-5s", routine.type, routine.name);
    std::transform(name, name + std::strlen(name), name, [](char c) { return static_cast<char>(std::toupper(c)); });
  }
  const int64_t wide = position;  // on a little-endian machine, a handler may read it as either width
  const auto handler = routine.wide && xerbla_64_ != nullptr ? xerbla_64_ : xerbla_;
  if (handler != nullptr) return handler(name, &wide, std::strlen(name));
  std::fprintf(stderr, "devmat blas: parameter %d of %s has an illegal value\n", position, name);
}

}  // namespace devmat::blas
