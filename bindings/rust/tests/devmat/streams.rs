use std::panic::{AssertUnwindSafe, catch_unwind};

use devmat::{Binary, Device, ErrorKind, Graph, Stream, Tensor};

use crate::{assert_refused, floats, on_each_device, values};

#[test]
fn work_is_ordered_across_streams() {
    on_each_device(|device| {
        let (first, second) = (Stream::new(device)?, Stream::default_of(device)?);
        assert_eq!((first.device(), first.native().is_null()), (device, device == Device::cpu()));
        let x = Tensor::from_slice(&[1f32, 2.0], &[2], device, Some(&first))?;
        let queued = first.event()?;
        second.wait_for(&queued)?;
        let y = x.binary(Binary::Multiply, &x, Some(&second))?;
        drop((x, first));
        second.synchronize()?;
        assert!(second.is_done()? && queued.is_done()?);
        assert_eq!(values(&y), [1.0, 4.0]);
        Ok(())
    });
}

#[test]
fn a_bad_index_is_reported_by_the_next_wait() {
    on_each_device(|device| {
        let (stream, rows) = (Stream::new(device)?, Tensor::from_slice(&[17i64], &[1], device, None)?);
        let gathered = floats(&[1.0], &[1], device).gather_rows(&rows, Some(&stream));
        assert_refused(gathered.and_then(|_| stream.event()?.synchronize()), ErrorKind::Index, "17");
        stream.synchronize()
    });
}

#[test]
fn a_graph_runs_only_when_replayed() {
    on_each_device(|device| {
        let x = floats(&[1.0], &[1], device);
        let (graph, ()) = Graph::record(&mut Stream::new(device)?, |on| x.binary_into(Binary::Add, &x, &x, Some(on)))?;
        assert_eq!(values(&x), [1.0]);
        (0..3).try_for_each(|_| graph.replay(None))?;
        assert_eq!(values(&x), [8.0]);
        Ok(())
    });
}

#[test]
fn a_recording_ends_when_its_body_fails_or_panics() {
    on_each_device(|device| {
        let (mut stream, x) = (Stream::new(device)?, floats(&[1.0], &[1], device));
        assert_refused(Graph::record(&mut stream, |on| x.item(Some(on))), ErrorKind::State, "");
        assert!(catch_unwind(AssertUnwindSafe(|| Graph::record::<()>(&mut stream, |_| panic!("on purpose")))).is_err());
        assert_eq!(x.item(Some(&stream))?, 1.0);
        Ok(())
    });
}
