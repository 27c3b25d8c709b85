// Copies and memsets. The ranges are checked at the call; the bytes are touched when the work runs.
#include <algorithm>
#include <cstring>

#include "core/memory.hpp"
#include "core/stream.hpp"
#include "driver/driver.hpp"

using namespace cuda_double;

namespace {

void queue_copy(Stream& stream, const Range& to, const Range& from, size_t size, const std::string& direction) {
  require_value(to.address + size <= from.address || from.address + size <= to.address, "the ranges overlap");
  const bool download = !to.allocation || to.allocation->pinned;
  enqueue(stream, {download ? Work::Kind::kDownload : Work::Kind::kDevice,
                   [to, from, size] { memcpy(to.bytes(), from.bytes(), size); }});
  count("copies:" + direction, stream.context.device);
  count("bytes:" + direction, stream.context.device, static_cast<int64_t>(size));
  if (to.allocation && from.allocation) return;
  count("pageable_copies", stream.context.device);
  if (setting("PAGEABLE", "late") == "blocking" && !stream.capture) wait_for(stream.end());
}

void download(void* to, CUdeviceptr from, size_t size, Stream& stream) {
  if (size == 0) return;
  queue_copy(stream, host_range(to, size), device_range(stream.context, from, size, "the source"), size, "to_host");
}

// Memory of the named context, whichever context the copy runs in.
Range peer_range(CUcontext handle, CUdeviceptr address, size_t size, const char* what) {
  const Context& context = context_of_handle(handle);
  Range range = device_range(context, address, size, what);
  require_value(range.allocation->context == &context, "a pointer is not of the context given for it");
  return range;
}

template <class T>
CUresult set(const char* name, CUdeviceptr address, T value, size_t number, CUstream handle) {
  return call(name, [&] {
    Stream& stream = current_stream(handle);
    if (number == 0) return;
    require_value(address % sizeof(T) == 0 && number <= SIZE_MAX / sizeof(T), "a misaligned or endless range");
    const Range range = device_range(stream.context, address, number * sizeof(T), "the destination");
    enqueue(stream, {Work::Kind::kDevice, [=] { std::fill_n(reinterpret_cast<T*>(range.bytes()), number, value); }});
  });
}

}  // namespace

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t size, CUstream handle) {
  return call(__func__, [&] {
    Stream& stream = current_stream(handle);
    if (size == 0) return;
    const Range target = device_range(stream.context, to, size, "the destination");
    queue_copy(stream, target, host_range(from, size), size, "to_device");
  });
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t size, CUstream handle) {
  return call(__func__, [&] { download(to, from, size, current_stream(handle)); });
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream handle) {
  return call(__func__, [&] {
    Stream& stream = current_stream(handle);
    if (size == 0) return;
    const Range target = device_range(stream.context, to, size, "the destination");
    queue_copy(stream, target, device_range(stream.context, from, size, "the source"), size, "on_device");
  });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size,
                           CUstream handle) {
  return call(__func__, [&] {
    Stream& stream = current_stream(handle);
    require(!stream.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a peer copy cannot be captured");
    if (size == 0) return;
    const Range target = peer_range(to_context, to, size, "the destination");
    const Range source = peer_range(from_context, from, size, "the source");
    const bool direct =
        target.allocation->reachable_from(stream.context) && source.allocation->reachable_from(stream.context);
    queue_copy(stream, target, source, size, direct ? "peer" : "through_host");
  });
}

// A plain upload is staged: the host's bytes are taken at once, and reach the device late, on the legacy stream.
CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t size) {
  return call(__func__, [&] {
    Stream& stream = current_stream(CU_STREAM_LEGACY);
    if (size == 0) return;
    const Range target = device_range(stream.context, to, size, "the destination");
    const std::byte* const source = host_range(from, size).bytes();
    enqueue(stream, {Work::Kind::kDevice, [target, staged = std::vector<std::byte>(source, source + size)] {
                       memcpy(target.bytes(), staged.data(), staged.size());
                     }});
  });
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t size) {
  return call(__func__, [&] {
    Stream& stream = current_stream(CU_STREAM_LEGACY);
    download(to, from, size, stream);
    wait_for(stream.end());
  });
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t number, CUstream stream) {
  return set(__func__, address, value, number, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr address, unsigned short value, size_t number, CUstream stream) {
  return set(__func__, address, value, number, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t number, CUstream stream) {
  return set(__func__, address, value, number, stream);
}
