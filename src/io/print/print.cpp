#include "io/print/print.hpp"

#include "core/format.hpp"
#include "io/print/numbers.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::io {
namespace {

// NumPy's defaults.
constexpr int64_t kMostInFull = 1000;
constexpr int64_t kEdge = 3;
constexpr size_t kLineWidth = 75;

constexpr std::string_view kPrefix = "tensor(";

Shape shown_shape(const Tensor& tensor) {
  Shape shape = tensor.shape();
  for (int32_t d = 0; tensor.size() > kMostInFull && d < shape.size(); ++d) shape[d] = std::min(shape[d], 2 * kEdge);
  return shape;
}

void copy_corners(const Tensor& to, const Tensor& from, Stream& stream) {
  int32_t d = 0;
  while (d < to.ndim() && to.shape()[d] == from.shape()[d]) ++d;
  if (d == to.ndim()) return ops::copy(to, from, &stream);
  copy_corners(ops::slice(to, d, 0, kEdge), ops::slice(from, d, 0, kEdge), stream);
  copy_corners(ops::slice(to, d, -kEdge, INT64_MAX), ops::slice(from, d, -kEdge, INT64_MAX), stream);
}

// Gathers the shown elements on their own device, so that one transfer brings them all.
Tensor fetch_shown(const Tensor& tensor, Stream* stream) {
  Stream& on = runtime::stream_for(tensor.device(), stream);
  on.refuse_if_recording("printing, which would wait");
  const Shape shape = shown_shape(tensor);
  Tensor shown = tensor;
  if (shape != tensor.shape()) {
    shown = ops::empty(shape, tensor.dtype(), on);
    copy_corners(shown, tensor, on);
  }
  Tensor host = ops::empty(shape, tensor.dtype(), Device::cpu(), nullptr);
  ops::to_host(shown, host.data(), host.bytes(), &on);
  return host;
}

// Sets words in nested brackets.
class Layout {
 public:
  Layout(const Shape& full, const Tensor& shown) : full_(full), shown_(shown.shape()), words_(format_elements(shown)) {}

  std::string text() && {
    if (words_.empty()) return text_ + "[]";
    if (full_.empty()) return text_ + words_[0];
    add_axis(0);
    return std::move(text_);
  }

 private:
  void add_axis(int32_t axis) {
    const bool innermost = axis + 1 == full_.size();
    text_ += '[';
    for (int64_t i = 0; i < shown_[axis]; ++i) {
      if (i == kEdge && shown_[axis] < full_[axis]) {
        separate(axis, 3);
        text_ += "...";
      }
      if (i > 0) separate(axis, words_[next_].size());
      if (innermost) {
        text_ += words_[next_++];
      } else {
        add_axis(axis + 1);
      }
    }
    text_ += ']';
  }

  // Numbers share a line while there is room for the next one, and for all that may close after it.
  void separate(int32_t axis, size_t next_width) {
    text_ += ',';
    const size_t inner_axes = full_.size() - axis - 1;
    const size_t end = text_.size() - line_start_ + 1 + next_width;
    if (inner_axes == 0 && end + full_.size() + 1 <= kLineWidth) {
      text_ += ' ';
      return;
    }
    text_.append(std::max<size_t>(inner_axes, 1), '\n');
    line_start_ = text_.size();
    text_.append(kPrefix.size() + axis + 1, ' ');
  }

  Shape full_;
  Shape shown_;
  std::vector<std::string> words_;
  size_t next_ = 0;
  std::string text_{kPrefix};
  size_t line_start_ = 0;
};

// What the elements alone do not tell, each item after ", ".
std::string extras(const Tensor& tensor) {
  const DType dtype = tensor.dtype();
  const bool empty = tensor.size() == 0;
  const bool implied = dtype == DType::kFloat64 || dtype == DType::kInt64 || dtype == DType::kBool;
  std::string text;
  if ((empty && tensor.ndim() > 1) || tensor.size() > kMostInFull) text += format(", shape={}", tensor.shape());
  if (empty || !implied) text += format(", dtype={}", dtype);
  if (!tensor.device().is_cpu()) text += format(", device='{}'", tensor.device());
  return text;
}

}  // namespace

std::string format_tensor(const Tensor& tensor, Stream* stream) {
  ops::require_not_strict(tensor, "printing");
  const std::string body = Layout(tensor.shape(), fetch_shown(tensor, stream)).text();
  std::string rest = extras(tensor);
  const size_t last_line = body.size() - (body.rfind('\n') + 1);
  if (!rest.empty() && last_line + rest.size() + 1 > kLineWidth) {
    rest.replace(1, 1, '\n' + std::string(kPrefix.size(), ' '));
  }
  return body + rest + ')';
}

}  // namespace devmat::io
