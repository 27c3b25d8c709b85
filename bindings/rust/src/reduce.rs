use std::ptr::{null, null_mut};

use crate::claim::{Work, produce, run};
use crate::error::check;
use crate::ffi::{count, flag};
use crate::{Reduce, Result, Stream, Tensor, sys};

/// Which elements [`Tensor::top_k`] puts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// In falling order.
    Largest,
    /// In rising order.
    Smallest,
}

impl Order {
    fn flags(self) -> u32 {
        flag(self == Self::Smallest, sys::DEVMAT_TOP_K_SMALLEST)
    }
}

fn reduction(axes: Option<&[i32]>, keep_dims: bool) -> Result<(*const i32, i32, u32)> {
    Ok((
        axes.map_or(null(), <[_]>::as_ptr),
        count(axes.unwrap_or_default())?,
        flag(keep_dims, sys::DEVMAT_REDUCE_KEEP_DIMS),
    ))
}

/// Along axes. A negative axis counts from the end.
impl Tensor {
    /// Over `axes`, or over all if that is `None`. With `keep_dims` they stay, with size 1.
    pub fn reduce(&self, op: Reduce, axes: Option<&[i32]>, keep_dims: bool, stream: Option<&Stream>) -> Result<Self> {
        let (axes, count, flags) = reduction(axes, keep_dims)?;
        produce!([self.read()], stream, devmat_reduce(op.code(), self.as_raw(), axes, count, flags))
    }

    /// [`Tensor::reduce`] into an existing tensor.
    pub fn reduce_into(
        &self,
        op: Reduce,
        axes: Option<&[i32]>,
        keep_dims: bool,
        result: &Self,
        stream: Option<&Stream>,
    ) -> Result<()> {
        let (axes, count, flags) = reduction(axes, keep_dims)?;
        let uses = [self.read(), result.written()];
        run!(uses, stream, devmat_reduce_into(op.code(), self.as_raw(), axes, count, flags, result.as_raw()))
    }

    /// The first `k` elements along an axis in that order, and their int64 indices.
    pub fn top_k(&self, k: i64, axis: i32, order: Order, stream: Option<&Stream>) -> Result<(Self, Self)> {
        let work = Work::new([self.read()], stream)?;
        let (mut values, mut indices) = (null_mut(), null_mut());
        // SAFETY: the memory is claimed, and both results are ours.
        unsafe {
            check(sys::devmat_top_k(self.as_raw(), k, axis, order.flags(), work.stream(), &mut values, &mut indices))?;
            Ok((work.adopt(values, None), work.adopt(indices, None)))
        }
    }

    /// [`Tensor::top_k`] into two existing tensors.
    pub fn top_k_into(
        &self,
        k: i64,
        axis: i32,
        order: Order,
        values: &Self,
        indices: &Self,
        stream: Option<&Stream>,
    ) -> Result<()> {
        let uses = [self.read(), values.written(), indices.written()];
        run!(uses, stream, devmat_top_k_into(self.as_raw(), k, axis, order.flags(), values.as_raw(), indices.as_raw()))
    }
}
