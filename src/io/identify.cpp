#include "io/identify.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "io/gguf/gguf.hpp"
#include "io/npy/npy.hpp"
#include "io/zip/zip.hpp"

namespace devmat::io {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

struct Stranger {
  std::string_view start;
  const char* description;
};

constexpr const char* kOldGgml = "a ggml model from before GGUF; download or convert it again, as .gguf";
constexpr const char* kUtf16 = "text in UTF-16; if it is a sharded model's index, save it as UTF-8";

constexpr Stranger kStrangers[] = {
    {"version https://git-lfs", "a Git LFS pointer, not the file itself; fetch that with `git lfs pull`"},
    {"/annex/objects/", "a git-annex pointer, not the file itself; fetch that with `git annex get`"},
    {"lmgg", kOldGgml},
    {"fmgg", kOldGgml},
    {"tjgg", kOldGgml},
    {"\xFF\xFE", kUtf16},
    {"\xFE\xFF", kUtf16},
    {"\x89HDF", "an HDF5 file; read it with h5py, and save its arrays with numpy.savez()"},
    {"MATLAB ", "a MATLAB file; read it with scipy.io.loadmat(), and save its arrays with numpy.savez()"},
    {"\x1F\x8B", "compressed with gzip; unpack it with `gunzip`"},
    {"BZh", "compressed with bzip2; unpack it with `bunzip2`"},
    {"\xFD\x37zXZ", "compressed with xz; unpack it with `unxz`"},
    {"\x28\xB5\x2F\xFD", "compressed with Zstandard; unpack it with `unzstd`"},
};

std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

std::string_view first_words(std::string_view text) {
  return without_leading_blanks(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

bool is_text(std::string_view start) {
  return std::all_of(start.begin(), start.end(), [](char c) {
    return static_cast<unsigned char>(c) >= 0x20 || kBlanks.find(c) != std::string_view::npos;
  });
}

std::string describe_text(std::string_view start) {
  start = first_words(start);
  if (start.starts_with('<')) {
    return "an HTML or XML page, perhaps a login or error page; download the file again, from its raw link";
  }
  return format("text that starts {}; if it is a table, convert it with numpy.loadtxt() and numpy.save()",
                quote(start.substr(0, 60)));
}

std::string describe(std::string_view start) {
  if (start.empty()) return "empty; download or save it again";
  for (const Stranger& stranger : kStrangers) {
    if (start.starts_with(stranger.start)) return stranger.description;
  }
  if (start.substr(0, 16).find(kNpyMagic.substr(1)) != std::string_view::npos) {
    return "a .npy whose first bytes were changed, perhaps by treating it as text; copy it again in binary mode";
  }
  if (is_text(start)) return describe_text(start);
  if (start.find_first_not_of('\0') == std::string_view::npos) {
    return "zeros at its start, perhaps from an unfinished download; download or save it again";
  }
  return format("not .npy, .npz, .safetensors or .gguf: it starts {}; convert it to one of them",
                quote(start.substr(0, 16)));
}

}  // namespace

void refuse_pickle() {
  fail(Status::kFormat,
       "the file is a Python pickle, such as PyTorch's .pt, which can run code and is never loaded; convert it with "
       "safetensors.torch.save_file(torch.load(path, weights_only=True), \"model.safetensors\")");
}

std::optional<Format> identify(const Source& source) {
  const std::string bytes = source.read(0, std::min<int64_t>(source.size(), 512));
  const std::string_view start = bytes;
  // This format has no magic number, and its first field, a length, can look like anyone else's.
  const bool has_json = start.size() > 8 && without_leading_blanks(start.substr(8)).starts_with('{');
  if (has_json && Fields(start, "the file").number(8) <= kMostIndexBytes) return Format::kSafetensors;
  if (is_text(start) && first_words(start).starts_with('{')) return std::nullopt;
  if (start.starts_with(kGgufMagic)) return Format::kGguf;
  if (start.starts_with(kNpyMagic)) return Format::kNpy;
  if (start.starts_with(zip::kLocalMagic) || start.starts_with(zip::kEndMagic)) return Format::kNpz;
  if (start.size() > 2 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5) refuse_pickle();
  if (has_json && !is_text(start.substr(0, 8))) return Format::kSafetensors;  // which explains the length
  fail(Status::kFormat, "the file is {}", describe(start));
}

}  // namespace devmat::io
