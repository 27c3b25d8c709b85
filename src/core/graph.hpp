#pragma once

#include <unordered_map>
#include <vector>

#include "core/buffer.hpp"
#include "core/command.hpp"

namespace devmat {

// Checked commands, with the buffers that they touch kept alive.
class Recording {
 public:
  // Adds all or nothing.
  void add(std::span<const Command> commands, std::span<const Access> accesses);

  const std::vector<Command>& commands() const noexcept { return commands_; }
  // One for each buffer: a write if any command writes it.
  const std::vector<Access>& accesses() const noexcept { return accesses_; }
  const std::vector<Transfer>& transfers() const noexcept { return transfers_; }

 private:
  struct Held {
    Ref<Buffer> buffer;
    size_t access;
  };

  std::vector<Command> commands_;
  std::vector<Transfer> transfers_;
  std::vector<Access> accesses_;
  std::unordered_map<const Buffer*, Held> held_;
};

// A recording that a back end has made ready to replay.
class Graph : public RefCounted {
 public:
  Backend& backend() const noexcept { return backend_; }
  const Recording& recording() const noexcept { return recording_; }

  // Queues the commands on a stream of the same device. Stream::replay() has ordered them.
  virtual void launch(Stream& stream) = 0;

 protected:
  Graph(Backend& backend, Recording recording) noexcept : backend_(backend), recording_(std::move(recording)) {}

 private:
  Backend& backend_;
  Recording recording_;
};

}  // namespace devmat
