//go:build go1.21

package devmat_test

import (
	"runtime"
	"testing"

	dm "example.org/devmat"
)

func TestAWrappedSliceIsSharedAndOutlivesItsVariable(t *testing.T) {
	values := []float32{1, 2, 3, 4}
	_, err := dm.WrapSlice(values, dm.Shape{5})
	fails(t, err, dm.ErrShape, "4 elements")
	x := must(dm.WrapSlice(values, dm.Shape{2, 2}))
	ok(t, x.Fill(3, nil))
	equal(t, values[3], float32(3))
	values[0] = 9
	view := must(x.Transpose(0, 1))
	x.Close()
	runtime.GC()
	holds[float32](t, view, 9, 3, 3, 3)
	view.Close()
	equal(t, must(dm.WrapSlice([]int8{}, dm.Shape{0, 2})).Len(), 0)
}
