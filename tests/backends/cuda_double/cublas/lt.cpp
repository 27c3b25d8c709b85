// libcublasLt: descriptors, the heuristic and products with an epilogue.
#include <cublasLt.h>

#include <array>
#include <cstring>

#include "cublas/product.hpp"

using namespace cuda_double;

namespace {

constexpr size_t kWorkspaceNeeded = 64 << 10;  // asked for whenever the preference allows it
constexpr uint64_t kAlgorithmMagic = 0xD0B1E;

struct Operation {
  cublasComputeType_t compute;
  cudaDataType scale_type;
  int32_t op_a = CUBLAS_OP_N;
  int32_t op_b = CUBLAS_OP_N;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  const void* bias = nullptr;
  int32_t bias_type = -1;
};

struct Layout {
  Operand shape;
  int32_t order = CUBLASLT_ORDER_COL;
  int32_t batch = 1;
};

struct Preference {
  uint64_t workspace_bytes = 0;
  uint32_t reduction_schemes = CUBLASLT_REDUCTION_SCHEME_MASK;
  std::array<uint32_t, 4> alignments = {256, 256, 256, 256};
};

// What the heuristic was told, kept in the opaque cublasLtMatmulAlgo_t.
struct Algorithm {
  uint64_t magic;
  uint64_t problem;
  uint64_t workspace_bytes;
  std::array<uint32_t, 5> alignments;  // the last is the bias's
  bool narrow_sums;
};
static_assert(sizeof(Algorithm) <= sizeof(cublasLtMatmulAlgo_t));

struct Objects {
  Handles<cublasLtHandle_t, Context*, CUBLAS_STATUS_NOT_INITIALIZED> handles{"cublaslt_handle"};
  Handles<cublasLtMatmulDesc_t, Operation, CUBLAS_STATUS_INVALID_VALUE> operations{"cublaslt_operation"};
  Handles<cublasLtMatrixLayout_t, Layout, CUBLAS_STATUS_INVALID_VALUE> layouts{"cublaslt_layout"};
  Handles<cublasLtMatmulPreference_t, Preference, CUBLAS_STATUS_INVALID_VALUE> preferences{"cublaslt_preference"};
};

Objects& objects() {
  static auto* const instance = new Objects();
  return *instance;
}

struct Attribute {
  int name;
  const void* value;
  size_t size;

  template <class T>
  void into(T& field) const {
    require_valid(size == sizeof(T), "the attribute has another size");
    memcpy(&field, value, size);
  }

