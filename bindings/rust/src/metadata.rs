use crate::ffi::array;
use crate::sys;

/// A file's metadata in its own type. Numbers are widened to 64 bits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Value<'a> {
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    /// UTF-8, though one in an array, such as a token, may hold any bytes.
    String(&'a [u8]),
    Array(Vec<Value<'a>>),
}

impl Value<'_> {
    /// # Safety
    /// The file outlives the result, and has this index.
    pub(crate) unsafe fn read(file: *const sys::devmat_file, index: i32) -> Self {
        // SAFETY: the numbers are aligned, and have the dtype and the length that the file gives.
        unsafe {
            let (dtype, numbers) =
                (sys::devmat_file_metadata_dtype(file, index), sys::devmat_file_metadata_numbers(file, index));
            let item = |i: i64| {
                macro_rules! number {
                    ($stored:ty) => {
                        numbers.cast::<$stored>().add(i as usize).read()
                    };
                }
                match dtype {
                    sys::DEVMAT_BOOL => Self::Bool(number!(u8) != 0),
                    sys::DEVMAT_INT8 => Self::Signed(number!(i8).into()),
                    sys::DEVMAT_INT16 => Self::Signed(number!(i16).into()),
                    sys::DEVMAT_INT32 => Self::Signed(number!(i32).into()),
                    sys::DEVMAT_INT64 => Self::Signed(number!(i64)),
                    sys::DEVMAT_UINT8 => Self::Unsigned(number!(u8).into()),
                    sys::DEVMAT_UINT16 => Self::Unsigned(number!(u16).into()),
                    sys::DEVMAT_UINT32 => Self::Unsigned(number!(u32).into()),
                    sys::DEVMAT_UINT64 => Self::Unsigned(number!(u64)),
                    sys::DEVMAT_FLOAT32 => Self::Float(number!(f32).into()),
                    sys::DEVMAT_FLOAT64 => Self::Float(number!(f64)),
                    _ => match sys::devmat_file_metadata_array(file, index, i) {
                        0 => Self::String(array(
                            sys::devmat_file_metadata_string(file, index, i).cast(),
                            sys::devmat_file_metadata_string_bytes(file, index, i) as usize,
                        )),
                        inner => Self::read(file, inner),
                    },
                }
            };
            match sys::devmat_file_metadata_length(file, index) {
                -1 => item(0),
                length => Self::Array((0..length).map(item).collect()),
            }
        }
    }
}
