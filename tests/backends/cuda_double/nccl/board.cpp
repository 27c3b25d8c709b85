#include "nccl/board.hpp"

#include <cuda.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>

#include "core/call.hpp"

namespace cuda_double::nccl {
namespace {

std::map<std::string, std::string>& memory() {
  static auto* const messages = new std::map<std::string, std::string>();
  return *messages;
}

const std::string& folder() { return setting("NCCL_FOLDER", ""); }
std::string path(const std::string& key) { return folder() + "/" + key; }

}  // namespace

void post(const std::string& key, const std::string& message) {
  if (folder().empty()) {
    memory()[key] = message;
    return;
  }
  const std::string draft = path(key) + ".draft";  // a reader never sees half of it
  const bool written = (std::ofstream(draft, std::ios::binary) << message).flush().good();
  require(written && rename(draft.c_str(), path(key).c_str()) == 0, CUDA_ERROR_UNKNOWN, "cannot write in NCCL_FOLDER");
}

bool is_posted(const std::string& key) {
  return folder().empty() ? memory().contains(key) : access(path(key).c_str(), F_OK) == 0;
}

std::string read_post(const std::string& key) {
  if (folder().empty()) return memory().at(key);
  std::ostringstream message;
  message << std::ifstream(path(key), std::ios::binary).rdbuf();
  return message.str();
}

void remove_post(const std::string& key) {
  if (memory().erase(key) == 0 && !folder().empty()) unlink(path(key).c_str());
}

void forget_posts(const std::string& id) {
  std::erase_if(memory(), [&](const auto& entry) { return entry.first.starts_with(id + "."); });
}

}  // namespace cuda_double::nccl
