package devmat_test

import (
	"bytes"
	"testing"

	dm "example.org/devmat"
)

func TestQuantisedWeights(t *testing.T) {
	// Two q4_0 blocks, with scales of 1 and 2. Each weight is its nibble less 8.
	blocks := bytes.Join([][]byte{{0x00, 0x3C}, make([]byte, 16), {0x00, 0x40}, bytes.Repeat([]byte{0x90}, 16)}, nil)
	onEachDevice(t, func(t *testing.T, device dm.Device) {
		weight := must(must(dm.PackedFromBytes(blocks, dm.Shape{2, 32}, dm.Q4_0, dm.CPU(), nil)).To(device, nil))
		equal(t, weight.String(), "Packed([2 32], q4_0, "+device.String()+")")
		exact := must(weight.Dequantize(nil))
		equal(t, must(must(dm.Quantize(exact, dm.Q4_0, nil)).ToBytes(nil)), blocks)
		row := must(weight.GatherRows(must(dm.FromSlice([]int32{1}, dm.Shape{}, device, nil)), nil))
		equal(t, must(dm.ToSlice[float32](row, nil))[15:17], []float32{-16, 2})

		x := must(dm.Full(127, dm.Shape{32}, dm.Float32, device, nil))
		y := must(weight.Linear(x, nil, 0, nil))
		holds[float32](t, y, -256*127, -224*127)
		ok(t, must(dm.PackWeight(exact, nil)).Gemm(1, x, 1, y, nil))
		holds[float32](t, y, -512*127, -448*127)

		_, err := dm.Quantize(exact, dm.Q6_K, nil)
		fails(t, err, dm.ErrUnsupported, "q6_k")
		ok(t, weight.Close())
		_, err = weight.Dequantize(nil)
		fails(t, err, dm.ErrClosed, "Close")
	})
}
