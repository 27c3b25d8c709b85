// Primary contexts and each thread's stack of them.
#include "core/memory.hpp"
#include "core/stream.hpp"
#include "driver/driver.hpp"

using namespace cuda_double;

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return call(__func__, [&] {
    Context& context = context_of_device(device);
    if (const int64_t code = number_setting("RETAIN_ERROR", 0, context.card.number))
      refuse(static_cast<CUresult>(code));
    if (context.references++ == 0) {
      ++live("context");
      if (setting("PEER", "yes") == "on") context.peers.set();
    }
    *handle = context.handle();
  });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  return final_call(__func__, [&] {
    Context& context = context_of_device(device);
    require(context.references > 0, CUDA_ERROR_INVALID_CONTEXT, "one release too many");
    if (--context.references > 0) return;
    --live("context");
    run_all(context);
    created_streams().remove_if([&](const Stream& stream) { return &stream.context == &context; });
    destroy_events(context);
    destroy_modules(context);
    deallocate_all(context);
    context.peers.reset();
  });
}

CUresult cuCtxPushCurrent_v2(CUcontext handle) {
  return call(__func__, [&] { push_context(context_of_handle(handle)); });
}

CUresult cuCtxPopCurrent_v2(CUcontext* handle) {
  return final_call(__func__, [&] {
    Context& context = pop_context();
    if (handle != nullptr) *handle = context.handle();
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return call(__func__, [&] {
    if (top_context() != nullptr) pop_context();
    if (handle != nullptr) push_context(context_of_handle(handle));
  });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  return call(__func__, [&] { *handle = top_context() != nullptr ? top_context()->handle() : nullptr; });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return call(__func__, [&] { *device = current_context().device; });
}

CUresult cuCtxSynchronize() {
  return final_call(__func__, [&] { wait_for(current_context()); });
}

CUresult cuCtxEnablePeerAccess(CUcontext handle, unsigned flags) {
  return call(__func__, [&] {
    Context& context = healthy_context();
    const Context& peer = context_of_handle(handle);
    require_value(flags == 0 && &peer != &context, "the flags must be 0, and the peer another context");
    if (setting("PEER", "yes") == "no") return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    if (setting("PEER", "yes") == "full") return CUDA_ERROR_TOO_MANY_PEERS;
    if (context.peers[peer.device]) return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    context.peers.set(peer.device);
    return CUDA_SUCCESS;
  });
}
