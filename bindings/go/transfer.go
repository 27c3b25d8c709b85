package devmat

// #include <devmat/devmat.h>
import "C"

import (
	"fmt"
	"unsafe"
)

func byteCount[T Element](values []T) C.size_t {
	return C.size_t(uintptr(len(values)) * unsafe.Sizeof(*new(T)))
}

// FromSlice copies row-major values into a new tensor. The slice may be reused on return.
func FromSlice[T Element](values []T, shape Shape, device Device, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_from_host(first(values), byteCount(values), shape.c(), narrow(len(shape)), DTypeOf[T]().c(),
			device.c(), s.stream(stream), out)
	})
}

// ToSlice waits for the elements, and returns them in row-major order. T must be the tensor's own type.
func ToSlice[T Element](t *Tensor, stream *Stream) ([]T, error) {
	var values []T
	if t != nil {
		if t.dtype != DTypeOf[T]() {
			return nil, &Error{ErrDType, fmt.Sprintf("ToSlice: the tensor is %v, not %v; Cast it first", t.dtype, DTypeOf[T]())}
		}
		values = make([]T, t.Len())
	}
	err := call(func(s *scope) C.devmat_status {
		return C.devmat_tensor_to_host(s.tensor(t), first(values), byteCount(values), s.stream(stream))
	})
	if err != nil {
		return nil, err
	}
	if DTypeOf[T]() == Bool { // any byte but 0 is true in a tensor, but Go allows only 1
		bytes := unsafe.Slice((*byte)(first(values)), len(values))
		for i := range bytes {
			if bytes[i] > 1 {
				bytes[i] = 1
			}
		}
	}
	return values, nil
}

// Item waits for the value of a tensor with one element.
func (t *Tensor) Item(stream *Stream) (float64, error) {
	var value C.double
	err := call(func(s *scope) C.devmat_status { return C.devmat_tensor_item(s.tensor(t), s.stream(stream), &value) })
	return float64(value), err
}

// To is the tensor on a device. It shares memory if the tensor is there already, and needs its own Close either way.
func (t *Tensor) To(device Device, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_to(s.tensor(t), device.c(), s.stream(stream), out)
	})
}

// Clone always copies.
func (t *Tensor) Clone(device Device, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_clone(s.tensor(t), device.c(), s.stream(stream), out)
	})
}

// Contiguous is the tensor in row-major order, copied only if it is not so already.
func (t *Tensor) Contiguous(stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_contiguous(s.tensor(t), s.stream(stream), out)
	})
}

// CopyFrom writes source, from any device, into the tensor or view.
func (t *Tensor) CopyFrom(source *Tensor, stream *Stream) error {
	return call(func(s *scope) C.devmat_status {
		return C.devmat_tensor_copy_into(s.tensor(source), s.tensor(t), s.stream(stream))
	})
}

// Cast is a copy in another dtype.
func (t *Tensor) Cast(dtype DType, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_cast(s.tensor(t), dtype.c(), s.stream(stream), out)
	})
}
