#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/context.hpp"
#include "core/handles.hpp"

// Work is queued, and runs only when the host waits for it or for something behind it.
namespace cuda_double {

struct Stream;

// The point in a stream after its first `position` pieces of work.
struct Mark {
  std::shared_ptr<Stream> stream;
  uint64_t position = 0;

  bool reached() const;
};

struct Work {
  enum class Kind {
    kMarker,    // an event's record or wait
    kDevice,    // writes device memory
    kDownload,  // writes host memory, so it never runs before it must
  };
  Kind kind = Kind::kDevice;
  std::function<void()> run{};
  CUdeviceptr workspace = 0;      // scratch memory that no unordered work may share
  std::function<bool()> ready{};  // if set, the work holds up its stream until this is true
};

struct Capture {
  CUstreamCaptureMode mode;
  uint64_t thread;
  bool spoiled = false;
  std::vector<Work> work{};
};

struct Stream : std::enable_shared_from_this<Stream> {
  enum class Kind { kLegacy, kBlocking, kNonBlocking };
  struct Queued {
    Work work;
    uint64_t serial;  // its place among all work
    std::vector<Mark> after;
  };

  Stream(Context& owner, Kind stream_kind) : context(owner), kind(stream_kind) {}
  Mark end() { return {shared_from_this(), done + queue.size()}; }

  Context& context;
  Kind kind;
  std::deque<Queued> queue;
  uint64_t done = 0;
  int64_t polls = 0;
  std::optional<Capture> capture;
};

Handles<CUstream, Stream, CUDA_ERROR_INVALID_HANDLE>& created_streams();

// Any stream handle; the null, legacy and per-thread ones belong to the current context.
Stream& stream_of(CUstream handle);

// The same, for a call that queues work: the stream must be of the current context, and that must be healthy.
Stream& current_stream(CUstream handle);

// Queues the work, or adds it to the stream's capture.
void enqueue(Stream& stream, Work work, const Mark& after = {});

// Runs what must come before the mark, and whatever else is least convenient.
void run_until(const Mark& mark);
// The same, but gives up at work that is not ready.
bool try_run_until(const Mark& mark);

// What a wait for the stream has to reach: on the legacy stream, that includes the blocking streams.
Mark everything_on(Stream& stream);

void run_all(const Context& context);

// A host wait: counts it, runs the work and reports a fault.
void wait_for(const Mark& mark);
void wait_for(Context& context);

// A query: not ready for the first few times, then done, so that a polling loop ends.
CUresult poll(const Mark& mark, int64_t& polls);

}  // namespace cuda_double
