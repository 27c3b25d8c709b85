use std::fmt;
use std::ptr::null;

use crate::claim::{Memory, Use, Work, produce, run};
use crate::error::check;
use crate::ffi::{Handle, Strings, c_string, codes, count, flag, number, options, string};
use crate::{DType, Device, Result, Stream, Tensor, sys};

/// A layer, as PyTorch defines it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Layer {
    Linear { inputs: i64, outputs: i64, bias: bool },
    LazyLinear { outputs: i64, bias: bool },
    Relu,
    Gelu,
    GeluTanh,
    Tanh,
    Sigmoid,
    LayerNorm { size: i64, epsilon: f64 },
    Dropout { probability: f64 },
    Flatten,
}

impl Layer {
    /// A linear layer with a bias.
    pub fn linear(inputs: i64, outputs: i64) -> Self {
        Self::Linear { inputs, outputs, bias: true }
    }

    fn options(self) -> sys::devmat_layer_options {
        let of = |kind| options!(devmat_layer_options { kind: kind });
        type Options = sys::devmat_layer_options;
        match self {
            Self::Linear { inputs, outputs, bias } => {
                Options { inputs, outputs, no_bias: (!bias).into(), ..of(sys::DEVMAT_LAYER_LINEAR) }
            }
            Self::LazyLinear { outputs, bias } => {
                Options { outputs, no_bias: (!bias).into(), ..of(sys::DEVMAT_LAYER_LAZY_LINEAR) }
            }
            Self::Relu => of(sys::DEVMAT_LAYER_RELU),
            Self::Gelu => of(sys::DEVMAT_LAYER_GELU),
            Self::GeluTanh => of(sys::DEVMAT_LAYER_GELU_TANH),
            Self::Tanh => of(sys::DEVMAT_LAYER_TANH),
            Self::Sigmoid => of(sys::DEVMAT_LAYER_SIGMOID),
            Self::LayerNorm { size, epsilon } => Options { inputs: size, epsilon, ..of(sys::DEVMAT_LAYER_LAYER_NORM) },
            Self::Dropout { probability } => Options { probability, ..of(sys::DEVMAT_LAYER_DROPOUT) },
            Self::Flatten => of(sys::DEVMAT_LAYER_FLATTEN),
        }
    }
}

codes! {
    /// How a linear layer's parameters are drawn.
    Initializer {
        Default = DEVMAT_INITIALIZER_DEFAULT,
        Xavier = DEVMAT_INITIALIZER_XAVIER,
        Kaiming = DEVMAT_INITIALIZER_KAIMING,
    }
}

codes! {
    /// One of a parameter's tensors.
    Parameter {
        Value = DEVMAT_PARAMETER_VALUE,
        Gradient = DEVMAT_PARAMETER_GRADIENT,
        FirstMoment = DEVMAT_PARAMETER_FIRST_MOMENT,
        SecondMoment = DEVMAT_PARAMETER_SECOND_MOMENT,
    }
}

/// A sequence of layers. Any number of threads may predict with it at once; whatever changes it takes `&mut self`.
#[derive(Debug)]
pub struct Model {
    handle: Handle<sys::devmat_model>,
    /// Of the parameters. Only a graph that recorded a prediction can reach them without borrowing the model.
    memory: Memory,
}

fn create(mut options: sys::devmat_layer_options, device: Device) -> Result<Handle<sys::devmat_model>> {
    options.device = device.0;
    // SAFETY: the result is ours.
    unsafe {
        Handle::create(sys::devmat_model_release, |out| sys::devmat_model_create(&options, std::ptr::null_mut(), out))
    }
}

impl Model {
    /// A float32 model whose layers are named by their indices, with parameters that derive from `seed`.
    pub fn sequential(layers: &[Layer], device: Device, seed: u64) -> Result<Self> {
        let handle = create(options!(devmat_layer_options { kind: sys::DEVMAT_LAYER_SEQUENTIAL }), device)?;
        let mut model = Self { handle, memory: Memory::default() };
        layers.iter().try_for_each(|layer| model.push(None, *layer, 0))?;
        model.initialize(Initializer::Default, seed, None)?;
        Ok(model)
    }