  void unknown() const { violation(CUBLAS_STATUS_INVALID_VALUE, text("the double does not know attribute %d", name)); }
};

// The product that the descriptors describe, without its pointers.
Product describe(cublasLtMatmulDesc_t operation_id, const std::array<cublasLtMatrixLayout_t, 4>& layout_ids) {
  const Operation& operation = *objects().operations.at(operation_id);
  Product product;
  product.compute = operation.compute;
  product.batch = objects().layouts.at(layout_ids[0])->batch;
  Operand* const operands[] = {&product.a, &product.b, &product.c, &product.d};
  for (size_t i = 0; i < layout_ids.size(); ++i) {
    const Layout& layout = *objects().layouts.at(layout_ids[i]);
    require(layout.order == CUBLASLT_ORDER_COL, CUBLAS_STATUS_NOT_SUPPORTED, "only column order takes a bias");
    require_valid(layout.batch == product.batch, "the batch counts differ");
    if (layout.shape.ld > INT32_MAX) refuse(CUBLAS_STATUS_NOT_SUPPORTED);
    *operands[i] = layout.shape;
  }
  product.a.transposed = operation.op_a == CUBLAS_OP_T;
  product.b.transposed = operation.op_b == CUBLAS_OP_T;
  const auto rows = [](const Operand& x) { return x.transposed ? x.columns : x.rows; };
  const auto columns = [](const Operand& x) { return x.transposed ? x.rows : x.columns; };
  const Operand& d = product.d;
  require_valid(rows(product.a) == d.rows && columns(product.b) == d.columns && columns(product.a) == rows(product.b) &&
                    product.c.rows == d.rows && product.c.columns == d.columns,
                "the shapes do not go together");
  require_valid(operation.scale_type == (product.a.type == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F),
                "the scale type does not go with the compute type");

  const bool biased = (operation.epilogue & CUBLASLT_EPILOGUE_BIAS) != 0;
  require_valid(biased == (operation.bias != nullptr), "a bias pointer goes with a bias epilogue, and only with one");
  require_valid(operation.bias_type == -1 || operation.bias_type == d.type, "the bias is not of the output's type");
  if (biased) product.bias = {operation.bias, d.type, d.rows, 1, d.rows};
  switch (operation.epilogue & ~uint32_t{CUBLASLT_EPILOGUE_BIAS}) {
    case 0:
    case CUBLASLT_EPILOGUE_DEFAULT: break;
    case CUBLASLT_EPILOGUE_RELU: product.activation = Activation::kRelu; break;
    case CUBLASLT_EPILOGUE_GELU: product.activation = Activation::kTanhGelu; break;
    default: violation(CUBLAS_STATUS_INVALID_VALUE, "the double does not know the epilogue");
  }
  return product;
}

uint64_t fingerprint(const Product& p) {
  uint64_t hash = p.compute + 256 * static_cast<uint64_t>(p.activation) + 1024 * p.batch;
  for (const Operand& x : {p.a, p.b, p.c, p.d, p.bias}) {
    for (const int64_t value : {int64_t{x.type}, x.rows, x.columns, x.ld, x.batch_stride, int64_t{x.transposed}}) {
      hash = (hash ^ value) * 0x100000001B3;
    }
  }
  return hash;
}

uint32_t alignment_of(const void* pointer) { return 1U << __builtin_ctzll(reinterpret_cast<uintptr_t>(pointer) | 256); }

}  // namespace

