//! Finds GPUs, keeps tensors on them and multiplies matrices; without a GPU, the CPU does the work.
//!
//! ```
//! use devmat::{Device, Tensor};
//!
//! let device = Device::try_gpu(0);
//! let a = Tensor::from_slice(&[1.0f32, 2.0, 3.0, 4.0], &[2, 2], device, None)?;
//! let product = a.matmul(&a.transpose(0, 1)?, None)?;
//! assert_eq!(product.to_vec::<f32>(None)?, [5.0, 11.0, 11.0, 25.0]);
//! # Ok::<(), devmat::Error>(())
//! ```
//!
//! A call that queues work takes a [`Stream`] last; `None` is the device's default stream. A call whose name ends in
//! `_into` writes to an existing tensor. [`Tensor`] says how threads may share one.

mod claim;
mod device;
mod dlpack;
mod dtype;
mod elementwise;
mod error;
mod ffi;
mod file;
mod fit;
#[rustfmt::skip]
mod generated;
mod graph;
mod host;
mod metadata;
mod model;
mod packed;
mod product;
mod reduce;
mod sequence;
mod stream;
#[rustfmt::skip]
pub mod sys;
mod tensor;
mod trainer;
mod training;
mod transformer;
mod view;

pub use device::{Device, Process, gpu_diagnosis, num_gpus, set_num_threads};
pub use dlpack::{DlPack, LegacyDlPack};
pub use dtype::{BF16, DType, Element, F16, Number};
pub use error::{Error, ErrorKind, Result};
pub use file::{Entry, File, Format, SaveOptions, load, save, save_named};
pub use fit::{Batch, Data, Fit, Progress, Stage};
pub use generated::{Activation, Binary, Reduce, Unary};
pub use graph::Graph;
pub use metadata::Value;
pub use model::{Initializer, Layer, Model, Parameter};
pub use packed::{Packed, WeightFormat};
pub use reduce::Order;
pub use sequence::Distribution;
pub use stream::{Event, Stream};
pub use tensor::Tensor;
pub use trainer::{Trainer, TrainerOptions};
pub use training::{Loss, Optimizer};
pub use transformer::{Attention, Rope};

/// The version of the library that is loaded, such as "0.2.0".
pub fn version() -> &'static str {
    // SAFETY: the string is static.
    unsafe { ffi::text(sys::devmat_version()) }.unwrap_or_default()
}

/// The loaded library has all that this crate uses if this is at least [`sys::DEVMAT_ABI_VERSION`].
///
/// ```
/// assert!(devmat::abi_version() >= devmat::sys::DEVMAT_ABI_VERSION);
/// ```
pub fn abi_version() -> i32 {
    // SAFETY: no arguments.
    unsafe { sys::devmat_abi_version() }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
