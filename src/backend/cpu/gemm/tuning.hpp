#pragma once

#include <cstdint>

// The planner's numbers. Tile sizes are with each instruction set's kernels, and block sizes follow from the caches.
namespace devmat::cpu::tuning {

// Costs, in cycles of a core that starts two vector multiply-adds a cycle. They only rank ways of doing one product.
inline constexpr float kMultiplyAdd = 0.5F;     // a vector
inline constexpr float kPartVector = 0.4F;      // what part of a vector costs beyond a whole one, without masks
inline constexpr float kLeastStep = 3;          // a step along K of however small a tile
inline constexpr float kNarrowTile = 1.2F;      // the slowdown of a tile that needs a load for each multiply-add
inline constexpr float kDotTile = 1.1F;         // the slowdown of dot-product tiles, which load more
inline constexpr float kStore = 1.5F;           // a vector of C
inline constexpr float kAddLanes = 2.5F;        // an element of C from a dot-product tile
inline constexpr float kCopy = 1.5F;            // a vector
inline constexpr float kTranspose = 2.8F;       // a vector
inline constexpr float kGather = 1.2F;          // an element
inline constexpr float kFinish = 4;             // a vector of C
inline constexpr float kPass = 60;              // starting any of those passes
inline constexpr float kWeighing = 150;         // comparing the methods
inline constexpr float kFetch = 1.0F / 32;      // a byte from a far cache
inline constexpr float kSharedLine = 8;         // a row of C that two threads write to
inline constexpr float kCutRow = 30;            // a row of a far operand that two threads each read a part of
inline constexpr float kMergeElement = 0.5F;    // an element of each part, when K is split
inline constexpr float kMerge = 1000;           // starting that
inline constexpr float kLeastPerThread = 4000;  // less work than this does not pay for handing it over
inline constexpr float kLongTask = 400'000;     // longer tasks are cut up, so that a slow thread can shed work

// Products up to this many multiply-adds go straight to a kernel if their layout allows. A side up to kShortSide long
// gives no other way of multiplying the time to pay off.
inline constexpr int64_t kTinyVolume = 32 * 32 * 32;
inline constexpr int64_t kShortSide = 64;
inline constexpr int64_t kFewSteps = 192;

// The widest C that dot-product tiles are considered for.
inline constexpr int64_t kMostDotColumns = 64;
// Their depth, in values, when A is packed for them: what is packed should still be in the near caches when it is read.
inline constexpr int64_t kPackedDotDepth = 256;

// An A that is not contiguous along K is read in place if its steps are this short and C is this narrow.
inline constexpr int64_t kShortStepBytes = 256;
inline constexpr int64_t kFewColumns = 256;
// Strips come back to it for each panel, with slower tiles than a packed A gets, so this many pay for packing it.
inline constexpr int64_t kLeastPanelsToPackA = 6;

// Up to this many rows read B where it lies, this deep at a time. More rows gain from a copy of each panel.
inline constexpr int64_t kMostRowsInPlace = 18;
inline constexpr int64_t kMostRowsInFarPlace = 14;  // if a panel is one line wide
inline constexpr int64_t kDepthInPlace = 64;
inline constexpr int64_t kMostStripDepth = 256;
// Without prefetching, each row of a block of B is a stream, and the hardware follows only so many: few if a tile takes
// just a line from each, and then only if each is on a page of its own and few rows of C must pass by.
inline constexpr int64_t kStreams = 32;
inline constexpr int64_t kFewStreams = 8;
inline constexpr int64_t kMostRowsOnPages = 8;
inline constexpr int64_t kPageBytes = 4096;
// Rows of B that are a multiple of this far apart leave a panel only a few sets of each cache to wait in. Strips that
// are deep and one line wide pay off all the same, up to the second figure.
inline constexpr int64_t kCrowdedBytes = kPageBytes / 2;
inline constexpr int64_t kVeryCrowdedBytes = 4 * kPageBytes;
// With a shorter K than these, a product is all streams, and prefetching only gets in the hardware's way.
inline constexpr int64_t kLeastDepthToPrefetch = 48;
inline constexpr int64_t kLeastDepthToFetchC = 8;
// Up to this many rows pass by a block of B so soon that the next one is prefetched meanwhile, and needs room.
inline constexpr int64_t kFewRows = 256;
// From this many bytes on, a row of an operand is long enough for the hardware to follow by itself.
inline constexpr int64_t kLongRowBytes = 512;

// Blocks along K are a multiple of this many elements, so that rows keep their alignment.
inline constexpr int64_t kDepthMultiple = 32;
inline constexpr int64_t kMostDepth = 1024;  // values

// Rows of A go to a kernel in a multiple of every tile's height, and in enough of them for this many multiply-adds of
// vectors, beside which the driver's own work does not show.
inline constexpr int64_t kLeastRowStep = 24;
inline constexpr int64_t kLeastStepWork = 16384;
// A task that packs B is not cut into fewer rows than this just to even out the load.
inline constexpr int64_t kLeastRowsPerPack = 1024;

// Bounds on a thread's scratch memory, in bytes. With the block of B they stay below 32 MiB.
inline constexpr int64_t kMostPackedA = 8 << 20;
inline constexpr int64_t kMostSums = 8 << 20;
inline constexpr int64_t kMostPartOfC = 2 << 20;

}  // namespace devmat::cpu::tuning
