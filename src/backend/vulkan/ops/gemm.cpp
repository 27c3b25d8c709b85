#include "backend/vulkan/ops/teams.hpp"

namespace devmat::vulkan {
namespace {

constexpr int64_t kMostGemvRows = 4;
constexpr int64_t kMostParts = 256;

// A Gemm whose B may be in another format. For a quantised one, k counts four weights, and B's strides count bytes.
struct Product : Gemm {
  explicit Product(const Gemm& gemm) : Gemm(gemm), b_format(format_of(gemm.input)) {}

  explicit Product(const PackedGemm& packed) : Gemm{}, b_format(packed.b.format) {
    const bool blocks = is_quantized(b_format);
    input = output = b_format == WeightFormat::kFloat64 ? DType::kFloat64 : DType::kFloat32;
    batch = 1;
    m = packed.m;
    n = packed.b.rows;
    k = blocks ? packed.b.columns / 4 : packed.b.columns;
    alpha = packed.alpha;
    beta = packed.beta;
    a = packed.a;
    b = {packed.b.data, 1, blocks ? packed.b.row_bytes() : k, 0};
    c = packed.c;
    bias = packed.bias;
    activation = packed.activation;
  }

  WeightFormat b_format;
};

// Which kernel a product goes to, and how K is split: into `parts` that fill the device, and then into as many rounds
// of those as keep each invocation's loops short.
struct GemmPlan {
  GemmPlan(const Card& card, const Product& product)
      : swapped(product.n < product.m && !is_quantized(product.b_format)) {
    if (std::min(product.m, product.n) <= kMostGemvRows) {
      plan_gemv(swapped ? transposed(product) : static_cast<const Gemm&>(product));
    } else {
      plan_tiles(product, product.input == DType::kFloat16 && card.physical().cooperative_shape != 0);
    }
  }

  void plan_gemv(const Gemm& wide) {
    const bool across = wide.n > 1 && std::abs(wide.b.column_stride) < std::abs(wide.b.row_stride);
    one_row = wide.m == 1;
    teams = Teams(wide.batch * wide.n, wide.k, across);
    parts = teams.parts = std::min(teams.parts, kMostParts);
    span = teams.span = std::min(divide_up(wide.k, parts), teams.size * Teams::kMostEach);
  }

  void plan_tiles(const Gemm& gemm, bool has_matrix_units) {
    constexpr int64_t kLeastSpan = 256;  // a shorter one spends its time on the partial sums
    constexpr int64_t kMostSpan = 4096;
    const int64_t most_parts = std::clamp<int64_t>(gemm.k / kLeastSpan, 1, kMostParts);
    const auto count = [&] { return gemm.batch * divide_up(gemm.m, side) * divide_up(gemm.n, side); };
    // A larger tile reads less for each result. It pays if it is mostly full, and there are still enough of them.
    side = gemm.input == DType::kFloat64 ? 32 : 64;
    cooperative = has_matrix_units && std::min(gemm.m, gemm.n) > 16;
    while (!cooperative && side > 16 &&
           (2 * std::min(gemm.m, gemm.n) <= side || count() * most_parts < kFillingGroups / 8)) {
      side /= 2;
    }
    tiles = count();
    parts = std::clamp<int64_t>(kFillingGroups / 2 / tiles, 1, most_parts);
    span = std::min(divide_up(gemm.k, parts * 32) * 32, kMostSpan);
  }

  bool swapped;
  Teams teams{1, 1, false};  // for the matrix-vector kernel, which has no tiles
  bool one_row = false;
  bool cooperative = false;
  int64_t side = 0;
  int64_t tiles = 0;
  int64_t parts = 1;
  int64_t span = 0;
};

// Adds kernels/product.glsl's constants, and its arguments up to `rows`.
Launch describe(Launch launch, const Product& product, bool finishes, void* sums, int64_t first_k) {
  launch.set_constants(0, product.input, product.b_format, product.output,
                       finishes ? product.activation : Activation::kNone);
  const auto add = [&](const Matrices& x, int64_t size) {
    launch.add(x.data, x.row_stride * size, x.column_stride * size, x.batch_stride * size);
  };
  add(product.a, item_size(product.input));
  add(product.b, is_quantized(product.b_format) ? 1 : block_bytes(product.b_format));
  add(product.c, item_size(product.output));
  return launch.add(product.batch, product.m, product.n, product.k, product.alpha, product.beta, product.beta != 0,
                    product.bias, sums, first_k);
}

void finish(const Job& job, const Product& product, void* sums, int64_t parts) {
  describe(Launch(job, "product_finish", variant_for(product.input)), product, true, sums, 0)
      .add(0, 0, parts, 0, 0)
      .run_over(product.batch * product.m * product.n, 8 + parts);
}

Launch launch_for(const Job& job, const GemmPlan& plan, DType dtype) {
  if (plan.tiles == 0)
    return Launch(job, "gemv", variant_for(dtype)).set_constants(4, (plan.swapped ? 1 : 0) + (plan.one_row ? 2 : 0));
  if (!plan.cooperative) return Launch(job, "gemm", variant_for(dtype)).set_constants(4, plan.side / 8);
  const PhysicalDevice& device = job.card.physical();
  return Launch(job, "gemm_cooperative", Variant::kCooperative)
      .set_constants(4, device.cooperative_shape, 4 * device.properties11.subgroupSize);
}

size_t sums_bytes(const Card& card, const Product& product) {
  if (product.k == 0) return 0;
  const GemmPlan plan(card, product);
  return plan.span < product.k ? plan.parts * product.batch * product.m * product.n * work_size(product.input) : 0;
}

void multiply(const Job& job, const Product& product) {
  if (product.k == 0) return finish(job, product, nullptr, 0);
  GemmPlan plan(job.card, product);
  void* sums = plan.span < product.k ? job.resources.scratch.data() : nullptr;
  for (int64_t first_k = 0; first_k < product.k; first_k += plan.parts * plan.span) {
    Launch launch = describe(launch_for(job, plan, product.input), product, sums == nullptr, sums, first_k);
    if (plan.tiles == 0) {
      plan.teams.length = product.k - first_k;
      plan.teams.run(launch);
    } else {
      launch.add(0, 0, plan.parts, plan.span, 0).run(plan.tiles * plan.parts, plan.side * plan.side * plan.span);
    }
  }
  if (sums != nullptr) finish(job, product, sums, plan.parts);
}

}  // namespace

// With more rows, it pays to dequantise the blocks once.
bool runs(const PackedGemm& product) { return product.m <= kMostGemvRows || !is_quantized(product.b.format); }

size_t scratch_bytes(Card& card, const Gemm& gemm) { return sums_bytes(card, Product(gemm)); }

size_t scratch_bytes(Card& card, const PackedGemm& product) { return sums_bytes(card, Product(product)); }

void execute(const Job& job, const Gemm& gemm) { multiply(job, Product(gemm)); }

void execute(const Job& job, const PackedGemm& product) { multiply(job, Product(product)); }

}  // namespace devmat::vulkan
