use crate::claim::{produce, run};
use crate::ffi::count;
use crate::{DType, Device, Result, Stream, Tensor};

/// What [`Tensor::random`] draws from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Distribution {
    /// From `low` up to but not including `high`, with the same bits on every device.
    Uniform { low: f64, high: f64 },
    /// Devices agree within rounding.
    Normal { mean: f64, deviation: f64 },
}

/// Ranges, identity matrices and random numbers, made on the device.
impl Tensor {
    /// `start`, `start + step`, ...: `ceil((stop - start) / step)` of them, as in NumPy.
    pub fn arange(
        start: f64,
        stop: f64,
        step: f64,
        dtype: DType,
        device: Device,
        stream: Option<&Stream>,
    ) -> Result<Self> {
        produce!([], stream, devmat_tensor_arange(start, stop, step, dtype.code(), device.0))
    }

    /// Overwrites the tensor with `start`, `start + step`, ... in row-major order.
    pub fn fill_arange(&self, start: f64, step: f64, stream: Option<&Stream>) -> Result<()> {
        run!([self.written()], stream, devmat_tensor_arange_into(start, step, self.as_raw()))
    }

    /// A square matrix with ones on the diagonal.
    pub fn identity(size: i64, dtype: DType, device: Device, stream: Option<&Stream>) -> Result<Self> {
        produce!([], stream, devmat_tensor_identity(size, dtype.code(), device.0))
    }

    /// Overwrites a matrix, which need not be square, with ones on the diagonal and zeros elsewhere.
    pub fn fill_identity(&self, stream: Option<&Stream>) -> Result<()> {
        run!([self.written()], stream, devmat_tensor_identity_into(self.as_raw()))
    }

    /// Random floats. There is no hidden state: `seed` names an endless sequence, and element `i` is its number
    /// `offset + i`.
    pub fn random(
        distribution: Distribution,
        seed: u64,
        offset: u64,
        shape: &[i64],
        dtype: DType,
        device: Device,
        stream: Option<&Stream>,
    ) -> Result<Self> {
        let ndim = count(shape)?;
        let tensor = produce!([], stream, devmat_tensor_empty(shape.as_ptr(), ndim, dtype.code(), device.0))?;
        tensor.fill_random(distribution, seed, offset, stream)?;
        Ok(tensor)
    }

    /// Overwrites the tensor with what [`Tensor::random`] gives.
    pub fn fill_random(
        &self,
        distribution: Distribution,
        seed: u64,
        offset: u64,
        stream: Option<&Stream>,
    ) -> Result<()> {
        match distribution {
            Distribution::Uniform { low, high } => {
                run!([self.written()], stream, devmat_tensor_uniform_into(low, high, seed, offset, self.as_raw()))
            }
            Distribution::Normal { mean, deviation } => {
                run!([self.written()], stream, devmat_tensor_normal_into(mean, deviation, seed, offset, self.as_raw()))
            }
        }
    }
}
