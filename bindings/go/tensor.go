package devmat

// #include <devmat/devmat.h>
import "C"

import (
	"fmt"
	"unsafe"
)

// Shape has a tensor's size along each dimension.
type Shape []int64

func (shape Shape) c() *C.int64_t { return (*C.int64_t)(first(shape)) }

// Tensor is a strided view of memory on one device. Its layout never changes, and can be read after Close.
type Tensor struct {
	*resource
	device Device
	dtype  DType
	shape  Shape
}

func newTensor(handle *C.devmat_tensor) *Tensor {
	sizes := unsafe.Slice((*int64)(unsafe.Pointer(C.devmat_tensor_shape(handle))), C.devmat_tensor_ndim(handle))
	t := &Tensor{nil, Device(C.devmat_tensor_device(handle)), DType(C.devmat_tensor_dtype(handle)), append(Shape{}, sizes...)}
	t.resource = newResource(unsafe.Pointer(handle), func(p unsafe.Pointer) { C.devmat_tensor_release((*C.devmat_tensor)(p)) })
	return t
}

func (s *scope) tensor(t *Tensor) *C.devmat_tensor {
	if t == nil {
		return nil
	}
	return (*C.devmat_tensor)(s.hold(t.resource))
}

// result is where a C call puts a new tensor.
type result = **C.devmat_tensor

func callForTensor(body func(*scope, result) C.devmat_status) (*Tensor, error) {
	var handle *C.devmat_tensor
	if err := call(func(s *scope) C.devmat_status { return body(s, &handle) }); err != nil {
		return nil, err
	}
	return newTensor(handle), nil
}

// Device is where the elements are.
func (t *Tensor) Device() Device { return t.device }

// DType is the type of the elements.
func (t *Tensor) DType() DType { return t.dtype }

// Shape is a copy of the sizes.
func (t *Tensor) Shape() Shape { return append(Shape{}, t.shape...) }

// Len is the number of elements.
func (t *Tensor) Len() int {
	count := 1
	for _, size := range t.shape {
		count *= int(size)
	}
	return count
}

// String prints as NumPy does. It waits for the elements that it shows.
func (t *Tensor) String() string {
	text, err := callForText(func(s *scope, out **C.char) C.devmat_status { return C.devmat_tensor_to_string(s.tensor(t), nil, out) })
	if err != nil {
		return fmt.Sprintf("tensor(%v)", err)
	}
	return text
}

// Empty makes a tensor whose elements are undefined.
func Empty(shape Shape, dtype DType, device Device, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_empty(shape.c(), narrow(len(shape)), dtype.c(), device.c(), s.stream(stream), out)
	})
}

// EmptyPinned makes a CPU tensor that the GPU peer copies to and from without waiting.
func EmptyPinned(shape Shape, dtype DType, peer Device) (*Tensor, error) {
	return callForTensor(func(_ *scope, out result) C.devmat_status {
		return C.devmat_tensor_empty_pinned(shape.c(), narrow(len(shape)), dtype.c(), peer.c(), out)
	})
}

// Full makes a tensor of one value.
func Full(value float64, shape Shape, dtype DType, device Device, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_full(C.double(value), shape.c(), narrow(len(shape)), dtype.c(), device.c(), s.stream(stream), out)
	})
}

// Arange makes start, start + step, and so on: ceil((stop - start) / step) of them, as in NumPy.
func Arange(start, stop, step float64, dtype DType, device Device, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_arange(C.double(start), C.double(stop), C.double(step), dtype.c(), device.c(), s.stream(stream), out)
	})
}

// Identity makes a square matrix with ones on the diagonal.
func Identity(size int64, dtype DType, device Device, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_identity(C.int64_t(size), dtype.c(), device.c(), s.stream(stream), out)
	})
}

// Uniform makes random numbers in [low, high). A seed gives the same ones on every device.
func Uniform(low, high float64, seed uint64, shape Shape, dtype DType, device Device, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_uniform(C.double(low), C.double(high), C.uint64_t(seed), 0, shape.c(), narrow(len(shape)),
			dtype.c(), device.c(), s.stream(stream), out)
	})
}

// Normal makes normally distributed random numbers.
func Normal(mean, deviation float64, seed uint64, shape Shape, dtype DType, device Device, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_normal(C.double(mean), C.double(deviation), C.uint64_t(seed), 0, shape.c(), narrow(len(shape)),
			dtype.c(), device.c(), s.stream(stream), out)
	})
}

// Fill sets every element.
func (t *Tensor) Fill(value float64, stream *Stream) error {
	return call(func(s *scope) C.devmat_status {
		return C.devmat_tensor_full_into(C.double(value), s.tensor(t), s.stream(stream))
	})
}
