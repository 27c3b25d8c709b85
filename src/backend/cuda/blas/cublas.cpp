#include "backend/cuda/blas/cublas.hpp"

#include <memory>

#include "backend/cuda/card.hpp"
#include "backend/cuda/driver/results.hpp"
#include "core/error.hpp"
#include "os/environment.hpp"
#include "os/gpu_libraries.hpp"
#include "os/library.hpp"

namespace devmat::cuda {
namespace {

// Windows does not look for a symbol in a library's dependencies, so cuBLASLt is asked by name.
bool bind(Cublas& api, const os::Library& library, int major) {
  const os::Library partner = os::Library::loaded(os::cublas_lt_file(major)).value_or(library);
  bool complete = true;
#define DEVMAT_X(name) complete &= library.find(#name, api.name) || partner.find(#name, api.name);
  DEVMAT_CUBLAS_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X
  if (!complete) return false;
  int parts[3] = {};
  api.cublasGetProperty(MAJOR_VERSION, &parts[0]);
  api.cublasGetProperty(MINOR_VERSION, &parts[1]);
  api.cublasGetProperty(PATCH_LEVEL, &parts[2]);
  api.version = format("cuBLAS {}.{}.{}", parts[0], parts[1], parts[2]);
  api.path = library.path();
  return true;
}

// Returns what was tried if nothing loads.
std::string load(Cublas& api, int newest, const std::string& only_folder) {
  // A copy that the process has already saves hundreds of megabytes.
  for (int major = newest; major >= 12 && only_folder.empty(); --major) {
    if (const auto library = os::Library::loaded(os::cublas_file(major)); library && bind(api, *library, major))
      return "";
  }
  std::string tried;
  for (int major = newest; major >= 12; --major) {
    tried += format("{}{} in", tried.empty() ? "" : "; ", os::cublas_file(major));
    for (const std::string& folder : only_folder.empty() ? os::cuda_library_folders(major == 12 ? "cublas" : "cu13")
                                                         : std::vector{only_folder + "/"}) {
      tried += folder.empty() ? " the loader's path" : " " + folder;
      // Its partner first, from the same folder, so that the loader cannot pair two releases.
      std::string error;
      if (!os::Library::open(folder + os::cublas_lt_file(major), error)) continue;
      const auto library = os::Library::open(folder + os::cublas_file(major), error);
      if (library && bind(api, *library, major)) return "";
    }
  }
  return tried;
}

Cublas* find_cublas(int newest) {
  auto api = std::make_unique<Cublas>();
  for (const char* name :
       {"NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION", "CUBLAS_EMULATE_DOUBLE_PRECISION"}) {
    const std::string value = os::setting(name);
    api->overrides_precision |= !value.empty() && value != "0";
  }
  const std::string setting = os::setting("DEVMAT_CUBLAS");
  if (os::is_off(setting)) {
    api->problem = "products use the slower built-in kernel, because DEVMAT_CUBLAS is off.";
  } else if (const std::string tried = load(*api, newest, setting); !tried.empty()) {
    api->problem = format(
        "products use the slower built-in kernel, because cuBLAS was not found (tried {}). For full speed, install the "
        "CUDA toolkit or run `pip install {}`; DEVMAT_CUBLAS can name its folder.",
        tried, newest == 12 ? "nvidia-cublas-cu12" : "nvidia-cublas");
  }
  return api.release();
}

}  // namespace

const Cublas& cublas_for(int architecture) {
  static constinit os::Lazy<Cublas> up_to_12;
  static constinit os::Lazy<Cublas> up_to_13;
  const bool takes_13 = driver().version >= 13000 && architecture >= 75;
  return (takes_13 ? up_to_13 : up_to_12).get([&] { return find_cublas(takes_13 ? 13 : 12); });
}

cublasHandle_t create_handle(const Cublas& api, Card& card) {
  cublasHandle_t handle = nullptr;
  if (api.cublasCreate_v2(&handle) == CUBLAS_STATUS_SUCCESS) return handle;
  card.context().look_for_permanent_fault();
  card.allocator().empty_cache();  // short of memory, it may say "not initialized" too
  DEVMAT_CUBLAS(api, card.context(), cublasCreate_v2, &handle);
  return handle;
}

void check_cublas(Context& context, cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  context.look_for_permanent_fault();
  if (status == CUBLAS_STATUS_ALLOC_FAILED) context.check(CUDA_ERROR_OUT_OF_MEMORY, call);
  fail(
      Status::kDevice,
      "{} on {} gave cuBLAS status {}; if it fails again, check that cuBLAS suits the driver, or set DEVMAT_CUBLAS=off",
      call, context.device(), static_cast<int>(status));
}

bool was_queued(Context& context, cublasStatus_t status, const char* call) {
  if (is_unsupported(status)) return false;
  check_cublas(context, status, call);
  return true;
}

}  // namespace devmat::cuda
