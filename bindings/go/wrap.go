package devmat

// #include <devmat/devmat.h>
// devmat_status devmat_go_wrap(void*, const int64_t*, const int64_t*, int32_t, devmat_dtype, devmat_device, uint32_t,
//                              uintptr_t, devmat_stream*, devmat_tensor**);
import "C"

import (
	"fmt"
	"runtime/cgo"
	"unsafe"
)

// Memory describes elements that Go's collector does not own: C's, a mapped file's or a GPU's.
type Memory struct {
	Data     unsafe.Pointer
	Shape    Shape
	Strides  []int64 // in elements; nil is row-major
	DType    DType
	Device   Device
	ReadOnly bool
	// Release, unless nil, runs once on any goroutine, when no tensor or queued work needs the memory. It must not panic.
	Release func()
}

//export devmatGoRelease
func devmatGoRelease(context C.uintptr_t) {
	handle := cgo.Handle(context)
	release := handle.Value().(func())
	handle.Delete()
	if release != nil {
		release()
	}
}

// WrapMemory makes a tensor over memory that is ready on stream, without a copy. If it fails, Release is not called.
func WrapMemory(memory Memory, stream *Stream) (*Tensor, error) {
	if memory.Strides != nil && len(memory.Strides) != len(memory.Shape) {
		return nil, &Error{ErrShape, fmt.Sprintf("WrapMemory: the strides %v do not suit the shape %v", memory.Strides, memory.Shape)}
	}
	var flags C.uint32_t
	if memory.ReadOnly {
		flags = C.DEVMAT_READ_ONLY
	}
	data, handle := memory.Data, cgo.NewHandle(memory.Release)
	t, err := callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_go_wrap(data, memory.Shape.c(), Shape(memory.Strides).c(), narrow(len(memory.Shape)),
			memory.DType.c(), memory.Device.c(), flags, C.uintptr_t(handle), s.stream(stream), out)
	})
	if err != nil {
		handle.Delete()
	}
	return t, err
}

// Number is an Element for which any bits are valid: all but bool.
type Number interface {
	float32 | float64 | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// WithSlice lends the elements of a contiguous, writable CPU tensor to body, without a copy, once queued work on them
// has ended. The slice must not be kept after body returns.
func WithSlice[T Number](t *Tensor, body func([]T)) error {
	if t == nil || !t.enter() {
		return ErrClosed
	}
	defer t.leave()
	handle := (*C.devmat_tensor)(t.pointer)
	if t.dtype != DTypeOf[T]() {
		return &Error{ErrDType, fmt.Sprintf("WithSlice: the tensor is %v, not %v; Cast it first", t.dtype, DTypeOf[T]())}
	}
	if t.device != CPU() || C.devmat_tensor_flags(handle)&C.DEVMAT_TENSOR_CONTIGUOUS == 0 {
		return &Error{ErrUnsupported, "WithSlice: the tensor is not contiguous on the CPU; use ToSlice"}
	}
	var data unsafe.Pointer
	err := call(func(*scope) C.devmat_status { return C.devmat_tensor_access(handle, C.DEVMAT_ACCESS_WRITE, nil, &data) })
	if err == nil {
		body(unsafe.Slice((*T)(data), t.Len()))
	}
	return err
}
