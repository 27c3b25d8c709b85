#include "core/streams/fault_log.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "core/streams/stream.hpp"

namespace devmat {

// The logs that are open, or hold a fault that a wait must report, oldest first.
struct FaultLog::Registry {
  // Streams that are never waited for must not pile up here. Read-backs still report what is dropped.
  static constexpr size_t kMostClosed = 64;

  struct Spare {
    Backend* backend;
    Fault* slots;
  };

  static constinit inline os::Lazy<Registry> instance;

  os::Mutex mutex;
  std::vector<Ref<FaultLog>> logs;
  std::vector<Spare> spares;
  size_t pages = 0;

  void sweep(const Backend& backend, bool ask_driver) {
    size_t closed = 0;
    for (size_t i = logs.size(); i-- > 0;) {
      FaultLog& log = *logs[i];
      if (&log.backend_ != &backend || !log.close_if_finished(ask_driver)) continue;
      if ((log.faulted() & ~log.passed_over_) != 0 && ++closed <= kMostClosed) continue;
      log.last_ = {};
      logs.erase(logs.begin() + static_cast<ptrdiff_t>(i));
    }
  }

  FaultLog& open(Backend& backend) {
    const auto find_spare = [&] {
      return std::find_if(spares.begin(), spares.end(), [&](const Spare& spare) { return spare.backend == &backend; });
    };
    if (find_spare() == spares.end()) sweep(backend, true);
    logs.reserve(logs.size() + 1);
    if (find_spare() == spares.end()) {
      spares.reserve(++pages);  // so that closing a clean log cannot fail
      spares.push_back({&backend, new (backend.allocate_mapped(kSlots * sizeof(Fault))) Fault[kSlots]{}});
    }
    const auto spare = find_spare();
    logs.push_back(Ref<FaultLog>::adopt(new FaultLog(backend, spare->slots)));
    spares.erase(spare);
    return *logs.back();
  }

  void pass_over(const Backend& backend, const Stream* stream) {
    for (const Ref<FaultLog>& log : logs) {
      if (log->reports_to(backend, stream)) log->passed_over_ = log->faulted();
    }
  }
};

FaultLog::Claim::Claim(Stream& stream, FaultLog* graph_log) : log_(graph_log) {
  Registry& registry = Registry::instance.get();
  const os::Lock lock(registry.mutex);
  if (!log_) {
    const auto found = std::find_if(registry.logs.begin(), registry.logs.end(), [&](const Ref<FaultLog>& log) {
      return log->last_.stream.get() == &stream && !log->of_graph_ && !log->closed_ && log->used_ < kSlots;
    });
    log_ = found != registry.logs.end() ? *found : Ref(&registry.open(stream.backend()));
    index_ = log_->used_++;
  }
  log_->passed_over_ &= ~(uint64_t{1} << index_);
  log_->last_ = {Ref(&stream), Use::kOpen, Mode::kWrite, {}};
  ++log_->claims_;
}

FaultLog::Claim::~Claim() {
  const os::Lock lock(Registry::instance.peek()->mutex);
  --log_->claims_;
}

void FaultLog::Claim::queued(uint64_t ticket, const Ref<Event>& event) noexcept {
  const os::Lock lock(Registry::instance.peek()->mutex);
  log_->last_.ticket = ticket;
  log_->last_.event = event;
}

std::shared_ptr<FaultLog> FaultLog::for_graph(Backend& backend) {
  Registry& registry = Registry::instance.get();
  FaultLog* log = nullptr;
  {
    const os::Lock lock(registry.mutex);
    log = &registry.open(backend);  // the registry keeps it while the graph is alive
    log->used_ = 1;
    log->of_graph_ = log->graph_alive_ = true;
  }
  return {log, [&registry](FaultLog* ended) {
            const os::Lock lock(registry.mutex);
            ended->graph_alive_ = false;
          }};
}

uint64_t FaultLog::faulted() const noexcept {
  uint64_t bits = 0;
  const volatile Fault* slots = slots_;
  for (int i = 0; slots != nullptr && i < used_; ++i) bits |= uint64_t{slots[i].kind != Fault::kNone} << i;
  return bits;
}

// Clears them all.
Fault FaultLog::take_first(uint64_t slots) noexcept {
  std::atomic_thread_fence(std::memory_order_acquire);  // the kernel wrote the kind last
  const Fault first = slots_[std::countr_zero(slots)];
  for (; slots != 0; slots &= slots - 1) slots_[std::countr_zero(slots)].kind = Fault::kNone;
  if (closed_ && faulted() == 0) clean_.store(true, std::memory_order_release);
  return first;
}

bool FaultLog::close_if_finished(bool ask_driver) {
  if (closed_) return true;
  if (claims_ > 0) return false;
  if (last_.stream && !last_.known_done() && !(ask_driver && !graph_alive_ && last_.poll())) return false;
  const bool has_faults = faulted() != 0;
  if (graph_alive_) {
    if (!has_faults) last_ = {};
    return false;
  }
  if (has_faults) {
    kept_ = std::make_unique<std::array<Fault, kSlots>>();
    std::copy_n(slots_, used_, kept_->begin());
  }
  Registry::instance.peek()->spares.push_back({&backend_, slots_});
  std::fill_n(slots_, used_, Fault{});
  slots_ = has_faults ? kept_->data() : nullptr;
  closed_ = true;
  clean_.store(!has_faults, std::memory_order_release);
  return true;
}

void FaultLog::report_after_wait(Backend& backend, const Stream* stream) {
  Registry* registry = Registry::instance.peek();
  if (registry == nullptr || backend.device().is_cpu()) return;
  const os::Lock lock(registry->mutex);
  std::optional<Fault> first;
  for (const Ref<FaultLog>& log : registry->logs) {
    const uint64_t fresh = log->reports_to(backend, stream) ? log->faulted() & ~log->passed_over_ : 0;
    if (fresh == 0) continue;
    first = log->take_first(fresh & -fresh);
    registry->pass_over(backend, log->last_.stream.get());
    break;
  }
  if (first) report(*first);
  registry->sweep(backend, stream == nullptr);
}

void FaultLog::report_any_of(const FaultSet& dependencies) {
  if (dependencies.entries().empty()) return;
  Registry& registry = *Registry::instance.peek();
  const os::Lock lock(registry.mutex);
  std::optional<Fault> first;
  for (const auto& [log, slots] : dependencies.entries()) {
    const uint64_t faulted = log->faulted() & slots;
    if (faulted == 0) continue;
    const Fault fault = log->take_first(faulted);
    if (!first) first = fault;
    if (log->last_.stream) registry.pass_over(log->backend_, log->last_.stream.get());
  }
  if (first) report(*first);
}

}  // namespace devmat
