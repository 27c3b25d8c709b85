#include "core/stream.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "control.hpp"
#include "core/capture.hpp"

namespace cuda_double {
namespace {

constexpr size_t kQueueDepth = 16384;  // beyond it, a call blocks until there is room, as a real one does

struct Scheduler {
  std::map<std::pair<int, uint64_t>, std::shared_ptr<Stream>> implicit;  // by device and thread; thread 0 is legacy
  std::vector<std::shared_ptr<Stream>> busy;                             // those with queued work
  std::map<CUdeviceptr, Mark> workspace_uses;
  uint64_t serial = 0;
};

Scheduler& scheduler() {
  static auto* const instance = new Scheduler();
  return *instance;
}

bool synchronise_implicitly(const Stream& a, const Stream& b) {
  const auto pair = [](const Stream& x, const Stream& y) {
    return x.kind == Stream::Kind::kLegacy && y.kind == Stream::Kind::kBlocking;
  };
  return &a.context == &b.context && (pair(a, b) || pair(b, a));
}

// Whether `earlier` must be reached before `later` can be. `seen` holds how far each stream has been searched.
bool precedes(const Mark& earlier, const Mark& later, std::map<Stream*, uint64_t>& seen) {
  Stream& stream = *later.stream;
  if (&stream == earlier.stream.get() && later.position >= earlier.position) return true;
  for (uint64_t& next = seen.try_emplace(&stream, stream.done).first->second; next < later.position;) {
    for (const Mark& mark : stream.queue[next++ - stream.done].after) {
      if (precedes(earlier, mark, seen)) return true;
    }
  }
  return false;
}

void claim_workspace(CUdeviceptr workspace, const Mark& user) {
  const Mark last = std::exchange(scheduler().workspace_uses[workspace], user);
  std::map<Stream*, uint64_t> seen;
  require(last.reached() || precedes(last, user, seen), CUDA_ERROR_INVALID_VALUE,
          "two streams use one workspace at once");
}

void run_first(Stream& stream) {
  const std::shared_ptr<Stream> keep = stream.shared_from_this();
  const Work work = std::move(stream.queue.front().work);
  stream.queue.pop_front();
  ++stream.done;
  if (stream.queue.empty()) std::erase(scheduler().busy, keep);
  stream.context.strike();
  if (stream.context.fault != CUDA_SUCCESS || !work.run) return;
  try {
    work.run();
  } catch (const Refusal<CUresult>& refusal) {
    stream.context.fault = refusal.code;
  }
}

// Lets all work that was queued after `serial`, and is free to run, overtake it; the newest goes first.
void overtake(uint64_t serial) {
  for (;;) {
    Stream* newest = nullptr;
    uint64_t newest_serial = serial;
    for (const auto& stream : scheduler().busy) {
      const Stream::Queued& first = stream->queue.front();
      if (first.serial <= newest_serial || first.work.kind == Work::Kind::kDownload || first.work.ready) continue;
      if (!std::all_of(first.after.begin(), first.after.end(), std::mem_fn(&Mark::reached))) continue;
      newest = stream.get();
      newest_serial = first.serial;
    }
    if (newest == nullptr) return;
    run_first(*newest);
  }
}

void finish_wait(Context& context) {
  count("waits", context.device);
  context.strike();
  context.check_health();
}

}  // namespace

bool Mark::reached() const { return !stream || stream->done >= position; }

Handles<CUstream, Stream, CUDA_ERROR_INVALID_HANDLE>& created_streams() {
  static auto* const handles = new Handles<CUstream, Stream, CUDA_ERROR_INVALID_HANDLE>("stream");
  return *handles;
}

Stream& stream_of(CUstream handle) {
  const bool legacy = handle == nullptr || handle == CU_STREAM_LEGACY;
  if (!legacy && handle != CU_STREAM_PER_THREAD) return *created_streams().at(handle);
  Context& context = current_context();
  auto& stream = scheduler().implicit[{context.device, legacy ? 0 : this_thread()}];
  if (!stream) stream = std::make_shared<Stream>(context, legacy ? Stream::Kind::kLegacy : Stream::Kind::kBlocking);
  return *stream;
}

Stream& current_stream(CUstream handle) {
  Stream& stream = stream_of(handle);
  require(&stream.context == &current_context(), CUDA_ERROR_INVALID_HANDLE, "the stream is of another context");
  stream.context.check_health();
  return stream;
}

void enqueue(Stream& stream, Work work, const Mark& after) {
  if (stream.capture) {
    if (stream.capture->spoiled) refuse(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    stream.capture->work.push_back(std::move(work));
    return;
  }
  if (stream.kind == Stream::Kind::kLegacy) check_legacy_use(stream.context);
  std::vector<Mark> marks;
  if (!after.reached()) marks.push_back(after);
  for (const auto& other : scheduler().busy) {
    if (synchronise_implicitly(stream, *other)) marks.push_back(other->end());
  }
  const CUdeviceptr workspace = work.workspace;
  if (stream.queue.empty()) scheduler().busy.push_back(stream.shared_from_this());
  stream.queue.push_back({std::move(work), ++scheduler().serial, std::move(marks)});
  if (workspace != 0) claim_workspace(workspace, stream.end());
  if (stream.queue.size() > kQueueDepth) run_until({stream.shared_from_this(), stream.done + kQueueDepth / 2});
  if (setting("ORDER", "newest") == "eager") try_run_until(stream.end());
}

bool try_run_until(const Mark& mark) {
  const bool overtaking = setting("ORDER", "newest") == "newest";
  while (!mark.reached()) {
    const Stream::Queued& first = mark.stream->queue.front();
    const auto blocker = std::find_if_not(first.after.begin(), first.after.end(), std::mem_fn(&Mark::reached));
    if (blocker != first.after.end()) {
      if (!try_run_until(Mark(*blocker))) return false;  // a copy: `first` may run meanwhile
      continue;
    }
    if (first.work.ready && mark.stream->context.fault == CUDA_SUCCESS) {
      const uint64_t done = mark.stream->done;
      const bool ready = std::function(first.work.ready)();  // it may run work, this too
      if (mark.stream->done != done) continue;
      if (!ready) return false;
    }
    if (overtaking) overtake(first.serial);
    run_first(*mark.stream);
  }
  return true;
}

void run_until(const Mark& mark) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(number_setting("HANG_SECONDS", 20));
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the original may change while unlocked
  for (const Mark fixed = mark; !try_run_until(fixed); pause_unlocked()) {
    require(std::chrono::steady_clock::now() < limit, CUDA_ERROR_LAUNCH_TIMEOUT,
            "this wait would hang: a collective is missing a rank");
  }
}

Mark everything_on(Stream& stream) {
  if (stream.kind != Stream::Kind::kLegacy) return stream.end();
  check_legacy_use(stream.context);
  const auto blocks = [&](const auto& other) { return synchronise_implicitly(stream, *other); };
  if (std::any_of(scheduler().busy.begin(), scheduler().busy.end(), blocks)) enqueue(stream, {Work::Kind::kMarker});
  return stream.end();
}

void run_all(const Context& context) {
  std::map<uint64_t, Mark, std::greater<>> ends;
  for (const auto& stream : scheduler().busy) {
    if (&stream->context == &context) ends[stream->queue.back().serial] = stream->end();
  }
  for (const auto& [serial, end] : ends) run_until(end);
}

void wait_for(const Mark& mark) {
  run_until(mark);
  finish_wait(mark.stream->context);
}

void wait_for(Context& context) {
  check_context_wait(context);
  run_all(context);
  finish_wait(context);
}

CUresult poll(const Mark& mark, int64_t& polls) {
  mark.stream->context.check_health();
  if (!mark.reached() && polls++ < number_setting("POLLS", 3)) return CUDA_ERROR_NOT_READY;
  if (!try_run_until(mark)) return CUDA_ERROR_NOT_READY;
  polls = 0;
  return mark.stream->context.fault;
}

extern "C" int64_t cuda_double_pending(int device) {
  const Lock lock(__func__);
  int64_t total = 0;
  for (const auto& stream : scheduler().busy) {
    if (device >= 0 && stream->context.device != device) continue;
    for (const Stream::Queued& queued : stream->queue) total += queued.work.kind != Work::Kind::kMarker ? 1 : 0;
  }
  return total;
}

}  // namespace cuda_double