    /// Adds a float32 layer on the model's device. Without a name, it goes by its index.
    pub fn push(&mut self, name: Option<&str>, layer: Layer, seed: u64) -> Result<()> {
        let name = name.map(c_string).transpose()?;
        let layer = create(sys::devmat_layer_options { seed, ..layer.options() }, self.device()?)?;
        // SAFETY: both handles are live.
        check(unsafe {
            sys::devmat_model_append(self.raw(), name.as_deref().map_or(null(), |name| name.as_ptr()), layer.raw)
        })
    }

    pub(crate) fn raw(&self) -> *mut sys::devmat_model {
        self.handle.raw
    }

    pub(crate) fn written(&self) -> Use {
        self.memory.used(true)
    }

    /// Where its parameters are.
    pub fn device(&self) -> Result<Device> {
        // SAFETY: the handle is live.
        number(|out| unsafe { sys::devmat_model_device(self.raw(), out) }).map(Device)
    }

    /// Moves the parameters, the gradients and the optimiser's state, and casts them if a dtype is given.
    pub fn move_to(&mut self, device: Device, dtype: Option<DType>, stream: Option<&Stream>) -> Result<()> {
        run!([self.written()], stream, devmat_model_to(self.raw(), device.0, dtype.map_or(0, DType::code)))
    }

    /// Draws all parameters anew, and drops the optimiser's state.
    pub fn initialize(&mut self, initializer: Initializer, seed: u64, stream: Option<&Stream>) -> Result<()> {
        run!([self.written()], stream, devmat_model_initialize(self.raw(), initializer.code(), seed))
    }

    /// The model's output, with Dropout off. `x` must have its device and dtype.
    pub fn predict(&self, x: &Tensor, stream: Option<&Stream>) -> Result<Tensor> {
        self.note_read(stream);
        produce!([x.read()], stream, devmat_model_predict(self.raw(), x.as_raw()), may share x)
    }

    /// Such as "0.weight", in the layers' order.
    pub fn parameter_names(&self) -> Result<Vec<String>> {
        // SAFETY: the handle is live, and each result is ours.
        unsafe {
            let count = number(|out| sys::devmat_model_parameter_count(self.raw(), out))?;
            (0..count).map(|index| string(|out| sys::devmat_model_parameter_name(self.raw(), index, out))).collect()
        }
    }

    /// A copy of one of a parameter's tensors. To change a value, use [`Model::load_state`].
    pub fn parameter(&self, name: &str, which: Parameter, stream: Option<&Stream>) -> Result<Tensor> {
        let name = c_string(name)?;
        self.note_read(stream);
        // SAFETY: the result is ours. It shares the model's memory, so it must not outlive this call.
        let shared = unsafe {
            Work::new([], None)?
                .produce(None, |_, out| sys::devmat_model_parameter(self.raw(), name.as_ptr(), which.code(), out))
        }?;
        shared.copy_to(shared.device(), stream)
    }

    /// Copies of all values under their names, for [`save_named`](crate::save_named).
    pub fn state(&self, stream: Option<&Stream>) -> Result<Vec<(String, Tensor)>> {
        let entry = |name: String| self.parameter(&name, Parameter::Value, stream).map(|value| (name, value));
        self.parameter_names()?.into_iter().map(entry).collect()
    }

    /// Copies tensors from any device into the parameters of those names; with `cast`, from any float dtype. If a name
    /// is missing, extra or misshapen, nothing changes.
    pub fn load_state(
        &mut self,
        state: &[(impl AsRef<str>, Tensor)],
        cast: bool,
        stream: Option<&Stream>,
    ) -> Result<()> {
        let names = Strings::new(state.iter().map(|(name, _)| name.as_ref()))?;
        let raw = Tensor::pointers(state.iter().map(|(_, tensor)| tensor));
        let (count, flags) = (count(state)?, flag(cast, sys::DEVMAT_LOAD_CAST));
        let uses = state.iter().map(|(_, tensor)| tensor.read()).chain([self.written()]);
        run!(uses, stream, devmat_model_load_state(self.raw(), names.pointers.as_ptr(), raw.as_ptr(), count, flags))
    }

    /// The borrow keeps writers away from this call, but not from a replay of it.
    fn note_read(&self, stream: Option<&Stream>) {
        if let Some(stream) = stream {
            stream.note([self.memory.used(false)]);
        }
    }
}

/// One line for each layer.
impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the handle is live, and the result is ours.
        match unsafe { string(|out| sys::devmat_model_to_string(self.raw(), out)) } {
            Ok(text) => f.write_str(&text),
            Err(error) => write!(f, "Model <{error}>"),
        }
    }
}
