package devmat_test

import (
	"math"
	"testing"

	dm "example.org/devmat"
)

func TestTransformerSteps(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device dm.Device) {
		floats := func(shape dm.Shape, values ...float32) *dm.Tensor {
			return must(dm.FromSlice(values, shape, device, nil))
		}
		nan := float32(math.NaN())
		cache, q := floats(dm.Shape{3, 2}, nan, nan, nan, nan, nan, nan), floats(dm.Shape{2, 2}, 0, 0, 0, 0)
		ok(t, dm.WriteRows(cache, must(dm.FromSlice([]int32{0, 1}, dm.Shape{2}, device, nil)), square(device), nil))
		two := must(dm.FromSlice([]int32{2}, dm.Shape{}, device, nil))
		holds[float32](t, must(dm.Attention(q, cache, cache, dm.AttentionOptions{Causal: true, Length: two}, nil)), 1, 2, 2, 3)
		ok(t, dm.AttentionInto(q, cache, cache, dm.AttentionOptions{Length: two}, q, nil))
		holds[float32](t, q, 2, 3, 2, 3)

		x, weight := floats(dm.Shape{2}, -2, 2), floats(dm.Shape{2}, 3, 5)
		holds[float32](t, must(dm.RMSNorm(x, weight, 0, nil)), -3, 5)
		holds[float32](t, must(dm.LayerNormalize(x, nil, weight, 0, nil)), 2, 6)
		turned := must(dm.Rope(floats(dm.Shape{4}, 1, 0, 0, 0), two, dm.RopeOptions{Interleaved: true}, nil))
		holds(t, turned, float32(math.Cos(2)), float32(math.Sin(2)), 0, 0)
	})
}

func TestGGUF(t *testing.T) {
	file := must(dm.Open("../../tests/data/small.gguf"))
	equal(t, file.Entries[0].WeightFormat, dm.Q8_0)
	equal(t, file.TypedMetadata, map[string]any{
		"general.architecture": "test", "layers": int32(30), "tokens": []string{"a", "\x00"}, "nested": []any{[]float32{0.5, 2}},
	})
	onEachDevice(t, func(t *testing.T, device dm.Device) {
		values := must(must(file.LoadPacked("w", device, nil)).Dequantize(nil))
		equal(t, must(dm.ToSlice[float32](values, nil))[31], float32(3))
		_, err := file.Load("w", device, nil)
		fails(t, err, dm.ErrDType, "File.LoadPacked()")
	})
}
