//! The C conventions, once: owned handles, codes, results, strings and counted arrays.

use std::ffi::{CStr, CString, c_char};
use std::path::Path;
use std::ptr::null_mut;

use crate::error::check;
use crate::{Error, ErrorKind, Result, sys};

/// Owns one reference to an object of the library.
#[derive(Debug)]
pub(crate) struct Handle<T> {
    pub raw: *mut T,
    release: unsafe extern "C" fn(*mut T),
}

// SAFETY: every handle may be used and released from any thread.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: and from several at once. The elements that handles share are guarded in claim.rs.
unsafe impl<T> Sync for Handle<T> {}

impl<T> Handle<T> {
    /// # Safety
    /// The caller owns `raw`, and `release` is its release function.
    pub unsafe fn new(raw: *mut T, release: unsafe extern "C" fn(*mut T)) -> Self {
        Self { raw, release }
    }

    /// # Safety
    /// `call` must set its argument to an owned handle, for which `release` is the release function, or fail.
    pub unsafe fn create(
        release: unsafe extern "C" fn(*mut T),
        call: impl FnOnce(*mut *mut T) -> sys::devmat_status,
    ) -> Result<Self> {
        let mut raw = null_mut();
        check(call(&mut raw))?;
        Ok(Self { raw, release })
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: we own this reference.
        unsafe { (self.release)(self.raw) }
    }
}

/// An enum over a family of C codes. A later library may know more, hence `Other`.
macro_rules! codes {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $code:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* #[doc = concat!("(`", stringify!($code), "`)")] $variant,)*
            /// A code that this crate has no name for.
            Other(i32),
        }

        impl $name {
            /// The code of the C interface.
            pub fn code(self) -> i32 {
                match self {
                    $(Self::$variant => $crate::sys::$code,)*
                    Self::Other(code) => code,
                }
            }

            /// The value for a code of the C interface.
            pub fn from_code(code: i32) -> Self {
                match code {
                    $($crate::sys::$code => Self::$variant,)*
                    _ => Self::Other(code),
                }
            }
        }
    };
}
pub(crate) use codes;

/// The number that a call gives through its last argument.
pub(crate) fn number<T: Default>(call: impl FnOnce(*mut T) -> sys::devmat_status) -> Result<T> {
    let mut value = T::default();
    check(call(&mut value))?;
    Ok(value)
}

/// What a call with the arguments `(array, capacity, count)` lists. The list may grow between two calls.
pub(crate) fn list<T: Clone + Default>(
    mut call: impl FnMut(*mut T, i32, *mut i32) -> sys::devmat_status,
) -> Result<Vec<T>> {
    let mut capacity = 8;
    loop {
        let mut values = vec![T::default(); capacity as usize];
        let total = number(|total| call(values.as_mut_ptr(), capacity, total))?;
        if total <= capacity {
            values.truncate(total as usize);
            return Ok(values);
        }
        capacity = total;
    }
}

/// # Safety
/// `call` must set its argument to a string for `devmat_string_release`, or fail.
pub(crate) unsafe fn string(call: impl FnOnce(*mut *mut c_char) -> sys::devmat_status) -> Result<String> {
    // SAFETY: the caller's promise.
    unsafe {
        let text = Handle::create(sys::devmat_string_release, call)?;
        Ok(CStr::from_ptr(text.raw).to_string_lossy().into_owned())
    }
}

/// # Safety
/// `raw` is NULL, or a string that lives for `'a`.
pub(crate) unsafe fn text<'a>(raw: *const c_char) -> Option<&'a str> {
    // SAFETY: the caller's promise.
    (!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) }.to_str().ok())?
}

/// # Safety
/// `count` is 0, or `raw` has that many values, which live unchanged for `'a`.
pub(crate) unsafe fn array<'a, T>(raw: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(raw, count) } }
}

/// A slice's length, for an `int32_t` argument.
pub(crate) fn count<T>(values: &[T]) -> Result<i32> {
    let too_long = |_| Error::new(ErrorKind::InvalidArgument, format!("a list of {} is too long", values.len()));
    values.len().try_into().map_err(too_long)
}

pub(crate) fn flag(on: bool, flag: u32) -> u32 {
    if on { flag } else { 0 }
}

pub(crate) fn c_string(bytes: impl AsRef<[u8]>) -> Result<CString> {
    CString::new(bytes.as_ref()).map_err(|_| {
        let text = String::from_utf8_lossy(bytes.as_ref());
        Error::new(ErrorKind::InvalidArgument, format!("{text:?} holds a NUL character; remove it"))
    })
}

pub(crate) fn c_path(path: impl AsRef<Path>) -> Result<CString> {
    c_string(path.as_ref().as_os_str().as_encoded_bytes())
}

/// An array of C strings.
pub(crate) struct Strings {
    _owners: Vec<CString>,
    pub pointers: Vec<*const c_char>,
}

impl Strings {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Result<Self> {
        let owners = texts.map(c_string).collect::<Result<Vec<_>>>()?;
        Ok(Self { pointers: owners.iter().map(|text| text.as_ptr()).collect(), _owners: owners })
    }
}

/// A C struct with all fields 0 but those given, so that the crate still builds when the struct grows.
macro_rules! options {
    ($type:ident { $($field:ident: $value:expr),* $(,)? }) => {{
        // SAFETY: the structs hold only numbers, pointers and optional callbacks, for which 0 is valid.
        let mut options: $crate::sys::$type = unsafe { std::mem::zeroed() };
        options.struct_size = size_of::<$crate::sys::$type>();
        $(options.$field = $value;)*
        options
    }};
}
pub(crate) use options;
