use devmat::{Activation, Device, ErrorKind, Packed, Tensor, WeightFormat};

use crate::{assert_refused, floats, on_each_device, values};

#[test]
fn a_quantised_weight_is_described_moved_read_and_multiplied() {
    // Two q4_0 blocks, with scales of 1 and 2. Each weight is its nibble less 8.
    let blocks = [&[0x00, 0x3C][..], &[0x00; 16], &[0x00, 0x40], &[0x90; 16]].concat();
    let rows = [[-8.0; 16], [-8.0; 16], [-16.0; 16], [2.0; 16]].concat();
    on_each_device(|device| {
        let weight =
            Packed::from_bytes(&blocks, &[2, 32], WeightFormat::Q4_0, Device::cpu(), None)?.to(device, None)?;
        assert_eq!(format!("{weight:?} {}", weight.bytes()), format!("Packed([2, 32], q4_0, {device}) 36"));
        let exact = weight.dequantize(None)?;
        assert_eq!(values(&exact), rows);
        assert_eq!(Packed::quantize(&exact, WeightFormat::Q4_0, None)?.to_bytes(None)?, blocks);
        assert_eq!(values(&weight.gather_rows(&Tensor::from_slice(&[1i32], &[1], device, None)?, None)?), rows[32..]);
        let x = floats(&[127.0; 32], &[32], device);
        assert_eq!(values(&weight.linear(&x, None, Activation::None, None)?), [-256.0 * 127.0, -224.0 * 127.0]);
        assert_refused(Packed::quantize(&exact, WeightFormat::Q6_K, None), ErrorKind::Unsupported, "q6_k");
        Ok(())
    });
}
