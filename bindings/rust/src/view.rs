use crate::ffi::{Handle, count};
use crate::{Result, Tensor, sys};

/// Calls `sys::$function($tensor, $arguments, &mut out)`.
macro_rules! view {
    ($tensor:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: each array comes with its length, and the result is ours.
        unsafe { Handle::create(sys::devmat_tensor_release, |out| sys::$function($tensor.as_raw(), $($argument,)* out)) }
            .map(|handle| Tensor::new(handle, $tensor.memory().clone()))
    };
}

/// Views: new tensors over the same memory. A negative axis or index counts from the end.
impl Tensor {
    /// Swaps two dimensions.
    pub fn transpose(&self, dim0: i32, dim1: i32) -> Result<Self> {
        view!(self, devmat_tensor_transpose(dim0, dim1))
    }

    /// Dimension `i` of the result is dimension `axes[i]` of this tensor.
    pub fn permute(&self, axes: &[i32]) -> Result<Self> {
        let count = count(axes)?;
        view!(self, devmat_tensor_permute(axes.as_ptr(), count))
    }

    /// The same elements in row-major order; one size may be -1. If the strides do not allow that, reshape the result
    /// of [`Tensor::contiguous`].
    pub fn reshape(&self, shape: &[i64]) -> Result<Self> {
        let ndim = count(shape)?;
        view!(self, devmat_tensor_reshape(shape.as_ptr(), ndim))
    }

    /// Python's `start:stop:step` along one axis. Bounds are clipped, so `i64::MIN` and `i64::MAX` are open ends.
    pub fn slice(&self, axis: i32, start: i64, stop: i64, step: i64) -> Result<Self> {
        view!(self, devmat_tensor_slice(axis, start, stop, step))
    }

    /// One index along an axis, which the result no longer has.
    pub fn select(&self, axis: i32, index: i64) -> Result<Self> {
        view!(self, devmat_tensor_select(axis, index))
    }

    /// Repeats dimensions of size 1, and adds leading ones. A result with repeats cannot be written.
    pub fn broadcast(&self, shape: &[i64]) -> Result<Self> {
        let ndim = count(shape)?;
        view!(self, devmat_tensor_broadcast(shape.as_ptr(), ndim))
    }
}
