#include "ops/elementwise.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/error.hpp"
#include "core/scalar.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

// unaliased() for small calls, which cannot afford a Tensor of their own when no copy is needed.
class Input {
 public:
  Input(const Tensor& input, const Tensor& output, Stream& stream) : tensor_(&input) {
    if (input.overlaps(output)) tensor_ = &copy_.emplace(unaliased(input, output, stream));
  }
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  const Tensor& operator*() const { return *tensor_; }
  const Tensor* operator->() const { return tensor_; }

 private:
  std::optional<Tensor> copy_;
  const Tensor* tensor_;
};

[[noreturn]] void refuse_bool() {
  fail(Status::kDType, "not defined for bool; convert to an integer with devmat_tensor_cast(), or use a comparison");
}

DType result_dtype(BinaryOp op, DType dtype) {
  if (dtype == DType::kBool && (op == BinaryOp::kSubtract || op == BinaryOp::kPower || is_floor_division(op)))
    refuse_bool();
  if (op == BinaryOp::kDivide && !is_float(dtype)) return DType::kFloat64;
  return is_comparison(op) ? DType::kBool : dtype;
}

bool divides_integers(BinaryOp op, const Tensor& x) { return op == BinaryOp::kDivide && !is_float(x.dtype()); }

// Refuses a scalar whose true result an integer or bool tensor cannot give.
void require_closed(BinaryOp op, DType dtype, double scalar, bool on_right) {
  if (dtype == DType::kBool && (op == BinaryOp::kAdd || op == BinaryOp::kMultiply)) {
    fail(Status::kDType,
         "the tensor is bool, which has no arithmetic with the number {}; convert it to an integer or float dtype with "
         "devmat_tensor_cast()",
         scalar);
  }
  if (scalar != std::trunc(scalar)) {
    fail(Status::kDType, "{} cannot hold the value {}; convert the tensor to a float dtype with devmat_tensor_cast()",
         dtype, scalar);
  }
  if (op == BinaryOp::kPower && on_right && scalar < 0) {
    fail(Status::kDType,
         "the tensor is {}, and its power {} has fractions; convert it to a float dtype with devmat_tensor_cast()",
         dtype, scalar);
  }
}

// The scalar as Binary holds it.
uint64_t scalar_bits(BinaryOp op, DType dtype, double scalar, bool on_right) {
  if (!is_float(dtype)) {
    if (op == BinaryOp::kDivide) return element_bits(scalar, DType::kFloat64);
    require_closed(op, dtype, scalar, on_right);
  }
  if (!is_half(dtype)) return element_bits(scalar, dtype);
  if (is_comparison(op)) {  // so that x == 0.1 where x was set to 0.1
    const uint64_t rounded = element_bits(scalar, dtype);
    scalar = element_value(&rounded, dtype);
  }
  return element_bits(scalar, DType::kFloat32);
}

// `place` is the scalar's operand in the loop: 1 on the left, 2 on the right.
Tensor binary_with_scalar(BinaryOp op, const Tensor& x, double scalar, int place, Stream* stream, const Tensor* into) {
  const DType dtype = result_dtype(op, x.dtype());
  const uint64_t bits = scalar_bits(op, x.dtype(), scalar, place == 2);
  Stream& on = runtime::stream_for(x.device(), stream);
  Tensor result = result_for(into, x.shape(), dtype, on);
  if (result.size() == 0) return result;
  if (divides_integers(op, x)) return binary_with_scalar(op, cast(x, dtype, &on, &result), scalar, place, &on, &result);
  const Input input(x, result, on);
  Binary command{make_loop(result, *input, *input), op, x.dtype(), bits};
  command.loop.data[place] = nullptr;
  std::fill_n(command.loop.strides[place], kMaxDims, 0);
  on.submit(command, {result.write(), input->read()});
  return result;
}

// The least and the greatest value of a dtype.
std::pair<double, double> range_of(DType dtype) {
  return visit_dtype(dtype, []<class T>(T) -> std::pair<double, double> {
    if constexpr (kIsFloat<T>) {
      return {-INFINITY, INFINITY};
    } else {
      return {std::numeric_limits<Compute<T>>::min(), static_cast<double>(std::numeric_limits<Compute<T>>::max())};
    }
  });
}

}  // namespace

