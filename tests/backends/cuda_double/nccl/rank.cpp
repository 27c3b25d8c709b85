// A collective is two pieces of work on each rank's stream. The first posts the rank's data; the second is held until
// every rank has posted, and writes the result.
#include "nccl/rank.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/capture.hpp"
#include "nccl/board.hpp"

namespace cuda_double::nccl {
namespace {

std::set<Rank*>& local_ranks() {
  static auto* const ranks = new std::set<Rank*>();
  return *ranks;
}

template <class Visit>
auto visit_type(ncclDataType_t type, Visit&& visit) {
  switch (type) {
    case ncclUint8: return visit(uint8_t{});
    case ncclInt32: return visit(uint32_t{});
    case ncclInt64: return visit(uint64_t{});
    case ncclFloat32: return visit(float{});
    case ncclFloat64: return visit(double{});
    default: violation(ncclInvalidArgument, text("the double has no NCCL type %d", type));
  }
}

void add(std::byte* sum, const char* part, const Call& call) {
  visit_type(call.type, [&](auto a) {
    for (size_t at = 0; at < call.count * sizeof(a); at += sizeof(a)) {
      auto b = a;
      memcpy(&a, sum + at, sizeof(a));
      memcpy(&b, part + at, sizeof(a));
      a = static_cast<decltype(a)>(a + b);
      memcpy(sum + at, &a, sizeof(a));
    }
  });
}

std::string heading(const Call& call) {
  return text("root %d, type %d, count %zu\n", call.root, call.type, call.count);
}

}  // namespace

size_t size_of(ncclDataType_t type) {
  return visit_type(type, [](auto zero) { return sizeof(zero); });
}

Rank::Rank(Context& context, std::string id, int rank, int size)
    : context_(context), id_(std::move(id)), rank_(rank), size_(size), thread_(this_thread()) {
  local_ranks().insert(this);
}

bool Rank::has_sibling() const {
  return std::any_of(local_ranks().begin(), local_ranks().end(), [&](const Rank* other) {
    return other != this && other->id_ == id_ && other->thread_ == thread_;
  });
}

std::string Rank::key(const std::string& step, int rank) const { return id_ + "." + step + "." + std::to_string(rank); }

bool Rank::all_posted(const std::string& step) const {
  for (int rank = 0; rank < size_; ++rank) {
    if (!is_posted(key(step, rank))) return false;
  }
  return true;
}

ncclResult_t Rank::injected_error() const {
  return static_cast<ncclResult_t>(number_setting("NCCL_ASYNC_ERROR", 0, context_.card.number));
}

void Rank::begin(State state) {
  state_ = state;
  polls_ = 0;
}

void Rank::join() {
  require(!is_posted(key("join", rank_)), ncclInvalidUsage, "two communicators have one rank and id");
  post(key("join", rank_), text("%d ranks, %s", size_, context_.card.uuid_text().c_str()));
}

void Rank::check_cards() {
  std::set<std::string> cards;
  for (int rank = 0; rank < size_; ++rank) {
    const std::string card = read_post(key("join", rank));
    require(card.starts_with(text("%d ranks", size_)), ncclInvalidUsage, "ranks disagree on how many there are");
    require(cards.insert(card).second, ncclInvalidUsage, "two ranks are on one device");
  }
}

void Rank::require_usable() const {
  require(reported_ == ncclSuccess, ncclInvalidUsage, "the communicator has reported an error, and must be aborted");
  require(state_ == State::kReady, ncclInvalidUsage, "the communicator is in progress or finalized");
  require(grouping_thread == 0 || grouping_thread == this_thread(), ncclInvalidUsage,
          "two threads use one communicator at once");
}

void Rank::start(const Call& call) {
  unlaunched_.push_back(call);
  begin(State::kLaunching);
}

void Rank::finalize() { begin(State::kFinalizing); }

ncclResult_t Rank::poll() {
  if (reported_ == ncclSuccess) reported_ = injected_error();
  if (reported_ != ncclSuccess) return reported_;
  if (state_ == State::kReady || state_ == State::kFinalized) return ncclSuccess;
  if (grouping_thread != 0 || polls_++ < number_setting("POLLS", 3)) return ncclInProgress;
  if (state_ == State::kFinalizing) {
    if (!try_run_until(last_)) return ncclInProgress;
    if (!is_posted(key("finalize", rank_))) post(key("finalize", rank_), "done");
    if (!all_posted("finalize")) return ncclInProgress;
    state_ = State::kFinalized;
    return ncclSuccess;
  }
  if (state_ == State::kJoining) {
    if (!all_posted("join")) return ncclInProgress;
    check_cards();
  }
  for (const Call& call : std::exchange(unlaunched_, {})) launch(call);
  state_ = State::kReady;
  return ncclSuccess;
}

void Rank::launch(const Call& call) {
  const uint64_t number = launched_++;
  const auto arrive = [self = shared_from_this(), number, call] {
    if (self->state_ == State::kAborted) return;
    const bool sends = call.root == Call::kSum || call.root == self->rank_;
    const std::string data =
        sends ? std::string(reinterpret_cast<const char*>(call.from.bytes()), call.count * size_of(call.type)) : "";
    post(self->key(std::to_string(number), self->rank_), heading(call) + data);
  };
  enqueue(*call.stream, {.run = arrive}, last_);  // NCCL runs a communicator's collectives in order
  arrivals_[number] = call.stream->end();
  enqueue(*call.stream, {.run = [self = shared_from_this(), number, call] { self->complete(number, call); },
                         .ready = [self = shared_from_this(), number] { return self->all_arrived(number); }});
  last_ = call.stream->end();
}

// The other cards of this process would be running too, so a wait for one rank moves them on.
bool Rank::all_arrived(uint64_t number) {
  if (state_ == State::kAborted) return true;
  if (!std::exchange(driving_, true)) {
    for (Rank* other : local_ranks()) {
      const auto arrival = other->arrivals_.find(number);
      if (other->id_ == id_ && arrival != other->arrivals_.end()) try_run_until(Mark(arrival->second));
    }
    driving_ = false;
  }
  return injected_error() == ncclSuccess && all_posted(std::to_string(number));
}

void Rank::complete(uint64_t number, const Call& call) {
  arrivals_.erase(number);
  std::byte* result = call.to.bytes();
  const size_t bytes = call.count * size_of(call.type);
  memset(result, 0xff, bytes);
  if (state_ == State::kAborted) return;
  const std::string own = heading(call);
  for (int rank = size_ - 1; rank >= 0; --rank) {  // not the order that a test's reference would add in
    const std::string message = read_post(key(std::to_string(number), rank));
    require(message.starts_with(own), CUDA_ERROR_UNKNOWN, "ranks have made different collectives");
    const char* data = message.data() + own.size();
    if (rank == (call.root == Call::kSum ? size_ - 1 : call.root)) {
      memcpy(result, data, bytes);
    } else if (call.root == Call::kSum) {
      add(result, data, call);
    }
  }
  // Every rank has arrived here, so none still needs the message before.
  if (number > 0) remove_post(key(std::to_string(number - 1), rank_));
}

void Rank::destroy() {
  require(state_ == State::kFinalized, ncclInvalidUsage,
          "destroying a communicator that is not finalized would block on the other ranks");
  leave();
}

void Rank::abort() {
  require(grouping_thread == 0, ncclInvalidUsage, "the communicator is aborted while a thread is calling it");
  state_ = State::kAborted;
  leave();
}

void Rank::leave() {
  local_ranks().erase(this);
  arrivals_.clear();
  last_ = {};
  const auto same_id = [&](const Rank* other) { return other->id_ == id_; };
  if (std::none_of(local_ranks().begin(), local_ranks().end(), same_id)) forget_posts(id_);
}

}  // namespace cuda_double::nccl
