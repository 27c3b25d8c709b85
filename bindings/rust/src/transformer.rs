use std::ptr::null_mut;

use crate::claim::{Use, produce, run};
use crate::{Result, Stream, Tensor, sys};

fn raw(tensor: Option<&Tensor>) -> *mut sys::devmat_tensor {
    tensor.map_or(null_mut(), Tensor::as_raw)
}

/// A read of each operand that is given, and a write of the result.
fn uses<const N: usize>(operands: [Option<&Tensor>; N], result: Option<&Tensor>) -> Vec<Use> {
    operands.into_iter().flatten().map(Tensor::read).chain(result.map(Tensor::written)).collect()
}

/// Which keys each query sees in [`Tensor::attention`]. The default is causal, with no mask.
#[derive(Clone, Copy, Debug)]
pub struct Attention<'a> {
    /// The queries are the last positions, and none sees a later key.
    pub causal: bool,
    /// With `None`, 1 / sqrt(size).
    pub scale: Option<f64>,
    /// Bool, where false hides a key, or added to the scores.
    pub mask: Option<&'a Tensor>,
    /// How many keys are in use: one integer, or one for each sequence.
    pub length: Option<&'a Tensor>,
}

impl Default for Attention<'_> {
    fn default() -> Self {
        Self { causal: true, scale: None, mask: None, length: None }
    }
}

impl Attention<'_> {
    fn scale_and_flags(&self, q: &Tensor) -> (f64, u32) {
        let size = q.shape().last().map_or(1, |size| (*size).max(1));
        (self.scale.unwrap_or(1.0 / (size as f64).sqrt()), if self.causal { sys::DEVMAT_ATTENTION_CAUSAL } else { 0 })
    }
}

/// The angles of [`Tensor::rope`].
#[derive(Clone, Copy, Debug)]
pub struct Rope<'a> {
    /// 10,000 by default.
    pub base: f64,
    /// A pair is two neighbours, not elements i and i + size / 2.
    pub interleaved: bool,
    /// What each pair's frequency is divided by.
    pub factors: Option<&'a Tensor>,
}

impl Default for Rope<'_> {
    fn default() -> Self {
        Self { base: 1e4, interleaved: false, factors: None }
    }
}

impl Rope<'_> {
    fn flags(&self) -> u32 {
        if self.interleaved { sys::DEVMAT_ROPE_INTERLEAVED } else { 0 }
    }
}

/// The steps of a transformer that lie between its products. The C reference describes them in full.
impl Tensor {
    /// `softmax(scale * self * transpose(k) + mask) * v`, for operands of (..., heads, positions, size).
    pub fn attention(&self, k: &Self, v: &Self, how: Attention<'_>, stream: Option<&Stream>) -> Result<Self> {
        let (scale, flags) = how.scale_and_flags(self);
        produce!(
            uses([Some(self), Some(k), Some(v), how.mask, how.length], None),
            stream,
            devmat_attention(self.as_raw(), k.as_raw(), v.as_raw(), raw(how.mask), raw(how.length), scale, flags)
        )
    }

    /// [`Tensor::attention`] into an existing tensor.
    pub fn attention_into(
        &self,
        k: &Self,
        v: &Self,
        how: Attention<'_>,
        result: &Self,
        stream: Option<&Stream>,
    ) -> Result<()> {
        let (scale, flags) = how.scale_and_flags(self);
        let (mask, length) = (raw(how.mask), raw(how.length));
        run!(
            uses([Some(self), Some(k), Some(v), how.mask, how.length], Some(result)),
            stream,
            devmat_attention_into(self.as_raw(), k.as_raw(), v.as_raw(), mask, length, scale, flags, result.as_raw())
        )
    }

    /// `self / sqrt(mean(self * self) + epsilon) * weight`, over the last dimension.
    pub fn rms_norm(&self, weight: Option<&Self>, epsilon: f64, stream: Option<&Stream>) -> Result<Self> {
        produce!(uses([Some(self), weight], None), stream, devmat_rms_norm(self.as_raw(), raw(weight), epsilon))
    }

    /// [`Tensor::rms_norm`] into an existing tensor.
    pub fn rms_norm_into(
        &self,
        weight: Option<&Self>,
        epsilon: f64,
        result: &Self,
        stream: Option<&Stream>,
    ) -> Result<()> {
        run!(
            uses([Some(self), weight], Some(result)),
            stream,
            devmat_rms_norm_into(self.as_raw(), raw(weight), epsilon, result.as_raw())
        )
    }

    /// The RMS norm of `self - mean(self)`, plus `bias`.
    pub fn layer_norm(
        &self,
        weight: Option<&Self>,
        bias: Option<&Self>,
        epsilon: f64,
        stream: Option<&Stream>,
    ) -> Result<Self> {
        produce!(
            uses([Some(self), weight, bias], None),
            stream,
            devmat_layer_norm(self.as_raw(), raw(weight), raw(bias), epsilon)
        )
    }

    /// [`Tensor::layer_norm`] into an existing tensor.
    pub fn layer_norm_into(
        &self,
        weight: Option<&Self>,
        bias: Option<&Self>,
        epsilon: f64,
        result: &Self,
        stream: Option<&Stream>,
    ) -> Result<()> {
        run!(
            uses([Some(self), weight, bias], Some(result)),
            stream,
            devmat_layer_norm_into(self.as_raw(), raw(weight), raw(bias), epsilon, result.as_raw())
        )
    }

    /// Rotary embedding of each row, at integer `positions` that broadcast to the shape without its last size.
    pub fn rope(&self, positions: &Self, how: Rope<'_>, stream: Option<&Stream>) -> Result<Self> {
        produce!(
            uses([Some(self), Some(positions), how.factors], None),
            stream,
            devmat_rope(self.as_raw(), positions.as_raw(), raw(how.factors), how.base, how.flags())
        )
    }

    /// [`Tensor::rope`] into an existing tensor.
    pub fn rope_into(&self, positions: &Self, how: Rope<'_>, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!(
            uses([Some(self), Some(positions), how.factors], Some(result)),
            stream,
            devmat_rope_into(
                self.as_raw(),
                positions.as_raw(),
                raw(how.factors),
                how.base,
                how.flags(),
                result.as_raw()
            )
        )
    }
}
