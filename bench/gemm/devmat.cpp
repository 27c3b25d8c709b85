// devmat through its C ABI: plain, as a plan, with B packed ahead of time, and as a linear layer with GELU.
#include <stdexcept>

#include "contender.hpp"

namespace bench {
namespace {

using SharedTensor = std::shared_ptr<devmat_tensor>;

void require(devmat_status status) {
  if (status != DEVMAT_OK) throw std::runtime_error(devmat_last_error());
}

SharedTensor wrap(const Problem& p, void* data, int64_t rows, int64_t columns, bool transposed) {
  const int64_t shape[] = {p.batch, rows, columns};
  const int64_t strides[] = {rows * columns, transposed ? 1 : columns, transposed ? rows : 1};
  const int32_t skip = p.batch > 1 ? 0 : 1;
  devmat_tensor* tensor = nullptr;
  require(devmat_tensor_wrap(data, shape + skip, strides + skip, 3 - skip, p.dtype, devmat_cpu(), 0, nullptr, nullptr,
                             nullptr, &tensor));
  return {tensor, devmat_tensor_release};
}

std::function<void()> bind_plan(const Problem& p) {
  devmat_plan* handle = nullptr;
  require(devmat_plan_create(p.m, p.n, p.k, p.strides().data(), p.dtype, devmat_cpu(), &handle));
  const std::shared_ptr<devmat_plan> plan(handle, devmat_plan_release);
  return [plan, a = p.a, b = p.b, c = p.c] { require(devmat_plan_run(plan.get(), 1, a, b, 0, c)); };
}

std::function<void()> bind(const std::string& name, const Problem& p) {
  if (!p.is_real_gemm()) return nullptr;
  if (name == "devmat-plan") return p.batch == 1 ? bind_plan(p) : nullptr;
  const SharedTensor a = wrap(p, p.a, p.m, p.k, p.trans_a != p.column_major);
  const SharedTensor b = wrap(p, p.b, p.k, p.n, p.trans_b != p.column_major);
  const SharedTensor c = wrap(p, p.c, p.m, p.n, p.column_major);
  if (name == "devmat") return [=] { require(devmat_gemm(1, a.get(), b.get(), 0, c.get(), nullptr)); };
  if (name == "devmat-gelu") {
    const SharedTensor weight = wrap(p, p.b, p.n, p.k, p.trans_b == p.column_major);
    return
        [=] { require(devmat_linear_into(a.get(), weight.get(), nullptr, DEVMAT_ACTIVATION_GELU, c.get(), nullptr)); };
  }
  devmat_packed* handle = nullptr;
  require(devmat_pack(b.get(), nullptr, &handle));
  const std::shared_ptr<devmat_packed> packed(handle, devmat_packed_release);
  return [=] { require(devmat_gemm_packed(1, a.get(), packed.get(), 0, c.get(), nullptr)); };
}

std::string cpu_property(const char* key) {
  char* text = nullptr;
  require(devmat_device_get_text(devmat_cpu(), key, &text));
  return std::unique_ptr<char, void (*)(char*)>(text, devmat_string_release).get();
}

}  // namespace

Contender make_devmat(const std::string& name, int32_t threads) {
  if (name != "devmat" && name != "devmat-plan" && name != "devmat-packed" && name != "devmat-gelu") return {};
  require(devmat_set_num_threads(threads));
  return {
      std::string("devmat ") + devmat_version() + " " + cpu_property("instruction_set") + " on " + cpu_property("name"),
      [name](const Problem& p) { return bind(name, p); }, name == "devmat-gelu"};
}

}  // namespace bench
