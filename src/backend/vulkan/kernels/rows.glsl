// Sums and maxima over a row, for kernels that need several in turn. A row that several teams share takes one dispatch
// for each: in phase p, a team merges the stored shares of the reductions before p, and stores its own share of p.
#include "teams.glsl"

// They follow TEAM_ARGUMENTS. The phase is -1 if a row has one team.
#define ROW_ARGUMENTS TEAM_ARGUMENTS, phase, shares
const int kMostReductions = 5;

T add(T a, T b) { return a + b; }
T larger(T a, T b) { return less(a, b) ? b : a; }
DEFINE_TEAM_MERGE(team_sum, T, add)
DEFINE_TEAM_MERGE(team_max, T, larger)

void take_sum(inout Wide total, T term) { accumulate(total, term); }
void take_max(inout Wide total, T term) { total.high = larger(total.high, term); }

// `index` counts the kernel's reductions from 0, and `term` is an expression in i.
#define ROW_REDUCE(result, index, kind, start, term)                                         \
  {                                                                                          \
    const int64_t stored = shares + (me.row * kMostReductions + (index)) * parts * kWorkSize;  \
    Wide total = Wide(start, T(0));                                                          \
    if (phase > index) {                                                                     \
      for (int64_t p = me.rank; p < parts; p += kTeam) take_##kind(total, load_work(stored + p * kWorkSize)); \
    } else {                                                                                 \
      FOR_SHARE(i, me) take_##kind(total, term);                                             \
    }                                                                                        \
    result = team_##kind(me, rounded(total));                                                \
    if (phase == index) {                                                                    \
      if (me.leads) store_work(stored + me.part * kWorkSize, result);                        \
      return;                                                                                \
    }                                                                                        \
  }
#define ROW_SUM(result, index, term) ROW_REDUCE(result, index, sum, T(0), term)
#define ROW_MAX(result, index, term) ROW_REDUCE(result, index, max, -INFINITY, term)
