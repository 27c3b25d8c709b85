//! The parts of a training step.

use std::ptr::null_mut;

use crate::claim::{Work, produce, run};
use crate::error::check;
use crate::ffi::{codes, flag, options};
use crate::{Model, Result, Stream, Tensor, sys};

codes! {
    /// How far an output is from its target.
    Loss {
        /// Logits of (rows, classes) against integer labels of (rows,).
        CrossEntropy = DEVMAT_LOSS_CROSS_ENTROPY,
        /// The mean squared error.
        Mse = DEVMAT_LOSS_MSE,
    }
}

impl Loss {
    /// The mean loss, and its gradient by `output`.
    pub fn evaluate(self, output: &Tensor, target: &Tensor, stream: Option<&Stream>) -> Result<(Tensor, Tensor)> {
        let work = Work::new([output.read(), target.read()], stream)?;
        let (mut loss, mut gradient) = (null_mut(), null_mut());
        // SAFETY: the memory is claimed, and both results are ours.
        unsafe {
            check(sys::devmat_loss(
                self.code(),
                output.as_raw(),
                target.as_raw(),
                work.stream(),
                &mut loss,
                &mut gradient,
            ))?;
            Ok((work.adopt(loss, None), work.adopt(gradient, None)))
        }
    }
}

/// An optimiser's settings, with PyTorch's formulas and defaults. Its state is the model's.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Optimizer(pub(crate) sys::devmat_optimizer);

impl Optimizer {
    fn with_defaults(kind: sys::devmat_optimizer_kind, learning_rate: f64) -> Self {
        let mut settings = options!(devmat_optimizer {});
        // SAFETY: the struct has that size.
        check(unsafe { sys::devmat_optimizer_init(kind, learning_rate, settings.struct_size, &mut settings) })
            .expect("the kind and the size are right");
        Self(settings)
    }

    /// Stochastic gradient descent.
    pub fn sgd(learning_rate: f64) -> Self {
        Self::with_defaults(sys::DEVMAT_OPTIMIZER_SGD, learning_rate)
    }

    /// Adam.
    pub fn adam(learning_rate: f64) -> Self {
        Self::with_defaults(sys::DEVMAT_OPTIMIZER_ADAM, learning_rate)
    }

    /// Adam with a weight decay of 0.01, which shrinks the weights directly.
    pub fn adamw(learning_rate: f64) -> Self {
        Self::with_defaults(sys::DEVMAT_OPTIMIZER_ADAMW, learning_rate)
    }

    /// For any of the three.
    pub fn weight_decay(self, weight_decay: f64) -> Self {
        Self(sys::devmat_optimizer { weight_decay, ..self.0 })
    }

    /// For SGD.
    pub fn momentum(self, momentum: f64) -> Self {
        Self(sys::devmat_optimizer { momentum, ..self.0 })
    }

    /// For Adam and AdamW.
    pub fn betas(self, beta1: f64, beta2: f64) -> Self {
        Self(sys::devmat_optimizer { beta1, beta2, ..self.0 })
    }

    /// For Adam and AdamW.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self(sys::devmat_optimizer { epsilon, ..self.0 })
    }
}

/// For your own training loop. None of these reads anything back from a GPU.
impl Model {
    /// As [`Model::predict`], but Dropout is on, with masks that derive from `seed`. The model keeps its own copy of
    /// what the backward pass needs.
    pub fn forward(&mut self, x: &Tensor, seed: u64, stream: Option<&Stream>) -> Result<Tensor> {
        produce!([self.written(), x.read()], stream, devmat_model_forward(self.raw(), x.as_raw(), seed), may share x)
    }

    /// From the gradient by the last forward pass's result, works out the parameters' gradients, or with `accumulate`
    /// adds to them.
    pub fn backward(&mut self, gradient: &Tensor, accumulate: bool, stream: Option<&Stream>) -> Result<()> {
        let work = Work::new([self.written(), gradient.read()], stream)?;
        let flags = flag(accumulate, sys::DEVMAT_BACKWARD_ACCUMULATE);
        // SAFETY: the memory is claimed.
        check(unsafe { sys::devmat_model_backward(self.raw(), gradient.as_raw(), flags, work.stream(), null_mut()) })
    }

    /// Scales the gradients so that the norm of them all is at most `max_norm`, and gives the norm that they had.
    pub fn clip_gradients(&mut self, max_norm: f64, stream: Option<&Stream>) -> Result<Tensor> {
        produce!([self.written()], stream, devmat_model_clip_gradients(self.raw(), max_norm))
    }

    /// Updates the parameters from their gradients.
    pub fn step(&mut self, optimizer: Optimizer, stream: Option<&Stream>) -> Result<()> {
        run!([self.written()], stream, devmat_model_step(self.raw(), &optimizer.0))
    }

    /// Drops the optimiser's state: the next step is a first step.
    pub fn reset_optimizer(&mut self) -> Result<()> {
        // SAFETY: the handle is live.
        check(unsafe { sys::devmat_model_reset_optimizer(self.raw()) })
    }
}