Tensor cast(const Tensor& x, DType dtype, Stream* stream, const Tensor* into) {
  Stream& on = runtime::stream_for(x.device(), stream);
  Tensor result = result_for(into, x.shape(), dtype, on);
  if (dtype == x.dtype()) {
    copy(result, x, &on);
  } else if (result.size() > 0) {
    // Not even in place: a compiler takes pointers of two types to be apart.
    const Tensor input = x.overlaps(result) ? clone(x, x.device(), &on) : x;
    on.submit(Cast{make_loop(result, input), dtype, x.dtype()}, {result.write(), input.read()});
  }
  return result;
}

Tensor unary(UnaryOp op, const Tensor& x, Stream* stream, const Tensor* into) {
  if (!takes_integers(op)) require_float(x.dtype(), "x");
  if (op == UnaryOp::kNegate && x.dtype() == DType::kBool) refuse_bool();
  Stream& on = runtime::stream_for(x.device(), stream);
  Tensor result = result_for(into, x.shape(), is_predicate(op) ? DType::kBool : x.dtype(), on);
  if (result.size() == 0) return result;
  const Input input(x, result, on);
  on.submit(Unary{make_loop(result, *input), op, x.dtype()}, {result.write(), input->read()});
  return result;
}

Tensor binary(BinaryOp op, const Tensor& a, const Tensor& b, Stream* stream, const Tensor* into) {
  require_same_device(a, "a", b, "b");
  require_same_dtype(a, "a", b, "b");
  const DType dtype = result_dtype(op, a.dtype());
  Stream& on = runtime::stream_for(a.device(), stream);
  Tensor result = result_for(into, broadcast_shapes(a.shape(), b.shape()), dtype, on);
  if (result.size() == 0) return result;
  if (divides_integers(op, a)) return binary(op, cast(a, dtype, &on), cast(b, dtype, &on), &on, &result);
  const Input left(a, result, on);
  const Input right(b, result, on);
  on.submit(Binary{make_loop(result, *left, *right), op, a.dtype(), 0}, {result.write(), left->read(), right->read()});
  return result;
}

Tensor binary(BinaryOp op, const Tensor& a, double b, Stream* stream, const Tensor* into) {
  // The commonest powers, and many times faster this way. NumPy and PyTorch do the same.
  if (op == BinaryOp::kPower && b == 2 && a.dtype() != DType::kBool) {
    return binary(BinaryOp::kMultiply, a, a, stream, into);
  }
  if (op == BinaryOp::kPower && b == 0.5 && is_float(a.dtype())) return unary(UnaryOp::kSqrt, a, stream, into);
  return binary_with_scalar(op, a, b, 2, stream, into);
}

Tensor binary(BinaryOp op, double a, const Tensor& b, Stream* stream, const Tensor* into) {
  return binary_with_scalar(op, b, a, 1, stream, into);
}

Tensor clip(const Tensor& x, double low, double high, Stream* stream, const Tensor* into) {
  const auto [least, greatest] = range_of(x.dtype());
  const bool open_below = low <= least;
  if (high >= greatest) {
    return open_below ? cast(x, x.dtype(), stream, into) : binary(BinaryOp::kMaximum, x, low, stream, into);
  }
  if (open_below) return binary(BinaryOp::kMinimum, x, high, stream, into);
  scalar_bits(BinaryOp::kMinimum, x.dtype(), high, true);  // refuses it before anything is written
  const Tensor raised = binary(BinaryOp::kMaximum, x, low, stream, into);
  return binary(BinaryOp::kMinimum, raised, high, stream, &raised);
}

Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b, Stream* stream, const Tensor* into) {
  require_same_device(a, "a", b, "b");
  require_same_device(condition, "condition", a, "a");
  require_same_dtype(a, "a", b, "b");
  if (condition.dtype() != DType::kBool) {
    fail(Status::kDType, "condition is {}, not bool; convert it with devmat_tensor_cast()", condition.dtype());
  }
  const Shape shape = broadcast_shapes(condition.shape(), broadcast_shapes(a.shape(), b.shape()));
  Stream& on = runtime::stream_for(a.device(), stream);
  Tensor result = result_for(into, shape, a.dtype(), on);
  if (result.size() == 0) return result;
  const Input mask(condition, result, on);
  const Input left(a, result, on);
  const Input right(b, result, on);
  on.submit(Where{make_loop(result, *mask, *left, *right), item_size(a.dtype())},
            {result.write(), mask->read(), left->read(), right->read()});
  return result;
}

}  // namespace devmat::ops
