//! Keeps safe code free of data races. Views share memory, so the borrow checker cannot tell who writes it, and the
//! library does not order two threads' work on ordinary host memory. Each call therefore claims what it touches, as
//! with a `RefCell`. A claim never waits, so a callback cannot deadlock.

use std::sync::Arc;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::error::check;
use crate::ffi::Handle;
use crate::{Error, ErrorKind, Result, Stream, Tensor, sys};

const WRITING: isize = -1;

/// Stands for one block of memory: the number of its readers, or `WRITING`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memory(Arc<AtomicIsize>);

#[derive(Clone, Debug)]
pub(crate) struct Use {
    memory: Memory,
    write: bool,
}

impl Memory {
    pub fn used(&self, write: bool) -> Use {
        Use { memory: self.clone(), write }
    }
}

/// Each memory once, as written if any use writes it.
pub(crate) fn merge(uses: &mut Vec<Use>) {
    uses.sort_unstable_by_key(|one| (Arc::as_ptr(&one.memory.0), !one.write));
    uses.dedup_by_key(|one| Arc::as_ptr(&one.memory.0));
}

/// Holds memory until it is dropped.
pub(crate) struct Claim {
    uses: Vec<Use>,
    held: usize,
}

impl Claim {
    pub fn new(uses: impl IntoIterator<Item = Use>) -> Result<Self> {
        let mut claim = Self { uses: uses.into_iter().collect(), held: 0 };
        merge(&mut claim.uses);
        while let Some(Use { memory, write }) = claim.uses.get(claim.held) {
            let take =
                |now: isize| if *write { (now == 0).then_some(WRITING) } else { (now != WRITING).then(|| now + 1) };
            if let Err(now) = memory.0.fetch_update(Acquire, Relaxed, take) {
                let doing = if now == WRITING { "writing" } else { "reading" };
                let message = format!("another call is {doing} this memory, through the tensor or a view; wait for it");
                return Err(Error::new(ErrorKind::State, message));
            }
            claim.held += 1;
        }
        Ok(claim)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        for Use { memory, write } in &self.uses[..self.held] {
            memory.0.fetch_sub(if *write { WRITING } else { 1 }, Release);
        }
    }
}

/// One call that queues work. Its uses stay claimed while it runs, and a graph that records it inherits them.
pub(crate) struct Work<'a> {
    stream: Option<&'a Stream>,
    _claim: Claim,
}

type RawStream = *mut sys::devmat_stream;

impl<'a> Work<'a> {
    pub fn new(uses: impl IntoIterator<Item = Use>, stream: Option<&'a Stream>) -> Result<Self> {
        let claim = Claim::new(uses)?;
        if let Some(stream) = stream {
            stream.note(claim.uses.iter().cloned());
        }
        Ok(Self { stream, _claim: claim })
    }

    pub fn stream(&self) -> RawStream {
        self.stream.map_or(std::ptr::null_mut(), Stream::as_raw)
    }

    /// Takes over a tensor that the call made. It has new memory, unless it starts where `source` does.
    ///
    /// # Safety
    /// The caller owns `raw`.
    pub unsafe fn adopt(&self, raw: *mut sys::devmat_tensor, source: Option<&Tensor>) -> Tensor {
        // SAFETY: the caller's promise.
        let (handle, data) = unsafe { (Handle::new(raw, sys::devmat_tensor_release), sys::devmat_tensor_data(raw)) };
        if let Some(source) = source.filter(|source| source.data() == data) {
            return Tensor::new(handle, source.memory().clone());
        }
        let tensor = Tensor::new(handle, Memory::default());
        if let Some(stream) = self.stream {
            stream.note([tensor.written()]);
        }
        tensor
    }

    /// # Safety
    /// `call` must set its second argument to an owned tensor as [`Work::adopt`] expects, or fail.
    pub unsafe fn produce(
        &self,
        source: Option<&Tensor>,
        call: impl FnOnce(RawStream, *mut *mut sys::devmat_tensor) -> sys::devmat_status,
    ) -> Result<Tensor> {
        let mut raw = std::ptr::null_mut();
        check(call(self.stream(), &mut raw))?;
        // SAFETY: the caller's promise.
        Ok(unsafe { self.adopt(raw, source) })
    }
}

/// Calls `sys::$function($arguments, stream, &mut out)` for a new tensor, with `$uses` claimed.
///
/// Sound if the arguments are valid for the call, and `$uses` covers every tensor among them.
macro_rules! produce {
    ($uses:expr, $stream:expr, $function:ident($($argument:expr),*) $(, may share $source:expr)?) => {{
        let work = $crate::claim::Work::new($uses, $stream)?;
        let source = None$(.or(Some($source)))?;
        // SAFETY: see above.
        unsafe { work.produce(source, |stream, out| $crate::sys::$function($($argument,)* stream, out)) }
    }};
}

/// The same for `sys::$function($arguments, stream)`, which has no result.
macro_rules! run {
    ($uses:expr, $stream:expr, $function:ident($($argument:expr),*)) => {{
        let work = $crate::claim::Work::new($uses, $stream)?;
        // SAFETY: see above.
        $crate::error::check(unsafe { $crate::sys::$function($($argument,)* work.stream()) })
    }};
}
pub(crate) use {produce, run};
