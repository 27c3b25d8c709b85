#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "buffer.hpp"
#include "product.hpp"

namespace devmat::blas {

double least_gpu_work = INFINITY;

namespace {

// Estimates: a launch and a wait take as long as the CPU needs for the first figure, and an element crosses the bus
// while one thread does half of the second, in multiply-adds.
constexpr double kLeastWork = 512.0 * 512 * 512;
constexpr double kLeastWorkPerElement = 64;

devmat_device chosen_device = DEVMAT_DEVICE_INVALID;

// The results stay right, so this is the only sign that the user did not get what they asked for.
void warn_once() {
  static std::atomic<bool> warned{false};
  if (!warned.exchange(true)) std::fprintf(stderr, "devmat blas: using the CPU instead: %s\n", devmat_last_error());
}

[[gnu::constructor]] void choose_device() {
  const char* const name = std::getenv("DEVMAT_BLAS_DEVICE");
  if (name == nullptr || *name == '\0') return;
  if (devmat_device_parse(name, &chosen_device) != DEVMAT_OK) return warn_once();
  if (chosen_device != devmat_cpu()) least_gpu_work = kLeastWork;
}

bool repays_transfers(double m, double n, double k) {
  int64_t threads = 1;
  devmat_device_get_int(devmat_cpu(), "threads", &threads);
  return m * n * k >= kLeastWorkPerElement * static_cast<double>(threads) * (m * k + k * n + m * n);
}

template <class T>
bool run_on_gpu(const Product<T>& p) {
  devmat_plan* plan = nullptr;
  const bool done = devmat_plan_create(p.m, p.n, p.k, p.strides, kDType<T>, chosen_device, &plan) == DEVMAT_OK &&
                    devmat_plan_run(plan, p.alpha, p.a, p.b, p.beta, p.c) == DEVMAT_OK;
  if (!done) warn_once();
  devmat_plan_release(plan);
  return done;
}

}  // namespace

template <class T>
bool try_on_gpu(const Product<T>& p) {
  if (p.alpha == 0 || !repays_transfers(static_cast<double>(p.m), static_cast<double>(p.n), static_cast<double>(p.k))) {
    return false;
  }
  if (p.beta == 0) return run_on_gpu(p);
  if (p.strides[4] == 1 && p.strides[5] != 1) return try_on_gpu(p.transposed());

  // A GPU may fail midway, so C is kept until all of the product has come back.
  const Buffer<T> sums = try_allocate<T>(p.m * p.n);
  Product<T> apart = p;
  apart.strides[4] = p.n;
  apart.strides[5] = 1;
  apart.beta = 0;
  apart.c = sums.get();
  if (!sums || !run_on_gpu(apart)) return false;
  for (int64_t i = 0; i < p.m; ++i) {
    T* const row = p.c + i * p.strides[4];
    for (int64_t j = 0; j < p.n; ++j) row[j * p.strides[5]] = apart.c[i * p.n + j] + p.beta * row[j * p.strides[5]];
  }
  return true;
}

template bool try_on_gpu(const Product<float>&);
template bool try_on_gpu(const Product<double>&);

}  // namespace devmat::blas
