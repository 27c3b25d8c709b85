#include "io/dlpack/dlpack.hpp"

#include <algorithm>
#include <memory>

#include "core/error.hpp"
#include "core/memory/borrowed_buffer.hpp"
#include "io/dlpack/exports.hpp"
#include "io/dtype_names.hpp"
#include "ops/create.hpp"
#include "runtime/streams.hpp"

namespace devmat::io::dlpack {
namespace {

// Memory that keeps going out and coming back would otherwise gain an owner each time. The first few imports keep
// theirs, since an address alone does not prove that the earlier owner is what keeps the memory alive.
constexpr int32_t kMostRoundTrips = 4;

template <class Managed>
constexpr bool kIsVersioned = std::is_same_v<Managed, DLManagedTensorVersioned>;

constexpr DLPackVersion kVersion = {1, 0};

Device device_of(const DLDevice& place) {
  if (place.device_type == kDLCPU || place.device_type == kDLCUDAHost) return Device::cpu();
  const int32_t type = place.device_type == kDLCUDAManaged ? kDLCUDA : place.device_type;
#define DEVMAT_X(id, name, dlpack_type)                                                                            \
  if (const Device device = Device::of(PlatformId::id, place.device_id); type == (dlpack_type) && device.is_gpu()) \
    return device;
  DEVMAT_GPU_PLATFORMS(DEVMAT_X)
#undef DEVMAT_X
  fail(Status::kUnsupported,
       "DLPack device type {} with index {} is not the CPU, or a GPU of CUDA or Vulkan; move the tensor to one", type,
       place.device_id);
}

DLDevice place_of(Device device) {
#define DEVMAT_X(id, name, dlpack_type) \
  if (device.platform() == PlatformId::id) return {dlpack_type, device.index()};
  DEVMAT_GPU_PLATFORMS(DEVMAT_X)
#undef DEVMAT_X
  return {kDLCPU, 0};
}

DType dtype_of(const DLTensor& described) {
  for (const DTypeNames& names : kDTypeNames) {
    const bool same = names.dlpack_code == described.dtype.code && item_size(names.dtype) * 8 == described.dtype.bits;
    if (same && described.dtype.lanes == 1) return names.dtype;
  }
  fail(Status::kDType, "devmat has no dtype for DLPack's type code {} with {} bits and {} lanes; convert it to float32",
       described.dtype.code, described.dtype.bits, described.dtype.lanes);
}

void* first_element(const DLTensor& described) {
  uintptr_t address = 0;
  if (__builtin_add_overflow(reinterpret_cast<uintptr_t>(described.data), described.byte_offset, &address)) {
    fail(Status::kInvalidArgument, "byte_offset {} reaches outside the address space", described.byte_offset);
  }
  return described.data == nullptr ? nullptr : reinterpret_cast<void*>(address);
}

// What a consumer holds.
template <class Managed>
class ExportContext {
 public:
  explicit ExportContext(const Tensor& tensor) : tensor_(tensor), shape_(tensor.shape()), strides_(tensor.strides()) {
    managed_.dl_tensor = {
        .data = tensor.size() > 0 ? tensor.data() : nullptr,
        .device = place_of(tensor.device()),
        .ndim = tensor.ndim(),
        .dtype = {names_of(tensor.dtype()).dlpack_code, static_cast<uint8_t>(item_size(tensor.dtype()) * 8), 1},
        .shape = &shape_[0],
        .strides = &strides_[0],
        .byte_offset = 0};
    managed_.manager_ctx = this;
    managed_.deleter = end;
    if constexpr (kIsVersioned<Managed>) {
      managed_.version = kVersion;
      managed_.flags = mode() == Mode::kRead ? kDLFlagReadOnly : 0;
    }
  }

  Managed* managed() noexcept { return &managed_; }

  // The tensor behind one of our own exports; null for anyone else's.
  static const Tensor* lent(const Managed& managed) noexcept {
    return managed.deleter == end ? &static_cast<const ExportContext*>(managed.manager_ctx)->tensor_ : nullptr;
  }

  void join(Stream* stream) {
    ops::declare_access(tensor_, mode(), stream);
    Stream& on = stream != nullptr ? *stream : runtime::stream_for(tensor_.device(), nullptr);
    if (on.device().is_gpu()) stream_ = Ref(&on);
  }

