package devmat

// #include <devmat/devmat.h>
import "C"

import (
	"fmt"
	"unsafe"
)

// WeightFormat is how a Packed weight is stored: as floats, or in one of GGUF's block formats.
type WeightFormat int32

// The formats.
const (
	WeightFloat32  WeightFormat = C.DEVMAT_WEIGHT_FORMAT_FLOAT32
	WeightFloat64  WeightFormat = C.DEVMAT_WEIGHT_FORMAT_FLOAT64
	WeightFloat16  WeightFormat = C.DEVMAT_WEIGHT_FORMAT_FLOAT16
	WeightBFloat16 WeightFormat = C.DEVMAT_WEIGHT_FORMAT_BFLOAT16
	Q4_0           WeightFormat = C.DEVMAT_WEIGHT_FORMAT_Q4_0
	Q5_0           WeightFormat = C.DEVMAT_WEIGHT_FORMAT_Q5_0
	Q5_1           WeightFormat = C.DEVMAT_WEIGHT_FORMAT_Q5_1
	Q8_0           WeightFormat = C.DEVMAT_WEIGHT_FORMAT_Q8_0
	Q4_K           WeightFormat = C.DEVMAT_WEIGHT_FORMAT_Q4_K
	Q5_K           WeightFormat = C.DEVMAT_WEIGHT_FORMAT_Q5_K
	Q6_K           WeightFormat = C.DEVMAT_WEIGHT_FORMAT_Q6_K
)

func (f WeightFormat) c() C.devmat_weight_format { return C.devmat_weight_format(f) }

func (f WeightFormat) String() string { return C.GoString(C.devmat_weight_format_name(f.c())) }

// Packed is a weight, float or quantised, in the layout that its device multiplies fastest.
type Packed struct {
	*resource
	device Device
	format WeightFormat
	shape  Shape
	bytes  int
}

func (s *scope) packed(w *Packed) *C.devmat_packed {
	if w == nil {
		return nil
	}
	return (*C.devmat_packed)(s.hold(w.resource))
}

func callForPacked(body func(*scope, **C.devmat_packed) C.devmat_status) (*Packed, error) {
	var handle *C.devmat_packed
	if err := call(func(s *scope) C.devmat_status { return body(s, &handle) }); err != nil {
		return nil, err
	}
	sizes := unsafe.Slice((*int64)(unsafe.Pointer(C.devmat_packed_shape(handle))), C.devmat_packed_ndim(handle))
	w := &Packed{nil, Device(C.devmat_packed_device(handle)), WeightFormat(C.devmat_packed_format(handle)),
		append(Shape{}, sizes...), int(C.devmat_packed_bytes(handle))}
	w.resource = newResource(unsafe.Pointer(handle), func(p unsafe.Pointer) { C.devmat_packed_release((*C.devmat_packed)(p)) })
	return w, nil
}

// PackWeight makes a private copy of an (outputs, inputs) matrix, in its own dtype.
func PackWeight(weight *Tensor, stream *Stream) (*Packed, error) {
	return callForPacked(func(s *scope, out **C.devmat_packed) C.devmat_status {
		return C.devmat_pack_weight(s.tensor(weight), s.stream(stream), out)
	})
}

// Quantize rounds an (outputs, inputs) matrix to Q8_0 or Q4_0. Its inputs are a multiple of 32.
func Quantize(weight *Tensor, format WeightFormat, stream *Stream) (*Packed, error) {
	return callForPacked(func(s *scope, out **C.devmat_packed) C.devmat_status {
		return C.devmat_quantize(s.tensor(weight), format.c(), s.stream(stream), out)
	})
}

// PackedFromBytes makes a weight from its rows of blocks, as a GGUF file has them. The slice may be reused on return.
func PackedFromBytes(data []byte, shape Shape, format WeightFormat, device Device, stream *Stream) (*Packed, error) {
	return callForPacked(func(s *scope, out **C.devmat_packed) C.devmat_status {
		return C.devmat_packed_from_host(first(data), byteCount(data), shape.c(), narrow(len(shape)), format.c(), device.c(),
			s.stream(stream), out)
	})
}

// ToBytes is the reverse of PackedFromBytes. It waits for them.
func (w *Packed) ToBytes(stream *Stream) ([]byte, error) {
	data := make([]byte, w.bytes)
	err := call(func(s *scope) C.devmat_status {
		return C.devmat_packed_to_host(s.packed(w), first(data), byteCount(data), s.stream(stream))
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

// Device is where the values are.
func (w *Packed) Device() Device { return w.device }

// Format is how they are stored.
func (w *Packed) Format() WeightFormat { return w.format }

// Shape is a copy of the sizes: (outputs, inputs).
func (w *Packed) Shape() Shape { return append(Shape{}, w.shape...) }

// Bytes is the size of its rows.
func (w *Packed) Bytes() int { return w.bytes }

func (w *Packed) String() string {
	return fmt.Sprintf("Packed(%v, %v, %v)", w.shape, w.format, w.device)
}

// To is the weight on a device. It shares memory if the weight is there already, and needs its own Close either way.
func (w *Packed) To(device Device, stream *Stream) (*Packed, error) {
	return callForPacked(func(s *scope, out **C.devmat_packed) C.devmat_status {
		return C.devmat_packed_to(s.packed(w), device.c(), s.stream(stream), out)
	})
}

// Dequantize gives the exact values, as Float32; Float64 stays Float64.
func (w *Packed) Dequantize(stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_dequantize(s.packed(w), s.stream(stream), out)
	})
}

// GatherRows gives some rows of those values, and reads no others.
func (w *Packed) GatherRows(indices *Tensor, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_gather_rows_packed(s.packed(w), s.tensor(indices), s.stream(stream), out)
	})
}

// Linear is activation(x times the transpose of the weight, plus bias). The bias may be nil.
func (w *Packed) Linear(x, bias *Tensor, activation Activation, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_linear_packed(s.tensor(x), s.packed(w), s.tensor(bias), C.devmat_activation(activation), s.stream(stream), out)
	})
}

// Gemm sets c to alpha * a times the transpose of the weight, plus beta * c.
func (w *Packed) Gemm(alpha float64, a *Tensor, beta float64, c *Tensor, stream *Stream) error {
	return call(func(s *scope) C.devmat_status {
		return C.devmat_gemm_packed(C.double(alpha), s.tensor(a), s.packed(w), C.double(beta), s.tensor(c), s.stream(stream))
	})
}
