use std::fmt;
use std::str::FromStr;

use crate::error::check;
use crate::ffi::{c_string, list, number, string};
use crate::{Error, Result, sys};

/// The name of the CPU, or of a GPU.
///
/// ```
/// use devmat::Device;
///
/// assert_eq!("cuda:1".parse::<Device>()?, Device::gpu(1));
/// assert_eq!(Device::gpu(1).to_string(), "gpu:1");
/// assert_eq!(Device::try_gpu(1000), Device::cpu());
/// # Ok::<(), devmat::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Device(pub(crate) sys::devmat_device);

/// A process that uses a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process {
    /// Its id.
    pub pid: i64,
    /// The memory that it holds there, if that is known.
    pub bytes: Option<u64>,
}

// Every call here accepts any device value, and gets pointers only to locals of the right size.
#[allow(clippy::undocumented_unsafe_blocks)]
impl Device {
    /// The CPU.
    pub fn cpu() -> Self {
        Self(unsafe { sys::devmat_cpu() })
    }

    /// Only a name: the GPU need not exist until it is used.
    pub fn gpu(index: i32) -> Self {
        Self(unsafe { sys::devmat_gpu(index) })
    }

    /// That GPU if it exists and works, or else the CPU.
    pub fn try_gpu(index: i32) -> Self {
        Self(unsafe { sys::devmat_try_gpu(index) })
    }

    /// All GPUs that work, or the CPU alone.
    pub fn try_all_gpus() -> Result<Vec<Self>> {
        let devices = list(|devices, capacity, count| unsafe { sys::devmat_try_all_gpus(devices, capacity, count) })?;
        Ok(devices.into_iter().map(Self).collect())
    }

    /// The CPU, then every working device of every platform.
    pub fn list() -> Result<Vec<Self>> {
        let devices = list(|devices, capacity, count| unsafe { sys::devmat_list_devices(devices, capacity, count) })?;
        Ok(devices.into_iter().map(Self).collect())
    }

    /// The GPU with the most free memory, or the CPU if none has `bytes` free.
    pub fn best(bytes: usize) -> Self {
        Self(unsafe { sys::devmat_best_device(bytes) })
    }

    /// Makes this what [`Device::default`] gives, in the whole process.
    pub fn set_default(self) -> Result<()> {
        check(unsafe { sys::devmat_set_default_device(self.0) })
    }

    /// A GPU's index.
    pub fn index(self) -> Option<i32> {
        Some(unsafe { sys::devmat_device_index(self.0) }).filter(|index| *index >= 0)
    }

    /// A fact or a counter, such as "free_memory" or "live_bytes". The C reference lists the keys.
    pub fn get_int(self, key: &str) -> Result<i64> {
        let key = c_string(key)?;
        number(|out| unsafe { sys::devmat_device_get_int(self.0, key.as_ptr(), out) })
    }

    /// The same as text, and facts such as "name".
    pub fn get_text(self, key: &str) -> Result<String> {
        let key = c_string(key)?;
        unsafe { string(|out| sys::devmat_device_get_text(self.0, key.as_ptr(), out)) }
    }

    /// The processes that use a GPU. Needs NVML.
    pub fn processes(self) -> Result<Vec<Process>> {
        let mut bytes = Vec::new();
        let pids = list(|pids, capacity, count| {
            bytes.resize(capacity as usize, 0);
            unsafe { sys::devmat_device_processes(self.0, pids, bytes.as_mut_ptr(), capacity, count) }
        })?;
        Ok(pids.into_iter().zip(bytes).map(|(pid, bytes)| Process { pid, bytes: bytes.try_into().ok() }).collect())
    }

    /// Sets the counters to 0.
    pub fn reset_statistics(self) -> Result<()> {
        check(unsafe { sys::devmat_device_reset_statistics(self.0) })
    }

    /// In strict mode, printing one of the device's tensors or taking its item is an error.
    pub fn set_strict(self, strict: bool) -> Result<()> {
        check(unsafe { sys::devmat_device_set_strict(self.0, strict.into()) })
    }

    /// Bounds the device's live plus cached bytes; 0 removes the limit.
    pub fn set_memory_limit(self, bytes: usize) -> Result<()> {
        check(unsafe { sys::devmat_device_set_memory_limit(self.0, bytes) })
    }

    /// Gives cached memory back to the system.
    pub fn empty_cache(self) -> Result<()> {
        check(unsafe { sys::devmat_device_empty_cache(self.0) })
    }

    /// Waits for all streams of the device.
    pub fn synchronize(self) -> Result<()> {
        check(unsafe { sys::devmat_device_synchronize(self.0) })
    }

    /// The value for the C interface.
    pub fn as_raw(self) -> sys::devmat_device {
        self.0
    }
}

/// The CPU, until [`Device::set_default`] is called.
impl Default for Device {
    fn default() -> Self {
        // SAFETY: no arguments.
        Self(unsafe { sys::devmat_default_device() })
    }
}

/// Reads "cpu" and "gpu:1", and the forms of PyTorch, TensorFlow and MXNet.
impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = c_string(text)?;
        // SAFETY: both pointers are to locals.
        number(|out| unsafe { sys::devmat_device_parse(text.as_ptr(), out) }).map(Self)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: any value is allowed, and the result is ours.
        f.pad(unsafe { string(|out| sys::devmat_device_to_string(self.0, out)) }.as_deref().unwrap_or("invalid"))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// How many GPUs there are.
pub fn num_gpus() -> i32 {
    // SAFETY: no arguments.
    unsafe { sys::devmat_num_gpus() }
}

/// A few lines that say which GPUs and libraries were found, or why none was and what to do.
pub fn gpu_diagnosis() -> Result<String> {
    // SAFETY: the result is ours.
    unsafe { string(|out| sys::devmat_gpu_diagnosis(out)) }
}

/// How many threads the CPU uses, in the whole process; 0 restores the default.
pub fn set_num_threads(count: i32) -> Result<()> {
    // SAFETY: any count is allowed.
    check(unsafe { sys::devmat_set_num_threads(count) })
}
