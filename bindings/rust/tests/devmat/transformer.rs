use devmat::{Attention, ErrorKind, File, Format, Rope, Tensor, Value, WeightFormat};

use crate::{assert_close, assert_refused, floats, on_each_device};

#[test]
fn attends_to_a_cache_as_far_as_its_length() {
    on_each_device(|device| {
        let cache = floats(&[f32::NAN; 6], &[3, 2], device);
        let positions = Tensor::from_slice(&[0i32, 1], &[2], device, None)?;
        cache.write_rows(&positions, &floats(&[1.0, 2.0, 3.0, 6.0], &[2, 2], device), None)?;
        let length = Tensor::from_slice(&[2i32], &[], device, None)?;
        let (q, how) = (floats(&[0.0; 4], &[2, 2], device), Attention { length: Some(&length), ..Default::default() });
        assert_close(&q.attention(&cache, &cache, how, None)?, &[1.0, 2.0, 2.0, 4.0]);
        q.attention_into(&cache, &cache, Attention { causal: false, ..how }, &q, None)?;
        assert_close(&q, &[2.0, 4.0, 2.0, 4.0]);
        Ok(())
    });
}

#[test]
fn normalises_and_turns_rows() {
    on_each_device(|device| {
        let (x, weight) = (floats(&[1.0, 7.0], &[2], device), floats(&[5.0, 10.0], &[2], device));
        assert_close(&x.rms_norm(Some(&weight), 0.0, None)?, &[1.0, 14.0]);
        assert_close(&x.layer_norm(None, Some(&weight), 0.0, None)?, &[4.0, 11.0]);
        let (x, one) = (floats(&[1.0, 0.0, 0.0, 0.0], &[4], device), Tensor::from_slice(&[1i64], &[], device, None)?);
        assert_close(&x.rope(&one, Rope::default(), None)?, &[1f32.cos(), 0.0, 1f32.sin(), 0.0]);
        x.rope_into(&one, Rope { interleaved: true, ..Default::default() }, &x, None)?;
        assert_close(&x, &[1f32.cos(), 1f32.sin(), 0.0, 0.0]);
        Ok(())
    });
}

#[test]
fn reads_gguf() {
    let bytes = include_bytes!("../../../../tests/data/small.gguf");
    on_each_device(|device| {
        let file = File::from_bytes(bytes)?;
        assert_eq!(
            (file.format(), file.entries().next().unwrap().weight_format),
            (Format::Gguf, Some(WeightFormat::Q8_0))
        );
        let expected = [
            ("general.architecture", Value::String(b"test")),
            ("layers", Value::Signed(30)),
            ("tokens", Value::Array(vec![Value::String(b"a"), Value::String(b"\0")])),
            ("nested", Value::Array(vec![Value::Array(vec![Value::Float(0.5), Value::Float(2.0)])])),
        ];
        assert_eq!(file.typed_metadata().collect::<Vec<_>>(), expected);
        assert_close(&file.load_packed("w", device, None)?.dequantize(None)?, &[3.0; 32]);
        assert_refused(file.load(Some("w"), device, None), ErrorKind::DType, "File::load_packed()");
        Ok(())
    });
}
