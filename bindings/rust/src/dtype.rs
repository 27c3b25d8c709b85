use std::fmt;

use crate::ffi::{codes, text};
use crate::sys;

codes! {
    /// The type of a tensor's elements.
    DType {
        Float32 = DEVMAT_FLOAT32,
        Float64 = DEVMAT_FLOAT64,
        Float16 = DEVMAT_FLOAT16,
        BFloat16 = DEVMAT_BFLOAT16,
        Int8 = DEVMAT_INT8,
        Int16 = DEVMAT_INT16,
        Int32 = DEVMAT_INT32,
        Int64 = DEVMAT_INT64,
        UInt8 = DEVMAT_UINT8,
        UInt16 = DEVMAT_UINT16,
        UInt32 = DEVMAT_UINT32,
        UInt64 = DEVMAT_UINT64,
        Bool = DEVMAT_BOOL,
    }
}

impl DType {
    /// Bytes per element; 0 if the library knows no such type.
    pub fn size(self) -> usize {
        // SAFETY: any code is allowed.
        unsafe { sys::devmat_dtype_size(self.code()) }
    }
}

/// NumPy's name, such as "float32".
impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: any code is allowed, and the string is static.
        f.pad(unsafe { text(sys::devmat_dtype_name(self.code())) }.unwrap_or_default())
    }
}

/// The bits of an IEEE half-precision number. [`Tensor::cast`](crate::Tensor::cast) converts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct F16(pub u16);

/// The bits of a bfloat16 number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct BF16(pub u16);

mod private {
    pub trait Sealed {}
}

/// A Rust type that is laid out as one of the dtypes.
pub trait Element: Copy + Default + Send + Sync + 'static + private::Sealed {
    /// That dtype.
    const DTYPE: DType;
}

/// An element for which any bits are valid: all but `bool`.
pub trait Number: Element {}

macro_rules! numbers {
    ($($type:ty: $dtype:ident),*) => {$(
        impl private::Sealed for $type {}
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }
        impl Number for $type {}
    )*};
}
numbers!(f32: Float32, f64: Float64, F16: Float16, BF16: BFloat16);
numbers!(i8: Int8, i16: Int16, i32: Int32, i64: Int64, u8: UInt8, u16: UInt16, u32: UInt32, u64: UInt64);

impl private::Sealed for bool {}
impl Element for bool {
    const DTYPE: DType = DType::Bool;
}
