package devmat_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	dm "example.org/devmat"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func holds[T dm.Element](t *testing.T, tensor *dm.Tensor, want ...T) {
	t.Helper()
	equal(t, must(dm.ToSlice[T](tensor, nil)), want)
}

func fails(t *testing.T, err, kind error, fragment string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), fragment) {
		t.Errorf("got %v, want %v with %q", err, kind, fragment)
	}
}

func square(device dm.Device) *dm.Tensor {
	return must(dm.FromSlice([]float32{1, 2, 3, 4}, dm.Shape{2, 2}, device, nil))
}

func onEachDevice(t *testing.T, test func(*testing.T, dm.Device)) {
	for _, device := range must(dm.TryAllGPUs()) {
		t.Run(device.String(), func(t *testing.T) { test(t, device) })
	}
}

func Example() {
	a, err := dm.FromSlice([]float32{1, 2, 3, 4}, dm.Shape{2, 2}, dm.TryGPU(0), nil)
	if err != nil {
		panic(err)
	}
	defer a.Close()
	product, err := dm.MatMul(a, a, nil)
	if err != nil {
		panic(err)
	}
	defer product.Close()
	fmt.Println(dm.ToSlice[float32](product, nil))
	// Output: [7 10 15 22] <nil>
}

func TestDevices(t *testing.T) {
	if want, set := os.LookupEnv("DEVMAT_TEST_EXPECT_GPUS"); set {
		equal(t, fmt.Sprint(dm.NumGPUs()), want)
	}
	equal(t, must(dm.ParseDevice("cuda:1")), dm.GPU(1))
	equal(t, dm.TryGPU(1<<32), dm.CPU())
	equal(t, dm.TryGPU(0).IsGPU(), dm.NumGPUs() > 0)
	equal(t, must(dm.CPU().Text("threads")), fmt.Sprint(must(dm.CPU().Int("threads"))))
	_, err := dm.Empty(nil, dm.Int8, dm.GPU(99), nil)
	fails(t, err, dm.ErrNoDevice, "gpu:99")
	_, err = dm.ParseDevice("cpu\x00x")
	fails(t, err, dm.ErrInvalidArgument, "NUL")
}

func TestViewsAndTransfers(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device dm.Device) {
		x := must(must(dm.Arange(0, 6, 1, dm.Int16, device, nil)).Reshape(dm.Shape{2, -1}))
		equal(t, x.Shape(), dm.Shape{2, 3})
		equal(t, x.Device(), device)
		holds[int16](t, must(must(x.Permute(1, 0)).To(dm.CPU(), nil)), 0, 3, 1, 4, 2, 5)
		kept := must(x.Clone(device, nil))
		ok(t, must(x.Slice(1, 0, 3, 2)).Fill(9, nil))
		ok(t, must(x.Select(0, -1)).CopyFrom(must(dm.Full(7, nil, dm.Int16, dm.CPU(), nil)), nil))
		holds[int16](t, x, 9, 1, 9, 7, 7, 7)
		holds(t, must(kept.Cast(dm.Bool, nil)), false, true, true, true, true, true)
		_, err := dm.ToSlice[uint16](x, nil)
		fails(t, err, dm.ErrDType, "int16, not uint16")
		_, err = dm.FromSlice([]int8{1}, dm.Shape{2}, device, nil)
		fails(t, err, dm.ErrShape, "(2,)")
		_, err = x.Transpose(1<<32, 1)
		fails(t, err, dm.ErrInvalidArgument, "32 bits")
	})
}

func TestOperations(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device dm.Device) {
		x := square(device)
		c := must(dm.Identity(2, dm.Float32, device, nil))
		ok(t, dm.Gemm(1, x, must(x.Transpose(0, 1)), 100, c, nil))
		holds[float32](t, c, 105, 11, 11, 125)
		bias := must(dm.FromSlice([]float32{-6, 0}, dm.Shape{2}, device, nil))
		holds[float32](t, must(dm.Linear(x, x, bias, dm.ActivationReLU, nil)), 0, 11, 5, 25)
		large := must(dm.Greater.OfScalar(x, 2, nil))
		holds[float32](t, must(dm.Where(large, must(dm.Negate.Of(x, nil)), must(dm.Add.Of(x, x, nil)), nil)), 2, 4, -3, -4)
		holds[float32](t, must(dm.Sum.Of(x, []int{0}, false, nil)), 4, 6)
		equal(t, must(must(dm.Mean.Of(x, nil, false, nil)).Item(nil)), 2.5)
		holds[float32](t, must(dm.Softmax(must(must(x.Slice(1, 0, 1, 1)).Broadcast(dm.Shape{2, 2})), 1, nil)), .5, .5, .5, .5)
		_, order, err := dm.TopK(bias, 2, 0, false, nil)
		ok(t, err)
		holds[float32](t, must(dm.Concatenate([]*dm.Tensor{must(dm.GatherRows(x, order, nil)), x}, 1, nil)), 3, 4, 1, 2, 1, 2, 3, 4)
		holds[float32](t, must(dm.CumulativeSum(must(dm.Sort(x, 1, true, nil)), 0, nil)), 2, 1, 6, 4)
		holds[float32](t, must(dm.SelectByMask(x, large, nil)), 3, 4)
		ok(t, dm.AddRows(c, order, x, nil))
		holds[float32](t, c, 108, 15, 12, 127)
		here := must(dm.Uniform(0, 1, 5, dm.Shape{3}, dm.Float64, dm.CPU(), nil))
		holds(t, must(dm.Uniform(0, 1, 5, dm.Shape{3}, dm.Float64, device, nil)), must(dm.ToSlice[float64](here, nil))...)
	})
}

