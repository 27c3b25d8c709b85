package devmat

// #include <devmat/devmat.h>
import "C"

// UnaryOp is a function of one element.
type UnaryOp int32

// Of applies the function to each element.
func (op UnaryOp) Of(x *Tensor, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_unary(C.devmat_unary_op(op), s.tensor(x), s.stream(stream), out)
	})
}

// Into is Of with an existing result, which may be x.
func (op UnaryOp) Into(x, result *Tensor, stream *Stream) error {
	return call(func(s *scope) C.devmat_status {
		return C.devmat_unary_into(C.devmat_unary_op(op), s.tensor(x), s.tensor(result), s.stream(stream))
	})
}

// BinaryOp is a function of two elements. Comparisons give Bool.
type BinaryOp int32

// Of applies the function to a and b, which broadcast.
func (op BinaryOp) Of(a, b *Tensor, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_binary(C.devmat_binary_op(op), s.tensor(a), s.tensor(b), s.stream(stream), out)
	})
}

// Into is Of with an existing result, which may be an operand.
func (op BinaryOp) Into(a, b, result *Tensor, stream *Stream) error {
	return call(func(s *scope) C.devmat_status {
		return C.devmat_binary_into(C.devmat_binary_op(op), s.tensor(a), s.tensor(b), s.tensor(result), s.stream(stream))
	})
}

// OfScalar is Of with a number on the right, which takes the tensor's dtype, or stays float32 in arithmetic
// with a half type.
func (op BinaryOp) OfScalar(a *Tensor, b float64, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_binary_scalar(C.devmat_binary_op(op), s.tensor(a), C.double(b), s.stream(stream), out)
	})
}

func (s *scope) tensors(tensors []*Tensor) **C.devmat_tensor {
	handles := make([]*C.devmat_tensor, len(tensors)+1)
	for i, t := range tensors {
		handles[i] = s.tensor(t)
	}
	return &handles[0]
}

// Concatenate joins tensors along an axis.
func Concatenate(tensors []*Tensor, axis int, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_concatenate(s.tensors(tensors), narrow(len(tensors)), narrow(axis), s.stream(stream), out)
	})
}
