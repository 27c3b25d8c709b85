#include <filesystem>

#include <numeric>
#include <thread>

#include "support/files.hpp"
#include "support/support.hpp"

// Sound files. tests/clients/cli exchanges files with NumPy and the safetensors package themselves.
namespace devmat::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

DEVMAT_SUITE(Files);

constexpr int64_t kMiB = 1 << 20;

struct Kind {
  const char* name;
  bool compress;
};
constexpr Kind kNamedKinds[] = {{"t.safetensors", false}, {"t.npz", false}, {"deflated.npz", true}};

SaveOptions options_for(const Kind& kind) { return {{}, kind.compress, {}}; }

Tensor load_bytes(const std::string& bytes, Device device, const std::string& name = "") {
  return File(bytes.data(), bytes.size()).load(name, device);
}

TEST_P(Files, EveryDTypeShapeAndLayoutComesBack) {
  const ScratchFolder folder;
  for (const Kind& kind : kNamedKinds) {
    NamedTensors saved;
    for (const DType dtype : kAllTypes) {
      if (dtype == DType::bfloat16 && &kind != kNamedKinds) continue;
      saved[name(dtype)] = scrambled(iota({3, 1, 5}, dtype));
    }
    saved["scalar"] = make({7}, {});
    saved["empty"] = make({}, {2, 0});
    saved["repeated"] = iota({2}).broadcast({3, 2});
    saved["elsewhere"] = iota({4}).to(other_device());
    saved["same as int8"] = saved["int8"];
    save_named(folder / kind.name, saved, options_for(kind), Stream(device()));
    const NamedTensors loaded = File(folder / kind.name).load_all(device());
    ASSERT_EQ(loaded.size(), saved.size());
    for (const auto& [key, tensor] : loaded) {
      EXPECT_EQ(tensor.device(), device());
      EXPECT_EQ(tensor.dtype(), saved[key].dtype());
      EXPECT_EQ(tensor.shape(), saved[key].shape());
      EXPECT_EQ(values_of(tensor), values_of(saved[key])) << kind.name << " " << key;
    }
  }
}

TEST_P(Files, ANpyHasTheBytesThatTheFormatDescribes) {
  const ScratchFolder folder;
  save(folder / "t.npy", iota({2, 2}, DType::int16).transpose());
  const std::string dictionary = "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2), }";
  const std::string padding(128 - 11 - dictionary.size(), ' ');
  EXPECT_EQ(folder.read("t.npy"), npy_bytes(dictionary + padding, bytes_of<int16_t>({0, 2, 1, 3})));
  EXPECT_EQ(values_of(load(folder / "t.npy", cpu())), (Values{0, 2, 1, 3}));
}

