#ifndef _WIN32
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "support/files.hpp"
#include "support/support.hpp"

// Damaged and foreign files, and saves that fail. No device plays a part.
namespace devmat::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

void load_everything(const std::string& bytes) {
  const File file(bytes.data(), bytes.size());
  for (const FileEntry& entry : file.entries()) file.load(entry.name, cpu());
}

#define EXPECT_REFUSED(bytes, ...) EXPECT_FAILS(load_everything(bytes), DEVMAT_ERROR_FORMAT, __VA_ARGS__)

std::string npy_of(const std::string& descr, const std::string& shape, const std::string& data = "") {
  return npy_bytes("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}", data);
}

std::string item(const std::string& name, const std::string& shape, const std::string& offsets) {
  return '"' + name + R"(":{"dtype":"U8","shape":)" + shape + R"(,"data_offsets":)" + offsets + "}";
}

std::string model_of(const std::string& items, size_t data_bytes) {
  return safetensors_bytes("{" + items + "}", std::string(data_bytes, 'x'));
}

TEST(ForeignFile, IsNamedForWhatItIs) {
  EXPECT_REFUSED("", "empty");
  EXPECT_REFUSED("version https://git-lfs.github.com/spec/v1\noid sha256:53aa\nsize 9\n", "Git LFS", "git lfs pull");
  EXPECT_REFUSED("\xEF\xBB\xBF\n<!DOCTYPE html><html>", "HTML", "raw link");
  EXPECT_REFUSED("\x80\x02\x8a\x0al\xfc\x9c", "pickle", "weights_only=True");
  EXPECT_REFUSED(zip_bytes({{"model/data.pkl", "\x80\x02"}, {"model/data/0", "1234"}}), "pickle", "PyTorch");
  EXPECT_REFUSED(zip_bytes({{"readme.txt", "hello"}}), "zip archive with no .npy", "readme.txt");
  EXPECT_REFUSED("tjgg\3\0\0\0"s, "before GGUF");
  EXPECT_REFUSED("\x1F\x8B\x08", "gunzip");
  EXPECT_REFUSED(R"({"model_type": "llama"})", "weight_map");
  EXPECT_REFUSED("1.0,2.0\n{3.0,4.0\n", "text", "loadtxt");
  EXPECT_REFUSED(std::string(600, '\0'), "unfinished download");
  EXPECT_REFUSED("\xC2" + npy_of("'<f4'", "(0,)"), "binary mode");
  EXPECT_REFUSED("\1\2\x1b", "not .npy, .npz, .safetensors or .gguf", "\\x1b");
}

TEST(ForeignFile, ANpyOfSomethingElseSaysWhatItHolds) {
  const auto unsupported = [](const std::string& descr, const char* fragment) {
    EXPECT_FAILS(load_everything(npy_of(descr, "(1,)")), DEVMAT_ERROR_UNSUPPORTED, fragment);
  };
  unsupported("'|O'", "Python objects");
  unsupported("[('a', '<i4'), ('b)', '<f4', (2,))]", "structured");
  unsupported("'<U3'", "strings");
  unsupported("'<c8'", "complex");
  unsupported("'<M8[s]'", "dates");
  unsupported("'|V2'", "bfloat16");
  unsupported("'<f16'", "<f16");
}

TEST(ForeignFile, APathThatIsNoRegularFileIsRefusedWithoutWaiting) {
  const ScratchFolder folder;
  const Tensor t = ones({1}, DType::float32, cpu());
#ifdef _WIN32
  const std::string pipe = R"(\\.\pipe\devmat-test)";
#else
  const std::string pipe = folder / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
#endif
  EXPECT_FAILS(File(folder / "missing.npy"), DEVMAT_ERROR_NOT_FOUND, "missing.npy", "No such file");
  EXPECT_FAILS(File(folder / "."), DEVMAT_ERROR_IO, "not a folder");
  EXPECT_FAILS(File(pipe), DEVMAT_ERROR_IO, "not a pipe");
  EXPECT_FAILS(save(pipe, t), DEVMAT_ERROR_IO, "not a pipe");
  EXPECT_FAILS(save(folder / ".", t), DEVMAT_ERROR_IO, "not a folder");
  EXPECT_FAILS(save(folder / "missing/t.npy", t), DEVMAT_ERROR_NOT_FOUND, "its folder");
  EXPECT_FAILS(save("", t), DEVMAT_ERROR_NOT_FOUND, "check the path");
  EXPECT_THAT(folder.names(), testing::Each("pipe"));
}

