// generate MODEL.gguf COUNT ID...: prints the COUNT likeliest token ids that follow the given ones, for a Llama-family
// model. It is generate.py without the tokenizer.
#include <devmat/devmat.hpp>
#include <iostream>
#include <set>

namespace {

using namespace devmat;

struct Layer {
  Tensor attention_norm, feed_norm;
  Packed q, k, v, output, gate, up, down;
  Tensor keys, values;  // (heads, positions, size)
};

// Loads weights, and knows which have not been asked for.
class Weights {
 public:
  Weights(const File& file, Device device) : file_(file), device_(device) {
    for (const FileEntry& entry : file.entries()) left_.insert(entry.name);
  }
  bool has(const std::string& name) const { return left_.count(name + ".weight") > 0; }
  Packed matrix(const std::string& name) { return file_.load_packed(take(name), device_); }
  Tensor vector(const std::string& name) { return cast(file_.load(take(name), device_), DType::float32); }
  void require_all_used() const {
    if (!left_.empty()) throw std::runtime_error("the model has " + *left_.begin() + ", which this example lacks");
  }

 private:
  std::string take(const std::string& name) {
    left_.erase(name + ".weight");
    return name + ".weight";
  }

  const File& file_;
  Device device_;
  std::set<std::string> left_;
};

class Llama {
 public:
  Llama(const File& file, int64_t capacity, Device device) {
    const auto metadata = file.typed_metadata();
    const auto text = [&](const std::string& key, const char* otherwise) {
      return metadata.count(key) > 0 ? metadata.at(key).string() : otherwise;
    };
    const auto number = [&](const std::string& key, std::optional<double> otherwise = {}) {
      if (metadata.count("llama." + key) > 0) return metadata.at("llama." + key).number();
      return otherwise ? *otherwise : throw std::runtime_error("the file's metadata lacks llama." + key);
    };
    const std::string architecture = text("general.architecture", "not given");
    const std::string scaling = text("llama.rope.scaling.type", "linear");
    if (architecture != "llama") throw std::runtime_error("the architecture is " + architecture + ", not llama");
    if (scaling != "linear" && scaling != "none")
      throw std::runtime_error("this example lacks the rotary scaling " + scaling);
    if (static_cast<double>(capacity) > number("context_length"))
      throw std::runtime_error("the tokens are more than the model's context");

    Weights weights(file, device);
    for (int32_t i = 0; i < number("block_count"); ++i) {
      const std::string block = "blk." + std::to_string(i) + ".";
      const auto matrix = [&](const char* name) { return weights.matrix(block + name); };
      Layer layer{weights.vector(block + "attn_norm"),
                  weights.vector(block + "ffn_norm"),
                  matrix("attn_q"),
                  matrix("attn_k"),
                  matrix("attn_v"),
                  matrix("attn_output"),
                  matrix("ffn_gate"),
                  matrix("ffn_up"),
                  matrix("ffn_down"),
                  {},
                  {}};
      size_ =
          static_cast<int64_t>(static_cast<double>(layer.q.shape()[0]) / std::max(number("attention.head_count"), 1.0));
      const DType dtype = layer.k.format() == WeightFormat::float32 ? DType::float32 : DType::float16;
      layer.keys = empty({layer.k.shape()[0] / std::max<int64_t>(size_, 1), capacity, size_}, dtype, device);
      layer.values = empty(layer.keys.shape(), dtype, device);
      layers_.push_back(std::move(layer));
    }
    embedding_ = weights.matrix("token_embd");
    output_ = weights.has("output") ? weights.matrix("output") : embedding_;
    output_norm_ = weights.vector("output_norm");
    epsilon_ = number("attention.layer_norm_rms_epsilon");
    rotary_ = static_cast<int64_t>(number("rope.dimension_count", size_));
    const double stretch = scaling == "linear" ? number("rope.scaling.factor", number("rope.scale_linear", 1)) : 1;
    const Tensor factors =
        weights.has("rope_freqs") ? weights.vector("rope_freqs") : ones({rotary_ / 2}, DType::float32, device);
    rope_ = {number("rope.freq_base", 1e4), true, factors * (stretch > 0 ? stretch : 1)};
    weights.require_all_used();
  }

