// The main job through the C++ wrapper.
#include <devmat/devmat.hpp>
#include <iostream>

int main() try {
  const devmat::DeviceScope scope(devmat::try_gpu());  // the first GPU, or the CPU
  const auto a = devmat::tensor<float>({1, 2, 3, 4, 5, 6}, {2, 3});
  const auto b = devmat::tensor<float>({7, 8, 9, 10, 11, 12}, {3, 2});
  const auto c = devmat::matmul(a, b);
  const auto product = c.to_vector<float>();
  std::cout << "multiplied on " << c.device() << "\n[[" << product[0] << ", " << product[1] << "], [" << product[2]
            << ", " << product[3] << "]]\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
