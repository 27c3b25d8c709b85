use std::sync::Arc;

use devmat::{Device, DlPack, ErrorKind, Result, Tensor};

use crate::{assert_refused, floats, on_each_device, values};

#[test]
fn dlpack_shares_memory_in_both_forms() {
    on_each_device(|device| {
        let x = floats(&[1.0, 2.0], &[2], device);
        let raw = x.to_dlpack(None)?.into_raw();
        // SAFETY: we own the export, which starts with DLPack's major version, and only this thread uses its memory.
        let (major, y) = unsafe { (*raw.cast::<u32>(), DlPack::from_raw(raw).import(None)?) };
        let z = x.to_legacy_dlpack(None)?.import(None)?;
        x.fill(5.0, None)?;
        assert_eq!((major, y.device(), values(&y), values(&z)), (1, device, vec![5.0; 2], vec![5.0; 2]));
        Ok(())
    });
}

#[test]
fn a_round_trip_cannot_dodge_a_claim() -> Result<()> {
    let x = floats(&[1.0], &[1], Device::cpu());
    let y = x.to_dlpack(None)?.import(None)?;
    x.with_slice(|_: &[f32]| assert_refused(y.fill(0.0, None), ErrorKind::State, "reading"))
}

#[test]
fn an_owner_lives_as_long_as_an_export() -> Result<()> {
    let data: Arc<[f32]> = Arc::new([1.0, 2.0]);
    assert_refused(Tensor::from_owner(data.clone(), &[3]), ErrorKind::Shape, "2 elements");
    let x = Tensor::from_owner(data.clone(), &[2])?;
    assert_eq!(x.with_slice(|lent: &[f32]| lent.as_ptr())?, data.as_ptr());
    assert!(x.is_read_only() && x.to_legacy_dlpack(None).is_err());
    let export = x.to_dlpack(None)?;
    drop(x);
    assert_eq!(Arc::strong_count(&data), 2);
    drop(export);
    assert_eq!(Arc::strong_count(&data), 1);
    assert_eq!(values(&Tensor::from_owner([3.0f32, 4.0], &[2])?), [3.0, 4.0]);
    Ok(())
}

#[test]
fn raw_parts_may_be_strided_on_any_device() {
    on_each_device(|device| {
        let owner = floats(&[1.0, 2.0, 3.0, 4.0], &[4], device);
        // SAFETY: the four elements live as long as the owner, which nothing else uses.
        let wrap = |strides: &[i64]| unsafe {
            let data = devmat::sys::devmat_tensor_data(owner.as_raw()).cast::<f32>();
            Tensor::from_raw_parts(data, &[2, 2], strides, device, owner.clone(), None)
        };
        assert_eq!(values(&wrap(&[1, 2])?), [1.0, 3.0, 2.0, 4.0]);
        assert_refused(wrap(&[1]), ErrorKind::Shape, "strides");
        Ok(())
    });
}
