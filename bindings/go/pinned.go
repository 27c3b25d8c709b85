//go:build go1.21

package devmat

import (
	"fmt"
	"math"
	"runtime"
)

// WrapSlice makes a CPU tensor over row-major values, without a copy: each sees the other's writes. The slice stays
// pinned until no tensor or queued work needs it. It needs Go 1.21, before which C could keep no pointer to Go's memory.
func WrapSlice[T Number](values []T, shape Shape) (*Tensor, error) {
	count := 1.0 // a float cannot overflow, and is exact for any slice's length
	for _, size := range shape {
		count *= math.Abs(float64(size))
	}
	if count != float64(len(values)) {
		return nil, &Error{ErrShape, fmt.Sprintf("WrapSlice: %d elements do not make the shape %v", len(values), shape)}
	}
	pinner := new(runtime.Pinner)
	if len(values) > 0 {
		pinner.Pin(&values[0])
	}
	t, err := WrapMemory(Memory{Data: first(values), Shape: shape, DType: DTypeOf[T](), Device: CPU(), Release: pinner.Unpin}, nil)
	if err != nil {
		pinner.Unpin()
	}
	return t, err
}
