#include "runtime/properties.hpp"

#include "core/error.hpp"
#include "core/memory/allocator.hpp"
#include "core/memory/borrowed_buffer.hpp"
#include "runtime/registry.hpp"

namespace devmat::runtime {

Property property(Device device, std::string_view key) {
  if (key == "platform") return to_string(device.platform());
  Backend& owner = backend(device);
  if (const auto value = owner.counters().find(key)) return *value;
  if (const auto value = owner.allocator().statistic(key)) return *value;
  if (constexpr std::string_view kPinned = "pinned_"; device.is_gpu() && key.starts_with(kPinned)) {
    if (const auto value = owner.pinned_allocator().statistic(key.substr(kPinned.size()))) return *value;
  }
  if (key == "strict") return int64_t{owner.strict().load()};
  if (auto value = owner.property(key)) return std::move(*value);
  fail(Status::kUnsupported, "{} does not report {}; devmat/device.h lists the keys, and which devices have them",
       device, quote(key));
}

int64_t integer_property(Device device, std::string_view key) {
  const Property value = property(device, key);
  if (const auto* integer = std::get_if<int64_t>(&value)) return *integer;
  fail(Status::kInvalidArgument, "{} is text; read it with devmat_device_get_text()", quote(key));
}

std::string text_property(Device device, std::string_view key) {
  return std::visit([](const auto& value) { return format("{}", value); }, property(device, key));
}

void reset_statistics(Device device) {
  Backend& owner = backend(device);
  owner.counters().reset();
  owner.allocator().reset_statistics();
  owner.pinned_allocator().reset_statistics();
}

void empty_cache(Device device) {
  Backend& owner = backend(device);
  owner.allocator().empty_cache();
  owner.pinned_allocator().empty_cache();
  BorrowedBuffer::reclaim(1);
}

}  // namespace devmat::runtime
