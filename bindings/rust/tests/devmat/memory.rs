//! Ownership, borrowed memory and threads.

use std::sync::Arc;
use std::thread;

use devmat::{DType, Device, ErrorKind, Graph, Layer, Model, Result, Stream, Tensor};

use crate::{assert_refused, floats, on_each_device, values};

#[test]
fn handles_cross_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Tensor, Stream, devmat::Event, Graph, devmat::Packed, devmat::File, Model, devmat::Trainer)>();
    on_each_device(|device| {
        let x = &floats(&[1.0, 2.0], &[2], device);
        thread::scope(|scope| {
            for size in 3..7 {
                scope.spawn(move || {
                    let other = Tensor::zeros(&[size], DType::Float32, device, None).unwrap();
                    for _ in 0..50 {
                        assert_eq!(x.matmul(x, None).unwrap().item(None).unwrap(), 5.0);
                        assert_refused(x.matmul(&other, None), ErrorKind::Shape, &format!("({size},"));
                    }
                });
            }
        });
        Ok(())
    });
}

#[test]
fn a_vector_is_taken_over_without_a_copy() -> Result<()> {
    let data = vec![1f32, 2.0, 3.0, 4.0];
    let address = data.as_ptr();
    assert_eq!(Tensor::from_vec(data, &[2, 2])?.with_slice(<[f32]>::as_ptr)?, address);
    assert_eq!(Tensor::from_vec(Vec::<f32>::new(), &[0, 2])?.with_mut_slice(|data: &mut [f32]| data.len())?, 0);
    for shape in [&[3][..], &[-2, -2], &[1 << 62, 4, 0], &[(1 << 62) + 1, 4]] {
        assert_refused(Tensor::from_vec(vec![0u8; 4], shape), ErrorKind::Shape, "4 elements");
    }
    Ok(())
}

#[test]
fn shared_memory_is_read_only_and_held_until_the_last_user_goes() -> Result<()> {
    let data: Arc<[f32]> = Arc::new([1.0, 2.0]);
    let view = Tensor::from_shared(data.clone(), &[2])?.clone().reshape(&[1, 2])?;
    assert!(view.is_read_only());
    assert_refused(view.fill(0.0, None), ErrorKind::InvalidArgument, "read-only");
    assert_refused(view.with_mut_slice(|_: &mut [f32]| ()), ErrorKind::InvalidArgument, "read-only");
    assert_eq!(Arc::strong_count(&data), 2);
    thread::spawn(move || drop(view)).join().unwrap();
    assert_eq!(Arc::strong_count(&data), 1);

    assert!(Tensor::from_shared(data.clone(), &[1, 1, 1, 1, 1, 1, 1, 1, 2]).is_err());
    assert_eq!(Arc::strong_count(&data), 1);
    Ok(())
}

#[test]
fn a_lent_slice_bars_every_route_to_its_memory() -> Result<()> {
    let cpu = Device::cpu();
    let x = floats(&[1.0, 2.0], &[1, 2], cpu);
    let flattened = Model::sequential(&[Layer::Flatten], cpu, 0)?.predict(&x, None)?;
    let aliases = [x.clone(), x.select(1, 1)?, x.to(cpu, None)?, x.contiguous(None)?, flattened];
    let (graph, doubled) = Graph::record(&mut Stream::new(cpu)?, |on| x.binary(devmat::Binary::Add, &x, Some(on)))?;
    let copy = x.copy_to(cpu, None)?;
    x.with_slice(|_: &[f32]| {
        aliases.iter().for_each(|alias| assert_refused(alias.fill(0.0, None), ErrorKind::State, "reading"));
        x.copy_into(&copy, None).and(graph.replay(None))
    })??;
    x.with_mut_slice(|_: &mut [f32]| {
        aliases.iter().for_each(|alias| assert_refused(alias.to_vec::<f32>(None), ErrorKind::State, "writing"));
        assert_refused(x.copy_into(&copy, None), ErrorKind::State, "writing");
        assert_refused(graph.replay(None), ErrorKind::State, "writing");
    })?;
    doubled.with_slice(|_: &[f32]| assert_refused(graph.replay(None), ErrorKind::State, "reading"))?;
    copy.copy_into(&x, None)?;
    assert_eq!(values(&doubled), [2.0, 4.0]);
    assert_refused(x.broadcast(&[2, 2])?.with_slice(|_: &[f32]| ()), ErrorKind::Unsupported, "contiguous");
    Ok(())
}

#[test]
fn a_slice_of_pinned_memory_waits_for_queued_copies() {
    on_each_device(|device| {
        let (stream, x) = (Stream::new(device)?, floats(&[1.0, 2.0], &[2], device));
        let pinned = Tensor::pinned_zeros(&[2], DType::Float32, device)?;
        assert_eq!(pinned.is_pinned(), device != Device::cpu());
        assert_eq!(x.with_slice(|_: &[f32]| ()).is_ok(), device == Device::cpu());
        x.copy_into(&pinned, Some(&stream))?;
        assert_eq!(pinned.with_slice(<[f32]>::to_vec)?, [1.0, 2.0]);
        pinned.copy_into(&x, Some(&stream))?;
        pinned.with_mut_slice(|data: &mut [f32]| data.fill(0.0))?;
        assert_eq!(values(&x), [1.0, 2.0]);
        Ok(())
    });
}