cublasStatus_t cublasLtGetProperty(libraryPropertyType part, int* value) {
  return blas_call(
      __func__, [&] { *value = version_part(part); }, Fails::kNever);
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return blas_call(__func__,
                   [&] { *handle = objects().handles.add(std::make_shared<Context*>(&context_for_handle())); });
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return blas_call(
      __func__, [&] { objects().handles.remove(handle); }, Fails::kAfter);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* id, cublasComputeType_t compute, cudaDataType_t scale) {
  return blas_call(__func__, [&] {
    *id = objects().operations.add(std::make_shared<Operation>(Operation{compute, scale}));
  });
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t id) {
  return blas_call(
      __func__, [&] { objects().operations.remove(id); }, Fails::kAfter);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t id, cublasLtMatmulDescAttributes_t name,
                                              const void* value, size_t size) {
  return blas_call(__func__, [&] {
    Operation& operation = *objects().operations.at(id);
    const Attribute attribute{name, value, size};
    switch (name) {
      case CUBLASLT_MATMUL_DESC_TRANSA: return attribute.into(operation.op_a);
      case CUBLASLT_MATMUL_DESC_TRANSB: return attribute.into(operation.op_b);
      case CUBLASLT_MATMUL_DESC_EPILOGUE: return attribute.into(operation.epilogue);
      case CUBLASLT_MATMUL_DESC_BIAS_POINTER: return attribute.into(operation.bias);
      case CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE: return attribute.into(operation.bias_type);
      default: return attribute.unknown();
    }
  });
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* id, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t ld) {
  return blas_call(__func__, [&] {
    const Operand shape{nullptr, type, static_cast<int64_t>(rows), static_cast<int64_t>(columns), ld};
    *id = objects().layouts.add(std::make_shared<Layout>(Layout{shape}));
  });
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t id) {
  return blas_call(
      __func__, [&] { objects().layouts.remove(id); }, Fails::kAfter);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t id, cublasLtMatrixLayoutAttribute_t name,
                                                const void* value, size_t size) {
  return blas_call(__func__, [&] {
    Layout& layout = *objects().layouts.at(id);
    const Attribute attribute{name, value, size};
    switch (name) {
      case CUBLASLT_MATRIX_LAYOUT_ORDER: return attribute.into(layout.order);
      case CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT: return attribute.into(layout.batch);
      case CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET: return attribute.into(layout.shape.batch_stride);
      default: return attribute.unknown();
    }
  });
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* id) {
  return blas_call(__func__, [&] { *id = objects().preferences.add(std::make_shared<Preference>()); });
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t id) {
  return blas_call(
      __func__, [&] { objects().preferences.remove(id); }, Fails::kAfter);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t id,
                                                    cublasLtMatmulPreferenceAttributes_t name, const void* value,
                                                    size_t size) {
  return blas_call(__func__, [&] {
    Preference& preference = *objects().preferences.at(id);
    const Attribute attribute{name, value, size};
    switch (name) {
      case CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES: return attribute.into(preference.workspace_bytes);
      case CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK: return attribute.into(preference.reduction_schemes);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES: return attribute.into(preference.alignments[0]);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES: return attribute.into(preference.alignments[1]);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES: return attribute.into(preference.alignments[2]);
      case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES: return attribute.into(preference.alignments[3]);
      default: return attribute.unknown();
    }
  });
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference_id, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int* found) {
  return blas_call(__func__, [&] {
    const Context& context = **objects().handles.at(handle);
    require_valid(wanted > 0 && &context == &current_context(), "no room for a result, or the wrong context");
    const Preference& preference = *objects().preferences.at(preference_id);
    const Product product = describe(operation, {a, b, c, d});
    check_types(product, context.card);
    const std::string& answer = setting("HEURISTIC", "found");
    if (answer == "unsupported") refuse(CUBLAS_STATUS_NOT_SUPPORTED);
    *found = answer == "none" ? 0 : 1;
    if (*found == 0) return;

    const auto& [for_a, for_b, for_c, for_d] = preference.alignments;
    const uint32_t narrow_schemes = CUBLASLT_REDUCTION_SCHEME_INPLACE | CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE;
    const Algorithm algorithm{kAlgorithmMagic,
                              fingerprint(product),
                              preference.workspace_bytes >= kWorkspaceNeeded ? kWorkspaceNeeded : 0,
                              {for_a, for_b, for_c, for_d, alignment_of(product.bias.data)},
                              (preference.reduction_schemes & narrow_schemes) != 0};
    results[0] = {};
    results[0].state = answer == "failed" ? CUBLAS_STATUS_NOT_SUPPORTED : CUBLAS_STATUS_SUCCESS;
    results[0].workspaceSize = algorithm.workspace_bytes;
    if (answer != "failed") memcpy(&results[0].algo, &algorithm, sizeof(algorithm));
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void* alpha, const void* a,
                              cublasLtMatrixLayout_t a_layout, const void* b, cublasLtMatrixLayout_t b_layout,
                              const void* beta, const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* opaque, void* workspace,
                              size_t workspace_bytes, cudaStream_t stream) {
  return blas_call(__func__, [&] {
    Product product = describe(operation, {a_layout, b_layout, c_layout, d_layout});
    require_valid(opaque != nullptr, "without an algorithm, precision and alignment are left to chance");
    Algorithm algorithm;
    memcpy(&algorithm, opaque, sizeof(algorithm));
    require_valid(algorithm.magic == kAlgorithmMagic && algorithm.problem == fingerprint(product),
                  "the heuristic did not give this algorithm for this product");
    const void* const pointers[] = {a, b, c, d, product.bias.data};
    for (size_t i = 0; i < algorithm.alignments.size(); ++i) {
      require_valid(alignment_of(pointers[i]) >= algorithm.alignments[i],
                    "a pointer is less aligned than the heuristic was told");
    }
    require_valid(workspace_bytes >= algorithm.workspace_bytes, "the workspace is too small for the algorithm");
    require_valid(c != d || (product.c.ld == product.d.ld && product.c.batch_stride == product.d.batch_stride),
                  "C is D, with another layout");
    product.a.data = a;
    product.b.data = b;
    product.c.data = c;
    product.d.data = d;
    read_scalars(product, alpha, beta);
    product.narrow_sums = algorithm.narrow_sums;
    product.workspace = workspace;
    product.workspace_bytes = workspace_bytes;
    queue_product(**objects().handles.at(handle), stream, product);
  });
}
