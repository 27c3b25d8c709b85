use std::ffi::c_void;
use std::fmt;

use crate::claim::{Memory, Use, Work, produce, run};
use crate::ffi::{Handle, array, count, string};
use crate::{DType, Device, Result, Stream, sys};

/// A strided view of memory on one device. [`Clone`] gives another handle to the same memory; [`Tensor::copy_to`]
/// copies it.
///
/// Since views share memory, writes go through `&Tensor`, and are checked when they run, like a `RefCell`'s: any number
/// of calls may read a tensor and its views at once, or one may write. A call that would break that rule does nothing,
/// and fails with [`ErrorKind::State`](crate::ErrorKind::State). Work that is merely queued does not count.
pub struct Tensor {
    handle: Handle<sys::devmat_tensor>,
    memory: Memory,
}

impl Tensor {
    pub(crate) fn new(handle: Handle<sys::devmat_tensor>, memory: Memory) -> Self {
        Self { handle, memory }
    }

    pub(crate) fn memory(&self) -> &Memory {
        &self.memory
    }

    pub(crate) fn read(&self) -> Use {
        self.memory.used(false)
    }

    pub(crate) fn written(&self) -> Use {
        self.memory.used(true)
    }

    /// Takes over a reference from the C interface, such as the result of `devmat_tensor_from_dlpack`.
    ///
    /// # Safety
    /// You must own `raw`. While a call on the result or on a view of it runs, no other code may write that memory, or
    /// read it if the call writes.
    pub unsafe fn from_raw(raw: *mut sys::devmat_tensor) -> Self {
        // SAFETY: the caller's promise.
        Self::new(unsafe { Handle::new(raw, sys::devmat_tensor_release) }, Memory::default())
    }

    /// The handle for the C interface, which stays ours.
    pub fn as_raw(&self) -> *mut sys::devmat_tensor {
        self.handle.raw
    }

    /// A new tensor of zeros.
    pub fn zeros(shape: &[i64], dtype: DType, device: Device, stream: Option<&Stream>) -> Result<Self> {
        Self::full(0.0, shape, dtype, device, stream)
    }

    /// A new tensor of ones.
    pub fn ones(shape: &[i64], dtype: DType, device: Device, stream: Option<&Stream>) -> Result<Self> {
        Self::full(1.0, shape, dtype, device, stream)
    }

    /// A new tensor of one value. A float dtype rounds it; any other must hold it exactly.
    pub fn full(value: f64, shape: &[i64], dtype: DType, device: Device, stream: Option<&Stream>) -> Result<Self> {
        let ndim = count(shape)?;
        produce!([], stream, devmat_tensor_full(value, shape.as_ptr(), ndim, dtype.code(), device.0))
    }

    /// Zeros in host memory that the GPU `peer` has pinned, so that copies to and from any GPU are only queued.
    pub fn pinned_zeros(shape: &[i64], dtype: DType, peer: Device) -> Result<Self> {
        let ndim = count(shape)?;
        // SAFETY: the shape has that length, and the result is ours.
        let tensor = unsafe {
            Work::new([], None)?.produce(None, |_, out| {
                sys::devmat_tensor_empty_pinned(shape.as_ptr(), ndim, dtype.code(), peer.0, out)
            })
        }?;
        tensor.fill(0.0, None)?;
        Ok(tensor)
    }

    /// Sets every element.
    pub fn fill(&self, value: f64, stream: Option<&Stream>) -> Result<()> {
        run!([self.written()], stream, devmat_tensor_full_into(value, self.as_raw()))
    }

    /// The tensor on `device`. It shares this one's memory if that is there already.
    pub fn to(&self, device: Device, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_tensor_to(self.as_raw(), device.0), may share self)
    }

    /// Always a row-major, writable copy.
    pub fn copy_to(&self, device: Device, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_tensor_clone(self.as_raw(), device.0))
    }

    /// Shares this tensor's memory if that is row-major already, and is a copy otherwise.
    pub fn contiguous(&self, stream: Option<&Stream>) -> Result<Self> {
        produce!([self.read()], stream, devmat_tensor_contiguous(self.as_raw()), may share self)
    }

    /// Copies into a tensor of the same dtype on any device, with broadcasting.
    pub fn copy_into(&self, result: &Self, stream: Option<&Stream>) -> Result<()> {
        run!([self.read(), result.written()], stream, devmat_tensor_copy_into(self.as_raw(), result.as_raw()))
    }

    /// The text that `Display` shows, or the reason why there is none. Waits for the elements.
    pub fn format(&self, stream: Option<&Stream>) -> Result<String> {
        let work = Work::new([self.read()], stream)?;
        // SAFETY: the memory is claimed, and the result is ours.
        unsafe { string(|out| sys::devmat_tensor_to_string(self.as_raw(), work.stream(), out)) }
    }
}

// The handle is live, and its layout never changes.
#[allow(clippy::undocumented_unsafe_blocks)]
impl Tensor {
    /// Where its memory is.
    pub fn device(&self) -> Device {
        Device(unsafe { sys::devmat_tensor_device(self.as_raw()) })
    }

    /// The type of its elements.
    pub fn dtype(&self) -> DType {
        DType::from_code(unsafe { sys::devmat_tensor_dtype(self.as_raw()) })
    }

    /// The number of dimensions.
    pub fn ndim(&self) -> usize {
        unsafe { sys::devmat_tensor_ndim(self.as_raw()) as usize }
    }

    /// The number of elements.
    pub fn size(&self) -> usize {
        unsafe { sys::devmat_tensor_size(self.as_raw()) as usize }
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[i64] {
        unsafe { array(sys::devmat_tensor_shape(self.as_raw()), self.ndim()) }
    }

    /// The steps between neighbours, in elements. They may be 0 or negative.
    pub fn strides(&self) -> &[i64] {
        unsafe { array(sys::devmat_tensor_strides(self.as_raw()), self.ndim()) }
    }

    /// Whether it is row-major, without gaps.
    pub fn is_contiguous(&self) -> bool {
        self.has(sys::DEVMAT_TENSOR_CONTIGUOUS)
    }

    /// Whether writes are refused.
    pub fn is_read_only(&self) -> bool {
        self.has(sys::DEVMAT_READ_ONLY)
    }

    /// Whether it is in pinned host memory.
    pub fn is_pinned(&self) -> bool {
        self.has(sys::DEVMAT_TENSOR_PINNED)
    }

    fn has(&self, flag: u32) -> bool {
        unsafe { sys::devmat_tensor_flags(self.as_raw()) & flag != 0 }
    }

    pub(crate) fn data(&self) -> *mut c_void {
        unsafe { sys::devmat_tensor_data(self.as_raw()) }
    }

    /// One more reference, which the caller must release.
    pub(crate) fn retained(&self) -> *mut sys::devmat_tensor {
        unsafe { sys::devmat_tensor_retain(self.as_raw()) };
        self.as_raw()
    }
}

impl Clone for Tensor {
    fn clone(&self) -> Self {
        // SAFETY: we own the new reference.
        Self::new(unsafe { Handle::new(self.retained(), sys::devmat_tensor_release) }, self.memory.clone())
    }
}

/// The layout, without reading any element.
impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tensor({:?}, {}, {})", self.shape(), self.dtype(), self.device())
    }
}

/// The elements, as NumPy lays them out; if they cannot be read, the layout and the reason.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.format(None) {
            Ok(text) => f.write_str(&text),
            Err(error) => write!(f, "{self:?} <{error}>"),
        }
    }
}
