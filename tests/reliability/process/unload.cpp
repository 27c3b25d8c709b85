// Loads the library, uses it and unloads it, a hundred times, with work still queued each time.
#include <dlfcn.h>

#include <cstdio>
#include <initializer_list>

#include "devmat/devmat.h"

#define CALL(name) reinterpret_cast<decltype(&name)>(dlsym(library, #name))

namespace {

bool use(void* library) {
  constexpr int64_t kSize = 128;  // large enough to start the threads
  const int64_t shape[] = {kSize, kSize};
  devmat_tensor* a = nullptr;
  devmat_tensor* square = nullptr;
  devmat_tensor* unread = nullptr;
  static float values[kSize * kSize];
  values[0] = 0;
  const bool ran =
      CALL(devmat_tensor_ones)(shape, 2, DEVMAT_FLOAT32, CALL(devmat_try_gpu)(0), nullptr, &a) == DEVMAT_OK &&
      CALL(devmat_matmul)(a, a, nullptr, &square) == DEVMAT_OK &&
      CALL(devmat_tensor_to_host)(square, values, sizeof(values), nullptr) == DEVMAT_OK &&
      CALL(devmat_matmul)(a, a, nullptr, &unread) == DEVMAT_OK;
  if (!ran) puts(CALL(devmat_last_error)());
  for (devmat_tensor* tensor : {a, square, unread}) CALL(devmat_tensor_release)(tensor);
  return ran && values[0] == kSize;
}

}  // namespace

int main(int argc, char** argv) {
  for (int round = 0; round < 100; ++round) {
    void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : nullptr;
    if (library == nullptr || !use(library) || dlclose(library) != 0) {
      printf("round %d failed\n", round);
      return 1;
    }
  }
  return 0;
}
