// Package devmat finds the machine's GPUs, keeps tensors on them and multiplies matrices, with a fast CPU fallback.
//
// Every value may be used from any goroutine. Close frees one at once; the garbage collector does so eventually, but
// it cannot see how much device memory a value holds. A nil *Stream is the device's default stream. The C headers
// document each call in full.
package devmat

// #cgo pkg-config: devmat-rpath
// #include <stdlib.h>
// #include <devmat/devmat.h>
import "C"

import (
	"errors"
	"runtime"
	"strings"
	"sync/atomic"
	"unsafe"
)

// Status is a kind of failure. Test for one with errors.Is; later versions of the library may add more.
type Status int32

// The statuses that an Error can have.
const (
	ErrInvalidArgument Status = C.DEVMAT_ERROR_INVALID_ARGUMENT
	ErrShape           Status = C.DEVMAT_ERROR_SHAPE
	ErrDType           Status = C.DEVMAT_ERROR_DTYPE
	ErrIndex           Status = C.DEVMAT_ERROR_INDEX
	ErrDeviceMismatch  Status = C.DEVMAT_ERROR_DEVICE_MISMATCH
	ErrNoDevice        Status = C.DEVMAT_ERROR_NO_DEVICE
	ErrOutOfMemory     Status = C.DEVMAT_ERROR_OUT_OF_MEMORY
	ErrDevice          Status = C.DEVMAT_ERROR_DEVICE
	ErrDeviceLost      Status = C.DEVMAT_ERROR_DEVICE_LOST
	ErrUnsupported     Status = C.DEVMAT_ERROR_UNSUPPORTED
	ErrState           Status = C.DEVMAT_ERROR_STATE
	ErrNotFound        Status = C.DEVMAT_ERROR_NOT_FOUND
	ErrIO              Status = C.DEVMAT_ERROR_IO
	ErrFormat          Status = C.DEVMAT_ERROR_FORMAT
	ErrInternal        Status = C.DEVMAT_ERROR_INTERNAL
	ErrCommunication   Status = C.DEVMAT_ERROR_COMMUNICATION
)

func (s Status) Error() string { return C.GoString(C.devmat_status_name(C.devmat_status(s))) }

// Error is a failed call: its message says what was tried and what to do.
type Error struct {
	Status  Status
	Message string
}

func (e *Error) Error() string { return e.Message }
func (e *Error) Unwrap() error { return e.Status }

// goNames translates the C functions and constants that the library's advice names.
var goNames = strings.NewReplacer(
	"DEVMAT_LOAD_CAST", "cast set to true",
	"devmat_cpu()", "CPU()",
	"devmat_dequantize()", "Packed.Dequantize()",
	"devmat_device_empty_cache()", "Device.EmptyCache()",
	"devmat_device_get_text()", "Device.Text()",
	"devmat_device_set_memory_limit()", "Device.SetMemoryLimit()",
	"devmat_file_load()", "File.Load()",
	"devmat_file_load_packed()", "File.LoadPacked()",
	"devmat_gpu()", "GPU()",
	"devmat_graph_begin() or after devmat_graph_end()", "or after NewGraph()",
	"devmat_packed_to()", "Packed.To()",
	"devmat_save()", "Save()",
	"devmat_save_named()", "SaveNamed()",
	"devmat_stream_create()", "NewStream()",
	"devmat_tensor_cast() or devmat_model_to()", "Tensor.Cast()",
	"devmat_tensor_cast()", "Tensor.Cast()",
	"devmat_tensor_clone()", "Tensor.Clone()",
	"devmat_tensor_contiguous()", "Tensor.Contiguous()",
	"devmat_tensor_empty_pinned()", "EmptyPinned()",
	"devmat_tensor_select()", "Tensor.Select()",
	"devmat_tensor_to() or devmat_model_to()", "Tensor.To()",
	"devmat_tensor_to()", "Tensor.To()",
	"devmat_tensor_to_host()", "ToSlice()",
	", or convert the model with devmat_model_to()", "",
	"devmat_try_gpu()", "TryGPU()",
)

// ErrClosed is the error of a call that is given a value after its Close.
var ErrClosed = errors.New("devmat: a tensor, stream, event, graph, file or model was used after Close")

// resource owns a C handle. Calls that are under way keep it, so Close is safe at any time.
type resource struct {
	pointer unsafe.Pointer
	free    func(unsafe.Pointer)
	users   atomic.Int64
	closed  atomic.Bool
}

func newResource(pointer unsafe.Pointer, free func(unsafe.Pointer)) *resource {
	r := &resource{pointer: pointer, free: free}
	r.users.Store(1)
	runtime.SetFinalizer(r, (*resource).Close)
	return r
}

// Close releases the handle. Work that is queued still runs. It never fails, and may be called again.
func (r *resource) Close() error {
	if r != nil && !r.closed.Swap(true) {
		runtime.SetFinalizer(r, nil)
		r.leave()
	}
	return nil
}

func (r *resource) enter() bool {
	for r != nil && !r.closed.Load() {
		if users := r.users.Load(); users > 0 && r.users.CompareAndSwap(users, users+1) {
			return true
		}
	}
	return false
}

func (r *resource) leave() {
	if r.users.Add(-1) == 0 {
		r.free(r.pointer)
	}
}

// scope lends a C call its arguments, and takes them back afterwards.
type scope struct {
	held  []*resource
	texts []*C.char
}

// refusal leaves a call before it reaches C.
type refusal struct{ error }

func (s *scope) hold(r *resource) unsafe.Pointer {
	if !r.enter() {
		panic(refusal{ErrClosed})
	}
	s.held = append(s.held, r)
	return r.pointer
}

func (s *scope) text(text string) *C.char {
	if strings.IndexByte(text, 0) >= 0 {
		panic(refusal{&Error{ErrInvalidArgument, "a name or path has a NUL in it; leave that out"}})
	}
	s.texts = append(s.texts, C.CString(text))
	return s.texts[len(s.texts)-1]
}

// narrow refuses a number that C's 32 bits would turn into another.
func narrow(value int) C.int32_t {
	if int(int32(value)) != value {
		panic(refusal{&Error{ErrInvalidArgument, "an axis or count does not fit in 32 bits"}})
	}
	return C.int32_t(value)
}

// call makes one C call. The library keeps its message per thread, so the goroutine stays on one until it is read.
func call(body func(*scope) C.devmat_status) (err error) {
	var s scope
	runtime.LockOSThread()
	defer func() {
		runtime.UnlockOSThread()
		for _, r := range s.held {
			r.leave()
		}
		for _, text := range s.texts {
			C.free(unsafe.Pointer(text))
		}
		switch reason := recover().(type) {
		case nil:
		case refusal:
			err = reason.error
		default:
			panic(reason)
		}
	}()
	if status := body(&s); status != C.DEVMAT_OK {
		return &Error{Status(status), goNames.Replace(strings.TrimPrefix(C.GoString(C.devmat_last_error()), "tensor_"))}
	}
	return nil
}

func callForText(body func(*scope, **C.char) C.devmat_status) (string, error) {
	var text *C.char
	err := call(func(s *scope) C.devmat_status { return body(s, &text) })
	defer C.devmat_string_release(text)
	return C.GoString(text), err
}

// first is the address of a slice's elements, or nil if it has none.
func first[T any](values []T) unsafe.Pointer {
	if len(values) == 0 {
		return nil
	}
	return unsafe.Pointer(&values[0])
}

// Version is the library's version.
func Version() string { return C.GoString(C.devmat_version()) }
