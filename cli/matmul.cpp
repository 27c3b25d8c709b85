#include "devmat/cpp/matmul.hpp"

#include <cctype>
#include <filesystem>
#include <iostream>

#include "command.hpp"
#include "devmat/cpp/file.hpp"
#include "devmat/cpp/print.hpp"
#include "facts.hpp"
#include "text.hpp"

namespace devmat::cli {
namespace {

struct MatmulArguments {
  std::string a;
  std::string b;
  std::string output;
  std::string device;
  bool transpose_a = false;
  bool transpose_b = false;
};

bool is_file(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

// FILE or FILE:NAME. Either part may have colons of its own, so the longest start that is a file wins.
Tensor load_operand(const std::string& text, Device device) {
  for (size_t end = text.size(); end != std::string::npos && end > 0; end = text.rfind(':', end - 1)) {
    if (!is_file(text.substr(0, end))) continue;
    const File file(text.substr(0, end));
    if (end < text.size()) return file.load(text.substr(end + 1), device);
    if (const std::vector<FileEntry> entries = file.entries(); entries.size() > 1) {
      std::string message = text;
      message.append(" holds ").append(counted(entries.size(), "tensor")).append("; name one, as in ").append(text);
      throw std::runtime_error(
          escaped(message.append(":").append(entries[0].name).append(" (`devmat inspect` lists them)")));
    }
  }
  return load(text, device);
}

Tensor operand(const char* which, const std::string& text, bool transposed, Device device) {
  const Tensor tensor = load_operand(text, device);
  const DType dtype = tensor.dtype();
  if (dtype != DType::float32 && dtype != DType::float64 && dtype != DType::float16 && dtype != DType::bfloat16) {
    throw std::runtime_error(std::string(which) + " is " + name(dtype) + ", not a float type; save it as float32");
  }
  return transposed && tensor.ndim() >= 2 ? tensor.transpose() : tensor;
}

Device choose_device(const std::string& text) {
  if (!text.empty()) return Device(text);
  return try_gpu(0).is_gpu() ? gpu(0) : try_all_gpus()[0];
}

void save_product(const std::string& path, const Tensor& product) {
  std::string extension = std::filesystem::path(path).extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (extension == ".npz" || extension == ".safetensors") return save_named(path, {{"product", product}});
  save(path, product);
}

int multiply(const MatmulArguments& given) {
  const Device device = choose_device(given.device);
  const Tensor a = operand("A", given.a, given.transpose_a, device);
  const Tensor b = operand("B", given.b, given.transpose_b, device);
  if (a.dtype() != b.dtype()) {
    throw std::runtime_error(std::string("A is ") + name(a.dtype()) + " but B is " + name(b.dtype()) +
                             "; save both in one dtype");
  }
  const Tensor small = zeros({2, 2}, a.dtype(), device);
  matmul(small, small);  // loads cuBLAS, which is no part of the product's time
  const Stream stream = Stream::wrap(device);
  const Event start = stream.record();
  const Tensor product = matmul(a, b);
  const double seconds = stream.record().seconds_since(start);

  if (given.output.empty()) {
    std::cout << product << '\n';
  } else {
    save_product(given.output, product);
  }
  const double flops = 2 * static_cast<double>(product.size()) * static_cast<double>(a.shape().back());
  std::cout << shape_text(a.shape()) << " @ " << shape_text(b.shape()) << " = " << shape_text(product.shape()) << ' '
            << product.dtype() << " on " << describe(device) << " in " << fixed(seconds * 1e3, 3) << " ms"
            << (seconds > 0 ? ", " + fixed(flops / seconds / 1e9, 1) + " GFLOP/s" : "") << '\n';
  if (uses_built_in_gemm(device)) std::cerr << "devmat: cuBLAS is faster; `devmat devices` says how to install it\n";
  return 0;
}

}  // namespace

Command matmul_command() {
  const auto given = std::make_shared<MatmulArguments>();
  return {"matmul",
          "Multiply two tensors from files, as NumPy's A @ B does",
          {{"A", "FILE, or FILE:NAME for one tensor of a .npz or .safetensors", &given->a},
           {"B", "The same", &given->b},
           {"-o,--output", "Save the product (.npy, .npz or .safetensors) instead of printing it", &given->output},
           {"-d,--device", "Such as cpu or gpu:1; by default the first GPU, or else the CPU", &given->device},
           {"--transpose-a", "Swap the last two axes of A", &given->transpose_a},
           {"--transpose-b", "Swap the last two axes of B", &given->transpose_b}},
          [given] { return multiply(*given); }};
}

}  // namespace devmat::cli
