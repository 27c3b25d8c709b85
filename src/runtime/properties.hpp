#pragma once

#include "core/backend.hpp"

namespace devmat::runtime {

// A property, counter or memory statistic; include/devmat/device.h lists the keys.
Property property(Device device, std::string_view key);
int64_t integer_property(Device device, std::string_view key);
std::string text_property(Device device, std::string_view key);

void reset_statistics(Device device);
void empty_cache(Device device);

}  // namespace devmat::runtime
