package devmat

// #include <devmat/devmat.h>
import "C"

func narrowAll(axes []int) *C.int32_t {
	narrowed := make([]C.int32_t, len(axes))
	for i, axis := range axes {
		narrowed[i] = narrow(axis)
	}
	return (*C.int32_t)(first(narrowed))
}

// Transpose is a view with two dimensions swapped. In every view, a negative axis or index counts from the end.
func (t *Tensor) Transpose(dim0, dim1 int) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_transpose(s.tensor(t), narrow(dim0), narrow(dim1), out)
	})
}

// Permute is a view whose dimension i is axes[i].
func (t *Tensor) Permute(axes ...int) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_permute(s.tensor(t), narrowAll(axes), narrow(len(axes)), out)
	})
}

// Reshape is a view with another shape, one of whose sizes may be -1. If the strides do not allow one, the error is
// ErrUnsupported: call Contiguous first.
func (t *Tensor) Reshape(shape Shape) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_reshape(s.tensor(t), shape.c(), narrow(len(shape)), out)
	})
}

// Slice is a view of Python's start:stop:step along an axis.
func (t *Tensor) Slice(axis int, start, stop, step int64) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_slice(s.tensor(t), narrow(axis), C.int64_t(start), C.int64_t(stop), C.int64_t(step), out)
	})
}

// Select is a view of one index along an axis, which it no longer has.
func (t *Tensor) Select(axis int, index int64) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_select(s.tensor(t), narrow(axis), C.int64_t(index), out)
	})
}

// Broadcast is a view that repeats dimensions of size 1.
func (t *Tensor) Broadcast(shape Shape) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_broadcast(s.tensor(t), shape.c(), narrow(len(shape)), out)
	})
}
