#pragma once

namespace devmat::cuda {

inline constexpr int kTrainingThreads = 256;
inline constexpr int kTrainingRowsPerBlock = kTrainingThreads / 32;  // a warp for each

}  // namespace devmat::cuda
