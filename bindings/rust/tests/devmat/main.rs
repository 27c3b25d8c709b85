//! One test program, so that the crate is linked once. Each test runs on every device present.

mod files;
mod memory;
mod operations;
mod packed;
mod sharing;
mod streams;
mod tensors;
mod training;
mod transformer;

use std::fmt::Debug;
use std::path::PathBuf;

use devmat::{Device, ErrorKind, Result, Tensor};

fn on_each_device(test: impl Fn(Device) -> Result<()>) {
    for device in [Device::cpu()].into_iter().chain((0..devmat::num_gpus()).map(Device::gpu)) {
        println!("on {device}");
        test(device).unwrap();
    }
}

fn floats(data: &[f32], shape: &[i64], device: Device) -> Tensor {
    Tensor::from_slice(data, shape, device, None).unwrap()
}

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.to_vec(None).unwrap()
}

#[track_caller]
fn assert_close(tensor: &Tensor, expected: &[f32]) {
    let actual = values(tensor);
    let close = actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(close, "{actual:?} is not {expected:?}");
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.message().contains(words), "{error:?}");
}

/// A path whose file is removed at the end of the test.
struct Scratch(PathBuf);

impl Scratch {
    fn new(name: &str) -> Self {
        Self(std::env::temp_dir().join(format!("devmat-rust-{}-{name}", std::process::id())))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).ok();
    }
}

#[test]
fn finds_the_devices_of_the_machine() -> Result<()> {
    if let Ok(expected) = std::env::var("DEVMAT_TEST_EXPECT_GPUS") {
        assert_eq!(devmat::num_gpus().to_string(), expected, "{}", devmat::gpu_diagnosis()?);
    }
    let gpus: Vec<_> = (0..devmat::num_gpus()).map(Device::gpu).collect();
    assert_eq!(Device::try_all_gpus()?, if gpus.is_empty() { vec![Device::cpu()] } else { gpus });
    assert_eq!((Device::cpu().index(), Device::gpu(3).index()), (None, Some(3)));
    assert_eq!(devmat::version(), env!("CARGO_PKG_VERSION"));
    on_each_device(|device| {
        assert_eq!(device.to_string().parse::<Device>()?, device);
        assert_eq!(device.get_int("total_memory")?.to_string(), device.get_text("total_memory")?);
        Ok(())
    });
    assert_refused("gpu\0".parse::<Device>(), ErrorKind::InvalidArgument, "NUL");
    assert_refused(Tensor::from_slice(&[1u8], &[], Device::gpu(99), None), ErrorKind::NoDevice, "gpu:99");
    Ok(())
}