func TestStreamsAndGraphs(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device dm.Device) {
		stream := must(dm.NewStream(device, 0))
		x := square(device)
		_, err := dm.NewGraph(stream, stream.Synchronize)
		fails(t, err, dm.ErrState, "recording")
		double := must(dm.NewGraph(stream, func() error { return dm.Add.Into(x, x, x, stream) }))
		start := must(stream.Record())
		ok(t, double.Replay(stream))
		ok(t, double.Replay(stream))
		if elapsed := must(must(stream.Record()).Since(start)); elapsed <= 0 {
			t.Errorf("%v elapsed", elapsed)
		}
		holds[float32](t, x, 4, 8, 12, 16)
		equal(t, must(stream.Done()), true)
	})
}

func TestFilesAndPrediction(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device dm.Device) {
		path := filepath.Join(t.TempDir(), "model.safetensors")
		ok(t, dm.SaveNamed(path, map[string]*dm.Tensor{"fc.weight": square(device)}, nil))
		file := must(dm.Open(path))
		equal(t, file.Entries, []dm.Entry{{Name: "fc.weight", DType: dm.Float32, Shape: dm.Shape{2, 2}}})
		model := must(dm.NewModel(device, dm.Layer{Kind: dm.LayerLazyLinear, Name: "fc", Outputs: 2, NoBias: true}))
		fails(t, model.LoadState(nil, false, nil), dm.ErrInvalidArgument, "fc.weight")
		ok(t, model.LoadState(must(file.LoadAll(dm.CPU(), nil)), false, nil))
		holds[float32](t, must(model.Predict(must(file.Load("fc.weight", device, nil)), nil)), 5, 11, 11, 25)
		_, err := dm.Open(path + ".absent")
		fails(t, err, dm.ErrNotFound, "absent")
	})
}

// Far more goroutines than threads, each yielding between calls, so that they keep changing threads.
func TestNothingIsLostSilentlyAndTheCureIsInGo(t *testing.T) {
	header := `{"odd":{"dtype":"F8_E4M3","shape":[],"data_offsets":[0,1]},"mask":{"dtype":"BOOL","shape":[],"data_offsets":[1,2]}}`
	path := filepath.Join(t.TempDir(), "mixed.safetensors")
	ok(t, os.WriteFile(path, append([]byte{byte(len(header)), 0, 0, 0, 0, 0, 0, 0}, header+"\x01\x01"...), 0o600))
	file := must(dm.Open(path))
	_, err := file.LoadAll(dm.CPU(), nil)
	fails(t, err, dm.ErrUnsupported, `"odd"`)
	fails(t, err, dm.ErrUnsupported, "File.Load()")
	_, err = dm.Multiply.OfScalar(must(file.Load("mask", dm.CPU(), nil)), 1, nil)
	fails(t, err, dm.ErrDType, "Tensor.Cast()")
}

func TestEachGoroutineGetsItsOwnMessage(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	var group sync.WaitGroup
	for id := 0; id < 200; id++ {
		group.Add(1)
		go func(text string) {
			defer group.Done()
			for i := 0; i < 300 && !t.Failed(); i++ {
				_, err := dm.ParseDevice(text)
				fails(t, err, dm.ErrInvalidArgument, `"`+text+`"`)
				runtime.Gosched()
			}
		}(fmt.Sprint("device-", id))
	}
	group.Wait()
}

func TestCloseIsSafeAtAnyTime(t *testing.T) {
	x, stream := square(dm.TryGPU(0)), must(dm.NewStream(dm.TryGPU(0), 0))
	stream.Close()
	_, err := dm.MatMul(x, x, stream)
	fails(t, err, dm.ErrClosed, "Close")
	done := make(chan error)
	go func() {
		for {
			if _, err := dm.MatMul(x, x, nil); err != nil {
				done <- err
				return
			}
		}
	}()
	time.Sleep(time.Millisecond)
	x.Close()
	x.Close()
	fails(t, <-done, dm.ErrClosed, "Close")
}

func TestTheCollectorFreesWhatIsNotClosed(t *testing.T) {
	const size = 1 << 26
	must(dm.Empty(dm.Shape{size}, dm.Uint8, dm.CPU(), nil))
	for i := 0; must(dm.CPU().Int("live_bytes")) >= size; i++ {
		if i == 1000 {
			t.Fatal("the tensor is still alive")
		}
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
	}
}
