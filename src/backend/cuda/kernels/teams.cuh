#pragma once

#include "backend/cuda/kernels/batch.cuh"
#include "backend/cuda/kernels/groups.cuh"

namespace devmat::cuda {

// Another lane's copy of any plain object.
template <class State>
DEVMAT_DEVICE State shuffle_state_xor(const State& state, int mask) {
  using Word = std::conditional_t<sizeof(State) % 8 == 0, uint64_t, uint32_t>;
  struct Words {
    Word values[sizeof(State) / sizeof(Word)];
  };
  auto words = bit_cast<Words>(state);
  DEVMAT_UNROLL
  for (Word& word : words.values) word = shuffle_xor(word, mask);
  return bit_cast<State>(words);
}

// Gives each of `size` neighbouring threads the merge of all their states; the same bits on every run. `size` is a
// power of 2. The whole warp must call, and above a warp the whole block; `shared` has a place for each warp.
template <class State, class Merge>
DEVMAT_DEVICE State merge_neighbours(State own, int size, State* shared, const Merge& merge) {
  const auto merge_lanes = [&](int lanes) {
    DEVMAT_NO_UNROLL
    for (int mask = lanes / 2; mask > 0; mask /= 2) merge(own, shuffle_state_xor(own, mask));
  };
  merge_lanes(size < kWarpSize ? size : kWarpSize);
  if (size <= kWarpSize) return own;
  const int warps = size / kWarpSize;
  const int warp = static_cast<int>(threadIdx.x) / kWarpSize;
  const int lane = static_cast<int>(threadIdx.x) % kWarpSize;
  if (lane == 0) shared[warp] = own;
  block_barrier();
  own = shared[(warp & -warps) + (lane & (warps - 1))];
  block_barrier();
  merge_lanes(warps);
  return own;
}

// A thread's part in one round of a block's work.
struct Member {
  int64_t row;  // may be past the last: such a thread only keeps the barriers company
  int part;
  int rank;  // within the team

  DEVMAT_DEVICE Member(const Teams& teams, int64_t block) {
    const int thread = static_cast<int>(threadIdx.x);
    const int64_t tile = teams.parts == 1 ? block : block / teams.parts;
    row = tile * teams.per_block() + (teams.across ? thread % teams.per_block() : thread / teams.size);
    part = static_cast<int>(block - tile * teams.parts);
    rank = teams.across ? thread / teams.per_block() : thread % teams.size;
  }

  // Calls f(group) for this thread's share of its row, in rising order.
  template <class F>
  DEVMAT_DEVICE void for_each_group(const Teams& teams, const Loop<1>& elements, const F& f) const {
    const int64_t groups = group_count(elements);
    const int64_t step = int64_t{teams.parts} * teams.size;
    for (int64_t index = int64_t{part} * teams.size + rank; index < groups; index += step) f(Group<1>(elements, index));
  }

  // Gives every member the merge of all their states. The whole block must call.
  template <class State, class Merge>
  DEVMAT_DEVICE State merge_team(const Teams& teams, State own, State* shared, const Merge& merge) const {
    if (!teams.across || teams.size == 1) return merge_neighbours(own, teams.size, shared, merge);
    const int thread = static_cast<int>(threadIdx.x);
    const int apart = teams.per_block();
    shared[thread] = own;
    block_barrier();
    for (int half = teams.size / 2; half > 0; half /= 2) {
      if (rank < half) {
        merge(own, shared[thread + half * apart]);
        shared[thread] = own;
      }
      block_barrier();
    }
    own = shared[thread - rank * apart];
    block_barrier();
    return own;
  }
};

}  // namespace devmat::cuda
