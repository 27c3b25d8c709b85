// oneDNN 3, both ways: its BLAS-like call, and a matmul primitive that is built once for the shape.
#include <array>
#include <cstdlib>
#include <stdexcept>

#include "contender.hpp"

namespace bench {
namespace {

// From dnnl_types.h.
constexpr int kCpuEngine = 1;
constexpr unsigned kInOrder = 1;
constexpr int kSource = 1;
constexpr int kWeights = 33;
constexpr int kDestination = 17;
struct Argument {
  int role;
  void* memory;
};

int data_type(devmat_dtype dtype) { return dtype == DEVMAT_FLOAT16 ? 1 : dtype == DEVMAT_BFLOAT16 ? 2 : 3; }

void require_success(int status) {
  if (status != 0) throw std::runtime_error("oneDNN failed with status " + std::to_string(status));
}

using Object = std::shared_ptr<void>;

// Calls dnnl_<kind>_create or the like, whose result comes first. Null if oneDNN has no such thing.
template <class... Args>
Object create(const Library& library, const std::string& function, const std::string& kind, Args... args) {
  void* object = nullptr;
  if (library.get<int(void**, Args...)>(("dnnl_" + function).c_str())(&object, args...) != 0) return nullptr;
  return {object, library.get<int(void*)>(("dnnl_" + kind + "_destroy").c_str())};
}

std::function<void()> bind_sgemm(const Library& library, const Problem& p) {
  if (p.dtype != DEVMAT_FLOAT32 || !p.is_real_gemm()) return nullptr;
  auto* const sgemm = library.get<int(char, char, int64_t, int64_t, int64_t, float, const float*, int64_t, const float*,
                                      int64_t, float, float*, int64_t)>("dnnl_sgemm");
  return [sgemm, p] {
    for (int64_t item = 0; item < p.batch; ++item) {
      require_success(sgemm(p.trans_a ? 'T' : 'N', p.trans_b ? 'T' : 'N', p.m, p.n, p.k, 1,
                            static_cast<float*>(p.a) + item * p.m * p.k, p.lda(),
                            static_cast<float*>(p.b) + item * p.k * p.n, p.ldb(), 0,
                            static_cast<float*>(p.c) + item * p.m * p.n, p.n));
    }
  };
}

std::function<void()> bind_matmul(const Library& library, const Object& engine, const Object& stream,
                                  const Problem& p) {
  if (p.dtype == DEVMAT_FLOAT64 || p.batch > 1 || !p.is_real_gemm()) return nullptr;
  const auto describe = [&](int64_t rows, int64_t columns, bool transposed) {
    const int64_t sizes[12] = {rows, columns};
    const int64_t strides[12] = {transposed ? 1 : columns, transposed ? rows : 1};
    return create(library, "memory_desc_create_with_strides", "memory_desc", 2, sizes, data_type(p.dtype), strides);
  };
  const Object layouts[] = {describe(p.m, p.k, p.trans_a), describe(p.k, p.n, p.trans_b), describe(p.m, p.n, false)};
  void* const none = nullptr;
  const Object plan = create(library, "matmul_primitive_desc_create", "primitive_desc", engine.get(), layouts[0].get(),
                             layouts[1].get(), none, layouts[2].get(), none);
  if (plan == nullptr) return nullptr;
  const auto wrap = [&](const Object& layout, void* data) {
    return create(library, "memory_create", "memory", layout.get(), engine.get(), data);
  };
  return [primitive = create(library, "primitive_create", "primitive", plan.get()), stream,
          memory = std::array{wrap(layouts[0], p.a), wrap(layouts[1], p.b), wrap(layouts[2], p.c)},
          execute = library.get<int(void*, void*, int, const Argument*)>("dnnl_primitive_execute")] {
    const Argument arguments[] = {
        {kSource, memory[0].get()}, {kWeights, memory[1].get()}, {kDestination, memory[2].get()}};
    require_success(execute(primitive.get(), stream.get(), 3, arguments));
  };
}

}  // namespace

Contender make_onednn(const std::string& name, int32_t threads) {
  if (name != "onednn" && name != "onednn-matmul") return {};
  setenv("OMP_NUM_THREADS", std::to_string(threads).c_str(), 1);
  const Library library({"libdnnl.so.3", "libdnnl.3.dylib"});
  const int* const number = library.get<const int*()>("dnnl_version")();
  const std::string version =
      "oneDNN " + std::to_string(number[0]) + "." + std::to_string(number[1]) + "." + std::to_string(number[2]);
  if (name == "onednn")
    return {version + " dnnl_sgemm", [library](const Problem& p) { return bind_sgemm(library, p.row_major()); }};
  const Object engine = create(library, "engine_create", "engine", kCpuEngine, size_t{0});
  const Object stream = create(library, "stream_create", "stream", engine.get(), kInOrder);
  return {version + " matmul primitive",
          [=](const Problem& p) { return bind_matmul(library, engine, stream, p.row_major()); }};
}

}  // namespace bench
