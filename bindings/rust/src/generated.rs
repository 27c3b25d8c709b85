// ./dev generate writes this file from the C headers.
#![allow(clippy::too_many_arguments)]

use crate::claim::{produce, run};
use crate::ffi::codes;
use crate::{Result, Stream, Tensor};

codes! {
    /// A function of one element.
    Unary {
        Negate = DEVMAT_UNARY_NEGATE,
        Abs = DEVMAT_UNARY_ABS,
        Relu = DEVMAT_UNARY_RELU,
        Sqrt = DEVMAT_UNARY_SQRT,
        Exp = DEVMAT_UNARY_EXP,
        Log = DEVMAT_UNARY_LOG,
        Tanh = DEVMAT_UNARY_TANH,
        Sigmoid = DEVMAT_UNARY_SIGMOID,
        Gelu = DEVMAT_UNARY_GELU,
        GeluTanh = DEVMAT_UNARY_GELU_TANH,
        Silu = DEVMAT_UNARY_SILU,
        Sin = DEVMAT_UNARY_SIN,
        Cos = DEVMAT_UNARY_COS,
        Floor = DEVMAT_UNARY_FLOOR,
        Ceil = DEVMAT_UNARY_CEIL,
        Round = DEVMAT_UNARY_ROUND,
        Sign = DEVMAT_UNARY_SIGN,
        IsNan = DEVMAT_UNARY_ISNAN,
        IsFinite = DEVMAT_UNARY_ISFINITE,
    }
}

codes! {
    /// A function of two elements. Comparisons give bool.
    Binary {
        Add = DEVMAT_BINARY_ADD,
        Subtract = DEVMAT_BINARY_SUBTRACT,
        Multiply = DEVMAT_BINARY_MULTIPLY,
        Divide = DEVMAT_BINARY_DIVIDE,
        Power = DEVMAT_BINARY_POWER,
        Minimum = DEVMAT_BINARY_MINIMUM,
        Maximum = DEVMAT_BINARY_MAXIMUM,
        Equal = DEVMAT_BINARY_EQUAL,
        NotEqual = DEVMAT_BINARY_NOT_EQUAL,
        Less = DEVMAT_BINARY_LESS,
        LessEqual = DEVMAT_BINARY_LESS_EQUAL,
        Greater = DEVMAT_BINARY_GREATER,
        GreaterEqual = DEVMAT_BINARY_GREATER_EQUAL,
        FloorDivide = DEVMAT_BINARY_FLOOR_DIVIDE,
        Remainder = DEVMAT_BINARY_REMAINDER,
    }
}

codes! {
    /// A way to turn many elements into one.
    Reduce {
        Sum = DEVMAT_REDUCE_SUM,
        Mean = DEVMAT_REDUCE_MEAN,
        Min = DEVMAT_REDUCE_MIN,
        Max = DEVMAT_REDUCE_MAX,
        ArgMin = DEVMAT_REDUCE_ARGMIN,
        ArgMax = DEVMAT_REDUCE_ARGMAX,
        Norm = DEVMAT_REDUCE_NORM,
        Prod = DEVMAT_REDUCE_PROD,
        Variance = DEVMAT_REDUCE_VARIANCE,
        StdDev = DEVMAT_REDUCE_STD_DEV,
        SampleVariance = DEVMAT_REDUCE_SAMPLE_VARIANCE,
        SampleStdDev = DEVMAT_REDUCE_SAMPLE_STD_DEV,
    }
}

codes! {
    /// The function that a linear layer applies to its result.
    Activation {
        None = DEVMAT_ACTIVATION_NONE,
        Relu = DEVMAT_ACTIVATION_RELU,
        Gelu = DEVMAT_ACTIVATION_GELU,
        GeluTanh = DEVMAT_ACTIVATION_GELU_TANH,
        Silu = DEVMAT_ACTIVATION_SILU,
    }
}

