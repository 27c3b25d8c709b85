#include <vector>

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/stage.hpp"
#include "backend/cpu/ops/walk.hpp"
#include "core/commands/top_k.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kScanBlock = 256;
constexpr int64_t kTopGrain = 64 << 10;

using Candidates = std::vector<Candidate>;

constexpr auto kPrecedes = [](const Candidate& a, const Candidate& b) { return a.precedes(b); };

// Leaves the best k in any order, except that the worst of them is last if any were dropped.
void keep_best(Candidates& candidates, int64_t k) {
  if (std::ssize(candidates) <= k) return;
  std::nth_element(candidates.begin(), candidates.begin() + (k - 1), candidates.end(), kPrecedes);
  candidates.resize(k);
}

// The best k of elements [first, last). Once k are known, most blocks hold nothing better, and one vector fold tells.
template <class T>
void search(const TopK& top, const Line& row, int64_t first, int64_t last, Candidates& best) {
  const auto fold = fold_loops<T>().fold;
  bool has_bar = false;
  uint64_t bar = 0;
  alignas(64) T buffer[kScanBlock];
  best.clear();
  for (; first < last; first += kScanBlock) {
    const int64_t count = std::min(kScanBlock, last - first);
    const T* x = dense(row.from(first), count, buffer);
    if (has_bar) {
      const T extreme = fold(top.smallest ? Fold::kMin : Fold::kMax, x, count);
      if (!is_nan(extreme) && rank_key(extreme, top.smallest) <= bar) continue;
    }
    for (int64_t i = 0; i < count; ++i) {
      const uint64_t key = rank_key(x[i], top.smallest);
      if (key > bar || !has_bar) best.push_back({key, first + i});
    }
    if (std::ssize(best) >= 2 * top.k) {
      keep_best(best, top.k);
      bar = best.back().key;
      has_bar = true;
    }
  }
  keep_best(best, top.k);
}

}  // namespace

void execute(const TopK& top) {
  if (top.k == top.length) return sort_rows(top);
  const auto search_span = visit_work_type(top.dtype, []<class T>(T) { return &search<T>; });
  const Loop<3>& rows = top.rows;
  // Each part has to find its own bar, so a row is cut only as far as it takes to keep the threads busy.
  const int64_t most_parts = top.length / std::max(kTopGrain, 16 * top.k);
  const int64_t parts =
      most_parts > 1 && rows.size() < num_threads() ? std::min<int64_t>(most_parts, num_threads()) : 1;
  const int64_t grain = parts > 1 ? rows.size() : (kTopGrain / 4 + top.length - 1) / top.length;
  walk(rows, grain, [&](const int64_t(&first)[3], int64_t count) {
    std::vector<Candidates> found(parts);
    for (int64_t r = 0; r < count; ++r) {
      int64_t at[3];
      for (int i = 0; i < 3; ++i) at[i] = first[i] + r * rows.strides[i][rows.ndim - 1];
      const Line row = Line{rows.data[2], top.dtype, 1}.offset(at[2]);
      const int64_t span = (top.length + parts - 1) / parts;
      parallel_for(parts, [&](int64_t part) {
        search_span(top, row, part * span, std::min(top.length, (part + 1) * span), found[part]);
      });
      Candidates& best = found[0];
      for (int64_t part = 1; part < parts; ++part) best.insert(best.end(), found[part].begin(), found[part].end());
      keep_best(best, top.k);
      std::sort(best.begin(), best.end(), kPrecedes);
      for (int64_t place = 0; place < top.k; ++place) store_ranked(top, at, place, best[place].index);
    }
  });
}

}  // namespace devmat::cpu
