//! Between tensors and Rust's own memory.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use crate::claim::{Claim, Work, produce, run};
use crate::error::check;
use crate::ffi::{array, count, number};
use crate::{DType, Device, Element, Error, ErrorKind, Number, Result, Stream, Tensor, sys};

/// A panic in the owner's `drop` cannot unwind through C, and aborts.
unsafe extern "C" fn release<Owner>(owner: *mut c_void) {
    // SAFETY: this is the box that `wrap` gave away, and the library calls us once.
    drop(unsafe { Box::from_raw(owner.cast::<Owner>()) });
}

/// # Safety
/// `data` must stay valid while `owner` lives, wherever that moves; and nobody else may write it, or read it unless
/// `flags` makes it read-only.
unsafe fn wrap<T: Number, Owner: Send + 'static>(
    data: *mut [T],
    owner: Owner,
    shape: &[i64],
    flags: u32,
) -> Result<Tensor> {
    let size = shape.iter().try_fold(1usize, |size, length| Some(size.saturating_mul((*length).try_into().ok()?)));
    if size != Some(data.len()) {
        return Err(Error::new(ErrorKind::Shape, format!("{} elements do not make the shape {shape:?}", data.len())));
    }
    // SAFETY: the data has the shape's size.
    unsafe { wrap_strided(data.cast::<T>(), owner, shape, null(), Device::cpu(), flags, None) }
}

/// # Safety
/// As for [`wrap`], of each element that the shape and the strides reach. `strides` is NULL, or as long as `shape`.
unsafe fn wrap_strided<T: Number, Owner: Send + 'static>(
    data: *mut T,
    owner: Owner,
    shape: &[i64],
    strides: *const i64,
    device: Device,
    flags: u32,
    stream: Option<&Stream>,
) -> Result<Tensor> {
    let (ndim, dtype) = (count(shape)?, T::DTYPE.code());
    let work = Work::new([], stream)?;
    let owner = Box::into_raw(Box::new(owner)).cast();
    // SAFETY: the caller's promise. The library releases the owner, unless the call fails.
    unsafe {
        let (data, shape, done) = (data.cast(), shape.as_ptr(), Some(release::<Owner> as _));
        work.produce(None, |stream, out| {
            sys::devmat_tensor_wrap(data, shape, strides, ndim, dtype, device.0, flags, done, owner, stream, out)
        })
        .inspect_err(|_| release::<Owner>(owner))
    }
}

impl Tensor {
    /// A copy of row-major data.
    pub fn from_slice<T: Element>(data: &[T], shape: &[i64], device: Device, stream: Option<&Stream>) -> Result<Self> {
        let (bytes, ndim, dtype) = (size_of_val(data), count(shape)?, T::DTYPE.code());
        produce!(
            [],
            stream,
            devmat_tensor_from_host(data.as_ptr().cast(), bytes, shape.as_ptr(), ndim, dtype, device.0)
        )
    }

    /// A CPU tensor that takes over the vector's memory, without a copy.
    pub fn from_vec<T: Number>(mut data: Vec<T>, shape: &[i64]) -> Result<Self> {
        // SAFETY: a vector's elements do not move with it, and it is ours alone.
        unsafe { wrap(std::ptr::slice_from_raw_parts_mut(data.as_mut_ptr(), data.len()), data, shape, 0) }
    }

    /// A read-only CPU tensor over shared memory, without a copy. It holds the `Arc` until all work on it has ended.
    pub fn from_shared<T: Number>(data: Arc<[T]>, shape: &[i64]) -> Result<Self> {
        // SAFETY: the elements do not move or change while we hold a reference.
        unsafe { wrap(Arc::as_ptr(&data).cast_mut(), data, shape, sys::DEVMAT_READ_ONLY) }
    }

    /// The same over any owner of numbers, such as a mapped file or a `&'static [T]`. It is dropped on any thread.
    pub fn from_owner<T: Number>(owner: impl AsRef<[T]> + Send + Sync + 'static, shape: &[i64]) -> Result<Self> {
        let owner = Arc::new(owner);
        let data = std::ptr::from_ref::<[T]>((*owner).as_ref()).cast_mut();
        // SAFETY: the owner stays where it is and no one can reach it, so its borrow lasts until it is dropped.
        unsafe { wrap(data, owner, shape, sys::DEVMAT_READ_ONLY) }
    }

