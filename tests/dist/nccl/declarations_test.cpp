// The library declares NCCL's functions itself, and the double exports whatever it is asked to. Only NVIDIA's own files
// can show that the declarations are right.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <nccl.h>

#include <type_traits>

#include "backend/cuda/nccl/nccl_api.hpp"

namespace {

namespace ours = devmat::cuda::nccl;

// How a value is passed: its size, and whether it is a pointer.
template <class T>
std::string passed_as() {
  return (std::is_pointer_v<T> ? "pointer " : "value ") +
         std::to_string(sizeof(T));  // NOLINT(bugprone-sizeof-expression)
}

template <class Result, class... Args>
std::vector<std::string> signature(Result (*)(Args...)) {
  return {passed_as<Result>(), passed_as<Args>()...};
}

TEST(NcclDeclarations, MatchTheHeader) {
#define DEVMAT_X(name, ...) EXPECT_EQ(signature(ours::Api().name), signature(decltype(&::name){})) << #name;
  DEVMAT_NCCL_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X
#define DEVMAT_X(name, value) EXPECT_EQ(ours::name, ::name) << #name;
  DEVMAT_NCCL_CONSTANTS(DEVMAT_X)
#undef DEVMAT_X
  const ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  EXPECT_EQ(ours::Config().magic, config.magic);
  EXPECT_EQ(ours::Config().unset, NCCL_CONFIG_UNDEF_INT);
  EXPECT_EQ(ours::kOldestVersion, NCCL_VERSION(2, 14, 0));
  EXPECT_EQ(offsetof(ours::Config, magic), offsetof(ncclConfig_t, magic));
  EXPECT_EQ(offsetof(ours::Config, version), offsetof(ncclConfig_t, version));
  EXPECT_EQ(offsetof(ours::Config, blocking), offsetof(ncclConfig_t, blocking));
}

TEST(NcclDeclarations, AreInTheRealLibrary) {
  void* const library = dlopen(REAL_NCCL, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) GTEST_SKIP() << "this machine lacks NVIDIA's libnccl.so.2";
  ASSERT_EQ(dlsym(library, "cuda_double_count"), nullptr) << "the test double stands in for " << REAL_NCCL;
#define DEVMAT_X(name, ...) EXPECT_NE(dlsym(library, #name), nullptr) << #name;
  DEVMAT_NCCL_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X
}

}  // namespace
