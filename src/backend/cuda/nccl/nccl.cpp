#include "backend/cuda/nccl/nccl.hpp"

#include <cstring>

#include "backend/cuda/nccl/collective.hpp"
#include "core/error.hpp"
#include "os/environment.hpp"
#include "os/gpu_libraries.hpp"
#include "os/library.hpp"

namespace devmat::cuda::nccl {
namespace {

class Nccl final : public CollectiveLibrary {
 public:
  Nccl() {
    const std::string setting = os::setting("DEVMAT_NCCL");
    if (os::is_off(setting)) {
      diagnosis_ = "Collectives use slower copies, because DEVMAT_NCCL is off.";
      return;
    }
    const std::string file = os::nccl_file();
    if (setting.empty() && bind(os::Library::loaded(file))) return;
    std::string tried;
    for (const std::string& folder : setting.empty() ? os::cuda_library_folders("nccl") : std::vector{setting + "/"}) {
      std::string error;
      if (bind(os::Library::open(folder + file, error))) return;
      tried += folder.empty() ? " the loader's path" : " " + folder;
    }
    diagnosis_ = format(
        "Collectives use slower copies, because NCCL 2.14 or later was not found (tried {} in{}). For full speed, run "
        "`pip install nvidia-nccl-cu{}`; DEVMAT_NCCL can name its folder.",
        file, tried, driver().version / 1000);
  }

  const std::string& diagnosis() const noexcept { return diagnosis_; }
  int32_t version() const noexcept override { return version_; }
  size_t address_size() const noexcept override { return sizeof(UniqueId); }

  std::vector<std::byte> new_address() override {
    UniqueId id{};
    check(api_, api_.ncclGetUniqueId(&id), "ncclGetUniqueId");
    const auto bytes = std::as_bytes(std::span(id.bytes));
    return {bytes.begin(), bytes.end()};
  }

  std::unique_ptr<Collective> connect(std::span<Backend* const> cards, Ranks ranks, std::span<const std::byte> address,
                                      double timeout) override {
    UniqueId id{};
    memcpy(&id, address.data(), sizeof(id));
    return make_collective(api_, cards, ranks, id, timeout);
  }

 private:
  bool bind(const std::optional<os::Library>& library) {
    bool complete = library.has_value();
#define DEVMAT_X(name, ...) complete = complete && library->find(#name, api_.name);
    DEVMAT_NCCL_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X
    int found = 0;
    if (!complete || api_.ncclGetVersion(&found) != ncclSuccess || found < kOldestVersion) return false;
    version_ = found;
    diagnosis_ = format("Collectives run on NCCL {}.{}.{} ({}).", found / 10000, found / 100 % 100, found % 100,
                        library->path());
    return true;
  }

  Api api_;
  int32_t version_ = 0;
  std::string diagnosis_;
};

constinit os::Lazy<Nccl> instance;

}  // namespace

CollectiveLibrary* library() { return instance.get().version() > 0 ? &instance.get() : nullptr; }

const std::string& diagnosis() { return instance.get().diagnosis(); }

}  // namespace devmat::cuda::nccl
