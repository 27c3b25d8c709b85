// Modules and launches. The image is only checked: what runs is the same source, compiled for the host.
#include <cstring>

#include "core/capture.hpp"
#include "core/memory.hpp"
#include "driver/driver.hpp"
#include "driver/threads/threads.hpp"

using namespace cuda_double;

namespace {

struct Module {
  Context& context;
  std::map<const Kernel*, CUfunction> functions{};
};

struct Function {
  Context& context;
  const Kernel& kernel;
};

auto& modules() {
  static auto* const handles = new Handles<CUmodule, Module, CUDA_ERROR_INVALID_HANDLE>("module");
  return *handles;
}

auto& functions() {
  static auto* const handles = new Handles<CUfunction, Function, CUDA_ERROR_INVALID_HANDLE>("function");
  return *handles;
}

struct FatbinHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_size;
  uint64_t size;
};

struct FatbinEntry {
  uint16_t kind;  // 1 for PTX, 2 for machine code
  uint16_t version;
  uint32_t header_size;
  uint64_t size;
  uint64_t unused;
  uint16_t code_minor;
  uint16_t code_major;
  int32_t architecture;
};

// Whether the fatbin has code that this card and driver can run.
CUresult check_image(const std::byte* image, Card card) {
  FatbinHeader header;
  memcpy(&header, image, sizeof(header));
  if (header.magic != 0xBA55ED50 || address_of(image) % 8 != 0) return CUDA_ERROR_INVALID_IMAGE;
  CUresult result = CUDA_ERROR_NO_BINARY_FOR_GPU;
  for (uint64_t offset = 0; offset < header.size;) {
    FatbinEntry entry;
    memcpy(&entry, image + header.header_size + offset, sizeof(entry));
    offset += entry.header_size + entry.size;
    if (entry.architecture > card.capability()) continue;
    if (entry.kind == 2 && entry.architecture / 10 == card.capability() / 10) return CUDA_SUCCESS;
    if (entry.kind != 1) continue;
    // PTX 8.x came with CUDA 12.x, and 9.x with 13.x.
    if ((entry.code_major + 4) * 1000 + entry.code_minor * 10 <= driver_version()) return CUDA_SUCCESS;
    result = CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  }
  return result;
}

void check_shape(const Kernel& kernel, Dim3 grid, Dim3 block) {
  require_value(grid.x >= 1 && grid.x <= INT32_MAX && grid.y >= 1 && grid.y <= 65535 && grid.z >= 1 && grid.z <= 65535,
                "the grid is empty or too large");
  const uint64_t threads = uint64_t{block.x} * block.y * block.z;
  require_value(threads >= 1 && threads <= kMaxBlockThreads && threads <= kernel.max_threads && block.z <= 64,
                "the block is empty, or too large for the kernel");
}

// The argument has no type information, so every word that points into memory that the context may touch is taken
// for a pointer and translated. Any other device address stays as it is, and faults if the kernel uses it.
void launch(const Function& function, Dim3 grid, Dim3 block, const std::vector<uint64_t>& argument) {
  alignas(64) uint64_t words[kMaxArgumentBytes / 8];
  for (size_t i = 0; i < argument.size(); ++i) {
    const std::shared_ptr<Allocation> allocation = find_allocation(argument[i]);
    const bool usable = allocation && allocation->reachable_from(function.context);
    words[i] = usable ? address_of(Range{allocation, argument[i]}.bytes()) : argument[i];
  }
  if (const char* problem = run_grid(function.kernel, grid, block, words)) {
    violation(CUDA_ERROR_LAUNCH_FAILED, text("kernel %s: %s", function.kernel.name, problem));
  }
}

}  // namespace

void cuda_double::destroy_modules(const Context& context) {
  modules().remove_if([&](const Module& module) { return &module.context == &context; });
  functions().remove_if([&](const Function& function) { return &function.context == &context; });
}

CUresult cuModuleLoadData(CUmodule* handle, const void* image) {
  return call(__func__, [&] {
    Context& context = healthy_context();
    check_unsafe_call();
    if (const int64_t code = number_setting("MODULE_ERROR", 0, context.card.number)) return static_cast<CUresult>(code);
    const CUresult result = check_image(static_cast<const std::byte*>(image), context.card);
    if (result == CUDA_SUCCESS) *handle = modules().add(std::make_shared<Module>(Module{context}));
    return result;
  });
}

CUresult cuModuleGetFunction(CUfunction* handle, CUmodule module_handle, const char* name) {
  return call(__func__, [&] {
    Module& module = *modules().at(module_handle);
    require(&module.context == &healthy_context(), CUDA_ERROR_INVALID_HANDLE, "the module is of another context");
    const Kernel* kernel = Kernel::first;
    while (kernel != nullptr && strcmp(kernel->name, name) != 0) kernel = kernel->next;
    if (kernel == nullptr) violation(CUDA_ERROR_NOT_FOUND, text("there is no kernel %s", name));
    CUfunction& function = module.functions[kernel];
    if (function == nullptr) {
      function = functions().add(std::make_shared<Function>(Function{module.context, *kernel}));
    }
    *handle = function;
  });
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream_handle,
                        void** parameters, void** extra) {
  return call(__func__, [&] {
    const std::shared_ptr<Function> function = functions().at(handle);
    Stream& stream = current_stream(stream_handle);
    require(&function->context == &stream.context, CUDA_ERROR_INVALID_HANDLE, "the kernel is of another context");
    require_value(parameters != nullptr && extra == nullptr && shared_bytes == 0,
                  "the double takes one parameter, and no dynamic shared memory");
    const Dim3 grid{grid_x, grid_y, grid_z};
    const Dim3 block{block_x, block_y, block_z};
    check_shape(function->kernel, grid, block);
    std::vector<uint64_t> argument((function->kernel.argument_bytes + 7) / 8);
    memcpy(argument.data(), parameters[0], function->kernel.argument_bytes);
    enqueue(stream, {Work::Kind::kDevice, [=] { launch(*function, grid, block, argument); }});
    const std::string name = function->kernel.name;
    const int64_t blocks = int64_t{grid_x} * grid_y * grid_z;
    count("kernel:" + name, stream.context.device);
    count("blocks:" + name, stream.context.device, blocks);
    count("threads:" + name, stream.context.device, blocks * block_x * block_y * block_z);
  });
}
