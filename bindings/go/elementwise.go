package devmat

// #include <devmat/devmat.h>
import "C"

// UnaryOp is a function of one element.
type UnaryOp int32

// The unary operations.
const (
	Negate   UnaryOp = C.DEVMAT_UNARY_NEGATE
	Abs      UnaryOp = C.DEVMAT_UNARY_ABS
	ReLU     UnaryOp = C.DEVMAT_UNARY_RELU
	Sqrt     UnaryOp = C.DEVMAT_UNARY_SQRT
	Exp      UnaryOp = C.DEVMAT_UNARY_EXP
	Log      UnaryOp = C.DEVMAT_UNARY_LOG
	Tanh     UnaryOp = C.DEVMAT_UNARY_TANH
	Sigmoid  UnaryOp = C.DEVMAT_UNARY_SIGMOID
	GELU     UnaryOp = C.DEVMAT_UNARY_GELU
	GELUTanh UnaryOp = C.DEVMAT_UNARY_GELU_TANH
)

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

// The binary operations.
const (
	Add          BinaryOp = C.DEVMAT_BINARY_ADD
	Subtract     BinaryOp = C.DEVMAT_BINARY_SUBTRACT
	Multiply     BinaryOp = C.DEVMAT_BINARY_MULTIPLY
	Divide       BinaryOp = C.DEVMAT_BINARY_DIVIDE
	Power        BinaryOp = C.DEVMAT_BINARY_POWER
	Minimum      BinaryOp = C.DEVMAT_BINARY_MINIMUM
	Maximum      BinaryOp = C.DEVMAT_BINARY_MAXIMUM
	Equal        BinaryOp = C.DEVMAT_BINARY_EQUAL
	NotEqual     BinaryOp = C.DEVMAT_BINARY_NOT_EQUAL
	Less         BinaryOp = C.DEVMAT_BINARY_LESS
	LessEqual    BinaryOp = C.DEVMAT_BINARY_LESS_EQUAL
	Greater      BinaryOp = C.DEVMAT_BINARY_GREATER
	GreaterEqual BinaryOp = C.DEVMAT_BINARY_GREATER_EQUAL
)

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

// Where is a where the condition is true, and b elsewhere.
func Where(condition, a, b *Tensor, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_where(s.tensor(condition), s.tensor(a), s.tensor(b), s.stream(stream), out)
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

// GatherRows is NumPy's t[indices].
func GatherRows(t, indices *Tensor, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_gather_rows(s.tensor(t), s.tensor(indices), s.stream(stream), out)
	})
}
