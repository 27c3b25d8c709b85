#include <filesystem>
#include <thread>

#include "support/files.hpp"
#include "support/support.hpp"
// Last, since it has macros of plain names.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

namespace devmat::test {
namespace {

using testing::ElementsAre;

Tensor scalar_of(double value) { return full(value, {}, DType::float32, cpu()); }

std::wstring wide(const std::string& path) { return std::filesystem::path(path).wstring(); }

TEST(Trigonometry, KeepsItsDigitsForLargeAngles) {
  const Tensor x = make_on(cpu(), {0.5, 3.141592653589793, 1e22, 0x1p100}, {4}, DType::float64);
  const Values sines = {0.479425538604203, 1.2246467991473532e-16, -0.8522008497671888, -0.8721836054182673};
  const Values cosines = {0.8775825618903728, -1, 0.523214785395139, 0.48917865697472146};
  EXPECT_TRUE(all_close(values_of(sin(x)), sines, 4 * epsilon(DType::float64)));
  EXPECT_TRUE(all_close(values_of(cos(x)), cosines, 4 * epsilon(DType::float64)));
  EXPECT_NEAR(sin(cast(x, DType::float32)).select(0, 3).item(), sines[3], 1e-7);
}

TEST(Paths, AreUtf8) {
  const ScratchFolder folder;
  const std::string path = folder / "\xE9\x87\x8D\xD0\xB6\xF0\x9F\x98\x80.npy";
  save(path, scalar_of(3));
  EXPECT_NE(GetFileAttributesW((wide(folder / "") + L"\u91CD\u0436\U0001F600.npy").c_str()), INVALID_FILE_ATTRIBUTES);
  EXPECT_EQ(load(path, cpu()).item(), 3);
  EXPECT_FAILS(save(folder / "caf\xE9.npy", scalar_of(3)), DEVMAT_ERROR_IO, "not UTF-8");
}

TEST(Paths, MayPassMaxPath) {
  const ScratchFolder folder;
  const std::string path = folder / (std::string(250, 'n') + ".npy");
  save(path, scalar_of(3));
  EXPECT_EQ(load(path, cpu()).item(), 3);
}

TEST(Paths, OfDevicesAreRefused) {
  EXPECT_FAILS(save("NUL", scalar_of(3)), DEVMAT_ERROR_IO, "a device");
  EXPECT_FAILS(File("NUL"), DEVMAT_ERROR_IO, "a device");
}

TEST(Save, LeavesAFileThatIsReadOnlyOrLocked) {
  const ScratchFolder folder;
  const std::string path = folder.write("t.npy", "earlier");
  SetFileAttributesW(wide(path).c_str(), FILE_ATTRIBUTE_READONLY);
  EXPECT_FAILS(save(path, scalar_of(3)), DEVMAT_ERROR_IO, "cannot replace the file");
  SetFileAttributesW(wide(path).c_str(), FILE_ATTRIBUTE_NORMAL);

  const HANDLE lock = CreateFileW(wide(path).c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING, 0, nullptr);
  EXPECT_FAILS(save(path, scalar_of(3)), DEVMAT_ERROR_IO, "close it");
  CloseHandle(lock);
  EXPECT_EQ(folder.read("t.npy"), "earlier");
  EXPECT_THAT(folder.names(), ElementsAre("t.npy"));

  save(path, scalar_of(3));
  EXPECT_EQ(load(path, cpu()).item(), 3);
  EXPECT_THAT(folder.names(), ElementsAre("t.npy"));
}

TEST(Threads, AreAsManyAsTheAffinityAllows) {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  for (const DWORD_PTR mask : {own & -own, own}) {
    ASSERT_TRUE(SetProcessAffinityMask(GetCurrentProcess(), mask));
    ASSERT_EQ(devmat_set_num_threads(0), DEVMAT_OK);
    EXPECT_EQ(cpu().get_int("threads"), __builtin_popcountll(mask));
  }
}

TEST(Threads, ComputeAlikeWhateverTheirX87Precision) {
  const Tensor x = arange(0.1, 300, 0.37, DType::float64, cpu());
  const auto expected = exp(x).to_vector<double>();
  std::thread([&] {
    uint16_t mode = 0x27F;  // as MSVC's programs have it
    asm volatile("fldcw %0" : : "m"(mode));
    EXPECT_EQ(exp(x).to_vector<double>(), expected);
    asm volatile("fnstcw %0" : "=m"(mode));
    EXPECT_EQ(mode, 0x27F);
  }).join();
}

}  // namespace
}  // namespace devmat::test
