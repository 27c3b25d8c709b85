use std::ffi::CStr;
use std::fmt;

use crate::ffi::codes;
use crate::sys;

codes! {
    /// The class of a failure.
    ErrorKind {
        InvalidArgument = DEVMAT_ERROR_INVALID_ARGUMENT,
        Shape = DEVMAT_ERROR_SHAPE,
        DType = DEVMAT_ERROR_DTYPE,
        Index = DEVMAT_ERROR_INDEX,
        DeviceMismatch = DEVMAT_ERROR_DEVICE_MISMATCH,
        NoDevice = DEVMAT_ERROR_NO_DEVICE,
        OutOfMemory = DEVMAT_ERROR_OUT_OF_MEMORY,
        Device = DEVMAT_ERROR_DEVICE,
        DeviceLost = DEVMAT_ERROR_DEVICE_LOST,
        Unsupported = DEVMAT_ERROR_UNSUPPORTED,
        State = DEVMAT_ERROR_STATE,
        NotFound = DEVMAT_ERROR_NOT_FOUND,
        Io = DEVMAT_ERROR_IO,
        Format = DEVMAT_ERROR_FORMAT,
        Internal = DEVMAT_ERROR_INTERNAL,
        Communication = DEVMAT_ERROR_COMMUNICATION,
    }
}

/// A failure, with the library's message.
///
/// ```
/// let error = "cuda:-1".parse::<devmat::Device>().unwrap_err();
/// assert_eq!(error.kind(), devmat::ErrorKind::InvalidArgument);
/// assert!(error.to_string().contains("cuda:-1"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What every fallible call returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error of your own, for a callback to return.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What was tried, with which values, and what to do.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Must follow the call at once: the message is the thread's latest.
pub(crate) fn check(status: sys::devmat_status) -> Result<()> {
    if status == sys::DEVMAT_OK {
        return Ok(());
    }
    // SAFETY: the message is never NULL, and is copied before this thread can fail again.
    let message = unsafe { CStr::from_ptr(sys::devmat_last_error()) }.to_string_lossy();
    Err(Error::new(ErrorKind::from_code(status), in_rust_terms(&message)))
}

/// The library's advice names C functions and constants.
const RUST_NAMES: &[(&str, &str)] = &[
    ("DEVMAT_LOAD_CAST", "`cast`"),
    ("devmat_cpu()", "Device::cpu()"),
    ("devmat_device_empty_cache()", "Device::empty_cache()"),
    ("devmat_device_get_text()", "Device::get_text()"),
    ("devmat_device_set_memory_limit()", "Device::set_memory_limit()"),
    ("devmat_device_set_strict() with 0", "Device::set_strict(false)"),
    ("devmat_file_load()", "File::load()"),
    ("devmat_file_load_packed()", "File::load_packed()"),
    ("devmat_gpu()", "Device::gpu()"),
    ("devmat_graph_begin() or after devmat_graph_end()", "or after Graph::record()"),
    ("devmat_graph_begin()", "Graph::record()"),
    ("devmat_model_backward()", "Model::backward()"),
    ("devmat_model_forward()", "Model::forward()"),
    ("devmat_model_load_state()", "Model::load_state()"),
    ("devmat_model_step()", "Model::step()"),
    ("devmat_model_to()", "Model::move_to()"),
    ("devmat_save()", "save()"),
    ("devmat_save_named()", "save_named()"),
    ("devmat_stream_create()", "Stream::new()"),
    ("devmat_tensor_cast()", "Tensor::cast()"),
    ("devmat_tensor_clone()", "Tensor::copy_to()"),
    ("devmat_tensor_contiguous()", "Tensor::contiguous()"),
    ("devmat_tensor_empty_pinned()", "Tensor::pinned_zeros()"),
    ("devmat_tensor_from_host()", "Tensor::from_slice()"),
    ("devmat_tensor_item()", "Tensor::item()"),
    ("devmat_tensor_select()", "Tensor::select()"),
    ("devmat_dequantize()", "Packed::dequantize()"),
    ("devmat_packed_to()", "Packed::to()"),
    ("devmat_tensor_to()", "Tensor::to()"),
    ("devmat_tensor_to_host()", "Tensor::to_vec()"),
    ("devmat_try_gpu()", "Device::try_gpu()"),
];

fn in_rust_terms(message: &str) -> String {
    let message = message.strip_prefix("tensor_").unwrap_or(message);
    RUST_NAMES.iter().fold(message.to_owned(), |text, (c, rust)| text.replace(c, rust))
}
