// Python's tests check the reader against the gguf package. These check what only C and C++ see.
#include "support/support.hpp"

namespace devmat::test {
namespace {

DEVMAT_SUITE(GgufFiles);

// Written by the gguf package: one block of Q8_0 whose values are 3, and the metadata below.
constexpr const char* kSmallGguf = "tests/data/small.gguf";

TEST_P(GgufFiles, GiveQuantisedTensorsOnlyAsPackedWeights) {
  const File file(kSmallGguf);
  EXPECT_EQ(file.entries()[0].weight_format, WeightFormat::q8_0);
  const Tensor values = dequantize(file.load_packed("w", device()));
  EXPECT_EQ(values.shape(), (Shape{1, 32}));
  EXPECT_EQ(values_of(values), Values(32, 3));
  EXPECT_FAILS(file.load("w", device()), DEVMAT_ERROR_DTYPE, "q8_0", "devmat_file_load_packed()");
  EXPECT_FAILS(file.load_all(device()), DEVMAT_ERROR_DTYPE, "\"w\"", "devmat_file_load_packed()");
}

TEST(GgufMetadata, ComesAsTextAndInItsOwnTypes) {
  const File file(kSmallGguf);
  EXPECT_EQ(
      file.metadata(),
      (Metadata{{"general.architecture", "test"}, {"layers", "30"}, {"nested", "array[1]"}, {"tokens", "string[2]"}}));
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
