// The library and the double share one set of declarations of cuBLAS. Only NVIDIA's headers can show that it is right.
#include <gtest/gtest.h>

#if __has_include(<cublasLt.h>)
#include <cublasLt.h>
#include <cublas_v2.h>

#include "backend/cuda/blas/cublas_api.hpp"

TEST(CublasDeclarations, MatchTheHeaders) {
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define DEVMAT_ENUM(type, enumerators)             \
  {                                                \
    using Enum = type;                             \
    EXPECT_EQ(sizeof(Enum), sizeof(int)) << #type; \
    enumerators                                    \
  }
#define DEVMAT_X(name, value) EXPECT_EQ(static_cast<int>(Enum{name}), value) << #name;
  DEVMAT_CUBLAS_ENUMS(DEVMAT_ENUM, DEVMAT_X)
#undef DEVMAT_X
  // Some names are overloaded, and the cast compiles only if one overload has exactly our type.
#define DEVMAT_X(name, parameters) static_assert(requires { static_cast<cublasStatus_t(*) parameters>(&name); });
  DEVMAT_CUBLAS_FUNCTIONS(DEVMAT_X)
#undef DEVMAT_X
  // NOLINTEND(bugprone-macro-parentheses)
}
#else
TEST(CublasDeclarations, MatchTheHeaders) { GTEST_SKIP() << "this machine lacks cuBLAS's headers"; }
#endif
