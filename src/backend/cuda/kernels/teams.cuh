#pragma once

#include "backend/cuda/kernels/groups.cuh"

namespace devmat::cuda {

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
    if (teams.size == 1) return own;
    const int thread = static_cast<int>(threadIdx.x);
    const int apart = teams.across ? teams.per_block() : 1;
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
