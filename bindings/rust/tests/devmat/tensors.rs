use std::fmt::Debug;

use devmat::{BF16, DType, Device, Element, ErrorKind, F16, Result, Tensor};

use crate::{assert_refused, floats, on_each_device, values};

/// The library must also read `one` as the number 1, which shows that the type has the right dtype.
fn round_trip<T: Element + PartialEq + Debug>(one: T, other: T, name: &str, device: Device) -> Result<()> {
    let tensor = Tensor::from_slice(&[one, other], &[2], device, None)?;
    assert_eq!((tensor.dtype().to_string().as_str(), tensor.dtype().size()), (name, size_of::<T>()));
    assert_eq!(tensor.to_vec::<T>(None)?, [one, other]);
    assert_eq!(tensor.select(0, 0)?.item(None)?, 1.0);
    Ok(())
}

#[test]
fn every_element_type_goes_in_and_out() {
    on_each_device(|device| {
        round_trip(1f32, f32::MAX, "float32", device)?;
        round_trip(1f64, f64::MIN, "float64", device)?;
        round_trip(F16(0x3c00), F16(7), "float16", device)?;
        round_trip(BF16(0x3f80), BF16(7), "bfloat16", device)?;
        round_trip(1, i8::MIN, "int8", device)?;
        round_trip(1, i16::MIN, "int16", device)?;
        round_trip(1, i32::MIN, "int32", device)?;
        round_trip(1, i64::MIN, "int64", device)?;
        round_trip(1, u8::MAX, "uint8", device)?;
        round_trip(1, u16::MAX, "uint16", device)?;
        round_trip(1, u32::MAX, "uint32", device)?;
        round_trip(1, u64::MAX, "uint64", device)?;
        round_trip(true, false, "bool", device)
    });
}

#[test]
fn wrong_types_and_sizes_are_refused() {
    on_each_device(|device| {
        let x = floats(&[1.0, 2.0], &[2], device);
        assert_refused(x.to_vec::<i32>(None), ErrorKind::DType, "float32");
        assert_refused(x.copy_from_slice(&[1u32, 2], None), ErrorKind::DType, "uint32");
        assert!(x.copy_to_slice(&mut [0f32; 1], None).is_err());
        assert!(Tensor::from_slice(&[1f32], &[2], device, None).is_err());
        assert_refused(Tensor::zeros(&[-1], DType::Int8, device, None), ErrorKind::Shape, "-1");
        assert_refused(Tensor::zeros(&[1], DType::Other(99), device, None), ErrorKind::InvalidArgument, "99");
        assert_refused(x.select(0, 0)?.broadcast(&[1 << 59])?.to_vec::<f32>(None), ErrorKind::OutOfMemory, "room");
        assert_eq!(values(&x), [1.0, 2.0]);
        Ok(())
    });
}

#[test]
fn views_share_memory_and_outlive_their_source() {
    on_each_device(|device| {
        let x = floats(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0], &[2, 3], device);
        let turned = x.permute(&[1, 0])?;
        assert_eq!((turned.shape(), turned.strides(), turned.is_contiguous()), (&[3, 2][..], &[1, 3][..], false));
        x.reshape(&[-1])?.slice(0, 0, i64::MAX, 5)?.fill(9.0, None)?;
        drop(x);
        assert_eq!(values(&turned), [9.0, 3.0, 1.0, 4.0, 2.0, 9.0]);
        assert_eq!(turned.contiguous(None)?.strides(), [2, 1]);
        let scalar = turned.select(0, 1)?.select(0, -1)?;
        assert_eq!((scalar.shape(), scalar.size(), scalar.item(None)?), (&[][..], 1, 4.0));
        assert!(scalar.to_string().starts_with("tensor(4."), "{scalar}");
        assert_eq!(values(&Tensor::zeros(&[0, 3], DType::Float32, device, None)?), []);
        Ok(())
    });
}

#[test]
fn transfers_reach_every_device() {
    on_each_device(|from| {
        on_each_device(|to| {
            let x = floats(&[1.0, 2.0], &[2], from);
            let (moved, copied) = (x.to(to, None)?, x.copy_to(to, None)?);
            x.copy_from_slice(&[3f32, 4.0], None)?;
            assert_eq!((moved.device(), values(&moved)[0]), (to, if from == to { 3.0 } else { 1.0 }));
            assert_eq!(values(&copied), [1.0, 2.0]);
            x.copy_into(&copied, None)?;
            assert_eq!(values(&copied), [3.0, 4.0]);
            if from != to {
                assert_refused(x.matmul(&copied, None), ErrorKind::DeviceMismatch, &to.to_string());
            }
            Ok(())
        });
        Ok(())
    });
}
