#pragma once

#include <string>

// Where ranks leave messages for each other: files in DEVMAT_DOUBLE_NCCL_FOLDER, which processes can share, or else
// this process's memory. A key starts with the communicator's id.
namespace cuda_double::nccl {

void post(const std::string& key, const std::string& message);
bool is_posted(const std::string& key);
std::string read_post(const std::string& key);
void remove_post(const std::string& key);

// Frees the messages in memory. Files stay for slower processes, and go with the test's folder.
void forget_posts(const std::string& id);

}  // namespace cuda_double::nccl
