// The double exports whatever we ask it to, so only NVIDIA's own files can show that the names are right.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include "backend/cuda/blas/cublas.hpp"
#include "backend/cuda/driver/driver.hpp"
#include "backend/cuda/driver/nvml_api.hpp"

namespace {

void expect_symbols(const char* path, const std::vector<const char*>& names) {
  void* const library = *path != '\0' ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : nullptr;
  if (library == nullptr) GTEST_SKIP() << "this machine lacks NVIDIA's library " << path;
  ASSERT_EQ(dlsym(library, "cuda_double_count"), nullptr) << "the test double stands in for " << path;
  for (const char* name : names) EXPECT_NE(dlsym(library, name), nullptr) << name;
}

#define NAME(name, ...) #name,

TEST(RealSymbols, Driver) { expect_symbols(REAL_DRIVER_STUB, {DEVMAT_DRIVER_SYMBOLS(NAME)}); }
TEST(RealSymbols, Cublas) { expect_symbols(REAL_CUBLAS, {DEVMAT_CUBLAS_SYMBOLS(NAME)}); }
TEST(RealSymbols, Nvml) { expect_symbols(REAL_NVML, {DEVMAT_NVML_SYMBOLS(NAME)}); }

}  // namespace
