package devmat

// #include <devmat/devmat.h>
import "C"

// MatMul multiplies by NumPy's rules for vectors, batches and broadcasting.
func MatMul(a, b *Tensor, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_matmul(s.tensor(a), s.tensor(b), s.stream(stream), out)
	})
}

// Gemm sets c to alpha * MatMul(a, b) + beta * c.
func Gemm(alpha float64, a, b *Tensor, beta float64, c *Tensor, stream *Stream) error {
	return call(func(s *scope) C.devmat_status {
		return C.devmat_gemm(C.double(alpha), s.tensor(a), s.tensor(b), C.double(beta), s.tensor(c), s.stream(stream))
	})
}

// Activation is a function that Linear applies to its result.
type Activation int32

// Linear is activation(x times the transpose of weight, plus bias). The bias may be nil.
func Linear(x, weight, bias *Tensor, activation Activation, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_linear(s.tensor(x), s.tensor(weight), s.tensor(bias), C.devmat_activation(activation), s.stream(stream), out)
	})
}
