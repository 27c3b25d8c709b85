use std::ops;

use crate::claim::{produce, run};
use crate::ffi::count;
use crate::{Binary, DType, Result, Stream, Tensor, Unary};

/// Element by element. Operands are on one device, have one dtype, and broadcast by NumPy's rules. The `result` of an
/// `_into` form may overlap them. The operators `+ - * /` use the default stream, and give a `Result`:
///
/// ```
/// use devmat::{Device, Tensor, Unary};
///
/// let x = Tensor::from_slice(&[-1.0f32, 2.0], &[2], Device::try_gpu(0), None)?;
/// let y = (&(&x + &x)? * 10.0)?;
/// y.unary_into(Unary::Relu, &y, None)?;
/// assert_eq!(y.to_vec::<f32>(None)?, [0.0, 40.0]);
/// # Ok::<(), devmat::Error>(())
/// ```
impl Tensor {
    /// A copy with another dtype.
    pub fn cast(&self, dtype: DType, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_tensor_cast(self.as_raw(), dtype.code()))
    }

    /// [`Tensor::cast`] into an existing tensor.
    pub fn cast_into(&self, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.read(), result.written()], stream, devmat_tensor_cast_into(self.as_raw(), result.as_raw()))
    }

    /// `op(self)`.
    pub fn unary(&self, op: Unary, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_unary(op.code(), self.as_raw()))
    }

    /// [`Tensor::unary`] into an existing tensor.
    pub fn unary_into(&self, op: Unary, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.read(), result.written()], stream, devmat_unary_into(op.code(), self.as_raw(), result.as_raw()))
    }

    /// `op(self, b)`.
    pub fn binary(&self, op: Binary, b: &Self, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read(), b.read()], stream, devmat_binary(op.code(), self.as_raw(), b.as_raw()))
    }

    /// [`Tensor::binary`] into an existing tensor.
    pub fn binary_into(&self, op: Binary, b: &Self, result: &Self, stream: Option<&Stream>) -> Result<()> {
        let uses = [self.read(), b.read(), result.written()];
        run!(uses, stream, devmat_binary_into(op.code(), self.as_raw(), b.as_raw(), result.as_raw()))
    }

    /// `op(self, b)` for a scalar, which takes the tensor's dtype, or stays `f32` in arithmetic with a half type.
    pub fn binary_scalar(&self, op: Binary, b: f64, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_binary_scalar(op.code(), self.as_raw(), b))
    }

    /// [`Tensor::binary_scalar`] into an existing tensor.
    pub fn binary_scalar_into(&self, op: Binary, b: f64, result: &Self, stream: Option<&Stream>) -> Result<()> {
        let uses = [self.read(), result.written()];
        run!(uses, stream, devmat_binary_scalar_into(op.code(), self.as_raw(), b, result.as_raw()))
    }

    /// `op(a, b)` for a scalar on the left.
    pub fn scalar_binary(a: f64, op: Binary, b: &Self, stream: Option<&Stream>) -> Result<Self> {
        produce!([b.read()], stream, devmat_scalar_binary(op.code(), a, b.as_raw()))
    }

    /// [`Tensor::scalar_binary`] into an existing tensor.
    pub fn scalar_binary_into(a: f64, op: Binary, b: &Self, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([b.read(), result.written()], stream, devmat_scalar_binary_into(op.code(), a, b.as_raw(), result.as_raw()))
    }

    /// `a` where this bool tensor is true, and `b` elsewhere.
    pub fn if_else(&self, a: &Self, b: &Self, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read(), a.read(), b.read()], stream, devmat_where(self.as_raw(), a.as_raw(), b.as_raw()))
    }

    /// [`Tensor::if_else`] into an existing tensor.
    pub fn if_else_into(&self, a: &Self, b: &Self, result: &Self, stream: Option<&Stream>) -> Result<()> {
        let uses = [self.read(), a.read(), b.read(), result.written()];
        run!(uses, stream, devmat_where_into(self.as_raw(), a.as_raw(), b.as_raw(), result.as_raw()))
    }
}

/// Tensors that are put together from parts of others.
impl Tensor {
    /// Joins tensors along an axis.
    pub fn concatenate(parts: &[&Self], axis: i32, stream: Option<&Stream>) -> Result<Self> {
        let (raw, count) = (Self::pointers(parts.iter().copied()), count(parts)?);
        produce!(parts.iter().map(|part| part.read()), stream, devmat_concatenate(raw.as_ptr(), count, axis))
    }

    /// [`Tensor::concatenate`] into an existing tensor.
    pub fn concatenate_into(parts: &[&Self], axis: i32, result: &Self, stream: Option<&Stream>) -> Result<()> {
        let (raw, count) = (Self::pointers(parts.iter().copied()), count(parts)?);
        let uses = parts.iter().map(|part| part.read()).chain([result.written()]);
        run!(uses, stream, devmat_concatenate_into(raw.as_ptr(), count, axis, result.as_raw()))
    }

    pub(crate) fn pointers<'a>(tensors: impl Iterator<Item = &'a Self>) -> Vec<*const crate::sys::devmat_tensor> {
        tensors.map(|tensor| tensor.as_raw().cast_const()).collect()
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident => $op:ident),*) => {$(
        impl ops::$trait<&Tensor> for &Tensor {
            type Output = Result<Tensor>;
            fn $method(self, b: &Tensor) -> Result<Tensor> {
                self.binary(Binary::$op, b, None)
            }
        }

        impl ops::$trait<f64> for &Tensor {
            type Output = Result<Tensor>;
            fn $method(self, b: f64) -> Result<Tensor> {
                self.binary_scalar(Binary::$op, b, None)
            }
        }

        impl ops::$trait<&Tensor> for f64 {
            type Output = Result<Tensor>;
            fn $method(self, b: &Tensor) -> Result<Tensor> {
                Tensor::scalar_binary(self, Binary::$op, b, None)
            }
        }
    )*};
}
operators!(Add::add => Add, Sub::sub => Subtract, Mul::mul => Multiply, Div::div => Divide);
