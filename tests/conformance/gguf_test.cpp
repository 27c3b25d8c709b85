// Python's tests check the reader against the gguf package. These check what only C and C++ see.
#include "support/files.hpp"
#include "support/support.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(GgufFiles);

std::string small_gguf() {
  const auto u32 = [](uint64_t value) { return little_endian(value, 4); };
  const auto u64 = [](uint64_t value) { return little_endian(value, 8); };
  const auto text = [&](const std::string& value) { return u64(value.size()) + value; };
  std::string bytes = "GGUF" + u32(3) + u64(1) + u64(3);
  bytes += text("layers") + u32(5) + u32(30);
  bytes += text("tokens") + u32(9) + u32(8) + u64(2) + text("a") + text(std::string(1, '\0'));
  bytes += text("nested") + u32(9) + u32(9) + u64(1) + u32(6) + u64(2) + bytes_of<float>({0.5F, 2});
  bytes += text("w") + u32(2) + u64(32) + u64(1) + u32(8) + u64(0);
  bytes.append(-bytes.size() % 32, '\0');
  return bytes + little_endian(0x3800, 2) + std::string(32, '\6');  // 0.5 times 6
}

TEST_P(GgufFiles, GiveQuantisedTensorsOnlyAsPackedWeights) {
  const std::string bytes = small_gguf();
  const File file(bytes.data(), bytes.size());
  EXPECT_EQ(file.entries()[0].weight_format, WeightFormat::q8_0);
  const Tensor values = dequantize(file.load_packed("w", device()));
  EXPECT_EQ(values.shape(), (Shape{1, 32}));
  EXPECT_EQ(values_of(values), Values(32, 3));
  EXPECT_FAILS(file.load("w", device()), DEVMAT_ERROR_DTYPE, "q8_0", "devmat_file_load_packed()");
  EXPECT_FAILS(file.load_all(device()), DEVMAT_ERROR_DTYPE, "\"w\"", "devmat_file_load_packed()");
}

TEST(GgufMetadata, ComesAsTextAndInItsOwnTypes) {
  const std::string bytes = small_gguf();
  const File file(bytes.data(), bytes.size());
  EXPECT_EQ(file.metadata(), (Metadata{{"layers", "30"}, {"nested", "array[1]"}, {"tokens", "string[2]"}}));
  const auto typed = file.typed_metadata();
  EXPECT_FALSE(typed.at("layers").is_array());
  EXPECT_EQ(typed.at("layers").number<int>(), 30);
  EXPECT_EQ(typed.at("tokens").string(1), std::string(1, '\0'));
  EXPECT_EQ(typed.at("nested").array(0).number(1), 2);
  EXPECT_FAILS(typed.at("tokens").string(2), DEVMAT_ERROR_NOT_FOUND, "tokens", "item 2");
  EXPECT_FAILS(typed.at("tokens").number(), DEVMAT_ERROR_NOT_FOUND, "no number");
}

}  // namespace
}  // namespace devmat::test
