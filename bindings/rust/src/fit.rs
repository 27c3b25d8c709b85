//! A trainer's run, and the callbacks that it makes into Rust.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::{from_mut, from_ref, null};

use crate::claim::Claim;
use crate::error::check;
use crate::ffi::{codes, options};
use crate::{Error, Loss, Model, Optimizer, Result, Tensor, Trainer, sys};

/// Inputs and targets, or `None` once the epoch has no more.
pub type Batch = Option<(Tensor, Tensor)>;

/// Rows of inputs and targets, on any device.
pub enum Data<'a> {
    /// All inputs and targets, which the trainer cuts into batches.
    Tensors(&'a Tensor, &'a Tensor),
    /// A function of the epoch and the batch's index. It may reuse its last batch's memory. An error ends the fit.
    Batches(&'a mut dyn FnMut(i32, i64) -> Result<Batch>),
}

codes! {
    /// What has just happened in a fit.
    Stage {
        Step = DEVMAT_PROGRESS_STEP,
        Validation = DEVMAT_PROGRESS_VALIDATION,
        Epoch = DEVMAT_PROGRESS_EPOCH,
    }
}

/// Where a fit has got to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What has just happened.
    pub stage: Stage,
    /// From 0.
    pub epoch: i32,
    /// Batches so far, of this epoch's training or validation.
    pub done: i64,
    /// Out of how many; 0 if that is not known.
    pub batches: i64,
    /// For its history, or to save a checkpoint.
    pub trainer: &'a Trainer,
    /// To read, or to predict with.
    pub model: &'a Model,
}

type Watcher<'a> = &'a mut dyn FnMut(Progress<'_>) -> ControlFlow<()>;

/// What to train on, and how.
#[must_use]
pub struct Fit<'a> {
    train: Data<'a>,
    validation: Option<Data<'a>>,
    optimizer: Optimizer,
    progress: Option<Watcher<'a>>,
    options: sys::devmat_fit_options,
}

impl<'a> Fit<'a> {
    /// `batch_size` applies to [`Data::Tensors`], over all devices together.
    pub fn new(train: Data<'a>, batch_size: i64, loss: Loss, optimizer: Optimizer) -> Self {
        let options = options!(devmat_fit_options { batch_size: batch_size, loss: loss.code() });
        Self { train, validation: None, optimizer, progress: None, options }
    }

    /// Measures the model on this data after each epoch.
    pub fn validation(self, data: Data<'a>) -> Self {
        Self { validation: Some(data), ..self }
    }

    /// Keeps the training rows in their order.
    pub fn no_shuffle(mut self) -> Self {
        self.options.no_shuffle = 1;
        self
    }

    /// Goes on from where the last fit ended, or from the checkpoint that was loaded.
    pub fn resume(mut self) -> Self {
        self.options.resume = 1;
        self
    }

    /// Calls `watcher` after each batch and each epoch. If it breaks, the fit succeeds, and can be resumed.
    pub fn progress(self, watcher: Watcher<'a>) -> Self {
        Self { progress: Some(watcher), ..self }
    }
}

enum Trouble {
    Error(Error),
    Panic(Box<dyn Any + Send>),
}

/// Keeps what a callback must not let into C, until the fit has returned.
#[derive(Default)]
struct Shield(Cell<Option<Trouble>>);

impl Shield {
    /// After the first trouble, no callback runs.
    fn run<T>(&self, body: impl FnOnce() -> Result<T>) -> Option<T> {
        let trouble = match self.0.take().map_or_else(|| Ok(catch_unwind(AssertUnwindSafe(body))), Err) {
            Ok(Ok(Ok(value))) => return Some(value),
            Ok(Ok(Err(error))) => Trouble::Error(error),
            Ok(Err(panic)) => Trouble::Panic(panic),
            Err(earlier) => earlier,
        };
        self.0.set(Some(trouble));
        None
    }
}

struct Source<'a, 's> {
    data: Data<'a>,
    /// On what the trainer may be reading.
    claim: Option<Claim>,
    shield: &'s Shield,
}

impl Source<'_, '_> {
    /// The result points to `self`, which must then stay untouched until the fit has returned.
    fn describe(&mut self) -> Result<sys::devmat_data> {
        if let Data::Tensors(x, y) = self.data {
            self.claim = Some(Claim::new([x.read(), y.read()])?);
            return Ok(options!(devmat_data { x: x.as_raw(), y: y.as_raw() }));
        }
        Ok(options!(devmat_data { batch: Some(next_batch), context: from_mut(self).cast() }))
    }
}

type Out = *mut *mut sys::devmat_tensor;

unsafe extern "C" fn next_batch(context: *mut c_void, epoch: i32, index: i64, x: Out, y: Out) -> sys::devmat_status {
    // SAFETY: this is the fit's source, and callbacks run one at a time on the fit's thread.
    let Source { data, claim, shield } = unsafe { &mut *context.cast::<Source>() };
    let outcome = shield.run(|| {
        *claim = None;
        if let Some((inputs, targets)) = if let Data::Batches(next) = data { next(epoch, index)? } else { None } {
            *claim = Some(Claim::new([inputs.read(), targets.read()])?);
            // SAFETY: these are the trainer's variables, and it releases what they get.
            unsafe { (*x, *y) = (inputs.retained(), targets.retained()) };
        }
        Ok(())
    });
    if outcome.is_some() { sys::DEVMAT_OK } else { sys::DEVMAT_ERROR_STATE }
}

struct Audience<'a, 's> {
    watcher: Watcher<'a>,
    trainer: &'s Trainer,
    model: &'s Model,
    shield: &'s Shield,
}

unsafe extern "C" fn report(context: *mut c_void, progress: *const sys::devmat_progress) -> i32 {
    // SAFETY: as in next_batch; `progress` is valid during this call.
    let (Audience { watcher, trainer, model, shield }, now) = unsafe { (&mut *context.cast::<Audience>(), &*progress) };
    let stage = Stage::from_code(now.event);
    let progress = Progress { stage, epoch: now.epoch, done: now.done, batches: now.batches, trainer, model };
    shield.run(|| Ok(watcher(progress))).is_none_or(|flow| flow.is_break()).into()
}

impl Trainer {
    /// Trains, and returns when the work is done. Callbacks run on this thread. One that panics stops the fit, and the
    /// panic goes on from here.
    pub fn fit(&mut self, model: &mut Model, fit: Fit<'_>) -> Result<()> {
        let _claim = Claim::new([model.written()])?;
        let shield = &Shield::default();
        let source = |data| Source { data, claim: None, shield };
        let (mut train, mut validation) = (source(fit.train), fit.validation.map(source));
        let (train, validation) = (train.describe()?, validation.as_mut().map(Source::describe).transpose()?);
        let mut audience = fit.progress.map(|watcher| Audience { watcher, trainer: self, model, shield });
        let mut options = fit.options;
        options.train = &train;
        options.validation = validation.as_ref().map_or(null(), from_ref);
        options.optimizer = &fit.optimizer.0;
        if let Some(audience) = &mut audience {
            options.progress = Some(report);
            options.context = from_mut(audience).cast();
        }
        // SAFETY: all that the options point to outlives the call, and all memory is claimed.
        let result = check(unsafe { sys::devmat_trainer_fit(self.0.raw, model.raw(), &options) });
        match shield.0.take() {
            Some(Trouble::Panic(panic)) => resume_unwind(panic),
            Some(Trouble::Error(error)) => Err(error),
            None => result,
        }
    }
}
