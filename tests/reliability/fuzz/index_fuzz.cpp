// The index of a sharded model, in a folder with two shards. A third file lies just outside, and must never be reached.
#include <filesystem>
#include <fstream>

#include "fuzz.hpp"

namespace devmat::fuzz {
namespace {

struct Folder {
  std::string root = std::filesystem::temp_directory_path() / "devmat-fuzz-XXXXXX";

  Folder() {
    require(mkdtemp(root.data()) != nullptr, "a folder can be made");
    std::filesystem::create_directories(root + "/model/sub");
    save_named(root + "/model/1", {{"a", ones({2})}, {"b", ones({})}});
    save_named(root + "/model/sub/2", {{"c", ones({1, 2})}});
    save_named(root + "/3", {{"a", ones({2})}, {"outside", ones({})}});
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(root, ignored);
  }
};

}  // namespace

void run(std::string_view input) {
  static const Folder folder;
  const std::string path = folder.root + "/model/index";
  std::ofstream(path, std::ios::binary) << '{' << input;
  try {
    require(!File(path).load_all(cpu()).contains("outside"), "no shard lies outside the folder");
  } catch (const Error& error) {
    require_refusal(error, {DEVMAT_ERROR_FORMAT, DEVMAT_ERROR_UNSUPPORTED, DEVMAT_ERROR_NOT_FOUND, DEVMAT_ERROR_IO});
  }
}

}  // namespace devmat::fuzz