/// The C reference describes these in full.
impl Tensor {
    /// Each element, limited to the range from `low` to `high`.
    pub fn clip(&self, low: f64, high: f64, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_clip(self.as_raw(), low, high))
    }

    /// [`Tensor::clip`] into an existing tensor.
    pub fn clip_into(&self, low: f64, high: f64, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.read(), result.written()], stream, devmat_clip_into(self.as_raw(), low, high, result.as_raw()))
    }

    /// The rows that `indices` names, as NumPy's t\[indices\].
    pub fn gather_rows(&self, indices: &Self, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read(), indices.read()], stream, devmat_gather_rows(self.as_raw(), indices.as_raw()))
    }

    /// [`Tensor::gather_rows`] into an existing tensor.
    pub fn gather_rows_into(&self, indices: &Self, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.read(), indices.read(), result.written()], stream, devmat_gather_rows_into(self.as_raw(), indices.as_raw(), result.as_raw()))
    }

    /// Writes `values` to the rows of `self` that `indices` names, as NumPy's t\[indices\] = values.
    pub fn write_rows(&self, indices: &Self, values: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.written(), indices.read(), values.read()], stream, devmat_write_rows(self.as_raw(), indices.as_raw(), values.as_raw()))
    }

    /// Adds `values` to the rows of `self` that `indices` names, as NumPy's add.at(t, indices, values).
    pub fn add_rows(&self, indices: &Self, values: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.written(), indices.read(), values.read()], stream, devmat_add_rows(self.as_raw(), indices.as_raw(), values.as_raw()))
    }

    /// The rows where a bool mask is true, as NumPy's t\[mask\].
    pub fn select_by_mask(&self, mask: &Self, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read(), mask.read()], stream, devmat_select_by_mask(self.as_raw(), mask.as_raw()))
    }

    /// The int64 indices, in row-major order, of the elements that are not 0.
    pub fn flatnonzero(&self, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_flatnonzero(self.as_raw()))
    }

    /// The running sum along an axis, in the dtype that a sum would have.
    pub fn cumulative_sum(&self, axis: i32, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_cumulative_sum(self.as_raw(), axis))
    }

    /// [`Tensor::cumulative_sum`] into an existing tensor.
    pub fn cumulative_sum_into(&self, axis: i32, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.read(), result.written()], stream, devmat_cumulative_sum_into(self.as_raw(), axis, result.as_raw()))
    }

    /// exp(x) / sum(exp(x)) along one axis, for float types.
    pub fn softmax(&self, axis: i32, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_softmax(self.as_raw(), axis))
    }

    /// [`Tensor::softmax`] into an existing tensor.
    pub fn softmax_into(&self, axis: i32, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.read(), result.written()], stream, devmat_softmax_into(self.as_raw(), axis, result.as_raw()))
    }

    /// The logarithm of the softmax.
    pub fn log_softmax(&self, axis: i32, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_log_softmax(self.as_raw(), axis))
    }

    /// [`Tensor::log_softmax`] into an existing tensor.
    pub fn log_softmax_into(&self, axis: i32, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.read(), result.written()], stream, devmat_log_softmax_into(self.as_raw(), axis, result.as_raw()))
    }

    /// A copy that is sorted along an axis, with NaN as larger than any number.
    pub fn sort(&self, axis: i32, descending: bool, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_sort(self.as_raw(), axis, crate::ffi::flag(descending, crate::sys::DEVMAT_SORT_DESCENDING)))
    }

    /// [`Tensor::sort`] into an existing tensor.
    pub fn sort_into(&self, axis: i32, descending: bool, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.read(), result.written()], stream, devmat_sort_into(self.as_raw(), axis, crate::ffi::flag(descending, crate::sys::DEVMAT_SORT_DESCENDING), result.as_raw()))
    }

    /// The int64 indices that sort along an axis; equal elements keep their order.
    pub fn argsort(&self, axis: i32, descending: bool, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_argsort(self.as_raw(), axis, crate::ffi::flag(descending, crate::sys::DEVMAT_ARGSORT_DESCENDING)))
    }

    /// [`Tensor::argsort`] into an existing tensor.
    pub fn argsort_into(&self, axis: i32, descending: bool, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.read(), result.written()], stream, devmat_argsort_into(self.as_raw(), axis, crate::ffi::flag(descending, crate::sys::DEVMAT_ARGSORT_DESCENDING), result.as_raw()))
    }
}
