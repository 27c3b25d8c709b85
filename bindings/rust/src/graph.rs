use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::claim::{Use, merge, run};
use crate::error::check;
use crate::ffi::Handle;
use crate::{Result, Stream, sys};

/// A sequence of calls that was recorded once, and is replayed with one call. It keeps their memory alive.
///
/// ```
/// use devmat::{Device, Graph, Stream, Tensor};
///
/// let device = Device::try_gpu(0);
/// let x = Tensor::from_slice(&[1.0f32, 2.0], &[2], device, None)?;
/// let (graph, dot) = Graph::record(&mut Stream::new(device)?, |stream| x.matmul(&x, Some(stream)))?;
/// x.copy_from_slice(&[3.0f32, 4.0], None)?;
/// graph.replay(None)?;
/// assert_eq!(dot.item(None)?, 25.0);
/// # Ok::<(), devmat::Error>(())
/// ```
#[derive(Debug)]
pub struct Graph {
    handle: Handle<sys::devmat_graph>,
    uses: Vec<Use>,
}

impl Graph {
    /// Records the calls that `body` makes on the stream, and passes its result on. They run nothing: the tensors that
    /// they make hold arbitrary values until a replay. The recording ends even if `body` fails or panics.
    pub fn record<T>(stream: &mut Stream, body: impl FnOnce(&Stream) -> Result<T>) -> Result<(Self, T)> {
        // SAFETY: the handle is live.
        check(unsafe { sys::devmat_graph_begin(stream.as_raw()) })?;
        *stream.recorded() = Some(Vec::new());
        let outcome = catch_unwind(AssertUnwindSafe(|| body(stream)));
        let mut uses = stream.recorded().take().unwrap_or_default();
        merge(&mut uses);
        // SAFETY: the handle is live, and the result is ours.
        let handle =
            unsafe { Handle::create(sys::devmat_graph_release, |out| sys::devmat_graph_end(stream.as_raw(), out)) };
        let value = outcome.unwrap_or_else(|panic| resume_unwind(panic))?;
        Ok((Self { handle: handle?, uses }, value))
    }

    /// Queues the recorded work, on the same memory, on any stream of the graph's device.
    pub fn replay(&self, stream: Option<&Stream>) -> Result<()> {
        run!(self.uses.iter().cloned(), stream, devmat_graph_replay(self.handle.raw))
    }
}
