// Shares an attention out between threads.
#include "backend/cpu/attention/panels.hpp"
#include "backend/cpu/gemm/scratch.hpp"
#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/streams/fault.hpp"

namespace devmat::cpu {
namespace attention {
namespace {

constexpr double kLeastThreadWork = 24 << 10;  // multiply-adds
constexpr int64_t kLeastPartKeys = 64;
constexpr int64_t kWantedTasks = 32;

template <class Worker>
int64_t floats_of(const Attention& command) {
  Arena counter(nullptr);
  const Worker unused(command, counter);
  return counter.used();
}

void attend_in_panels(const Attention& command, int32_t threads) {
  const int64_t groups = command.groups.size();
  const int64_t panels = divide_up(command.rows(), Panels::panel_rows());
  const int64_t in_task =
      std::clamp<int64_t>(threads > 1 ? groups * panels / (4 * int64_t{threads}) : panels, 1, Panels::kMost);
  const int64_t blocks = divide_up(panels, in_task);
  const int64_t step = in_task * Panels::panel_rows();
  threads = static_cast<int32_t>(std::min<int64_t>(threads, groups * blocks));
  const int64_t floats = floats_of<Panels>(command);
  const Scratch scratch(threads * floats * sizeof(float));
  parallel_for(groups * blocks, threads, [&](int64_t task, int32_t lane) {
    Arena arena(reinterpret_cast<float*>(scratch.data()) + lane * floats);
    const int64_t first = (blocks - 1 - task % blocks) * step;  // later rows see more keys, so they start first
    Panels(command, arena).attend(Group(command, task / blocks), first, std::min(step, command.rows() - first));
  });
}

// Where there are too few groups to keep the threads equally busy, each one's keys are split into parts. The split
// does not depend on the number of threads, so neither does the result.
void attend_in_rows(const Attention& command, int64_t longest, int32_t threads) {
  const int64_t groups = command.groups.size();
  const int64_t rows = command.rows();
  const int64_t parts = std::max<int64_t>(std::min(longest / kLeastPartKeys, kWantedTasks / groups), 1);
  threads = static_cast<int32_t>(std::min<int64_t>(threads, groups * parts));
  const int64_t floats = floats_of<Rows>(command);
  const int64_t row_pitch = Rows::partial_floats(command);
  const int64_t part_pitch = rows * row_pitch;
  const Scratch scratch((threads * floats + (parts > 1 ? groups * parts : threads) * part_pitch) * sizeof(float));
  auto* memory = reinterpret_cast<float*>(scratch.data());
  float* partials = memory + threads * floats;
  const auto finish = [&](const Group& group, float* first) {
    for (int64_t row = 0; row < rows; ++row)
      Rows::finish(command, group, row, first + row * row_pitch, parts, part_pitch);
  };
  parallel_for(groups * parts, threads, [&](int64_t task, int32_t lane) {
    Arena arena(memory + lane * floats);
    const Group group(command, task / parts);
    const int64_t span = divide_up(group.length(), parts);
    float* own = partials + (parts > 1 ? task : lane) * part_pitch;
    Rows(command, arena).attend(group, 0, rows, task % parts * span, (task % parts + 1) * span, own);
    if (parts == 1) finish(group, own);
  });
  for (int64_t i = 0; parts > 1 && i < groups; ++i) finish(Group(command, i), partials + i * parts * part_pitch);
}

void attend(const Attention& command) {
  int64_t longest = 0;
  double keys = 0;
  for (int64_t i = 0; i < command.groups.size(); ++i) {
    const int64_t length = Group(command, i).length();
    if (!command.in_range(length)) report({length, command.keys, Fault::kLength});
    longest = std::max(longest, length);
    keys += static_cast<double>(length);
  }
  const double work =
      keys * static_cast<double>(command.rows()) * static_cast<double>(command.size + command.value_size);
  const auto threads = static_cast<int32_t>(std::clamp<double>(work / kLeastThreadWork, 1, num_threads()));
  if (command.rows() <= Rows::kMost) return attend_in_rows(command, longest, threads);
  attend_in_panels(command, threads);
}

}  // namespace
}  // namespace attention

void execute(const Attention& command) { attention::attend(command); }

}  // namespace devmat::cpu
