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
    Err(Error::new(ErrorKind::from_code(status), message))
}
