#include "io/npy/npy.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "io/dtype_names.hpp"
#include "io/npy/literal.hpp"
#include "io/reader.hpp"

namespace devmat::io {
namespace {

constexpr size_t kAlignment = 64;

std::string type_code(DType dtype) { return format("{}{}", names_of(dtype).numpy_kind, item_size(dtype)); }

std::optional<DType> find_dtype(std::string_view code) {
  for (const DTypeNames& names : kDTypeNames) {
    if (names.numpy_kind == 0) continue;
    const std::string_view letter(&names.numpy_letter, 1);
    if (code == type_code(names.dtype) || code == letter || code == to_string(names.dtype)) return names.dtype;
  }
  return std::nullopt;
}

const char* describe_unsupported(std::string_view code) {
  if (code == "V2") return "raw 2-byte items, which is how NumPy saves bfloat16; save it as .safetensors instead";
  switch (code.empty() ? ' ' : code[0]) {
    case 'O': return "Python objects in a pickle, which can run code and is never loaded; save a numeric array instead";
    case 'S':
    case 'U': return "strings, not numbers; read it with NumPy";
    case 'c': return "complex numbers; save its .real and .imag as two arrays";
    case 'M':
    case 'm': return "dates or durations; save it after astype('int64')";
    default: return "a type that devmat lacks; save it after astype('float64')";
  }
}

void read_descr(Literal& text, Entry& entry) {
  if (!text.at_string()) {
    text.skip_brackets();
    entry.stored_dtype = "structured";
    entry.problem = {false, "it is a structured array, of records; save each field as an array of its own"};
    return;
  }
  std::string_view code = text.string();
  const auto printable = [](char c) { return c >= ' ' && c <= '~'; };
  if (code.size() > 32 || !std::all_of(code.begin(), code.end(), printable)) text.refuse("a dtype before this");
  entry.stored_dtype = code;
  entry.big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  entry.dtype = find_dtype(code);
  if (!entry.dtype) {
    entry.problem = {false, format("its dtype {} holds {}", quote(entry.stored_dtype), describe_unsupported(code))};
  }
}

void read_shape(Literal& text, Entry& entry) {
  for (text.expect("("); !text.accept(")"); text.end_item(")")) {
    entry.shape.push_back(text.size());
    require_within(entry.shape.size(), kMostListedDims, "dimensions");
  }
}

void read_dictionary(Literal text, Entry& entry) {
  std::vector<std::string_view> missing = {"descr", "fortran_order", "shape"};
  for (text.expect("{"); !text.accept("}"); text.end_item("}")) {
    const Literal at_key = text;
    const std::string_view key = text.string();
    if (std::erase(missing, key) == 0) at_key.refuse("each of 'descr', 'fortran_order' and 'shape' once");
    text.expect(":");
    if (key == "descr") read_descr(text, entry);
    if (key == "fortran_order") entry.column_major = text.boolean();
    if (key == "shape") read_shape(text, entry);
  }
  text.expect_end();
  if (!missing.empty()) text.refuse(format("the key '{}'", missing[0]));
}

}  // namespace

void read_npy_header(const Source& source, Entry& entry) {
  Reader reader(source, entry.extent);
  entry.bytes = entry.extent.bytes;
  if (reader.read(std::min<int64_t>(kNpyMagic.size(), reader.left())) != kNpyMagic) {
    entry.problem = {false, "it is not a .npy array; unzip the archive to get at it"};
    return;
  }
  uint8_t version[2] = {};
  reader.read(version, sizeof(version));
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    fail(Status::kFormat, ".npy version {}.{} is unknown; save the array with numpy.save()", version[0], version[1]);
  }
  uint32_t length = 0;
  reader.read(&length, version[0] == 1 ? 2 : 4);
  require_within(length, kMostNpyHeaderBytes, "bytes of .npy header");
  const std::string header = reader.read(length);
  // Everything after an inserted carriage return would be read a byte early.
  if (header.ends_with('\r')) {
    fail(Status::kFormat, "the file's line ends were changed, as if it were text; copy it again in binary mode");
  }
  read_dictionary(Literal(header), entry);
  entry.start = reader.position();
  entry.bytes = entry.dtype ? measure(entry) : reader.left();
  if (entry.bytes > reader.left()) refuse_truncated(entry.start, entry.bytes, entry.extent.bytes);
}

std::string npy_header(const Tensor& tensor) {
  const DType dtype = tensor.dtype();
  if (names_of(dtype).numpy_kind == 0) {
    fail(Status::kDType, "NumPy's formats have no {}; save it as .safetensors, or cast it to float32 first", dtype);
  }
  std::string text = format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                            item_size(dtype) == 1 ? '|' : '<', type_code(dtype), tensor.shape());
  std::string header(kNpyMagic);
  put_number(header, 1, 2);  // version 1.0
  text.append(-(header.size() + 2 + text.size() + 1) % kAlignment, ' ');
  put_number(header, text.size() + 1, 2);
  return header + text + '\n';
}

}  // namespace devmat::io
