#include "core/streams/stream.hpp"

#include <algorithm>
#include <optional>

#include "core/error.hpp"
#include "core/memory/allocator.hpp"
#include "core/memory/borrowed_buffer.hpp"
#include "core/streams/fault_log.hpp"
#include "core/streams/graph.hpp"

namespace devmat {
namespace {

void count(const Transfer& transfer) noexcept {
  const auto bytes = static_cast<int64_t>(transfer.bytes);
  if (transfer.to_gpu != nullptr) {
    transfer.to_gpu->counters().add(Counter::transfers_in);
    transfer.to_gpu->counters().add(Counter::bytes_in, bytes);
  }
  if (transfer.from_gpu != nullptr) {
    transfer.from_gpu->counters().add(Counter::transfers_out);
    transfer.from_gpu->counters().add(Counter::bytes_out, bytes);
  }
}

}  // namespace

Stream::Stream(Backend& backend, Kind kind) noexcept : backend_(backend), kind_(kind) {}

Stream::~Stream() = default;

// Chaining all work under a per-thread name makes it one stream, as the ordering assumes. Needs mutex_.
void Stream::follow_other_threads() {
  if (kind_ == Kind::kPerThread && last_event_) queue_wait(*last_event_);
}

template <class Work>
void Stream::queue(const Job& job, Work&& work) {
  if (kind_ != Kind::kOwn) require_available();
  const os::Lock lock(mutex_);
  BufferLock buffers(job.accesses);
  follow_other_threads();
  buffers.order(*this);
  std::optional<FaultLog::Claim> claim;
  if (job.can_fault) {
    const FaultSet::Entry own = claim.emplace(*this, job.graph_log).entry();
    buffers.pass_on_faults(&own);
  } else {
    buffers.pass_on_faults(nullptr);
  }
  // Noted first, because a command that fails half-way may have queued something.
  const uint64_t ticket = ++submitted_;
  buffers.note(*this, ticket, {});
  // A late event would wait for too much, or find a caller's stream gone.
  const auto record_end = [&] {
    const Ref<Event> end = job.record_now || kind_ != Kind::kOwn ? record_or_wait() : Ref<Event>();
    if (end) buffers.note(*this, ticket, last_event_ = end);
    if (claim) claim->queued(ticket, end);
  };
  try {
    work(claim ? claim->slot() : nullptr);
  } catch (...) {
    record_end();
    throw;
  }
  record_end();
}

Ref<Event> Stream::record_or_wait() noexcept {
  try {
    return record(false);
  } catch (const std::exception&) {
  }
  try {
    block();
  } catch (const std::exception&) {  // the device is lost, so no work of ours runs
  }
  return {};
}

// It comes from the cache like a tensor, so it is counted, obeys the limit, and is ordered between streams.
Ref<Buffer> Stream::allocate_scratch(size_t bytes) {
  try {
    return backend_.allocator().allocate(bytes, this);
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    fail(Status::kOutOfMemory, "no room for the call's workspace: {}", error.what());
  }
}

void Stream::enqueue(const Command& command, std::span<const Access> accesses) {
  if (try_record({&command, 1}, accesses)) return;
  if (kind_ == Kind::kImmediate) return submit(command, accesses);  // the recording has just ended
  Ref<Buffer> scratch;
  std::vector<Access> with_scratch;
  const size_t bytes = backend_.scratch_bytes(command);
  if (bytes > 0) {
    scratch = allocate_scratch(bytes);
    with_scratch.reserve(accesses.size() + 1);
    with_scratch.assign(accesses.begin(), accesses.end());
    with_scratch.push_back({scratch.get(), Mode::kWrite});
    accesses = with_scratch;
  }
  const auto* transfer = std::get_if<Transfer>(&command);
  queue({accesses, transfer != nullptr, can_fault(command)}, [&](Fault* fault) {
    run(command, {{scratch ? scratch->data() : nullptr, bytes}, fault});
  });
  if (transfer != nullptr) count(*transfer);
}

void Stream::replay(Graph& graph) {
  const Recording& recording = graph.recording();
  if (try_record(recording.commands(), recording.accesses())) return;
  if (kind_ == Kind::kImmediate) {
    wait_for_host(recording.accesses());
    graph.launch(*this);
  } else {
    FaultLog* log = recording.fault_log();
    queue({recording.accesses(), true, log != nullptr, log}, [&](Fault*) { graph.launch(*this); });
    for (const Transfer& transfer : recording.transfers()) count(transfer);
  }
}

void Stream::declare(Access access) {
  refuse_if_recording("work from outside devmat");
  if (kind_ == Kind::kImmediate) return access.buffer->wait_for_host(access.mode);
  const os::Lock lock(mutex_);
  BufferLock buffers({&access, 1});
  if (closed_) return buffers.note_unseen(*this);
  follow_other_threads();
  buffers.order(*this);
  if (kind_ == Kind::kPerThread) last_event_ = record(false);  // other threads inherit the waits
  buffers.note(*this, Use::kOpen, {});
  declared_ = true;
}

void Stream::note_written(Buffer& buffer) {
  if (kind_ == Kind::kImmediate) return;
  const Access access{&buffer, Mode::kWrite};
  queue({{&access, 1}}, [](Fault*) {});
}

Ref<Event> Stream::late_event() {
  // The default stream waits for every thread's own stream, which this thread cannot name.
  if (kind_ == Kind::kPerThread) return backend_.default_stream().record(false);
  if (kind_ == Kind::kOwn) return record(false);
  const os::Lock lock(closing_mutex_);
  if (!closed_) return record(false);
  if (closing_event_) return closing_event_;
  backend_.block();  // no event covers the work, and the stream is gone
  return closing_event_ = backend_.default_stream().record(false);
}

void Stream::close() noexcept {
  std::unique_ptr<Recording> abandoned;  // its buffers are released outside the lock
  const os::Lock lock(mutex_);
  abandoned = std::move(recording_);
  on_close();
  is_recording_.store(false, std::memory_order_relaxed);
  if (kind_ != Kind::kForeign) return;
  const os::Lock closing(closing_mutex_);
  closed_ = true;
  try {
    if (declared_) closing_event_ = record(false);
  } catch (const std::exception&) {  // late_event() makes up for it
  }
}

void Stream::note_passed(uint64_t ticket) noexcept {
  if (ticket == Use::kOpen) return;
  uint64_t known = passed_.load(std::memory_order_relaxed);
  while (known < ticket && !passed_.compare_exchange_weak(known, ticket, std::memory_order_release)) {
  }
}

Ref<Event> Stream::record_timed_event() {
  refuse_if_recording("an event");
  const os::Lock lock(mutex_);
  follow_other_threads();
  return record(true);
}

void Stream::wait_for(Event& event) {
  refuse_if_recording("a wait for an event");
  if (kind_ == Kind::kImmediate) return event.wait();
  if (event.backend().device().is_cpu()) return;
  if (!backend_.is_peer(event.backend().device())) return event.wait();
  queue({}, [&](Fault*) { queue_wait(event); });
}

bool Stream::idle() {
  refuse_if_recording("a query of the stream");
  {
    const os::Lock lock(mutex_);
    follow_other_threads();
  }
  if (!query()) return false;
  after_wait();
  return true;
}

void Stream::synchronize() {
  refuse_if_recording("a wait for the stream");
  if (kind_ != Kind::kImmediate) {
    uint64_t ticket = 0;
    {
      const os::Lock lock(mutex_);
      follow_other_threads();
      ticket = submitted_;
    }
    backend_.counters().add(Counter::host_waits);
    block();
    note_passed(ticket);
  }
  after_wait();
}

void Stream::after_wait() {
  BorrowedBuffer::run_finished_releases();
  backend_.check_peers();
  backend_.alarm().report(alarms_seen_);
  FaultLog::report_after_wait(backend_, this);
}

void Stream::begin_recording() {
  if (this == &backend_.default_stream() || kind_ == Kind::kForeign || kind_ == Kind::kPerThread) {
    fail(Status::kState, "only a stream from devmat_stream_create() can record, not a default or wrapped one");
  }
  auto recording = std::make_unique<Recording>();
  const os::Lock lock(mutex_);
  if (recording_) fail(Status::kState, "the stream is recording already; call devmat_graph_end() first");
  recording_ = std::move(recording);
  is_recording_.store(true, std::memory_order_relaxed);
}

Ref<Graph> Stream::end_recording() {
  std::unique_ptr<Recording> recording;
  {
    const os::Lock lock(mutex_);
    if (!recording_) fail(Status::kState, "the stream is not recording; call devmat_graph_begin() first");
    recording = std::move(recording_);
    is_recording_.store(false, std::memory_order_relaxed);
  }
  if (kind_ != Kind::kImmediate) {
    // The commands run one after another, so they share their scratch.
    const std::vector<Command>& commands = recording->commands();
    size_t bytes = 0;
    for (const Command& command : commands) bytes = std::max(bytes, backend_.scratch_bytes(command));
    if (bytes > 0) recording->give_scratch(allocate_scratch(bytes), bytes);
    if (std::any_of(commands.begin(), commands.end(), can_fault)) recording->give_log(FaultLog::for_graph(backend_));
  }
  return compile(std::move(*recording));
}

bool Stream::try_record(std::span<const Command> commands, std::span<const Access> accesses) {
  if (!recording()) return false;
  const os::Lock lock(mutex_);
  if (recording_) recording_->add(commands, accesses);
  return recording_ != nullptr;
}

void Stream::note_result(Buffer& buffer) {
  const os::Lock lock(mutex_);
  if (recording_) recording_->note_result(buffer);
}

void Stream::refuse_if_recording(const char* what) const {
  if (recording()) {
    fail(Status::kState,
         "the stream is recording a graph, and cannot record {}; make this call before devmat_graph_begin() or after "
         "devmat_graph_end()",
         what);
  }
}

}  // namespace devmat
