use devmat::{DType, Device, ErrorKind, File, Format, Graph, Result, SaveOptions, Stream};

use crate::{Scratch, assert_refused, floats, on_each_device, values};

fn safetensors(header: &str, data: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

#[test]
fn each_format_reads_back() {
    on_each_device(|device| {
        let (one, many) = (Scratch::new("one.npy"), Scratch::new("many"));
        let x = floats(&[1.0, 2.0, 3.0, 4.0], &[2, 2], device);
        devmat::save(&one.0, &x.transpose(0, 1)?, None)?;
        assert_eq!(values(&devmat::load(&one.0, device, None)?), [1.0, 3.0, 2.0, 4.0]);

        let npz = SaveOptions { format: Some(Format::Npz), compress: true, ..Default::default() };
        let noted = SaveOptions { metadata: &[("clé", "värde")], ..Default::default() };
        for (how, format) in [(npz, Format::Npz), (noted, Format::Safetensors)] {
            devmat::save_named(&many.0, &[("all", x.clone()), ("row", x.select(0, 1)?)], how, None)?;
            let file = File::open(&many.0)?;
            assert_eq!((file.format(), &file.metadata().collect::<Vec<_>>()[..]), (format, how.metadata));
            let entries: Vec<_> = file.entries().map(|entry| (entry.name, entry.shape, entry.bytes)).collect();
            assert_eq!(entries, [("all", &[2, 2][..], 16), ("row", &[2], 8)]);
            assert_eq!(values(&file.load(Some("all"), device, None)?), [1.0, 2.0, 3.0, 4.0]);
            assert_refused(file.load(Some("absent"), device, None), ErrorKind::NotFound, "absent");
            let (name, row) = file.load_all(device, None)?.remove(1);
            drop(file);
            assert_eq!((name.as_str(), row.device(), values(&row)), ("row", device, vec![3.0, 4.0]));
        }
        Ok(())
    });
}

#[test]
fn odd_bytes_give_valid_values_or_an_error() -> Result<()> {
    let header = r#"{"b":{"dtype":"BOOL","shape":[3],"data_offsets":[0,3]},
                     "f":{"dtype":"F8_E4M3","shape":[],"data_offsets":[3,4]}}"#;
    let bytes = safetensors(header, &[0, 2, 255, 0]);
    let file = File::from_bytes(&bytes)?;
    assert_eq!(file.entries().map(|entry| entry.dtype).collect::<Vec<_>>(), [Some(DType::Bool), None]);
    let bools = file.load(Some("b"), Device::cpu(), None)?.to_vec::<bool>(None)?;
    assert_eq!(bools.into_iter().map(u8::from).collect::<Vec<_>>(), [0, 1, 1]);
    assert_refused(file.load_all(Device::cpu(), None), ErrorKind::Unsupported, "F8_E4M3");
    assert_refused(file.load_all(Device::cpu(), None), ErrorKind::Unsupported, "by name with File::load()");
    let mask = file.load(Some("b"), Device::cpu(), None)?;
    assert_refused(&mask * 1.0, ErrorKind::DType, "Tensor::cast()");
    // A graph that recorded this could outlive the bytes.
    let recorded = Graph::record(&mut Stream::new(Device::cpu())?, |on| file.load(Some("b"), Device::cpu(), Some(on)));
    assert_refused(recorded, ErrorKind::State, "");
    assert_refused(File::from_bytes(&bytes[..bytes.len() - 1]), ErrorKind::Format, "");
    assert_refused(File::open(&Scratch::new("absent").0), ErrorKind::NotFound, "absent");
    Ok(())
}