 private:
  Mode mode() const noexcept { return tensor_.read_only() || tensor_.overlaps_itself() ? Mode::kRead : Mode::kWrite; }

  static void end(Managed* managed) noexcept {
    const std::unique_ptr<ExportContext> context(static_cast<ExportContext*>(managed->manager_ctx));
    try {
      // The consumer may have queued more since devmat last used the tensor.
      if (context->stream_) context->stream_->declare({&context->tensor_.buffer(), context->mode()});
    } catch (const std::exception&) {  // a deleter cannot report, and the first declaration stands
    }
  }

  Managed managed_{};
  Tensor tensor_;
  Export export_{tensor_};
  Shape shape_;  // copies, since the consumer gets pointers that it could write through
  Strides strides_;
  Ref<Stream> stream_;  // the consumer's, if it is a GPU's
};

}  // namespace

template <class Managed>
Import borrow(const Managed& managed, Stream* stream) {
  bool read_only = false;
  if constexpr (kIsVersioned<Managed>) {
    if (managed.version.major != kVersion.major) {
      fail(Status::kUnsupported, "the tensor is in DLPack {}.{}; ask the producer for version {}",
           managed.version.major, managed.version.minor, kVersion.major);
    }
    read_only = (managed.flags & kDLFlagReadOnly) != 0;
  }
  const DLTensor& described = managed.dl_tensor;
  const Shape shape = Dims::from(described.shape, described.ndim, "shape");
  const DType dtype = dtype_of(described);
  const Device device = device_of(described.device);
  Tensor tensor = ops::borrow(first_element(described), shape, described.strides, dtype, device, read_only, stream);
  const auto within = [&](const Tensor& earlier) {
    return Import{{Ref(&earlier.buffer()), tensor.data(), dtype, shape, tensor.strides(), read_only}, false};
  };
  // Our own tensor comes back with its own buffer, so that work on the two stays in order.
  const Tensor* own = ExportContext<Managed>::lent(managed);
  if (own != nullptr && own->device() == device && own->spans(tensor)) return within(*own);
  if (tensor.size() == 0) return {std::move(tensor), false};
  if (const std::optional<Tensor> earlier = Export::spanning(tensor)) {
    if (round_trips(*earlier) >= kMostRoundTrips) {
      runtime::stream_for(device, stream).note_written(earlier->buffer());
      return within(*earlier);
    }
    static_cast<BorrowedBuffer&>(tensor.buffer()).round_trips = round_trips(*earlier) + 1;
  }
  return {std::move(tensor), true};
}

template <class Managed>
void adopt(const Tensor& tensor, bool needs_producer, Managed* managed) noexcept {
  if (!needs_producer) return release<Managed>(managed);
  static_cast<BorrowedBuffer&>(tensor.buffer()).on_release(release<Managed>, managed);
}

template <class Managed>
Managed* lend(const Tensor& tensor, bool synchronize, Stream* stream) {
  if (!kIsVersioned<Managed> && tensor.read_only()) {
    fail(Status::kUnsupported,
         "the tensor is read-only, which legacy DLPack cannot say; use DLPack 1.0, or a copy from "
         "devmat_tensor_clone()");
  }
  auto context = std::make_unique<ExportContext<Managed>>(tensor);
  if (synchronize) context->join(stream);
  return context.release()->managed();
}

template <class Managed>
void release(void* managed) noexcept {
  auto* typed = static_cast<Managed*>(managed);
  if (typed != nullptr && typed->deleter != nullptr) typed->deleter(typed);
}

#define DEVMAT_INSTANTIATE(Managed)                            \
  template Import borrow(const Managed&, Stream*);             \
  template void adopt(const Tensor&, bool, Managed*) noexcept; \
  template Managed* lend(const Tensor&, bool, Stream*);        \
  template void release<Managed>(void*) noexcept;
DEVMAT_INSTANTIATE(DLManagedTensorVersioned)
DEVMAT_INSTANTIATE(DLManagedTensor)
#undef DEVMAT_INSTANTIATE

}  // namespace devmat::io::dlpack
