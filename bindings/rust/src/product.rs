use std::ptr::null_mut;

use crate::claim::{Use, produce, run};
use crate::{Activation, Result, Stream, Tensor, sys};

/// A bias for the C interface, and `uses` with its own.
pub(crate) fn with_bias<const N: usize>(
    uses: [Use; N],
    bias: Option<&Tensor>,
) -> (impl Iterator<Item = Use>, *mut sys::devmat_tensor) {
    (uses.into_iter().chain(bias.map(Tensor::read)), bias.map_or(null_mut(), Tensor::as_raw))
}

/// Matrix products, for the four float types.
impl Tensor {
    /// `self` times `b`, by NumPy's rules.
    pub fn matmul(&self, b: &Self, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read(), b.read()], stream, devmat_matmul(self.as_raw(), b.as_raw()))
    }

    /// `c = alpha * a * b + beta * c`. `c` may overlap the others, and is not read if `beta` is 0.
    pub fn gemm(alpha: f64, a: &Self, b: &Self, beta: f64, c: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([a.read(), b.read(), c.written()], stream, devmat_gemm(alpha, a.as_raw(), b.as_raw(), beta, c.as_raw()))
    }

    /// `activation(self * transpose(weight) + bias)`, for a `weight` of (outputs, inputs).
    pub fn linear(
        &self,
        weight: &Self,
        bias: Option<&Self>,
        activation: Activation,
        stream: Option<&Stream>,
    ) -> Result<Self> {
        let (uses, bias) = with_bias([self.read(), weight.read()], bias);
        produce!(uses, stream, devmat_linear(self.as_raw(), weight.as_raw(), bias, activation.code()))
    }

    /// [`Tensor::linear`] into an existing tensor.
    pub fn linear_into(
        &self,
        weight: &Self,
        bias: Option<&Self>,
        activation: Activation,
        result: &Self,
        stream: Option<&Stream>,
    ) -> Result<()> {
        let (uses, bias) = with_bias([self.read(), weight.read(), result.written()], bias);
        run!(uses, stream, devmat_linear_into(self.as_raw(), weight.as_raw(), bias, activation.code(), result.as_raw()))
    }
}
