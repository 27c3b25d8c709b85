#pragma once

#include <chrono>
#include <cstdint>

#include "xerbla.hpp"

// With DEVMAT_BLAS_REPORT set, calls are counted and timed, and listed when the process exits.
namespace devmat::blas {

extern bool reporting;

struct CallShape {
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t batch;

  bool operator==(const CallShape&) const = default;
};

void record(Routine routine, const CallShape& shape, bool on_gpu, std::chrono::steady_clock::time_point start);

// `work` returns whether it ran on a GPU.
template <class Work>
[[gnu::always_inline]] inline void reported(Routine routine, const CallShape& shape, const Work& work) {
  const bool timed = reporting;
  const auto start = timed ? std::chrono::steady_clock::now() : std::chrono::steady_clock::time_point();
  const bool on_gpu = work();
  if (timed) [[unlikely]] {
    record(routine, shape, on_gpu, start);
  }
}

}  // namespace devmat::blas
