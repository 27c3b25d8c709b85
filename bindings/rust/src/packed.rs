use std::fmt;

use crate::claim::{Memory, Use, Work, produce, run};
use crate::ffi::{Handle, array, codes, count, text};
use crate::product::with_bias;
use crate::{Activation, Device, Error, ErrorKind, Result, Stream, Tensor, sys};

codes! {
    /// How a [`Packed`] weight is stored: as floats, or in one of GGUF's block formats.
    #[allow(non_camel_case_types)]
    WeightFormat {
        Float32 = DEVMAT_WEIGHT_FORMAT_FLOAT32,
        Float64 = DEVMAT_WEIGHT_FORMAT_FLOAT64,
        Float16 = DEVMAT_WEIGHT_FORMAT_FLOAT16,
        BFloat16 = DEVMAT_WEIGHT_FORMAT_BFLOAT16,
        Q4_0 = DEVMAT_WEIGHT_FORMAT_Q4_0,
        Q5_0 = DEVMAT_WEIGHT_FORMAT_Q5_0,
        Q5_1 = DEVMAT_WEIGHT_FORMAT_Q5_1,
        Q8_0 = DEVMAT_WEIGHT_FORMAT_Q8_0,
        Q4_K = DEVMAT_WEIGHT_FORMAT_Q4_K,
        Q5_K = DEVMAT_WEIGHT_FORMAT_Q5_K,
        Q6_K = DEVMAT_WEIGHT_FORMAT_Q6_K,
    }
}

/// Such as "q4_k".
impl fmt::Display for WeightFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: any code is allowed, and the string is static.
        f.pad(unsafe { text(sys::devmat_weight_format_name(self.code())) }.unwrap_or_default())
    }
}

/// A weight, float or quantised, in the layout that its device multiplies fastest. Only the replay of a graph that
/// recorded its making can change it.
///
/// ```
/// use devmat::{Activation, Device, Packed, Tensor, WeightFormat};
///
/// let device = Device::try_gpu(0);
/// let weight = Tensor::from_slice(&[[127.0f32; 32], [-254.0; 32]].concat(), &[2, 32], device, None)?;
/// let layer = Packed::quantize(&weight, WeightFormat::Q8_0, None)?;
/// let x = Tensor::from_slice(&[127.0f32; 32], &[1, 32], device, None)?;
/// assert_eq!(layer.linear(&x, None, Activation::Relu, None)?.to_vec::<f32>(None)?, [516128.0, 0.0]);
/// # Ok::<(), devmat::Error>(())
/// ```
pub struct Packed {
    handle: Handle<sys::devmat_packed>,
    memory: Memory,
}

impl Packed {
    /// # Safety
    /// `call` must set its second argument to an owned weight, or fail. `uses` covers the memory that it reads.
    pub(crate) unsafe fn create(
        uses: impl IntoIterator<Item = Use>,
        stream: Option<&Stream>,
        call: impl FnOnce(*mut sys::devmat_stream, *mut *mut sys::devmat_packed) -> sys::devmat_status,
    ) -> Result<Self> {
        let work = Work::new(uses, stream)?;
        // SAFETY: the caller's promise.
        let handle = unsafe { Handle::create(sys::devmat_packed_release, |out| call(work.stream(), out)) }?;
        let memory = Memory::default();
        if let Some(stream) = stream {
            stream.note([memory.used(true)]);
        }
        Ok(Self { handle, memory })
    }

    fn read(&self) -> Use {
        self.memory.used(false)
    }

    /// Packs the matrix `b` of `a * b`.
    pub fn new(b: &Tensor, stream: Option<&Stream>) -> Result<Self> {
        // SAFETY: the memory is claimed, and the result is ours.
        unsafe { Self::create([b.read()], stream, |on, out| sys::devmat_pack(b.as_raw(), on, out)) }
    }

    /// Packs a layer's (outputs, inputs) matrix.
    pub fn from_weight(weight: &Tensor, stream: Option<&Stream>) -> Result<Self> {
        Self::new(&weight.transpose(0, 1)?, stream)
    }

    /// Rounds an (outputs, inputs) matrix to `Q8_0` or `Q4_0`. Its inputs are a multiple of 32.
    pub fn quantize(weight: &Tensor, format: WeightFormat, stream: Option<&Stream>) -> Result<Self> {
        let (raw, format) = (weight.as_raw(), format.code());
        // SAFETY: the memory is claimed, and the result is ours.
        unsafe { Self::create([weight.read()], stream, |on, out| sys::devmat_quantize(raw, format, on, out)) }
    }

    /// A weight from its rows of blocks, as a GGUF file has them.
    pub fn from_bytes(
        data: &[u8],
        shape: &[i64],
        format: WeightFormat,
        device: Device,
        stream: Option<&Stream>,
    ) -> Result<Self> {
        let (bytes, ndim, format) = (data.len(), count(shape)?, format.code());
        // SAFETY: both slices have those lengths, and the result is ours.
        unsafe {
            Self::create([], stream, |on, out| {
                sys::devmat_packed_from_host(
                    data.as_ptr().cast(),
                    bytes,
                    shape.as_ptr(),
                    ndim,
                    format,
                    device.0,
                    on,
                    out,
                )
            })
        }
    }

