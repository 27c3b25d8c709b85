use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use devmat::{
    Data, Device, Error, ErrorKind, Fit, Layer, Loss, Model, Optimizer, Parameter, Progress, Result, Stage, Tensor,
    Trainer, TrainerOptions,
};

use crate::{Scratch, assert_close, assert_refused, floats, on_each_device, values};

/// y = w * x, with w = 1.
fn line(device: Device) -> Result<Model> {
    let mut model = Model::sequential(&[], device, 0)?;
    model.push(Some("only"), Layer::Linear { inputs: 1, outputs: 1, bias: false }, 0)?;
    model.load_state(&[("only.weight", floats(&[1.0], &[1, 1], Device::cpu()))], false, None)?;
    Ok(model)
}

fn weight(model: &Model) -> Tensor {
    model.state(None).unwrap().remove(0).1
}

/// Four rows of x = 1 and y = 3. The loss is (w - 3)², so a step of SGD at a rate of 0.25 halves w - 3.
fn rows(device: Device) -> (Tensor, Tensor) {
    (floats(&[1.0; 4], &[4, 1], device), floats(&[3.0; 4], &[4, 1], device))
}

fn halving(data: Data<'_>) -> Fit<'_> {
    Fit::new(data, 4, Loss::Mse, Optimizer::sgd(0.25))
}

fn trainer(max_epochs: i32, num_gpus: i32) -> Trainer {
    Trainer::new(TrainerOptions { max_epochs, num_gpus, ..Default::default() }).unwrap()
}

#[test]
fn one_step_follows_the_formulas() {
    on_each_device(|device| {
        let (x, y) = rows(device);
        // Clipping makes the gradient -2. Adam's first step is the rate; AdamW also shrinks w by 0.01 of the rate.
        for (optimizer, expected) in
            [(Optimizer::sgd(0.1), 1.2), (Optimizer::adam(0.1), 1.1), (Optimizer::adamw(0.1), 1.099)]
        {
            let mut model = line(device)?;
            let before = weight(&model);
            let (loss, gradient) = Loss::Mse.evaluate(&model.forward(&x, 0, None)?, &y, None)?;
            model.backward(&gradient, false, None)?;
            assert_close(&loss, &[4.0]);
            assert_close(&model.parameter("only.weight", Parameter::Gradient, None)?, &[-4.0]);
            assert_close(&model.clip_gradients(2.0, None)?, &[4.0]);
            model.step(optimizer, None)?;
            assert_close(&model.predict(&x, None)?, &[expected; 4]);
            assert_eq!(values(&before), [1.0]);
        }
        Ok(())
    });
}

#[test]
fn a_fit_stops_saves_and_resumes() -> Result<()> {
    for gpus in 0..=devmat::num_gpus().min(2) {
        let (checkpoint, (x, y)) = (Scratch::new("checkpoint.safetensors"), rows(Device::cpu()));
        let mut watcher = |now: Progress<'_>| {
            if (now.stage, now.epoch) != (Stage::Epoch, 1) {
                return ControlFlow::Continue(());
            }
            assert_close(&weight(now.model), &[2.5]);
            now.trainer.save(now.model, &checkpoint.0).unwrap();
            ControlFlow::Break(())
        };
        let mut first = trainer(10, gpus);
        assert_eq!(first.devices()?.len(), gpus.max(1) as usize);
        first.fit(
            &mut line(Device::cpu())?,
            halving(Data::Tensors(&x, &y)).validation(Data::Tensors(&x, &y)).progress(&mut watcher),
        )?;
        assert_eq!(first.history("val_loss")?, [1.0, 0.25]);

        let (mut second, mut model) = (trainer(10, gpus), line(Device::cpu())?);
        second.load(&mut model, &checkpoint.0, false)?;
        second.fit(&mut model, halving(Data::Tensors(&x, &y)).resume())?;
        assert_eq!(
            second.history("train_loss")?,
            (0..10).map(|epoch| 4.0 / f64::from(1 << (2 * epoch))).collect::<Vec<_>>()
        );
        assert_eq!(model.device()?, second.devices()?[0]);
    }
    Ok(())
}

#[test]
fn batches_may_reuse_their_memory() -> Result<()> {
    let ((x, y), mut model) = (rows(Device::cpu()), line(Device::cpu())?);
    let mut batches = |_, index| {
        x.fill(1.0, None)?;
        Ok((index < 3).then(|| (x.clone(), y.clone())))
    };
    trainer(1, 1).fit(&mut model, halving(Data::Batches(&mut batches)))?;
    assert_close(&weight(&model), &[2.75]);
    Ok(())
}

#[test]
fn a_callbacks_error_or_panic_comes_out_of_the_fit() -> Result<()> {
    let ((x, y), mut model, mut trainer) = (rows(Device::cpu()), line(Device::cpu())?, trainer(2, 1));
    let mut failing = |_, _| Err(Error::new(ErrorKind::Io, "the disk is gone"));
    assert_refused(trainer.fit(&mut model, halving(Data::Batches(&mut failing))), ErrorKind::Io, "the disk is gone");

    let mut panic_of = |fit: Fit<'_>| {
        *catch_unwind(AssertUnwindSafe(|| trainer.fit(&mut model, fit))).unwrap_err().downcast::<&str>().unwrap()
    };
    assert_eq!(panic_of(halving(Data::Batches(&mut |_, _| panic!("in a batch")))), "in a batch");
    assert_eq!(panic_of(halving(Data::Tensors(&x, &y)).progress(&mut |_| panic!("in a report"))), "in a report");

    let mut meddler = |_: Progress<'_>| {
        assert_refused(x.fill(0.0, None), ErrorKind::State, "reading");
        ControlFlow::Continue(())
    };
    trainer.fit(&mut model, halving(Data::Tensors(&x, &y)).progress(&mut meddler))?;
    assert_close(&weight(&model), &[2.75]);
    x.fill(0.0, None)
}
