#include "fuzz.hpp"

void devmat::fuzz::run(std::string_view input) {
  const std::string text(input.substr(0, input.find('\0')));
  try {
    const Device device(text);
    require(Device(device.str()) == device, "a device's name reads back");
    require(device.index() <= 0 || text.find(std::to_string(device.index())) != std::string::npos,
            "the index is the one that was written");
  } catch (const Error& error) {
    require_refusal(error, {DEVMAT_ERROR_INVALID_ARGUMENT});
  }
}
