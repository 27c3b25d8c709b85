package devmat_test

import (
	"syscall"
	"testing"
	"unsafe"

	dm "example.org/devmat"
)

func TestMappedMemoryIsSharedUntilItsLastUserGoes(t *testing.T) {
	pages := must(syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE))
	defer syscall.Munmap(pages)
	releases := 0
	memory := dm.Memory{Data: unsafe.Pointer(&pages[0]), Shape: dm.Shape{2, 2}, Strides: []int64{1}, DType: dm.Uint8,
		Device: dm.CPU(), ReadOnly: true, Release: func() { releases++ }}
	_, err := dm.WrapMemory(memory, nil)
	fails(t, err, dm.ErrShape, "strides")
	memory.Strides = []int64{1, 2}
	wrapped := must(dm.WrapMemory(memory, nil))
	copy(pages, []byte{1, 2, 3, 4})
	holds[uint8](t, wrapped, 1, 3, 2, 4)
	fails(t, wrapped.Fill(0, nil), dm.ErrInvalidArgument, "read-only")

	exported := must(wrapped.ToDLPack(nil))
	wrapped.Close()
	equal(t, releases, 0)
	exported.Release()
	exported.Release()
	equal(t, releases, 1)
}

func TestWithSliceLendsATensorsOwnMemory(t *testing.T) {
	x := must(dm.Full(1, dm.Shape{2, 2}, dm.Int32, dm.CPU(), nil))
	ok(t, dm.WithSlice(x, func(values []int32) { values[1] = 7 }))
	holds[int32](t, x, 1, 7, 1, 1)
	fails(t, dm.WithSlice(x, func([]float32) {}), dm.ErrDType, "int32, not float32")
	fails(t, dm.WithSlice(must(x.Transpose(0, 1)), func([]int32) {}), dm.ErrUnsupported, "contiguous")
	x.Close()
	fails(t, dm.WithSlice(x, func([]int32) {}), dm.ErrClosed, "Close")
}

func TestDLPackSharesMemoryInBothForms(t *testing.T) {
	x := must(dm.Full(1, dm.Shape{2}, dm.Float32, dm.TryGPU(0), nil))
	current, legacy := must(x.ToDLPack(nil)), must(x.ToLegacyDLPack(nil))
	defer current.Release()
	defer legacy.Release()
	equal(t, *(*uint32)(current.Pointer), uint32(1)) // DLPack's major version
	y, z := must(current.Import(nil)), must(legacy.Import(nil))
	ok(t, x.Fill(5, nil))
	holds[float32](t, y, 5, 5)
	holds[float32](t, z, 5, 5)
	equal(t, y.Device(), x.Device())
	_, err := current.Import(nil)
	fails(t, err, dm.ErrInvalidArgument, "NULL")
}
