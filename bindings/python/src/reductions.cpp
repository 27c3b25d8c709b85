// Along axes: reductions, running sums and sorting.
#include <nanobind/stl/pair.h>

#include <algorithm>

#include "generated.hpp"
#include "operators.hpp"

namespace devmat::python {
namespace {

Tensor reduce(devmat_reduce_op op, const Tensor& x, nb::handle axis, bool keepdims, const Out& out) {
  const Axes axes(axis.is_none() ? nb::tuple() : nb::borrow(axis), x.ndim());
  return Call(x.get()).make_or_write(out, devmat_reduce, devmat_reduce_into, op, x.get(),
                                     axis.is_none() ? nullptr : axes.values, axes.count,
                                     keepdims ? DEVMAT_REDUCE_KEEP_DIMS : 0);
}

Tensor cast_if_asked(const Tensor& x, const DTypeLike& dtype) { return dtype.is_none() ? x : cast(x, dtype_of(dtype)); }

Tensor norm(const Tensor& x, const nb::args& order, const Ints& axis, const DTypeLike& dtype, bool keepdims,
            const Ints& dim, bool keepdim, const Out& out) {
  if (!order.empty()) {
    fail(PyExc_TypeError,
         "norm() takes its axis by keyword, as in norm(x, axis=1), since NumPy and PyTorch would read %R as an order; "
         "it is always the 2-norm of the elements",
         order[0].ptr());
  }
  return reduce(DEVMAT_REDUCE_NORM, cast_if_asked(x, dtype), axis_or_dim(axis, dim), keepdims || keepdim, out);
}

Tensor spread(bool root, const Tensor& x, nb::handle axis, double correction, bool keepdims, const Out& out) {
  if (correction == 1)
    return reduce(root ? DEVMAT_REDUCE_SAMPLE_STD_DEV : DEVMAT_REDUCE_SAMPLE_VARIANCE, x, axis, keepdims, out);
  const devmat_reduce_op op = root ? DEVMAT_REDUCE_STD_DEV : DEVMAT_REDUCE_VARIANCE;
  if (correction == 0) return reduce(op, x, axis, keepdims, out);
  const Tensor plain = reduce(op, x, axis, keepdims, {});
  const auto count =
      static_cast<double>(x.size() / std::max<int64_t>(plain.size(), 1));  // NOLINT(bugprone-integer-division)
  const double scale = count / std::max(count - correction, 0.0);
  return try_binary(DEVMAT_BINARY_MULTIPLY, plain, nb::float_(root ? std::sqrt(scale) : scale), out);
}

Tensor cumulative_sum(Tensor x, nb::handle given_axis, const DTypeLike& dtype, bool include_initial, const Out& out) {
  if (given_axis.is_none()) x = reshaped(x, {x.size()});
  const int32_t axis =
      given_axis.is_none() ? 0 : checked_axis(nb::cast<int64_t>(owned(PyNumber_Index(given_axis.ptr()))), x.ndim());
  x = cast_if_asked(x, dtype);
  if (include_initial) {
    Dims shape(x);
    shape.values[axis] = 1;
    const Call call(current_stream(x.device()));
    const Tensor zeros = call.make(devmat_tensor_full, 0.0, shape.values, shape.count, x.dtype(), x.device());
    const devmat_tensor* parts[] = {zeros.get(), x.get()};
    x = call.make(devmat_concatenate, &parts[0], 2, axis);
  }
  return Call(x.get()).make_or_write(out, devmat_cumulative_sum, devmat_cumulative_sum_into, x.get(), axis);
}

using Pair = std::pair<Tensor, Tensor>;

Pair top_k(const Tensor& x, int64_t k, int32_t given_axis, bool largest, const Dim& dim,
           const std::optional<Pair>& out) {
  const int32_t axis = axis_or_dim(given_axis, dim, -1);
  const uint32_t flags = largest ? 0 : DEVMAT_TOP_K_SMALLEST;
  const Call call(current_stream(x.device()));
  if (out) {
    call.run(devmat_top_k_into, x.get(), k, axis, flags, out->first.get(), out->second.get());
    return *out;
  }
  devmat_tensor* values = nullptr;
  devmat_tensor* indices = nullptr;
  check(call.attempt(devmat_top_k, x.get(), k, axis, flags, call.stream(), &values, &indices));
  return {Tensor::adopt(values), Tensor::adopt(indices)};
}

void bind_sorts(const FunctionAndMethod& both) {
  const auto out = ("out"_a = nb::none());
  const auto dim = ("dim"_a = nb::none());
  both("top_k", top_k, "k"_a, "axis"_a = -1, nb::kw_only(), "largest"_a = true, dim, out,
       "The k largest (or smallest) elements along an axis, in order, and their indices.");
  const auto sorter = [](decltype(&devmat_sort) make, decltype(&devmat_sort_into) into, uint32_t flag) {
    return [=](const Tensor& x, int32_t axis, bool descending, bool /*stable*/, const Dim& other, const Out& result) {
      return Call(x.get()).make_or_write(result, make, into, x.get(), axis_or_dim(axis, other, -1),
                                         descending ? flag : 0);
    };
  };
  // No method, since NumPy's sorts in place and PyTorch's does not.
  both.module.def("sort", sorter(devmat_sort, devmat_sort_into, DEVMAT_SORT_DESCENDING), "x"_a, "axis"_a = -1,
                  nb::kw_only(), "descending"_a = false, "stable"_a = true, dim, out,
                  "A copy that is sorted along an axis. NaN is larger than any number.");
  both("argsort", sorter(devmat_argsort, devmat_argsort_into, DEVMAT_ARGSORT_DESCENDING), "axis"_a = -1, nb::kw_only(),
       "descending"_a = false, "stable"_a = true, dim, out,
       "The indices that sort along an axis. Equal elements always keep their order.");
}

}  // namespace

void bind_reductions(nb::module_& m, TensorClass& tensor) {
  const FunctionAndMethod both{m, tensor};
  const auto axis_a = ("axis"_a = nb::none());
  const auto dim_a = ("dim"_a = nb::none());
  const auto dtype_a = ("dtype"_a = nb::none());
  const auto keepdims_a = ("keepdims"_a = false);
  const auto keepdim_a = ("keepdim"_a = false);
  const auto out_a = ("out"_a = nb::none());

  for (const Operation& op : kReductions) {
    const auto function = [&op](const Tensor& x, const Ints& axis, const DTypeLike& dtype, bool keepdims,
                                const Ints& dim, bool keepdim, const Out& out) {
      return reduce(op.code, cast_if_asked(x, dtype), axis_or_dim(axis, dim), keepdims || keepdim, out);
    };
    both(op.name, function, axis_a, nb::kw_only(), dtype_a, keepdims_a, dim_a, keepdim_a, out_a, op.doc);
  }
  both("norm", norm, "order"_a, axis_a, dtype_a, keepdims_a, dim_a, keepdim_a, out_a,
       "The Frobenius norm over some axes, or all, with no overflow on the way.");
  for (const bool all : {false, true}) {
    // By counting, since the least or greatest of no elements is an error.
    const auto function = [=](const Tensor& x, const Ints& axis, bool keepdims, const Ints& dim, bool keepdim,
                              const Out& out) {
      const Tensor marked = all ? try_binary(DEVMAT_BINARY_EQUAL, x, nb::int_(0)) : cast(x, DEVMAT_BOOL);
      const Tensor count = reduce(DEVMAT_REDUCE_SUM, marked, axis_or_dim(axis, dim), keepdims || keepdim, {});
      return try_binary(all ? DEVMAT_BINARY_EQUAL : DEVMAT_BINARY_NOT_EQUAL, count, nb::int_(0), out);
    };
    both(all ? "all" : "any", function, axis_a, nb::kw_only(), keepdims_a, dim_a, keepdim_a, out_a,
         all ? "Whether no element is 0, over some axes or all."
             : "Whether an element is not 0, over some axes or all.");
  }
  for (const bool root : {false, true}) {
    const auto function = [=](const Tensor& x, const Ints& axis, double correction, double ddof, bool keepdims,
                              const Ints& dim, bool keepdim, const Out& out) {
      if (correction != 0 && ddof != 0)
        fail(PyExc_TypeError, "correction and ddof are one argument; give only one of them");
      return spread(root, x, axis_or_dim(axis, dim), correction + ddof, keepdims || keepdim, out);
    };
    both(root ? "std" : "var", function, axis_a, nb::kw_only(), "correction"_a = 0.0, "ddof"_a = 0.0, keepdims_a, dim_a,
         keepdim_a, out_a,
         root ? "The square root of var()."
              : "The variance over some axes, or all. It divides by n - correction: by n, unlike PyTorch, by default.");
  }
  for (const bool flattens : {false, true}) {
    const auto function = [=](const Tensor& x, const Index& axis, const DTypeLike& dtype, bool include_initial,
                              const Index& dim, const Out& out) {
      const nb::handle along = axis_or_dim(axis, dim);
      if (!flattens && along.is_none() && x.ndim() > 1)
        fail(DEVMAT_ERROR_SHAPE, "cumulative_sum: x has %d dimensions; give an axis", x.ndim());
      return cumulative_sum(x, along, dtype, include_initial, out);
    };
    both(flattens ? "cumsum" : "cumulative_sum", function, axis_a, nb::kw_only(), dtype_a, "include_initial"_a = false,
         dim_a, out_a,
         flattens
             ? "cumulative_sum(), but over all the elements in row-major order if there is no axis."
             : "The running sum along an axis; from a first 0, with include_initial. Integers give int64 or uint64.");
  }
  bind_sorts(both);
}

}  // namespace devmat::python
