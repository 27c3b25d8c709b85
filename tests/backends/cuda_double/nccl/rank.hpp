#pragma once

#include <nccl.h>

#include <map>
#include <set>

#include "core/memory.hpp"
#include "core/stream.hpp"

namespace cuda_double::nccl {

// A collective as one rank asked for it.
struct Call {
  static constexpr int kSum = -1;

  int root;
  ncclDataType_t type;
  size_t count;
  Range from;
  Range to;
  std::shared_ptr<Stream> stream;
};

// Bytes an element, or a violation for a type that the double cannot sum.
size_t size_of(ncclDataType_t type);

// One rank's communicator.
class Rank : public std::enable_shared_from_this<Rank> {
 public:
  Rank(Context& context, std::string id, int rank, int size);

  Context& context() const { return context_; }
  int size() const { return size_; }
  // Whether the thread that made it also made another rank of the same communicator.
  bool has_sibling() const;

  // These start a step, which ends after a few polls, and once the other ranks allow.
  void join();
  void start(const Call& call);
  void finalize();
  // What ncclCommGetAsyncError gives.
  ncclResult_t poll();

  void require_usable() const;
  void destroy();
  void abort();

  uint64_t grouping_thread = 0;  // whose open group has a call of this rank

 private:
  enum class State { kJoining, kReady, kLaunching, kFinalizing, kFinalized, kAborted };

  std::string key(const std::string& step, int rank) const;
  bool all_posted(const std::string& step) const;
  ncclResult_t injected_error() const;
  void begin(State state);
  void check_cards();
  void launch(const Call& call);
  bool all_arrived(uint64_t number);
  void complete(uint64_t number, const Call& call);
  void leave();

  Context& context_;
  const std::string id_;
  const int rank_;
  const int size_;
  const uint64_t thread_;
  State state_ = State::kJoining;
  ncclResult_t reported_ = ncclSuccess;
  int64_t polls_ = 0;
  std::vector<Call> unlaunched_;
  uint64_t launched_ = 0;
  std::map<uint64_t, Mark> arrivals_;
  Mark last_;
  bool driving_ = false;
};

}  // namespace cuda_double::nccl
