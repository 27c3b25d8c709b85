#include "core/memory/buffer.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "core/streams/fault_log.hpp"
#include "core/streams/stream.hpp"
#include "os/mutex.hpp"

namespace devmat {
namespace {

// Buffers share a few locks, which are taken in index order: a graph's thousands of buffers then need no sorting.
constexpr size_t kStripes = 53;
constinit os::Mutex stripes[kStripes];

// Past this many readers, ask the driver which have finished, so that short-lived streams do not pile up.
constexpr size_t kManyUses = 8;

bool conflicts(const Use& use, Mode mode) { return mode == Mode::kWrite || use.mode == Mode::kWrite; }

Use* find_reader(Uses& uses, const Stream& stream) {
  const auto found = std::find_if(
      uses.begin(), uses.end(), [&](const Use& use) { return use.mode == Mode::kRead && use.stream.get() == &stream; });
  return found == uses.end() ? nullptr : &*found;
}

}  // namespace

bool Use::known_done() const noexcept {
  return device_wait != 0 ? stream->backend().has_waited(device_wait) : stream->has_passed(ticket);
}

Event& Use::end() {
  if (event) return *event;
  if (device_wait != 0 && !known_done()) stream->backend().wait_for_all();
  event = (device_wait != 0 ? stream->backend().default_stream() : *stream).late_event();
  return *event;
}

bool Use::poll() noexcept {
  try {
    if (known_done()) return true;
    if (device_wait != 0 || !end().done()) return false;
    stream->note_passed(ticket);
    return true;
  } catch (const Error& error) {
    return error.status() == Status::kDeviceLost;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

Buffer::Buffer(Device device, void* data, Device owner) noexcept
    : device_(device), owner_(owner), data_(static_cast<std::byte*>(data)) {}

Buffer::~Buffer() = default;

void Buffer::admit(Mode mode) {
  if (mode == Mode::kWrite && values() == Values::kRecorded) set_values(Values::kPresent);
  if (mode == Mode::kWrite || !awaits_replay()) return;
  fail(Status::kState,
       "the tensor has no values yet, since the call that gives them was only recorded; replay the graph first, or "
       "record this call on the same stream");
}

void Buffer::wait_for_host(Mode mode) {
  admit(mode);
  if (!tracked()) return;
  Uses pending;
  FaultSet faults;
  {
    const Access access{this, mode};
    const BufferLock lock({&access, 1});
    for (Use& use : uses_) {
      if (!conflicts(use, mode) || use.known_done()) continue;
      use.end();
      pending.push_back(use);
    }
    faults.add(faults_);
  }
  for (const Use& use : pending) {
    use.event->wait();
    use.stream->note_passed(use.ticket);
  }
  FaultLog::report_any_of(faults);
}

BufferLock::BufferLock(std::span<const Access> accesses) noexcept : accesses_(accesses) {
  for (const Access& access : accesses) {
    stripes_ |= uint64_t{1} << (reinterpret_cast<uintptr_t>(access.buffer) / alignof(std::max_align_t) % kStripes);
  }
  for (uint64_t rest = stripes_; rest != 0; rest &= rest - 1) stripes[std::countr_zero(rest)].lock();
}

BufferLock::~BufferLock() {
  for (uint64_t rest = stripes_; rest != 0; rest &= rest - 1) stripes[std::countr_zero(rest)].unlock();
}

void BufferLock::order(Stream& stream) {
  for (const auto& [buffer, mode] : accesses_) {
    buffer->admit(mode);
    Uses& uses = buffer->uses_;
    // A stream that has read the buffer has waited for its writer.
    if (mode == Mode::kRead && find_reader(uses, stream) != nullptr) continue;
    const bool many = uses.size() >= kManyUses;
    std::erase_if(uses, [&](Use& use) { return many ? use.poll() : use.known_done(); });
    const Event* last = nullptr;
    for (Use& use : uses) {
      if (stream.follows(use) || !conflicts(use, mode) || &use.end() == last) continue;
      stream.queue_wait(*use.event);
      last = use.event.get();
    }
    uses.reserve(uses.size() + 1);  // so that note() cannot fail
  }
}

void BufferLock::pass_on_faults(const FaultSet::Entry* own) {
  FaultSet faults;
  for (const Access& access : accesses_) {
    // A write may be of part of the buffer, or read it first.
    if (!access.buffer->faults_.entries().empty()) faults.add(access.buffer->faults_);
  }
  if (own != nullptr) faults.add(*own);
  if (faults.entries().empty()) return;
  for (const auto& [buffer, mode] : accesses_) {
    if (mode == Mode::kWrite) buffer->faults_.add(faults);
  }
}

void BufferLock::note(Stream& stream, uint64_t ticket, const Ref<Event>& event) noexcept {
  for (const auto& [buffer, mode] : accesses_) {
    if (mode != Mode::kRead) continue;
    Use use{Ref(&stream), ticket, mode, event};
    if (Use* earlier = find_reader(buffer->uses_, stream)) {
      *earlier = std::move(use);
    } else {
      buffer->uses_.push_back(std::move(use));
    }
  }
  for (const auto& [buffer, mode] : accesses_) {
    if (mode != Mode::kWrite) continue;
    buffer->uses_.clear();  // the writer has waited for them all
    buffer->uses_.push_back({Ref(&stream), ticket, mode, event});
  }
}

void BufferLock::note_unseen(Stream& stream) {
  for (auto [buffer, mode] : accesses_) {
    Uses& uses = buffer->uses_;
    uses.reserve(uses.size() + 1);
    // One wait covers all such work on a device, so one entry stands for it.
    const auto merges = [&](const Use& use) { return use.device_wait != 0 && use.stream->device() == stream.device(); };
    for (const Use& use : uses) {
      if (merges(use) && use.mode == Mode::kWrite && !use.known_done()) mode = Mode::kWrite;
    }
    std::erase_if(uses, merges);
    if (mode == Mode::kWrite) {
      for (Use& use : uses) use.mode = Mode::kWrite;  // no earlier reader has waited for this writer
    }
    uses.push_back({Ref(&stream), Use::kOpen, mode, {}, stream.backend().next_wait()});
  }
}

}  // namespace devmat
