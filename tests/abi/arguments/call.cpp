#include "call.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "values.hpp"

namespace devmat::test {
namespace {

constexpr Bits kUnwritten = 0xA5A5A5A5A5A5A5A5;

// The function that releases a handle of that type, if it is one.
const Function* release_of(const std::string& type) {
  for (const Function& function : functions()) {
    const bool releases = function.name.find("_release") != std::string::npos;
    if (releases && function.parameters[0].type == type) return &function;
  }
  return nullptr;
}

}  // namespace

Bits Slot::get() const {
  Bits bits = 0;
  memcpy(&bits, address, size);
  return bits;
}

void Slot::set(Bits bits) const { memcpy(address, &bits, size); }

Call::Call(const Function& function, Device device, const ScratchFolder& folder)
    : function_(function), device_(device), folder_(folder), arguments_(function.parameters.size()) {
  for (size_t i = 0; i < arguments_.size(); ++i) slots_.push_back({function.parameters[i], &arguments_[i], 8});
  for (size_t i = 0; i < arguments_.size(); ++i) arguments_[i] = valid_value(function.parameters[i], *this);
}

Call::~Call() {
  for (const Owned& owned : owned_) release_of(owned.type)->call(&owned.handle);
}

std::vector<Slot> Call::results() const {
  std::vector<Slot> passed;
  for (const Result& result : results_) {
    const bool is_list = result.parameter.is({"*.devices", "*.pids", "*.bytes", "*history.values", "*.tensors"});
    if (is_list || result.parameter.is({"optimizer_init.out"})) continue;
    if (std::ranges::count(arguments_, bits_of(result.first.address)) != 0) passed.push_back(result.first);
  }
  return passed;
}

void Call::set(const char* pattern, Bits bits) const {
  for (const Slot& slot : slots_) {
    if (slot.variable.is({pattern})) slot.set(bits);
  }
}

Bits Call::run() {
  const Bits returned = function_.call(arguments_.data());
  if (function_.result == "devmat_status" && returned != DEVMAT_OK) return returned;
  for (const Result& result : results_) {
    if (result.first.get() != kUnwritten && release_of(result.first.variable.type) != nullptr) {
      own(result.first.variable.type, result.first.get());
    }
  }
  if (arguments_.empty()) return returned;
  const Variable& first = function_.parameters[0];
  if (first.is({"*_retain.*"})) own(first.type, arguments_[0]);
  if (first.is({"*_release*.*", "*_from_dlpack*.*"})) {
    std::erase_if(owned_, [&](const Owned& owned) { return owned.handle == arguments_[0]; });
  }
  return returned;
}

// The regions are shared by all calls, one at a time: mapping them is slow under a sanitizer.
char* Call::zeros() {
  static std::vector<char*> regions;
  if (regions_used_ == regions.size()) {
    void* region =
        mmap(nullptr, size_t{16} << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region == MAP_FAILED) throw std::runtime_error("cannot reserve 16 GiB of addresses");
    regions.push_back(static_cast<char*>(region));
  }
  return static_cast<char*>(memset(regions[regions_used_++], 0, 4096));
}

Bits Call::array(const Variable& of, size_t item_size, const std::vector<Bits>& values) {
  char* const data = zeros();
  for (size_t i = 0; i < values.size(); ++i) memcpy(data + i * item_size, &values[i], item_size);
  const size_t handles = of.type.find(" const*");
  const std::string type =
      handles != std::string::npos ? of.type.substr(0, handles) : of.type.substr(strlen("const "), of.type.size() - 7);
  slots_.push_back({{type, of.name + "_0", of.owner}, data, item_size});
  return bits_of(data);
}

Bits Call::structure(const std::vector<Field>& fields) {
  char* const data = zeros();
  for (const Field& field : fields) {
    const Slot slot{field.variable, data + field.offset, field.size};
    slots_.push_back(slot);
    slot.set(field.offset == 0 ? fields.back().offset + fields.back().size : valid_value(field.variable, *this));
  }
  return bits_of(data);
}

Bits Call::result(const Variable& of) {
  const Variable written{of.type.substr(0, of.type.size() - 1), of.name, of.owner};
  const bool is_narrow = written.is({"int32_t", "devmat_device", "devmat_weight_format"});
  const Slot first{written, zeros(), is_narrow ? size_t{4} : size_t{8}};
  first.set(kUnwritten);
  results_.push_back({of, first});
  return bits_of(first.address);
}

Bits Call::own(const std::string& type, Bits handle) {
  owned_.push_back({type, handle});
  return handle;
}

}  // namespace devmat::test
