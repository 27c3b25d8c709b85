use std::marker::PhantomData;
use std::path::Path;
use std::ptr::{null, null_mut};

use crate::claim::{Work, produce, run};
use crate::error::check;
use crate::ffi::{Handle, Strings, array, c_path, c_string, codes, count, options, text};
use crate::{DType, Device, Packed, Result, Stream, Tensor, Value, WeightFormat, sys};

codes! {
    /// A kind of tensor file.
    Format {
        Npy = DEVMAT_FORMAT_NPY,
        Npz = DEVMAT_FORMAT_NPZ,
        Safetensors = DEVMAT_FORMAT_SAFETENSORS,
        Gguf = DEVMAT_FORMAT_GGUF,
    }
}

/// What a file says about one of its tensors.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// It may hold control characters and slashes, so do not use it as a path.
    pub name: &'a str,
    /// `None` if the library has no such type.
    pub dtype: Option<DType>,
    /// That of a quantised tensor, which needs [`File::load_packed`].
    pub weight_format: Option<WeightFormat>,
    /// The file's own word for the type, such as "<f4".
    pub stored_dtype: &'a str,
    /// The size of each dimension.
    pub shape: &'a [i64],
    /// Its size, uncompressed.
    pub bytes: i64,
    /// Why it cannot be loaded, if it cannot.
    pub problem: Option<&'a str>,
}

/// An open .npy, .npz, .safetensors, GGUF or index of shards. One that was opened from bytes cannot outlive them:
///
/// ```compile_fail,E0505
/// let bytes = vec![0u8; 16];
/// let file = devmat::File::from_bytes(&bytes).unwrap();
/// drop(bytes);
/// file.format();
/// ```
#[derive(Debug)]
pub struct File<'a> {
    handle: Handle<sys::devmat_file>,
    bytes: PhantomData<&'a [u8]>,
}

impl File<'static> {
    /// Reads and checks the list of a file's tensors, and none of their data.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = c_path(path)?;
        // SAFETY: the result is ours.
        let handle =
            unsafe { Handle::create(sys::devmat_file_release, |out| sys::devmat_file_open(path.as_ptr(), out)) };
        Ok(Self { handle: handle?, bytes: PhantomData })
    }
}