TEST_P(Files, LargeTensorsGoThroughBoundedMemory) {
  const ScratchFolder folder;
  std::vector<int64_t> values(2 * 650'001);  // each row is more than one piece
  std::iota(values.begin(), values.end(), 0);
  const Tensor large = tensor(values, {2, 650'001}, device());
  const Tensor reversed = large.slice(0, INT64_MAX, INT64_MIN, -1);
  save_named(folder / "t.safetensors", {{"a", iota({3}, DType::int8)}, {"b", large}});
  save_named(folder / "t.npz", {{"a", iota({3}, DType::int8)}, {"b", reversed}});
  for (const char* file : {"t.safetensors", "t.npz"}) {
    device().reset_statistics();
    const NamedTensors loaded = File(folder / file).load_all(device(), Stream(device()));
    if (device().is_gpu()) {
      EXPECT_LE(device().get_int("pinned_peak_bytes"), 10 * kMiB);  // the cache may round 4 MiB up by a quarter
    }
    EXPECT_EQ(bytes_of(loaded.at("b").to_vector<int64_t>()) == bytes_of(values), true) << file;
    std::rotate(values.begin(), values.begin() + 650'001, values.end());
  }
}

TEST_P(Files, NpyInEveryDialect) {
  const std::string data = bytes_of<int16_t>({1, 2, 3, 4, 5, 6});
  const auto read = [&](const std::string& dictionary, int version = 1) {
    return values_of(load_bytes(npy_bytes(dictionary, data, version), device()));
  };
  const Values in_order = {1, 2, 3, 4, 5, 6};
  for (const int version : {1, 2, 3}) {
    EXPECT_EQ(read("{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }", version), in_order);
  }
  EXPECT_EQ(read("{u'descr': u'<i2', u'fortran_order': False, u'shape': (2L, 3L)}"), in_order);
  EXPECT_EQ(read(R"({"shape":(6,),"fortran_order":False,"descr":"int16"})"), in_order);
  EXPECT_EQ(read("{'descr': '=h', 'fortran_order': False, 'shape': (6 , ) , }  "), in_order);
  EXPECT_EQ(read("{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3)}"), (Values{1, 3, 5, 2, 4, 6}));
  EXPECT_EQ(read("{'descr': '>i2', 'fortran_order': False, 'shape': (2,)}"), (Values{256, 512}));
  EXPECT_EQ(read("{'descr': '>u4', 'fortran_order': False, 'shape': ()}"), (Values{0x01000200}));
}

TEST_P(Files, SafetensorsWithEmptyAndUnalignedTensorsOrOnlyMetadata) {
  const std::string bytes = safetensors_bytes(
      R"( {"f":{"dtype":"F64","shape":[1],"data_offsets":[1,9],"later":[{"shape":-1.5}]},"__metadata__":null,)"
      R"("e":{"dtype":"F32","shape":[0,4],"data_offsets":[1,1]},"b":{"shape":[],"dtype":"U8","data_offsets":[0,1]}})",
      "\x09" + bytes_of<double>({2.5}));
  EXPECT_EQ(load_bytes(bytes, device(), "f").item(), 2.5);
  EXPECT_EQ(load_bytes(bytes, device(), "b").item(), 9);
  EXPECT_EQ(load_bytes(bytes, device(), "e").shape(), (Shape{0, 4}));
  const std::string bare = safetensors_bytes(R"({"__metadata__":{"k":"\u00e9\n"}})", "");
  const File file(bare.data(), bare.size());
  EXPECT_EQ(file.metadata(), (Metadata{{"k", "é\n"}}));
  EXPECT_TRUE(file.load_all(device()).empty());
  EXPECT_FAILS(file.load("x"), DEVMAT_ERROR_NOT_FOUND, "holds no tensors");
}

TEST_P(Files, TensorsThatCannotBeLoadedAreNamedAndTheOthersLoadByName) {
  const std::string model = safetensors_bytes(
      R"({"small":{"dtype":"F8_E4M3","shape":[2],"data_offsets":[0,2]},"ok":{"dtype":"I8","shape":[1],)"
      R"("data_offsets":[2,3]},"deep":{"dtype":"I8","shape":[1,1,1,1,1,1,1,1,1],"data_offsets":[3,4]}})",
      "\1\2\3\4");
  const File file(model.data(), model.size());
  EXPECT_FAILS(file.load_all(device()), DEVMAT_ERROR_UNSUPPORTED, "2 of the 3", "\"small\"", "\"deep\"",
               "File::load()");
  EXPECT_EQ(file.load("ok", device()).item(), 3);
  EXPECT_FALSE(file.entries()[0].dtype);
  EXPECT_EQ(file.entries()[0].stored_dtype, "F8_E4M3");
  EXPECT_THAT(file.entries()[2].problem, HasSubstr("9 dimensions"));
  EXPECT_FAILS(file.load("small", device()), DEVMAT_ERROR_UNSUPPORTED, "\"small\"", "F8_E4M3");

  const std::string one = npy_bytes("{'descr': '|i1', 'fortran_order': False, 'shape': ()}", "\5");
  EXPECT_FAILS(load_bytes(one + one, device()), DEVMAT_ERROR_UNSUPPORTED, "several arrays");
  const std::string archive = zip_bytes({{"folder/", ""},
                                         {"folder/.DS_Store", "Bud1"},
                                         {"folder/caf\x82.npy", one},
                                         {"notes.txt", "hello"},
                                         {"cut.npy", one.substr(0, 20)},
                                         {"secret.npy", one, 0, 1},
                                         {"lzma.npy", one, 14}},
                                        "a comment");
  const File npz(archive.data(), archive.size());
  EXPECT_FAILS(npz.load_all(device()), DEVMAT_ERROR_FORMAT, "4 of the 5", "notes.txt", "cut", "secret", "lzma");
  EXPECT_EQ(npz.load("folder/café", device()).item(), 5);
  EXPECT_FAILS(npz.load("notes.txt"), DEVMAT_ERROR_UNSUPPORTED, "not a .npy");
  EXPECT_FAILS(npz.load("cut"), DEVMAT_ERROR_FORMAT, "truncated");
  EXPECT_FAILS(npz.load("secret"), DEVMAT_ERROR_UNSUPPORTED, "encrypted");
  EXPECT_FAILS(npz.load("lzma"), DEVMAT_ERROR_UNSUPPORTED, "method 14");
}

TEST_P(Files, ListingKeepsTheOrderAndLoadsNothing) {
  const ScratchFolder folder;
  const Tensor narrow = iota({3}, DType::int8);
  const Tensor wide = iota({2, 5}, DType::float64);
  const char* names[] = {"z", "a"};
  const devmat_tensor* tensors[] = {narrow.handle(), wide.handle()};
  check(devmat_save_named((folder / "misnamed.bin").c_str(), names, tensors, 2, nullptr, nullptr));
  cpu().reset_statistics();
  const File file(folder / "misnamed.bin");
  EXPECT_EQ(cpu().get_int("peak_bytes"), cpu().get_int("live_bytes"));
  EXPECT_EQ(file.format(), Format::safetensors);
  const FileEntry second = file.entries().at(1);
  EXPECT_EQ(std::tie(second.name, second.dtype, second.stored_dtype, second.shape, second.bytes),
            std::tuple("a"s, DType::float64, "F64"s, Shape{2, 5}, 80));
  int32_t index = 0;
  check(devmat_file_find(file.handle(), "a", &index));
  EXPECT_EQ(index, 1);
  for (const int32_t outside : {-1, 2}) EXPECT_EQ(devmat_file_tensor_name(file.handle(), outside), nullptr);
  EXPECT_EQ(devmat_file_metadata_key(file.handle(), 0), nullptr);
  EXPECT_EQ(devmat_file_tensor_count(nullptr), 0);
  EXPECT_FAILS(file.load("b"), DEVMAT_ERROR_NOT_FOUND, "no tensor named \"b\"", "\"a\", \"z\"");
  EXPECT_FAILS(load(folder / "misnamed.bin"), DEVMAT_ERROR_INVALID_ARGUMENT, "holds 2 tensors");
  devmat_tensor* one[1];
  EXPECT_STATUS(devmat_file_load_all(file.handle(), 1, devmat_cpu(), nullptr, one), DEVMAT_ERROR_INVALID_ARGUMENT,
                "count is 1");
}

TEST_P(Files, NamesAndMetadataMayBeAnyText) {
  const ScratchFolder folder;
  const std::string odd = "../\"quoted\"\\\x1b[2J\n\t\x7f é 😀";
  save_named(folder / "t.safetensors", {{odd, make({1}, {})}, {"", make({2}, {})}},
             {{{odd, odd}, {"", ""}}, false, {}});
  const File file(folder / "t.safetensors");
  EXPECT_EQ(file.load(odd, device()).item(), 1);
  EXPECT_EQ(file.load("", device()).item(), 2);
  EXPECT_EQ(file.metadata(), (Metadata{{odd, odd}, {"", ""}}));
  EXPECT_FAILS(file.load("x"), DEVMAT_ERROR_NOT_FOUND, "\\x1b[2J\\x0a");
  EXPECT_FAILS(file.load("\xc2\x9b\xe2\x80\xae\xe2\x80\xac"), DEVMAT_ERROR_NOT_FOUND,
               R"("\xc2\x9b\xe2\x80\xae\xe2\x80\xac")");
  EXPECT_THAT(folder.names(), ElementsAre("t.safetensors"));
}

TEST_P(Files, AFileThatIsTruncatedWhileOpenIsAnError) {
  const ScratchFolder folder;
  for (const Kind& kind : kNamedKinds) {
    save_named(folder / kind.name, {{"t", iota({3000})}}, options_for(kind));
    const File file(folder / kind.name);
    const Tensor before = file.load("t", device());
    std::filesystem::resize_file(folder / kind.name, 200);
    EXPECT_FAILS(file.load("t", device()), DEVMAT_ERROR_IO, "changed while it was open", "has 200");
    EXPECT_EQ(before.select(0, -1).item(), 2999);
  }
}

TEST_P(Files, AnOpenFileOutlivesASaveOverItAndServesManyThreads) {
  const ScratchFolder folder;
  save_named(folder / "t.npz", {{"t", iota({500})}}, options_for(kNamedKinds[2]));
  const File file(folder / "t.npz");
#ifdef _WIN32
  // Only NTFS lets an open file be replaced. Elsewhere the save is refused whole.
  const devmat_status status = devmat_save_named((folder / "t.npz").c_str(), nullptr, nullptr, 0, nullptr, nullptr);
  EXPECT_THAT(status, testing::AnyOf(DEVMAT_OK, DEVMAT_ERROR_IO));
  EXPECT_EQ(File(folder / "t.npz").entries().size(), status == DEVMAT_OK ? 0 : 1);
#else
  save_named(folder / "t.npz", {});
  EXPECT_TRUE(File(folder / "t.npz").entries().empty());
#endif
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] { EXPECT_EQ(values_of(file.load("t", device())), values_of(iota({500}))); });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_P(Files, ASaveWaitsForPendingWorkAndIsAllowedInStrictMode) {
  const ScratchFolder folder;
  const Stream stream(device());
  const Tensor pinned = empty_pinned({2}, DType::float32, device());
  pinned.copy_from(full(4, {2}, DType::float32, device(), stream), stream);
  device().set_strict(true);
  EXPECT_NO_THROW(save_named(folder / "t.npz", {{"a", pinned}, {"b", full(5, {1}, DType::float32, device(), stream)}}));
  device().set_strict(false);
  EXPECT_EQ(values_of(File(folder / "t.npz").load("a", cpu())), (Values{4, 4}));
  EXPECT_EQ(values_of(File(folder / "t.npz").load("b", cpu())), Values{5});
}

TEST_P(Files, AStreamThatCannotServeIsRefused) {
  const ScratchFolder folder;
  const Tensor t = iota({2});
  save(folder / "t.npy", t);
  const Stream stream(device());
  const Graph graph(stream, [&] {
    EXPECT_FAILS(save(folder / "u.npy", t, stream), DEVMAT_ERROR_STATE, "recording");
    EXPECT_FAILS(load(folder / "t.npy", device(), stream), DEVMAT_ERROR_STATE, "recording");
  });
  if (other_device() == device()) return;
  EXPECT_FAILS(save(folder / "u.npy", t, Stream(other_device())), DEVMAT_ERROR_DEVICE_MISMATCH, "stream");
  EXPECT_FAILS(load(folder / "t.npy", other_device(), stream), DEVMAT_ERROR_DEVICE_MISMATCH, "stream");
}

TEST_P(Files, ALoadThatRunsOutOfMemoryKeepsNothing) {
  const ScratchFolder folder;
  const Tensor t = zeros({kMiB}, DType::uint8, device());
  save_named(folder / "t.safetensors", {{"a", t}, {"b", t}});
  const int64_t live = device().get_int("live_bytes");
  device().set_memory_limit(live + 3 * kMiB / 2);
  EXPECT_FAILS(File(folder / "t.safetensors").load_all(device()), DEVMAT_ERROR_OUT_OF_MEMORY, "out of memory");
  device().set_memory_limit(0);
  EXPECT_EQ(device().get_int("live_bytes"), live);
}

}  // namespace
}  // namespace devmat::test
