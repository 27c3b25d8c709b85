#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <span>
#include <string_view>

namespace devmat::vulkan {

inline constexpr uint32_t kGroupSize = 256;
inline constexpr uint32_t kConstants = 6;

// The type that a shader works in. Its "Variants" line lists those that it is compiled for. kCooperative is float32
// with cooperative matrices, which an older glslc leaves out.
enum class Variant { kFloat32, kFloat64, kInteger, kCooperative };

// One specialisation of a .comp file of this folder.
struct Kernel {
  std::string_view shader;
  Variant variant;
  std::array<int32_t, kConstants> constants{};

  auto operator<=>(const Kernel&) const = default;
};

// Empty if there is none.
std::span<const uint32_t> spirv_of(std::string_view shader, Variant variant);

}  // namespace devmat::vulkan