  // Adds the tokens to the cache, and writes the likeliest next one.
  void forward(const Tensor& tokens, const Tensor& positions, const Tensor& next, const Stream& on) const {
    const int64_t count = tokens.size();
    const Tensor x = gather_rows(*embedding_, tokens, on);
    const Tensor length = binary(DEVMAT_BINARY_ADD, positions.select(0, -1), 1, on);
    for (const Layer& layer : layers_) {
      Tensor h = rms_norm(x, layer.attention_norm, epsilon_, on);
      const auto heads = [&](const Packed& weight) {
        return linear(h, weight, {}, Activation::none, on).reshape({count, -1, size_});
      };
      const Tensor q = heads(layer.q);
      const Tensor k = heads(layer.k);
      for (const Tensor& part : {q.slice(2, 0, rotary_), k.slice(2, 0, rotary_)})
        rope_into(part, positions.reshape({count, 1}), rope_, part, on);
      write_rows(layer.keys.transpose(0, 1), positions, cast(k, layer.keys.dtype(), on), on);
      write_rows(layer.values.transpose(0, 1), positions, cast(heads(layer.v), layer.values.dtype(), on), on);
      const Tensor mixed = empty(q.shape(), DType::float32, q.device(), on);
      attention_into(q.transpose(0, 1), layer.keys, layer.values, {true, {}, {}, length}, mixed.transpose(0, 1), on);
      gemm(1, mixed.reshape({count, -1}), layer.output, 1, x, on);
      h = rms_norm(x, layer.feed_norm, epsilon_, on);
      const Tensor gate = linear(h, layer.gate, {}, Activation::silu, on);
      binary_into(DEVMAT_BINARY_MULTIPLY, gate, linear(h, layer.up, {}, Activation::none, on), gate, on);
      gemm(1, gate, layer.down, 1, x, on);
    }
    const Tensor logits =
        linear(rms_norm(x.select(0, -1), output_norm_, epsilon_, on), *output_, {}, Activation::none, on);
    next.copy_from(argmax(logits, {}, on), on);
  }

 private:
  std::vector<Layer> layers_;
  std::optional<Packed> embedding_, output_;
  Tensor output_norm_;
  RopeOptions rope_;
  double epsilon_ = 0;
  int64_t size_ = 0;
  int64_t rotary_ = 0;
};

int64_t parse(const std::string& text) {
  if (text.empty() || text.size() > 9 || text.find_first_not_of("0123456789") != std::string::npos) {
    throw std::runtime_error(text + " is not a count or a token id");
  }
  return std::stoll(text);
}

void generate(const char* path, int64_t count, const std::vector<int64_t>& prompt) {
  const Device device = try_gpu();
  const Stream stream(device);
  const auto length = static_cast<int64_t>(prompt.size());
  const Llama model(File(path), length + count, device);
  const Tensor token = zeros({1}, DType::int64, device);
  const Tensor position = full(length, {1}, DType::int32, device);
  model.forward(tensor(prompt, {length}, device), arange(0, length, 1, DType::int32, device), token, stream);
  // The token and its position stay on the device, so that every step is the same graph.
  const Graph step(stream, [&] {
    model.forward(token, position, token, stream);
    binary_into(DEVMAT_BINARY_ADD, position, 1, position, stream);
  });
  for (int64_t i = 0; i < count; ++i) {
    if (i > 0) step.replay(stream);
    std::cout << token.item_int(stream) << (i + 1 < count ? ' ' : '\n') << std::flush;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw std::runtime_error("give MODEL.gguf COUNT ID...");
  std::vector<int64_t> prompt;
  for (int i = 3; i < argc; ++i) prompt.push_back(parse(argv[i]));
  generate(argv[1], parse(argv[2]), prompt);
} catch (const std::exception& error) {
  std::cerr << "generate: " << error.what() << '\n';
  return 1;
}
