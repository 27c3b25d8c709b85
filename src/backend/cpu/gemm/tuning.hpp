#pragma once

#include <cstdint>
#include <cstdlib>

// The planner's numbers. Tile sizes are with each instruction set's kernels, and block sizes follow from the caches.
namespace devmat::cpu::tuning {

// Costs, in cycles of a core that starts two vector multiply-adds a cycle. They only rank ways of doing one product.
inline constexpr float kMultiplyAdd = 0.5F;     // a vector
inline constexpr float kLeastStep = 2;          // a step along K of however small a tile
inline constexpr float kNarrowTile = 1.2F;      // the slowdown of a tile that needs a load for each multiply-add
inline constexpr float kDotTile = 1.1F;         // the slowdown of dot-product tiles, which load more
inline constexpr float kStore = 1.5F;           // a vector of C
inline constexpr float kAddLanes = 2.5F;        // an element of C from a dot-product tile
inline constexpr float kCopy = 1.5F;            // a vector
inline constexpr float kTranspose = 0.4F;       // an element
inline constexpr float kGather = 1.5F;          // an element
inline constexpr float kFinish = 4;             // a vector of C
inline constexpr float kPass = 60;              // starting any of those passes
inline constexpr float kFetch = 1.0F / 32;      // a byte from a far cache
inline constexpr float kSharedLine = 8;         // a row of C that two threads write to
inline constexpr float kMergeElement = 0.5F;    // an element of each part, when K is split
inline constexpr float kMerge = 1000;           // starting that
inline constexpr float kLeastPerThread = 5000;  // less work than this does not pay for handing it over
inline constexpr float kLongTask = 400'000;     // longer tasks are cut up, so that a slow thread can shed work

// Products up to this many multiply-adds go straight to a kernel if their layout allows.
inline constexpr int64_t kTinyVolume = 32 * 32 * 32;

// The widest C that dot-product tiles are considered for.
inline constexpr int64_t kMostDotColumns = 64;

// Blocks along K are a multiple of this many elements, so that rows keep their alignment.
inline constexpr int64_t kDepthMultiple = 32;
inline constexpr int64_t kMostDepth = 1024;  // values

// Rows of A that go to the kernels at once: a multiple of every tile's height.
inline constexpr int64_t kLeastRowStep = 24;

// Bounds on a thread's scratch memory, in bytes. With the block of B they stay below 32 MiB.
inline constexpr int64_t kMostPackedA = 8 << 20;
inline constexpr int64_t kMostSums = 8 << 20;
inline constexpr int64_t kMostPartOfC = 2 << 20;

}  // namespace devmat::cpu::tuning
