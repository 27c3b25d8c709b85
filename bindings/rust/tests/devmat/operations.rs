use devmat::{Activation, Binary, DType, Distribution, ErrorKind, Order, Packed, Reduce, Result, Tensor, Unary};

use crate::{assert_close, assert_refused, floats, on_each_device, values};

/// Checks a call and its `_into` form.
#[track_caller]
fn both(made: Result<Tensor>, into: impl FnOnce(&Tensor) -> Result<()>, expected: &[f32]) {
    let made = made.unwrap();
    assert_close(&made, expected);
    made.fill(f64::NAN, None).unwrap();
    into(&made).unwrap();
    assert_close(&made, expected);
}

#[test]
fn products() {
    on_each_device(|device| {
        let a = floats(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], &[2, 3], device);
        let b = floats(&[7.0, 8.0, 9.0, 10.0, 11.0, 12.0], &[3, 2], device);
        let c = a.matmul(&b, None)?;
        assert_eq!(values(&c), [58.0, 64.0, 139.0, 154.0]);
        Tensor::gemm(3.0, &a, &b, -1.0, &c, None)?;
        Packed::new(&b, None)?.gemm(1.0, &a, 2.0, &c, None)?;
        assert_eq!(values(&c), [290.0, 320.0, 695.0, 770.0]);
        assert_refused(a.matmul(&a, None), ErrorKind::Shape, "(2, 3)");

        let (weight, bias) = (b.transpose(0, 1)?, floats(&[-100.0, 1.0], &[2], device));
        let (packed, bias, relu) = (Packed::from_weight(&weight, None)?, Some(&bias), Activation::Relu);
        let expected = [0.0, 65.0, 39.0, 155.0];
        both(a.linear(&weight, bias, relu, None), |y| a.linear_into(&weight, bias, relu, y, None), &expected);
        both(packed.linear(&a, bias, relu, None), |y| packed.linear_into(&a, bias, relu, y, None), &expected);
        Ok(())
    });
}

#[test]
fn sorts_and_scatters() {
    on_each_device(|device| {
        let x = floats(&[1.0, 3.0, 2.0], &[3], device);
        both(x.sort(0, true, None), |y| x.sort_into(0, true, y, None), &[3.0, 2.0, 1.0]);
        both(x.cumulative_sum(0, None), |y| x.cumulative_sum_into(0, y, None), &[1.0, 4.0, 6.0]);
        x.add_rows(&x.argsort(0, false, None)?, &x.clip(0.0, 2.5, None)?, None)?;
        assert_close(&x.select_by_mask(&x.binary_scalar(Binary::Greater, 2.0, None)?, None)?, &[5.0, 4.5]);
        Ok(())
    });
}

#[test]
fn elementwise() {
    on_each_device(|device| {
        let (a, b, minus) = (floats(&[1.0, 4.0], &[2], device), floats(&[2.0], &[], device), Binary::Subtract);
        both(a.unary(Unary::Sqrt, None), |y| a.unary_into(Unary::Sqrt, y, None), &[1.0, 2.0]);
        both(&a - &b, |y| a.binary_into(minus, &b, y, None), &[-1.0, 2.0]);
        both(&a - 3.0, |y| a.binary_scalar_into(minus, 3.0, y, None), &[-2.0, 1.0]);
        both(3.0 - &a, |y| Tensor::scalar_binary_into(3.0, minus, &a, y, None), &[2.0, -1.0]);
        assert_close(&(&a / &b)?, &[0.5, 2.0]);
        let less = a.binary(Binary::Less, &b, None)?;
        assert_eq!(less.to_vec::<bool>(None)?, [true, false]);
        both(less.if_else(&a, &b, None), |y| less.if_else_into(&a, &b, y, None), &[1.0, 2.0]);
        both(less.cast(DType::Float32, None), |y| less.cast_into(y, None), &[1.0, 0.0]);
        both(
            Tensor::concatenate(&[&a, &a], 0, None),
            |y| Tensor::concatenate_into(&[&a, &a], 0, y, None),
            &[1.0, 4.0, 1.0, 4.0],
        );
        let rows = Tensor::from_slice(&[-1i32, 0], &[2], device, None)?;
        both(a.gather_rows(&rows, None), |y| a.gather_rows_into(&rows, y, None), &[4.0, 1.0]);
        Ok(())
    });
}

#[test]
fn along_axes() {
    on_each_device(|device| {
        let x = floats(&[3.0, 1.0, 2.0, 4.0, 6.0, 5.0], &[2, 3], device);
        let (sum, last) = (Reduce::Sum, Some(&[-1][..]));
        both(x.reduce(sum, last, true, None), |y| x.reduce_into(sum, last, true, y, None), &[6.0, 15.0]);
        assert_eq!(x.reduce(sum, last, true, None)?.shape(), [2, 1]);
        assert_eq!(x.reduce(sum, Some(&[]), false, None)?.shape(), [2, 3]);
        assert_eq!(x.reduce(Reduce::ArgMax, None, false, None)?.item_int(None)?, 4);
        let (top, indices) = x.top_k(1, 1, Order::Largest, None)?;
        assert_eq!((values(&top), indices.to_vec::<i64>(None)?), (vec![3.0, 6.0], vec![0, 1]));
        x.top_k_into(1, 1, Order::Smallest, &top, &indices, None)?;
        assert_eq!((values(&top), indices.to_vec::<i64>(None)?), (vec![1.0, 4.0], vec![1, 0]));
        let logits = floats(&[0.0, 3f32.ln()], &[2], device);
        both(logits.softmax(0, None), |y| logits.softmax_into(0, y, None), &[0.25, 0.75]);
        both(logits.log_softmax(0, None), |y| logits.log_softmax_into(0, y, None), &[0.25f32.ln(), 0.75f32.ln()]);
        Ok(())
    });
}

#[test]
fn sequences() {
    on_each_device(|device| {
        let dtype = DType::Float32;
        both(Tensor::arange(1.0, 6.0, 2.0, dtype, device, None), |y| y.fill_arange(1.0, 2.0, None), &[1.0, 3.0, 5.0]);
        both(Tensor::identity(2, dtype, device, None), |y| y.fill_identity(None), &[1.0, 0.0, 0.0, 1.0]);
        for distribution in
            [Distribution::Uniform { low: 9.0, high: 11.0 }, Distribution::Normal { mean: 10.0, deviation: 0.1 }]
        {
            let draw = |seed, offset, size| Tensor::random(distribution, seed, offset, &[size], dtype, device, None);
            let numbers = values(&draw(7, 0, 100)?);
            assert!(numbers.iter().all(|number| (9.0..11.0).contains(number)));
            assert_eq!(values(&draw(7, 40, 60)?), numbers[40..]);
            assert_ne!(values(&draw(8, 0, 100)?), numbers);
        }
        Ok(())
    });
}
