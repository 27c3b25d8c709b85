#include "nn/rank_consistency.hpp"

#include <algorithm>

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

void merge_changes(dist::Group& group, uint64_t optimizer, std::vector<int64_t>& flags) {
  // As long as the exchange that opens a collective on the host, which a process that is out of step may be in.
  constexpr int64_t kMark = INT32_MIN;
  const int64_t own[] = {static_cast<int64_t>(optimizer), std::ranges::count(flags, 1), kMark};
  const std::vector<int64_t> all = group.gather(own);
  bool any = false;
  for (size_t at = 0; at < all.size(); at += std::size(own)) {
    if (all[at + 2] != kMark) {
      fail(Status::kCommunication, "process {} is not at this point of the fit; give each process the same data",
           at / std::size(own));
    }
    if (all[at] != own[0]) {
      fail(Status::kInvalidArgument,
           "the processes now differ in the optimiser; make each one's callback change it alike");
    }
    any = any || all[at + 1] > 0;
  }
  if (!any) return;
  const std::vector<int64_t> each = group.gather(flags);
  for (size_t at = 0; at < each.size(); ++at) flags[at % flags.size()] |= each[at];
}

}  // namespace devmat::nn
