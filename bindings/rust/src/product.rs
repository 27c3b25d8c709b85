use std::ptr::null_mut;

use crate::claim::{Use, Work, produce, run};
use crate::ffi::Handle;
use crate::{Activation, Result, Stream, Tensor, sys};

/// A bias for the C interface, and `uses` with its own.
fn with_bias<const N: usize>(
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

/// A private copy of a product's right operand, in the layout that its device multiplies fastest. It never changes.
///
/// ```
/// use devmat::{Activation, Device, Packed, Tensor};
///
/// let device = Device::try_gpu(0);
/// let weight = Tensor::from_slice(&[1.0f32, 2.0, -3.0, -4.0], &[2, 2], device, None)?;
/// let layer = Packed::from_weight(&weight, None)?;
/// let x = Tensor::from_slice(&[1.0f32, 1.0], &[1, 2], device, None)?;
/// assert_eq!(layer.linear(&x, None, Activation::Relu, None)?.to_vec::<f32>(None)?, [3.0, 0.0]);
/// # Ok::<(), devmat::Error>(())
/// ```
#[derive(Debug)]
pub struct Packed(Handle<sys::devmat_packed>);

impl Packed {
    /// Packs the matrix `b` of `a * b`.
    pub fn new(b: &Tensor, stream: Option<&Stream>) -> Result<Self> {
        let work = Work::new([b.read()], stream)?;
        // SAFETY: the memory is claimed, and the result is ours.
        unsafe { Handle::create(sys::devmat_packed_release, |out| sys::devmat_pack(b.as_raw(), work.stream(), out)) }
            .map(Self)
    }

    /// Packs a layer's (outputs, inputs) matrix.
    pub fn from_weight(weight: &Tensor, stream: Option<&Stream>) -> Result<Self> {
        Self::new(&weight.transpose(0, 1)?, stream)
    }

    /// [`Tensor::gemm`] with this as `b`.
    pub fn gemm(&self, alpha: f64, a: &Tensor, beta: f64, c: &Tensor, stream: Option<&Stream>) -> Result<()> {
        run!([a.read(), c.written()], stream, devmat_gemm_packed(alpha, a.as_raw(), self.0.raw, beta, c.as_raw()))
    }

    /// [`Tensor::linear`] with this as the weight.
    pub fn linear(
        &self,
        x: &Tensor,
        bias: Option<&Tensor>,
        activation: Activation,
        stream: Option<&Stream>,
    ) -> Result<Tensor> {
        let (uses, bias) = with_bias([x.read()], bias);
        produce!(uses, stream, devmat_linear_packed(x.as_raw(), self.0.raw, bias, activation.code()))
    }

    /// [`Packed::linear`] into an existing tensor.
    pub fn linear_into(
        &self,
        x: &Tensor,
        bias: Option<&Tensor>,
        activation: Activation,
        result: &Tensor,
        stream: Option<&Stream>,
    ) -> Result<()> {
        let (uses, bias) = with_bias([x.read(), result.written()], bias);
        run!(uses, stream, devmat_linear_packed_into(x.as_raw(), self.0.raw, bias, activation.code(), result.as_raw()))
    }
}
