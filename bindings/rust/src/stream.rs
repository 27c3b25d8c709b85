use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::claim::Use;
use crate::error::check;
use crate::ffi::{Handle, number};
use crate::{Device, Result, sys};

/// A queue of work on one device. Streams may overlap; the library orders whatever touches the same memory.
///
/// ```
/// use devmat::{DType, Device, Stream, Tensor};
///
/// let device = Device::try_gpu(0);
/// let stream = Stream::new(device)?;
/// let start = stream.event()?;
/// let x = Tensor::ones(&[8, 8], DType::Float32, device, Some(&stream))?;
/// let y = x.matmul(&x, Some(&stream))?;
/// println!("took {:?}", stream.event()?.since(&start)?);
/// assert_eq!(y.to_vec::<f32>(None)?, [8.0; 64]);
/// # Ok::<(), devmat::Error>(())
/// ```
#[derive(Debug)]
pub struct Stream {
    handle: Handle<sys::devmat_stream>,
    /// While a graph is recorded: the memory that its calls use.
    recorded: Mutex<Option<Vec<Use>>>,
}

impl Stream {
    fn from(handle: Handle<sys::devmat_stream>) -> Self {
        Self { handle, recorded: Mutex::default() }
    }

    fn create(device: Device, flags: u32) -> Result<Self> {
        // SAFETY: the result is ours.
        unsafe { Handle::create(sys::devmat_stream_release, |out| sys::devmat_stream_create(device.0, flags, out)) }
            .map(Self::from)
    }

    /// A new stream, which has no implicit order with the default one.
    pub fn new(device: Device) -> Result<Self> {
        Self::create(device, 0)
    }

    /// A new stream whose float32 products may round their inputs to TF32.
    pub fn with_tf32(device: Device) -> Result<Self> {
        Self::create(device, sys::DEVMAT_STREAM_TF32)
    }

    /// The stream that `None` stands for.
    pub fn default_of(device: Device) -> Result<Self> {
        // SAFETY: NULL is the default stream, which is never destroyed.
        unsafe { Self::wrap(device, std::ptr::null_mut()) }
    }

    /// Uses your own `CUstream`.
    ///
    /// # Safety
    /// `native` must be a stream of the device's primary context, and outlive the result.
    pub unsafe fn wrap(device: Device, native: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise; the result is ours.
        unsafe { Handle::create(sys::devmat_stream_release, |out| sys::devmat_stream_wrap(device.0, native, out)) }
            .map(Self::from)
    }

    /// The device that does its work.
    pub fn device(&self) -> Device {
        // SAFETY: the handle is live.
        Device(unsafe { sys::devmat_stream_device(self.as_raw()) })
    }

    /// The `CUstream`; null on the CPU.
    pub fn native(&self) -> *mut c_void {
        // SAFETY: the handle is live.
        unsafe { sys::devmat_stream_native(self.as_raw()) }
    }

    /// Waits for the stream's work.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the handle is live.
        check(unsafe { sys::devmat_stream_synchronize(self.as_raw()) })
    }

    /// Whether all its work has ended.
    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: the handle is live.
        Ok(number(|out| unsafe { sys::devmat_stream_query(self.as_raw(), out) })? != 0)
    }

    /// An event that happens when the work now on the stream has ended.
    pub fn event(&self) -> Result<Event> {
        // SAFETY: the handle is live, and the result is ours.
        unsafe { Handle::create(sys::devmat_event_release, |out| sys::devmat_event_record(self.as_raw(), out)) }
            .map(Event)
    }

    /// Makes later work wait for an event, which may be another device's.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        // SAFETY: both handles are live.
        check(unsafe { sys::devmat_stream_wait_event(self.as_raw(), event.0.raw) })
    }

    /// The handle for the C interface, which stays ours.
    pub fn as_raw(&self) -> *mut sys::devmat_stream {
        self.handle.raw
    }

    pub(crate) fn recorded(&self) -> MutexGuard<'_, Option<Vec<Use>>> {
        self.recorded.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn note(&self, uses: impl IntoIterator<Item = Use>) {
        if let Some(recorded) = self.recorded().as_mut() {
            recorded.extend(uses);
        }
    }
}

/// A point in a stream's work.
#[derive(Debug)]
pub struct Event(Handle<sys::devmat_event>);

impl Event {
    /// Waits until it has happened.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the handle is live.
        check(unsafe { sys::devmat_event_synchronize(self.0.raw) })
    }

    /// Whether it has happened.
    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: the handle is live.
        Ok(number(|out| unsafe { sys::devmat_event_query(self.0.raw, out) })? != 0)
    }

    /// The time from `start`, an event of the same device; zero if that came later. Waits for both.
    pub fn since(&self, start: &Event) -> Result<Duration> {
        // SAFETY: both handles are live.
        let seconds = number(|out| unsafe { sys::devmat_event_elapsed(start.0.raw, self.0.raw, out) })?;
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or_default())
    }
}
