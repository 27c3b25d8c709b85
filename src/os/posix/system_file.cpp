#include "os/posix/system_file.hpp"

#include <cstdio>
#include <memory>

namespace devmat::os {

std::string read_system_file(const std::string& path) {
  const auto close = [](FILE* file) { std::fclose(file); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "re"), close);
  std::string text;
  if (file == nullptr) return text;
  char block[4096];
  while (const size_t length = std::fread(block, 1, sizeof(block), file.get())) text.append(block, length);
  return text;
}

}  // namespace devmat::os