impl<'a> File<'a> {
    /// The same for a file's bytes, which are not copied.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        // SAFETY: the result is ours, and borrows the bytes. Its release does not read them.
        let handle = unsafe {
            Handle::create(sys::devmat_file_release, |out| {
                sys::devmat_file_open_memory(bytes.as_ptr().cast(), bytes.len(), out)
            })
        };
        Ok(Self { handle: handle?, bytes: PhantomData })
    }

    /// What its content showed it to be.
    pub fn format(&self) -> Format {
        // SAFETY: the handle is live.
        Format::from_code(unsafe { sys::devmat_file_format(self.handle.raw) })
    }

    /// Its tensors, in the order in which it lists them.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        let file = self.handle.raw;
        // SAFETY: strings and arrays live as long as the file.
        unsafe {
            (0..sys::devmat_file_tensor_count(file)).map(move |i| Entry {
                name: text(sys::devmat_file_tensor_name(file, i)).unwrap_or_default(),
                dtype: Some(sys::devmat_file_tensor_dtype(file, i)).filter(|code| *code != 0).map(DType::from_code),
                weight_format: Some(sys::devmat_file_tensor_weight_format(file, i))
                    .filter(|code| *code != 0)
                    .map(WeightFormat::from_code),
                stored_dtype: text(sys::devmat_file_tensor_stored_dtype(file, i)).unwrap_or_default(),
                shape: array(sys::devmat_file_tensor_shape(file, i), sys::devmat_file_tensor_ndim(file, i) as usize),
                bytes: sys::devmat_file_tensor_bytes(file, i),
                problem: text(sys::devmat_file_tensor_problem(file, i)),
            })
        }
    }

    /// The keys and values of its metadata, as text.
    pub fn metadata(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        let file = self.handle.raw;
        // SAFETY: strings live as long as the file.
        unsafe {
            (0..sys::devmat_file_metadata_count(file)).map(move |i| {
                let (key, value) = (sys::devmat_file_metadata_key(file, i), sys::devmat_file_metadata_value(file, i));
                (text(key).unwrap_or_default(), text(value).unwrap_or_default())
            })
        }
    }

    /// The same in their own types, for a GGUF file's numbers and arrays.
    pub fn typed_metadata(&self) -> impl ExactSizeIterator<Item = (&str, Value<'_>)> {
        // SAFETY: each index is the file's, and the values borrow it.
        self.metadata().enumerate().map(|(i, (key, _))| (key, unsafe { Value::read(self.handle.raw, i as i32) }))
    }

    /// Loads a quantised tensor, or packs an (outputs, inputs) matrix of floats.
    pub fn load_packed(&self, name: &str, device: Device, stream: Option<&Stream>) -> Result<Packed> {
        let name = c_string(name)?;
        // SAFETY: the handle is live, and the result is ours.
        unsafe {
            Packed::create([], stream, |on, out| {
                sys::devmat_file_load_packed(self.handle.raw, name.as_ptr(), device.0, on, out)
            })
        }
    }

    /// Loads the tensor of that name, or with `None` the file's only one.
    pub fn load(&self, name: Option<&str>, device: Device, stream: Option<&Stream>) -> Result<Tensor> {
        let name = name.map(c_string).transpose()?;
        produce!(
            [],
            stream,
            devmat_file_load(self.handle.raw, name.as_deref().map_or(null(), |name| name.as_ptr()), device.0)
        )
    }

    /// Loads every tensor, faster than one by one. A file in which any is quantised or has an [`Entry::problem`] is refused:
    /// to go without those, [`File::load`] the others.
    pub fn load_all(&self, device: Device, stream: Option<&Stream>) -> Result<Vec<(String, Tensor)>> {
        let work = Work::new([], stream)?;
        let mut tensors = vec![null_mut(); self.entries().len()];
        let count = count(&tensors)?;
        // SAFETY: the array has that length. On success each result is a tensor, and ours.
        unsafe {
            check(sys::devmat_file_load_all(self.handle.raw, count, device.0, work.stream(), tensors.as_mut_ptr()))?;
            Ok(self.entries().zip(tensors).map(|(entry, raw)| (entry.name.into(), work.adopt(raw, None))).collect())
        }
    }
}

/// Loads a file's only tensor.
pub fn load(path: impl AsRef<Path>, device: Device, stream: Option<&Stream>) -> Result<Tensor> {
    File::open(path)?.load(None, device, stream)
}

/// Saves one tensor as .npy. Whatever happens, `path` holds its earlier content or the whole new file.
pub fn save(path: impl AsRef<Path>, tensor: &Tensor, stream: Option<&Stream>) -> Result<()> {
    let path = c_path(path)?;
    run!([tensor.read()], stream, devmat_save(path.as_ptr(), tensor.as_raw()))
}

/// How [`save_named`] writes.
#[derive(Clone, Copy, Debug, Default)]
pub struct SaveOptions<'a> {
    /// With `None`: .npz if the path ends so, and otherwise .safetensors.
    pub format: Option<Format>,
    /// Deflate; for .npz only.
    pub compress: bool,
    /// Keys and values; for .safetensors only.
    pub metadata: &'a [(&'a str, &'a str)],
}

/// Saves tensors under their names, as atomically as [`save`].
pub fn save_named(
    path: impl AsRef<Path>,
    tensors: &[(impl AsRef<str>, Tensor)],
    how: SaveOptions<'_>,
    stream: Option<&Stream>,
) -> Result<()> {
    let (path, count) = (c_path(path)?, count(tensors)?);
    let names = Strings::new(tensors.iter().map(|(name, _)| name.as_ref()))?;
    let raw = Tensor::pointers(tensors.iter().map(|(_, tensor)| tensor));
    let keys = Strings::new(how.metadata.iter().map(|(key, _)| *key))?;
    let values = Strings::new(how.metadata.iter().map(|(_, value)| *value))?;
    let options = options!(devmat_save_options {
        format: how.format.map_or(0, Format::code),
        compress: how.compress.into(),
        metadata_keys: keys.pointers.as_ptr(),
        metadata_values: values.pointers.as_ptr(),
        metadata_count: crate::ffi::count(how.metadata)?,
    });
    let uses = tensors.iter().map(|(_, tensor)| tensor.read());
    run!(uses, stream, devmat_save_named(path.as_ptr(), names.pointers.as_ptr(), raw.as_ptr(), count, &options))
}
