#include "backend/cuda/kernels/teams.cuh"

namespace devmat::cuda {
namespace {

// The sum of `own` over the members before this one, by Hillis and Steele's doubling; `total` gets that over all. The
// whole block must call.
template <class T>
DEVMAT_DEVICE T sum_before(const Teams& teams, const Member& member, T own, T nothing, T* shared, T& total) {
  total = own;
  if (teams.size == 1) return nothing;
  const int thread = static_cast<int>(threadIdx.x);
  const int apart = teams.across ? teams.per_block() : 1;
  shared[thread] = own;
  block_barrier();
  for (int reach = 1; reach < teams.size; reach *= 2) {
    if (member.rank >= reach) own += shared[thread - reach * apart];
    block_barrier();
    shared[thread] = own;
    block_barrier();
  }
  const T before = member.rank > 0 ? shared[thread - apart] : nothing;
  total = shared[thread + (teams.size - 1 - member.rank) * apart];
  block_barrier();
  return before;
}

// T is double or uint64_t.
template <class T>
DEVMAT_DEVICE void scan_lines(const ScanLaunch& launch) {
  DEVMAT_SHARED(shared, T[kOperationThreads]);
  constexpr bool kFloat = std::is_floating_point_v<T>;
  constexpr T kNothing = kFloat ? T(-0.0) : T(0);  // which keeps the sign of a first zero
  const Scan& scan = launch.scan;
  const Teams& teams = launch.teams;
  auto* totals = static_cast<T*>(launch.totals);
  for (int64_t block = blockIdx.x; block < teams.blocks(); block += gridDim.x) {
    const Member member(teams, block);
    const bool has_line = member.row < teams.rows;
    int64_t at[2] = {};
    if (has_line) scan.lines.locate(member.row, at);
    T sum = kNothing;
    T carry = kNothing;
    if (!launch.totalling && member.part > 0) {
      for (int part = member.rank; has_line && part < member.part; part += teams.size)
        sum += totals[member.row * teams.parts + part];
      sum_before(teams, member, sum, kNothing, shared, carry);
    }
    const int64_t end = (member.part + 1) * launch.span < scan.length ? (member.part + 1) * launch.span : scan.length;
    for (int64_t start = member.part * launch.span; start < end; start += teams.size * kGroup) {
      const int64_t first = start + member.rank * kGroup;
      const int count = !has_line || first >= end ? 0 : end - first < kGroup ? static_cast<int>(end - first) : kGroup;
      const auto place = [&](int i) {
        return Place{scan.lines.data[i], at[i] + first * scan.strides[i], scan.strides[i], count};
      };
      Vector<T, kGroup> x = {};
      constexpr Also kAlso = kFloat ? Also::kFloats : Also::kIntegers;
      if (count > 0) x = load_group<T, kAlso>(place(1), scan.dtype);
      if (!launch.totalling) sum = kNothing;
      DEVMAT_UNROLL
      for (int i = 0; i < kGroup; ++i) x.values[i] = sum += i < count ? x.values[i] : kNothing;
      if (launch.totalling) continue;
      T total;
      const T before = carry + sum_before(teams, member, sum, kNothing, shared, total);
      carry += total;
      DEVMAT_UNROLL
      for (T& value : x.values) value += before;
      if (count > 0) store_group<kAlso>(place(0), scan.result_dtype, x);
    }
    if (launch.totalling) {
      sum_before(teams, member, sum, kNothing, shared, carry);
      if (has_line && member.rank == 0) totals[member.row * teams.parts + member.part] = carry;
    }
  }
}

}  // namespace

DEVMAT_RESIDENT_KERNEL(scan_floats, kOperationThreads, 2, ScanLaunch, launch) { scan_lines<double>(launch); }
DEVMAT_RESIDENT_KERNEL(scan_integers, kOperationThreads, 2, ScanLaunch, launch) { scan_lines<uint64_t>(launch); }

}  // namespace devmat::cuda
