#include "backend/cuda/driver/context.hpp"

#include "backend/cuda/driver/results.hpp"
#include "backend/cuda/kernels/fatbin.hpp"
#include "core/error.hpp"

namespace devmat::cuda {
namespace {

PushedContext push(Context& context) {
  context.require_alive();
  DEVMAT_CU(context, cuCtxPushCurrent_v2, context.handle());
  return {};
}

std::string advice_for_old_card(int architecture) {
  if (architecture < 70) return "Use a newer card, or the CPU.";
  return fmt::format("Use a devmat that was built with {}DEVMAT_CUDA_ARCHITECTURES empty or including {}.",
                     architecture < 75 ? "CUDA 12, and with " : "", architecture);
}

}  // namespace

const DeviceInfo& Context::info() {
  return info_.get([&] {
    require_alive();
    DeviceInfo info;
    int major = 0;
    int minor = 0;
    DEVMAT_CU(*this, cuDeviceGet, &info.handle, device_.index());
    DEVMAT_CU(*this, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, info.handle);
    DEVMAT_CU(*this, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, info.handle);
    DEVMAT_CU(*this, cuDeviceGetAttribute, &info.multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
              info.handle);
    info.architecture = 10 * major + minor;
    return new DeviceInfo(info);
  });
}

void Context::start() {
  require_alive();
  if (module_ != nullptr) return;
  const int have = info().architecture;
  if (const int need = oldest_architecture(); have < need) {
    fail(Status::kNoDevice, "{} is too old for this build: its compute capability is {}.{}, below {}.{}. {}", device_,
         have / 10, have % 10, need / 10, need % 10, advice_for_old_card(have));
  }
  const auto refuse = [&](CUresult result, const char* step) {
    if (is_permanent(result)) report(result, step);  // other code in the process has spoiled the context
    fail(Status::kNoDevice, "{} cannot be used: {} gave {}. {}", device_, step, result_name(result),
         start_advice(result));
  };
  if (const CUresult result = driver().cuDevicePrimaryCtxRetain(&handle_, info().handle); result != CUDA_SUCCESS) {
    refuse(result, "opening its context");
  }
  try {
    const ContextScope scope(*this);
    CUmodule module = nullptr;
    const CUresult result = driver().cuModuleLoadData(&module, fatbin());
    if (result != CUDA_SUCCESS) refuse(result, "loading our kernels");
    module_ = module;
  } catch (...) {
    driver().cuDevicePrimaryCtxRelease_v2(info().handle);
    throw;
  }
}

void Context::require_alive() const {
  if (alive()) [[likely]] {
    return;
  }
  if (generation_ != os::fork_generation()) {
    fail(
        Status::kDeviceLost,
        "{} cannot be used: this process was forked after CUDA started. Fork before the first GPU call, or start a new "
        "program (in Python, multiprocessing's \"spawn\")",
        device_);
  }
  fail(Status::kDeviceLost,
       "{} has failed with {}, which CUDA makes permanent; restart the process to use it again. The CPU still works",
       device_, result_name(permanent_.load()));
}

void Context::report(CUresult result, const char* call) {
  if (is_permanent(result)) {
    permanent_.store(result);
    require_alive();
  }
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    fail(Status::kOutOfMemory, "{} is out of memory in {}; release some tensors, or call devmat_device_empty_cache()",
         device_, call);
  }
  fail(Status::kDevice, "{} on {} gave {}; if it fails again, check nvidia-smi and the kernel's log", call, device_,
       result_name(result));
}

void Context::look_for_permanent_fault() {
  size_t bytes = 0;
  const CUresult result = driver().cuMemGetInfo_v2(&bytes, &bytes);
  if (is_permanent(result)) report(result, "cuMemGetInfo");
}

CUfunction Context::kernel(const char* name) {
  const os::Lock lock(mutex_);
  if (const auto found = kernels_.find(std::string_view(name)); found != kernels_.end()) return found->second;
  CUfunction function = nullptr;
  DEVMAT_CU(*this, cuModuleGetFunction, &function, module_, name);
  kernels_.emplace(name, function);
  return function;
}

ContextScope::ContextScope(Context& context) : pushed_(push(context)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now
PushedContext::~PushedContext() {
  driver().cuThreadExchangeStreamCaptureMode(&mode_);
  CUcontext ours = nullptr;
  driver().cuCtxPopCurrent_v2(&ours);
}

}  // namespace devmat::cuda
