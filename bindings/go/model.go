package devmat

// #include <devmat/devmat.h>
import "C"

import "unsafe"

// LayerKind says what a Layer computes.
type LayerKind int32

// The kinds of layer.
const (
	LayerSequential LayerKind = C.DEVMAT_LAYER_SEQUENTIAL
	LayerLinear     LayerKind = C.DEVMAT_LAYER_LINEAR
	LayerLazyLinear LayerKind = C.DEVMAT_LAYER_LAZY_LINEAR
	LayerReLU       LayerKind = C.DEVMAT_LAYER_RELU
	LayerGELU       LayerKind = C.DEVMAT_LAYER_GELU
	LayerGELUTanh   LayerKind = C.DEVMAT_LAYER_GELU_TANH
	LayerTanh       LayerKind = C.DEVMAT_LAYER_TANH
	LayerSigmoid    LayerKind = C.DEVMAT_LAYER_SIGMOID
	LayerNorm       LayerKind = C.DEVMAT_LAYER_LAYER_NORM
	LayerDropout    LayerKind = C.DEVMAT_LAYER_DROPOUT
	LayerFlatten    LayerKind = C.DEVMAT_LAYER_FLATTEN
)

// Layer describes one layer of a model. A kind ignores the fields that it has no use for.
type Layer struct {
	Kind            LayerKind
	Name            string // by default its index, as in PyTorch
	Inputs, Outputs int64  // of LayerLinear; LayerLazyLinear takes its Inputs from the state, and LayerNorm has only those
	NoBias          bool
	Epsilon         float64 // of LayerNorm; 0 is 1e-5
	Layers          []Layer // of LayerSequential
}

// Model is a sequence of float32 layers on one device. Any number of goroutines may Predict at once.
type Model struct{ *resource }

func (s *scope) model(model *Model) *C.devmat_model { return (*C.devmat_model)(s.hold(model.resource)) }

// NewModel makes what torch.nn.Sequential would of the layers.
func NewModel(device Device, layers ...Layer) (*Model, error) {
	return Layer{Kind: LayerSequential, Layers: layers}.build(device)
}

func (layer Layer) build(device Device) (*Model, error) {
	options := C.devmat_layer_options{
		struct_size: C.sizeof_devmat_layer_options, kind: C.devmat_layer_kind(layer.Kind), device: device.c(),
		inputs: C.int64_t(layer.Inputs), outputs: C.int64_t(layer.Outputs), epsilon: C.double(layer.Epsilon),
		no_bias: C.int32_t(flagIf(layer.NoBias, 1)),
	}
	var handle *C.devmat_model
	if err := call(func(*scope) C.devmat_status { return C.devmat_model_create(&options, nil, &handle) }); err != nil {
		return nil, err
	}
	model := &Model{newResource(unsafe.Pointer(handle), func(p unsafe.Pointer) { C.devmat_model_release((*C.devmat_model)(p)) })}
	for _, inner := range layer.Layers {
		if err := model.add(inner, device); err != nil {
			model.Close()
			return nil, err
		}
	}
	return model, nil
}

func (model *Model) add(layer Layer, device Device) error {
	inner, err := layer.build(device)
	if err != nil {
		return err
	}
	defer inner.Close()
	return call(func(s *scope) C.devmat_status {
		var name *C.char
		if layer.Name != "" {
			name = s.text(layer.Name)
		}
		return C.devmat_model_append(s.model(model), name, s.model(inner))
	})
}

// LoadState copies in a state dict with PyTorch's names, from any device. With cast, other float types are converted.
// A mismatch lists the missing, extra and misshapen names, and changes nothing.
func (model *Model) LoadState(state map[string]*Tensor, cast bool, stream *Stream) error {
	return call(func(s *scope) C.devmat_status {
		names, handles := s.named(state)
		return C.devmat_model_load_state(s.model(model), names, handles, narrow(len(state)), flagIf(cast, C.DEVMAT_LOAD_CAST),
			s.stream(stream))
	})
}

// Predict runs the model on x, which must be on its device.
func (model *Model) Predict(x *Tensor, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_model_predict(s.model(model), s.tensor(x), s.stream(stream), out)
	})
}
