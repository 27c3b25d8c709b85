use std::path::Path;

use crate::claim::Claim;
use crate::error::check;
use crate::ffi::{Handle, c_path, c_string, flag, list, options};
use crate::{Device, Model, Result, sys};

/// What a [`Trainer`] is made with.
#[derive(Clone, Copy, Debug, Default)]
pub struct TrainerOptions {
    /// How many epochs a fit runs.
    pub max_epochs: i32,
    /// As many of these as exist are used; with none, the CPU.
    pub num_gpus: i32,
    /// The largest norm of all gradients together; 0 is no clipping.
    pub gradient_clip_val: f64,
    /// Of shuffling and Dropout.
    pub seed: u64,
}

/// Moves a model and its batches to one or more devices, and runs the epochs: see [`Trainer::fit`].
#[derive(Debug)]
pub struct Trainer(pub(crate) Handle<sys::devmat_trainer>);

impl Trainer {
    /// A trainer with no history.
    pub fn new(how: TrainerOptions) -> Result<Self> {
        let options = options!(devmat_trainer_options {
            max_epochs: how.max_epochs,
            num_gpus: how.num_gpus,
            gradient_clip_val: how.gradient_clip_val,
            seed: how.seed,
        });
        // SAFETY: the result is ours.
        unsafe { Handle::create(sys::devmat_trainer_release, |out| sys::devmat_trainer_create(&options, out)) }
            .map(Self)
    }

    /// The devices that it trains on. A model ends up on the first.
    pub fn devices(&self) -> Result<Vec<Device>> {
        // SAFETY: the array has that capacity.
        let devices =
            list(|array, capacity, count| unsafe { sys::devmat_trainer_devices(self.0.raw, array, capacity, count) })?;
        Ok(devices.into_iter().map(Device).collect())
    }

    /// One value for each finished epoch, of "train_loss", "train_accuracy", "val_loss" or "val_accuracy".
    pub fn history(&self, key: &str) -> Result<Vec<f64>> {
        let key = c_string(key)?;
        // SAFETY: the array has that capacity.
        list(|array, capacity, count| unsafe {
            sys::devmat_trainer_history(self.0.raw, key.as_ptr(), array, capacity, count)
        })
    }

    /// Writes a checkpoint, atomically: the parameters, the optimiser's state, the history and the place in the run.
    pub fn save(&self, model: &Model, path: impl AsRef<Path>) -> Result<()> {
        let path = c_path(path)?;
        // SAFETY: the handles are live, and the borrow keeps writers away.
        check(unsafe { sys::devmat_trainer_save(self.0.raw, model.raw(), path.as_ptr()) })
    }

    /// Restores a checkpoint into a model with the same layers, for a fit with [`Fit::resume`](crate::Fit::resume).
    /// With `cast`, its dtype may differ.
    pub fn load(&mut self, model: &mut Model, path: impl AsRef<Path>, cast: bool) -> Result<()> {
        let path = c_path(path)?;
        let _claim = Claim::new([model.written()])?;
        // SAFETY: the handles are live, and the memory is claimed.
        check(unsafe {
            sys::devmat_trainer_load(self.0.raw, model.raw(), path.as_ptr(), flag(cast, sys::DEVMAT_LOAD_CAST))
        })
    }
}
