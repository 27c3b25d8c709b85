// A right program, which must get no report. It steers a thread-local variable to 16 bytes into a page, where the
// runtimes of GCC 12 take the bytes before it for its bounds. Any other test can meet that address by chance.
#include <dlfcn.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace {

constexpr uintptr_t kPage = 4096;
constexpr uintptr_t kOffset = 16;

uintptr_t address_of(const int* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

}  // namespace

int main() {
  void* module = dlopen(THREAD_LOCAL_MODULE, RTLD_NOW);
  if (module == nullptr) return 1;
  const auto thread_local_address = reinterpret_cast<int* (*)()>(dlsym(module, "thread_local_address"));

  // A sanitizer hands out fresh blocks of one size at even steps, so the last two foretell the next.
  std::vector<std::unique_ptr<int>> blocks;
  blocks.reserve(kPage);
  uintptr_t last = 0;
  while (blocks.size() < kPage) {
    const uintptr_t before = last;
    last = address_of(blocks.emplace_back(std::make_unique<int>(-1)).get());
    if (before != 0 && (2 * last - before) % kPage == kOffset) break;
  }
  return address_of(thread_local_address()) % kPage == kOffset ? 0 : 1;
}
