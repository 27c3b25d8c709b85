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
}