    /// A writable tensor over any device's memory that is ready on `stream`, without a copy. Strides count elements.
    /// `owner` is dropped, on any thread, when nothing needs the memory, or at once if this fails.
    ///
    /// # Safety
    /// Each element must be valid on `device` while `owner` lives. While a call on the result or on a view of it runs,
    /// no other code may write that memory, or read it if the call writes.
    pub unsafe fn from_raw_parts<T: Number, Owner: Send + 'static>(
        data: *mut T,
        shape: &[i64],
        strides: &[i64],
        device: Device,
        owner: Owner,
        stream: Option<&Stream>,
    ) -> Result<Self> {
        if strides.len() != shape.len() {
            return Err(Error::new(
                ErrorKind::Shape,
                format!("the strides {strides:?} do not suit the shape {shape:?}"),
            ));
        }
        // SAFETY: the caller's promise.
        unsafe { wrap_strided(data, owner, shape, strides.as_ptr(), device, 0, stream) }
    }

    /// Overwrites the tensor with row-major data of its dtype and size.
    pub fn copy_from_slice<T: Element>(&self, data: &[T], stream: Option<&Stream>) -> Result<()> {
        self.require::<T>()?;
        let bytes = size_of_val(data);
        run!([self.written()], stream, devmat_tensor_from_host_into(data.as_ptr().cast(), bytes, self.as_raw()))
    }

    /// Writes the elements in row-major order to a slice of their dtype and number, and waits for them.
    pub fn copy_to_slice<T: Element>(&self, data: &mut [T], stream: Option<&Stream>) -> Result<()> {
        self.require::<T>()?;
        let (bytes, data) = (size_of_val(data), data.as_mut_ptr().cast::<u8>());
        let result = run!([self.read()], stream, devmat_tensor_to_host(self.as_raw(), data.cast(), bytes));
        if T::DTYPE == DType::Bool {
            // The library's true is any byte but 0, and Rust's is 1. A call that failed may have written some too.
            // SAFETY: these are the slice's bytes.
            unsafe { std::slice::from_raw_parts_mut(data, bytes) }.iter_mut().for_each(|byte| *byte = (*byte).min(1));
        }
        result
    }

    /// The elements in row-major order. Waits for them.
    pub fn to_vec<T: Element>(&self, stream: Option<&Stream>) -> Result<Vec<T>> {
        self.require::<T>()?;
        let mut data = Vec::new();
        data.try_reserve_exact(self.size())
            .map_err(|_| Error::new(ErrorKind::OutOfMemory, format!("the host has no room for a copy of {self:?}")))?;
        data.resize(self.size(), T::default());
        self.copy_to_slice(&mut data, stream)?;
        Ok(data)
    }

    /// Lends the elements of a contiguous CPU tensor, without a copy. Meanwhile, calls that write them fail.
    pub fn with_slice<T: Number, R>(&self, body: impl FnOnce(&[T]) -> R) -> Result<R> {
        let _claim = Claim::new([self.read()])?;
        let data = self.access::<T>(sys::DEVMAT_ACCESS_READ)?;
        // SAFETY: the elements are contiguous and aligned, queued writes have ended, and the claim bars new ones.
        Ok(body(unsafe { array(data, self.size()) }))
    }

    /// The same for writing. Meanwhile, all calls that touch the memory fail.
    ///
    /// ```
    /// let x = devmat::Tensor::from_vec(vec![1i32, 2, 3], &[3])?;
    /// x.with_mut_slice(|values: &mut [i32]| values.reverse())?;
    /// assert_eq!(x.with_slice(|values: &[i32]| values[0])?, 3);
    /// # Ok::<(), devmat::Error>(())
    /// ```
    pub fn with_mut_slice<T: Number, R>(&self, body: impl FnOnce(&mut [T]) -> R) -> Result<R> {
        let _claim = Claim::new([self.written()])?;
        let data = self.access::<T>(sys::DEVMAT_ACCESS_WRITE)?;
        // SAFETY: as above; the library has refused read-only memory, and queued reads have ended too.
        Ok(body(if self.size() == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(data, self.size()) } }))
    }

    /// The value of a tensor with one element. Waits for it.
    pub fn item(&self, stream: Option<&Stream>) -> Result<f64> {
        let work = Work::new([self.read()], stream)?;
        // SAFETY: the memory is claimed.
        number(|out| unsafe { sys::devmat_tensor_item(self.as_raw(), work.stream(), out) })
    }

    /// The same, exactly, for integers and bool. A uint64 keeps its bits.
    pub fn item_int(&self, stream: Option<&Stream>) -> Result<i64> {
        let work = Work::new([self.read()], stream)?;
        // SAFETY: the memory is claimed.
        number(|out| unsafe { sys::devmat_tensor_item_int(self.as_raw(), work.stream(), out) })
    }

    fn require<T: Element>(&self) -> Result<()> {
        if self.dtype() == T::DTYPE {
            return Ok(());
        }
        let message = format!("the tensor holds {} but the slice {}; convert it with cast()", self.dtype(), T::DTYPE);
        Err(Error::new(ErrorKind::DType, message))
    }

    /// Waits until the host may use the elements.
    fn access<T: Number>(&self, access: i32) -> Result<*mut T> {
        self.require::<T>()?;
        if self.device() != Device::cpu() || !self.is_contiguous() {
            let message = format!("{self:?} is not contiguous on the CPU, so it has no slice; use to_vec()");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let mut data = null_mut();
        // SAFETY: the handle is live.
        check(unsafe { sys::devmat_tensor_access(self.as_raw(), access, null_mut(), &mut data) })?;
        Ok(data.cast())
    }
}
