#include "nn/agreement.hpp"

#include "core/error.hpp"
#include "nn/seeds.hpp"
#include "ops/copy.hpp"

namespace devmat::nn {

// n numbers are equal exactly if n times the sum of their squares is the square of their sum. Hashes of 16 bits keep
// that within an int64 for up to 2^15 ranks; a difference is missed once in 65536.
void require_agreement(dist::Group& group, std::span<const Setting> settings) {
  std::vector<int64_t> sums;
  for (const Setting& setting : settings) {
    const auto hash = static_cast<int64_t>(derive(setting.value, 0) >> 48);
    sums.insert(sums.end(), {hash, hash * hash});
  }
  const size_t bytes = sums.size() * sizeof(int64_t);
  std::vector<Tensor> tensors;
  for (const Device device : group.devices()) {
    tensors.push_back(ops::from_host(sums.data(), bytes, {std::ssize(sums)}, DType::kInt64, device, nullptr));
  }
  group.all_reduce(tensors);
  ops::to_host(tensors[0], sums.data(), bytes, nullptr);
  for (size_t i = 0; i < settings.size(); ++i) {
    const auto sum = static_cast<uint64_t>(sums[2 * i]);
    if (sum * sum == static_cast<uint64_t>(sums[2 * i + 1]) * group.size()) continue;
    fail(Status::kInvalidArgument,
         "the processes differ in {}; give each the same model, options and whole data, of which it takes its share",
         settings[i].name);
  }
}

}  // namespace devmat::nn