    /// The reverse of [`Packed::from_bytes`]. Waits for them.
    pub fn to_bytes(&self, stream: Option<&Stream>) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        data.try_reserve_exact(self.bytes())
            .map_err(|_| Error::new(ErrorKind::OutOfMemory, format!("the host has no room for a copy of {self:?}")))?;
        data.resize(self.bytes(), 0u8);
        run!([self.read()], stream, devmat_packed_to_host(self.handle.raw, data.as_mut_ptr().cast(), data.len()))?;
        Ok(data)
    }

    /// The weight on `device`. It shares this one's memory if that is there already.
    pub fn to(&self, device: Device, stream: Option<&Stream>) -> Result<Self> {
        let raw = self.handle.raw;
        // SAFETY: the memory is claimed, and the result is ours.
        let mut moved =
            unsafe { Self::create([self.read()], stream, |on, out| sys::devmat_packed_to(raw, device.0, on, out)) }?;
        if moved.device() == self.device() {
            moved.memory = self.memory.clone();
        }
        Ok(moved)
    }

    /// (outputs, inputs); after [`Packed::new`], that of the transpose of `b`.
    pub fn shape(&self) -> &[i64] {
        // SAFETY: the shape has that length, and lives as long as the handle.
        unsafe { array(sys::devmat_packed_shape(self.handle.raw), sys::devmat_packed_ndim(self.handle.raw) as usize) }
    }

    /// How the values are stored.
    pub fn format(&self) -> WeightFormat {
        // SAFETY: the handle is live.
        WeightFormat::from_code(unsafe { sys::devmat_packed_format(self.handle.raw) })
    }

    /// Where they are.
    pub fn device(&self) -> Device {
        // SAFETY: the handle is live.
        Device(unsafe { sys::devmat_packed_device(self.handle.raw) })
    }

    /// The size of its rows.
    pub fn bytes(&self) -> usize {
        // SAFETY: the handle is live.
        unsafe { sys::devmat_packed_bytes(self.handle.raw) }
    }

    /// The exact values, as float32; float64 stays float64.
    pub fn dequantize(&self, stream: Option<&Stream>) -> Result<Tensor> {
        produce!([self.read()], stream, devmat_dequantize(self.handle.raw))
    }

    /// [`Packed::dequantize`] into an existing tensor.
    pub fn dequantize_into(&self, result: &Tensor, stream: Option<&Stream>) -> Result<()> {
        run!([self.read(), result.written()], stream, devmat_dequantize_into(self.handle.raw, result.as_raw()))
    }

    /// [`Tensor::gather_rows`] of those values, which reads only the chosen rows.
    pub fn gather_rows(&self, indices: &Tensor, stream: Option<&Stream>) -> Result<Tensor> {
        produce!([self.read(), indices.read()], stream, devmat_gather_rows_packed(self.handle.raw, indices.as_raw()))
    }

    /// [`Packed::gather_rows`] into an existing tensor.
    pub fn gather_rows_into(&self, indices: &Tensor, result: &Tensor, stream: Option<&Stream>) -> Result<()> {
        let uses = [self.read(), indices.read(), result.written()];
        run!(uses, stream, devmat_gather_rows_packed_into(self.handle.raw, indices.as_raw(), result.as_raw()))
    }

    /// [`Tensor::gemm`] with this as `b`.
    pub fn gemm(&self, alpha: f64, a: &Tensor, beta: f64, c: &Tensor, stream: Option<&Stream>) -> Result<()> {
        let uses = [self.read(), a.read(), c.written()];
        run!(uses, stream, devmat_gemm_packed(alpha, a.as_raw(), self.handle.raw, beta, c.as_raw()))
    }

    /// [`Tensor::linear`] with this as the weight.
    pub fn linear(
        &self,
        x: &Tensor,
        bias: Option<&Tensor>,
        activation: Activation,
        stream: Option<&Stream>,
    ) -> Result<Tensor> {
        let (uses, bias) = with_bias([self.read(), x.read()], bias);
        produce!(uses, stream, devmat_linear_packed(x.as_raw(), self.handle.raw, bias, activation.code()))
    }

    /// [`Packed::linear`] into an existing tensor.
    pub fn linear_into(
        &self,
        x: &Tensor,
        bias: Option<&Tensor>,
        activation: Activation,
        result: &Tensor,
        stream: Option<&Stream>,
    ) -> Result<()> {
        let (uses, bias) = with_bias([self.read(), x.read(), result.written()], bias);
        let weight = self.handle.raw;
        run!(uses, stream, devmat_linear_packed_into(x.as_raw(), weight, bias, activation.code(), result.as_raw()))
    }
}

impl fmt::Debug for Packed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Packed({:?}, {}, {})", self.shape(), self.format(), self.device())
    }
}
