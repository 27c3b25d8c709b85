#include <numeric>

#include "devmat/detail/dlpack_structs.hpp"
#include "fuzz.hpp"

namespace devmat::fuzz {
namespace {

// The input's bytes, as seeds.py packs them. Only the pointers are ours.
struct Input {
  int64_t shape[DEVMAT_MAX_DIMS];
  int64_t strides[DEVMAT_MAX_DIMS];
  uint64_t byte_offset;
  uint64_t flags;
  uint32_t major;
  int32_t device_type;
  int32_t device_id;
  int32_t ndim;
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
  uint8_t no_data;  // each of these counts if it is odd
  uint8_t no_shape;
  uint8_t no_strides;
  uint8_t legacy;
};

// A descriptor may point anywhere, and only its producer can know better: the elements are read only if they are ours.
void compare_elements(const Tensor& tensor, const Input& given, const std::string& memory) {
  if (tensor.size() > 256) return;
  const auto item = static_cast<int64_t>(item_size(tensor.dtype()));
  std::string expected;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    uint64_t at = given.byte_offset + (given.no_strides % 2 != 0 ? i * item : 0);
    int64_t rest = i;
    for (int32_t d = given.ndim - 1; d >= 0 && given.no_strides % 2 == 0; rest /= given.shape[d--]) {
      at += static_cast<uint64_t>(rest % given.shape[d]) * given.strides[d] * item;
    }
    if (at > memory.size() - item) return;
    expected += memory.substr(at, item);
  }
  std::string actual(expected.size(), '\0');
  from_dlpack(to_dlpack(tensor)).to_host(actual.data(), actual.size());
  require(actual == expected, "the elements are those that the descriptor names");
}

}  // namespace

void run(std::string_view input) {
  Input given{};
  input.copy(reinterpret_cast<char*>(&given), sizeof(given));
  std::string memory(4096, '\0');
  std::iota(memory.begin(), memory.end(), 0);
  const DLTensor described{given.no_data % 2 != 0 ? nullptr : memory.data(),
                           {given.device_type, given.device_id},
                           given.ndim,
                           {given.code, given.bits, given.lanes},
                           given.no_shape % 2 != 0 ? nullptr : given.shape,
                           given.no_strides % 2 != 0 ? nullptr : given.strides,
                           given.byte_offset};
  int deletions = 0;
  const auto deleter = [](auto* self) { ++*static_cast<int*>(self->manager_ctx); };
  DLManagedTensor legacy{described, &deletions, deleter};
  DLManagedTensorVersioned versioned{{given.major, 0}, &deletions, deleter, given.flags, described};
  Tensor tensor;
  try {
    tensor = given.legacy % 2 != 0 ? from_dlpack(&legacy) : from_dlpack(&versioned);
  } catch (const Error& error) {
    require_refusal(error, {DEVMAT_ERROR_INVALID_ARGUMENT, DEVMAT_ERROR_SHAPE, DEVMAT_ERROR_DTYPE,
                            DEVMAT_ERROR_NO_DEVICE, DEVMAT_ERROR_UNSUPPORTED});
    return require(deletions == 0, "a refused struct stays the caller's");
  }
  compare_elements(tensor, given, memory);
  devmat_dlpack_release(to_dlpack(tensor));
  tensor = Tensor();
  require(deletions == 1, "the deleter runs once");
}

}  // namespace devmat::fuzz
