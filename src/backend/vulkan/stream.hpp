#pragma once

#include "backend/vulkan/card.hpp"

namespace devmat::vulkan {

Ref<Stream> make_stream(Card& card);

}  // namespace devmat::vulkan