TEST(DamagedFile, Npy) {
  EXPECT_REFUSED(npy_of("'<f4'", "(1000000000000,)"), "truncated", "3.6 TiB");
  EXPECT_REFUSED(npy_of("'<f4'", "(0, 4611686018427387904)"), "overflows");
  EXPECT_REFUSED(npy_of("'<f4'", "(-1,)"), "expected a size");
  EXPECT_REFUSED(npy_of("'<f4'", "(99999999999999999999,)"), "expected a size");
  EXPECT_REFUSED(npy_of("'<f4'", "(1 1)"), "expected a comma");
  EXPECT_REFUSED(npy_of("'<f4'", "(0,), 'shape': (0,)"), "once");
  EXPECT_REFUSED(npy_of(std::string(100, '['), "()"), "nesting");
  EXPECT_REFUSED(npy_of("'\x1b'", "()"), "expected a dtype");
  EXPECT_REFUSED(npy_bytes("{'descr': '<f4', 'shape': (0,)}", ""), "fortran_order");
  EXPECT_REFUSED(npy_bytes("{}", "", 4), "version 4.0");
  EXPECT_REFUSED("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, "limit of 65535");
  std::string as_text = npy_of("'|u1'", "(1,)", "x");
  EXPECT_REFUSED(as_text.insert(as_text.size() - 2, "\r"), "binary mode");
}

TEST(DamagedFile, Safetensors) {
  EXPECT_REFUSED(model_of(item("a", "[2]", "[0,2]") + "," + item("b", "[2]", "[1,3]"), 3), "\"b\" overlaps");
  EXPECT_REFUSED(model_of(item("a", "[1]", "[1,2]"), 2), "belong to no tensor");
  EXPECT_REFUSED(model_of(item("a", "[1]", "[0,1]"), 2), "belong to no tensor");
  EXPECT_REFUSED(model_of(item("a", "[4000000000000]", "[0,4000000000000]"), 2), "truncated", "3.6 TiB");
  EXPECT_REFUSED(model_of(item("a", "[0]", "[9223372036854775807,9223372036854775807]"), 0), "truncated");
  EXPECT_REFUSED(model_of(item("a", "[3]", "[0,2]"), 2), "need 3 bytes", "span 2");
  EXPECT_REFUSED(model_of(item("a", "[4294967296,4294967296]", "[0,0]"), 0), "overflows");
  EXPECT_REFUSED(model_of(item("a", "[1]", "[1,0]"), 1), "a later end");
  for (const char* shape : {"[-1]", "[1.0]", "[[1]]", "1", "[\"1\"]", "[9223372036854775808]", "{}", "null"}) {
    EXPECT_REFUSED(model_of(item("a", shape, "[0,1]"), 1), "\"shape\" must be a list of whole numbers");
  }
  EXPECT_REFUSED(model_of(item("a", "[1],\"shape\":[1]", "[0,1]"), 1), "\"shape\" twice");
  EXPECT_REFUSED(model_of(item("a", "[0]", "[0,0]") + "," + item("a", "[0]", "[0,0]"), 0), "\"a\" comes twice");
  EXPECT_REFUSED(model_of(item("a\\u0000b", "[0]", "[0,0]"), 0), "NUL");
  EXPECT_REFUSED(model_of(R"("a":{"dtype":"U8"})", 0), "it needs");
  EXPECT_REFUSED(model_of(R"("a":1)", 0), "must be an object");
  EXPECT_REFUSED(model_of(R"("__metadata__":{"epoch":1})", 0), "\"epoch\" must be a string");
  EXPECT_REFUSED(model_of(R"("a":{"x":)" + std::string(100, '['), 0), "nesting");
  EXPECT_REFUSED(model_of("\"\xFF\":1", 0), "not valid JSON", "\\xff");
  EXPECT_REFUSED(little_endian(uint64_t{1} << 42, 8) + "{}", "limit of 100000000");
  EXPECT_REFUSED(little_endian(5000, 8) + "{}", "truncated");
}

TEST(DamagedFile, Npz) {
  const std::string one = npy_of("'|u1'", "(1,)", "x");
  std::string flipped = zip_bytes({{"a.npy", one}});
  flipped[flipped.find("\nx") + 1] = 'y';
  EXPECT_REFUSED(flipped, "\"a\"", "CRC");
  EXPECT_REFUSED(zip_bytes({{"a.npy", one, 8, 0, 4'000'000'000}}), "claims to hold 3.7 GiB");
  EXPECT_REFUSED(zip_bytes({{"a.npy", one, 0, 0, 5}}), "claims to hold");
  EXPECT_REFUSED(zip_bytes({{"a.npy", "\xFF\xFF\xFF", 8, 0, 100}}), "compressed data is damaged");
  EXPECT_REFUSED(zip_bytes({{"a.npy", one}, {"a.npy", one, 0, 0, -1, 0}}), "overlap");
  EXPECT_REFUSED(zip_bytes({{"a.npy", one}, {"b.npy", one, 0, 0, -1, 0}}), "another name");
  EXPECT_REFUSED(zip_bytes({{"a.npy", one}, {"a", one}}), "comes twice");
  EXPECT_REFUSED(zip_bytes({{"\xFF.npy", one, 0, 0x800}}), "not UTF-8");
}

TEST(DamagedFile, EveryTruncationIsRefusedAndNoChangedByteCrashes) {
  const ScratchFolder folder;
  const Tensor t = make_on(cpu(), {1, 2, 3}, {3});
  save(folder / "t.npy", t);
  save_named(folder / "t.safetensors", {{"t", t}});
  save_named(folder / "t.npz", {{"t", t}}, {{}, true, {}});
  for (const std::string& name : folder.names()) {
    const std::string whole = folder.read(name);
    for (size_t i = 0; i < whole.size(); ++i) {
      EXPECT_REFUSED(whole.substr(0, i), "the file in memory") << name << " " << i;
      std::string changed = whole;
      changed[i] = static_cast<char>(~changed[i]);
      try {
        load_everything(changed);
      } catch (const Error& error) {
        EXPECT_THAT(error.status(), testing::AnyOf(DEVMAT_ERROR_FORMAT, DEVMAT_ERROR_UNSUPPORTED)) << error.what();
      }
    }
  }
}

TEST(Save, ARefusedSaveTouchesNothing) {
  const ScratchFolder folder;
  const std::string npz = folder.write("t.npz", "earlier");
  const std::string model = folder / "t.safetensors";
  const Tensor t = ones({1}, DType::float32, cpu());
  constexpr devmat_status kInvalid = DEVMAT_ERROR_INVALID_ARGUMENT;
  EXPECT_FAILS(save(npz, t), kInvalid, "devmat_save_named");
  EXPECT_FAILS(save_named(folder / "t.NPY", {{"t", t}}), kInvalid, "one tensor with no name");
  EXPECT_FAILS(save_named(npz, {{"t", ones({1}, DType::bfloat16, cpu())}}), DEVMAT_ERROR_DTYPE, ".safetensors");
  EXPECT_FAILS(save_named(npz, {{"t", t}}, {{{"k", "v"}}, false, {}}), kInvalid, "no place for metadata");
  EXPECT_FAILS(save_named(model, {{"t", t}}, {{}, true, {}}), kInvalid, "cannot be compressed");
  EXPECT_FAILS(save_named(model, {{"t", t}}, {{}, false, Format{9}}), kInvalid, "format is 9");
  EXPECT_FAILS(save_named(model, {{"__metadata__", t}}), kInvalid, "reserves");
  EXPECT_FAILS(save_named(model, {{"\xC0\x80", t}}), kInvalid, "not UTF-8");
  EXPECT_FAILS(save_named(model, {{"a\0b"s, t}}), kInvalid, "NUL");
  EXPECT_FAILS(save_named(model, {{"t", Tensor()}}), kInvalid, "tensors[0] is NULL");
  for (const char* name : {"../t", "/t", "a\\..\\t"}) EXPECT_FAILS(save_named(npz, {{name, t}}), kInvalid, "outside");
  const char* names[] = {"t", "t"};
  const devmat_tensor* tensors[] = {t.handle(), t.handle()};
  EXPECT_STATUS(devmat_save_named(npz.c_str(), names, tensors, 2, nullptr, nullptr), kInvalid, "comes twice");
  EXPECT_STATUS(devmat_save_named(npz.c_str(), names, tensors, -1, nullptr, nullptr), kInvalid, "count is -1");
  const devmat_save_options unsized{};
  EXPECT_STATUS(devmat_save_named(npz.c_str(), names, tensors, 1, &unsized, nullptr), kInvalid, "struct_size is 0");
  EXPECT_THAT(folder.names(), ElementsAre("t.npz"));
  EXPECT_EQ(folder.read("t.npz"), "earlier");
}

#ifndef _WIN32
TEST(Save, KeepsALinkAndTheFilesPermissions) {
  const ScratchFolder folder;
  ASSERT_EQ(chmod(folder.write("real", "earlier").c_str(), 0640), 0);
  ASSERT_EQ(symlink("real", (folder / "link").c_str()), 0);
  save(folder / "link", full(3, {}, DType::float32, cpu()));
  EXPECT_EQ(load(folder / "real", cpu()).item(), 3);
  struct stat status {};
  ASSERT_EQ(stat((folder / "real").c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0640U);
}

// Passing the limit would raise SIGXFSZ.
TEST(Save, TheLimitOnAFilesSizeIsAStatusAndLeavesTheEarlierFile) {
  const ScratchFolder folder;
  const NamedTensors tensors = {{"a", ones({9}, DType::float32, cpu())}, {"b", ones({5}, DType::int8, cpu())}};
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  for (const char* name : {"t.safetensors", "t.npz"}) {
    save_named(folder / name, tensors);
    const size_t needed = folder.read(name).size();
    folder.write(name, "earlier");
    for (rlimit limit{0, usual.rlim_max}; limit.rlim_cur < needed; limit.rlim_cur += 7) {
      setrlimit(RLIMIT_FSIZE, &limit);
      const auto result = fails([&] { save_named(folder / name, tensors); }, DEVMAT_ERROR_IO, {name, "ulimit -f"});
      setrlimit(RLIMIT_FSIZE, &usual);
      EXPECT_TRUE(result);
      EXPECT_EQ(folder.read(name), "earlier");
    }
  }
  EXPECT_THAT(folder.names(), ElementsAre("t.npz", "t.safetensors"));
}
#endif

}  // namespace
}  // namespace devmat::test
