//! Sharing tensors with other libraries, without a copy.

use std::mem::forget;
use std::ptr::null_mut;

use crate::claim::{Memory, Work};
use crate::error::check;
use crate::ffi::Handle;
use crate::{Result, Stream, Tensor, sys};

macro_rules! form {
    ($(#[$doc:meta])* $name:ident($raw:ident), $method:ident, $export:ident, $import:ident, $release:ident) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name {
            handle: Handle<sys::$raw>,
            memory: Memory,
        }

        impl $name {
            /// Takes over another library's export.
            ///
            /// # Safety
            /// You must own `raw`, which must describe its memory truly and have a deleter that any thread may call.
            /// While a call on the imported tensor or on a view of it runs, no other code may write that memory, or
            /// read it if the call writes.
            pub unsafe fn from_raw(raw: *mut sys::$raw) -> Self {
                // SAFETY: the caller's promise.
                Self { handle: unsafe { Handle::new(raw, sys::$release) }, memory: Memory::default() }
            }

            /// The pointer for a consumer, which then calls its deleter. The crate cannot see what the consumer does,
            /// so it must not write while a call uses the tensor, nor read while one writes it.
            pub fn into_raw(self) -> *mut sys::$raw {
                let raw = self.handle.raw;
                forget(self.handle);
                raw
            }

            /// A tensor over the memory, which must be ready on `stream`.
            pub fn import(self, stream: Option<&Stream>) -> Result<Tensor> {
                let work = Work::new([self.memory.used(false)], stream)?;
                // SAFETY: we own the struct, which the library takes if it succeeds, and then we own the result.
                let tensor = unsafe {
                    Handle::create(sys::devmat_tensor_release, |out| sys::$import(self.handle.raw, work.stream(), out))
                }?;
                forget(self.handle);
                Ok(Tensor::new(tensor, self.memory))
            }
        }

        impl Tensor {
            /// Shares the tensor with a consumer that will use it on `stream`.
            pub fn $method(&self, stream: Option<&Stream>) -> Result<$name> {
                let work = Work::new([self.read()], stream)?;
                let mut raw = null_mut();
                // SAFETY: the memory is claimed.
                check(unsafe { sys::$export(self.as_raw(), 0, work.stream(), &mut raw) })?;
                // SAFETY: we own the result.
                Ok($name { handle: unsafe { Handle::new(raw, sys::$release) }, memory: self.memory().clone() })
            }
        }
    };
}

form! {
    /// Owns a `DLManagedTensorVersioned`, and runs its deleter unless a consumer takes it.
    DlPack(DLManagedTensorVersioned),
    to_dlpack, devmat_tensor_to_dlpack, devmat_tensor_from_dlpack, devmat_dlpack_release
}

form! {
    /// The same for a `DLManagedTensor`, which cannot be read-only.
    LegacyDlPack(DLManagedTensor),
    to_legacy_dlpack, devmat_tensor_to_dlpack_legacy, devmat_tensor_from_dlpack_legacy, devmat_dlpack_release_legacy
}
