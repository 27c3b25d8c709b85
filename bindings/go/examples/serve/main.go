// Serve answers requests with an MLP that PyTorch saved, from many goroutines, and compares each answer with PyTorch's.
//
//	python make_model.py FOLDER && go run . FOLDER
package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"

	dm "example.org/devmat"
)

const workers = 32

type request struct {
	input []float32
	reply chan<- []float32
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func load(path string) map[string]*dm.Tensor {
	file := must(dm.Open(path))
	defer file.Close()
	return must(file.LoadAll(dm.CPU(), nil))
}

// All workers share the model. Each has its own stream, so that none waits for another's work.
func work(model *dm.Model, device dm.Device, requests <-chan request) {
	stream := must(dm.NewStream(device, 0))
	defer stream.Close()
	for r := range requests {
		x := must(dm.FromSlice(r.input, dm.Shape{1, int64(len(r.input))}, device, stream))
		y := must(model.Predict(x, stream))
		r.reply <- must(dm.ToSlice[float32](y, stream))
		x.Close()
		y.Close()
	}
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: serve FOLDER, where make_model.py has written")
	}
	device := dm.TryGPU(0)
	model := must(dm.NewModel(device,
		dm.Layer{Kind: dm.LayerLinear, Inputs: 32, Outputs: 64},
		dm.Layer{Kind: dm.LayerNorm, Inputs: 64},
		dm.Layer{Kind: dm.LayerGELU},
		dm.Layer{Kind: dm.LayerDropout},
		dm.Layer{Kind: dm.LayerLinear, Inputs: 64, Outputs: 10}))
	defer model.Close()
	if err := model.LoadState(load(filepath.Join(os.Args[1], "mlp.safetensors")), false, nil); err != nil {
		log.Fatal(err)
	}
	requests := make(chan request)
	defer close(requests)
	for i := 0; i < workers; i++ {
		go work(model, device, requests)
	}

	cases := load(filepath.Join(os.Args[1], "cases.safetensors"))
	count := cases["x"].Shape()[0]
	row := func(name string, i int64) []float32 {
		view := must(cases[name].Select(0, i))
		defer view.Close()
		return must(dm.ToSlice[float32](view, nil))
	}
	differences := make(chan float64)
	for i := int64(0); i < count; i++ {
		go func(input, expected []float32) {
			reply := make(chan []float32)
			requests <- request{input, reply}
			worst := 0.0
			for j, value := range <-reply {
				worst = math.Max(worst, math.Abs(float64(value-expected[j])))
			}
			differences <- worst
		}(row("x", i), row("y", i))
	}
	worst := 0.0
	for i := int64(0); i < count; i++ {
		worst = math.Max(worst, <-differences)
	}
	fmt.Printf("served %d requests on %v from %d goroutines; the largest difference from PyTorch is %.1e\n", count, device, workers, worst)
	if !(worst < 1e-5) {
		log.Fatal("the answers differ")
	}
}
