#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "core/commands/command.hpp"
#include "core/memory/buffer.hpp"
#include "core/streams/fault_log.hpp"

namespace devmat {

// Checked commands, with the buffers that they touch kept alive.
class Recording {
 public:
  // Adds all or nothing.
  void add(std::span<const Command> commands, std::span<const Access> accesses);
  void give_scratch(const Ref<Buffer>& scratch, size_t bytes);
  void give_log(std::shared_ptr<FaultLog> log) noexcept { fault_log_ = std::move(log); }

  // A new buffer. Once a write to it is recorded, nothing else may read it until a replay.
  void note_result(Buffer& buffer) { results_.try_emplace(&buffer, buffer); }
  void end() noexcept { results_.clear(); }

  // The same for every command and every replay.
  Resources resources() const noexcept { return {scratch_, fault_log_ ? fault_log_->graph_slot() : nullptr}; }
  FaultLog* fault_log() const noexcept { return fault_log_.get(); }
  const std::vector<Command>& commands() const noexcept { return commands_; }
  // One for each buffer: a write if any command writes it.
  const std::vector<Access>& accesses() const noexcept { return accesses_; }
  const std::vector<Transfer>& transfers() const noexcept { return transfers_; }

 private:
  struct Held {
    Ref<Buffer> buffer;
    size_t access;
  };
  struct Result {
    explicit Result(Buffer& made) noexcept : buffer(&made) {}
    ~Result() {
      // Pinned memory is older than the recording, and still has what it held then.
      if (buffer->awaits_replay())
        buffer->set_values(buffer->pinned() ? Buffer::Values::kPresent : Buffer::Values::kRecorded);
    }
    Result(const Result&) = delete;
    Result& operator=(const Result&) = delete;

    Ref<Buffer> buffer;
  };

  std::vector<Command> commands_;
  std::vector<Transfer> transfers_;
  std::vector<Access> accesses_;
  std::unordered_map<const Buffer*, Held> held_;
  std::unordered_map<const Buffer*, Result> results_;
  std::span<std::byte> scratch_;
  std::shared_ptr<FaultLog> fault_log_;
};

// A recording that a back end has made ready to replay.
class Graph : public RefCounted {
 public:
  Backend& backend() const noexcept { return backend_; }
  const Recording& recording() const noexcept { return recording_; }

  // Queues the commands on a stream of the same device. Stream::replay() has ordered them.
  virtual void launch(Stream& stream) = 0;

 protected:
  Graph(Backend& backend, Recording recording) noexcept : backend_(backend), recording_(std::move(recording)) {
    recording_.end();
  }

 private:
  Backend& backend_;
  Recording recording_;
};

}  // namespace devmat
