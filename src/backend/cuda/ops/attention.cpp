#include "backend/cuda/kernels/attention.hpp"

#include "backend/cuda/ops/launch.hpp"

namespace devmat::cuda {
namespace {

constexpr int kWarpThreads = 32;

int warps_for(const Attention& attention) {
  return static_cast<int>(
      std::min<int64_t>(divide_up(attention.rows(), AttentionLaunch::kWarpRows), AttentionLaunch::kMostWarps));
}

// A decoding step has few tiles, so its keys are split to fill the card.
AttentionLaunch plan(Card& card, const Attention& attention) {
  constexpr int64_t kWarpsPerMultiprocessor = 12;
  constexpr int64_t kLeastPartKeys = 64;
  const int64_t warps = warps_for(attention);
  AttentionLaunch launch{attention,
                         divide_up(attention.rows(), warps * AttentionLaunch::kWarpRows),
                         divide_up(attention.value_size, AttentionLaunch::kColumns),
                         1,
                         nullptr,
                         nullptr};
  const int64_t wanted = kWarpsPerMultiprocessor * card.multiprocessors() / (launch.tiles() * warps);
  launch.parts = std::max<int64_t>(std::min(wanted, attention.keys / kLeastPartKeys), 1);
  return launch;
}

}  // namespace

size_t scratch_bytes(Card& card, const Attention& attention) {
  const AttentionLaunch launch = plan(card, attention);
  if (launch.parts == 1) return 0;
  return attention.groups.size() * attention.rows() * launch.parts * launch.partial_floats() * sizeof(float);
}

void execute(CudaStream& stream, const Attention& attention) {
  AttentionLaunch launch = plan(stream.card(), attention);
  if (launch.parts > 1) launch.partials = reinterpret_cast<float*>(stream.scratch().data());
  launch.fault = stream.fault();
  stream.launch("attention_tiles", stream.blocks_for(launch.tiles() * launch.parts, 1),
                warps_for(attention) * kWarpThreads, launch);
  if (launch.parts == 1) return;
  launch_over(stream, "attention_merge", attention.groups.size() * attention.rows() * attention.value_size, launch);
}

}  // namespace devmat::cuda
