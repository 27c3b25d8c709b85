package devmat

// #include <devmat/devmat.h>
import "C"

import "unsafe"

// DLPack is a pointer to a DLManagedTensorVersioned. Whoever holds it hands it to one consumer, or calls Release.
type DLPack struct{ Pointer unsafe.Pointer }

// LegacyDLPack is the same for a DLManagedTensor, which cannot be read-only.
type LegacyDLPack struct{ Pointer unsafe.Pointer }

// ToDLPack shares the tensor, without a copy, with a consumer that will use it on stream.
func (t *Tensor) ToDLPack(stream *Stream) (DLPack, error) {
	var managed *C.struct_DLManagedTensorVersioned
	err := call(func(s *scope) C.devmat_status {
		return C.devmat_tensor_to_dlpack(s.tensor(t), 0, s.stream(stream), &managed)
	})
	return DLPack{unsafe.Pointer(managed)}, err
}

// Import makes a tensor over memory that is ready on stream, without a copy. If it succeeds it empties d, so a deferred
// Release is right either way.
func (d *DLPack) Import(stream *Stream) (*Tensor, error) {
	t, err := callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_from_dlpack((*C.struct_DLManagedTensorVersioned)(d.Pointer), s.stream(stream), out)
	})
	if err == nil {
		d.Pointer = nil
	}
	return t, err
}

// Release runs the producer's deleter, and empties d.
func (d *DLPack) Release() {
	C.devmat_dlpack_release((*C.struct_DLManagedTensorVersioned)(d.Pointer))
	d.Pointer = nil
}

// ToLegacyDLPack shares the tensor, without a copy, with a consumer that will use it on stream.
func (t *Tensor) ToLegacyDLPack(stream *Stream) (LegacyDLPack, error) {
	var managed *C.struct_DLManagedTensor
	err := call(func(s *scope) C.devmat_status {
		return C.devmat_tensor_to_dlpack_legacy(s.tensor(t), 0, s.stream(stream), &managed)
	})
	return LegacyDLPack{unsafe.Pointer(managed)}, err
}

// Import makes a tensor over memory that is ready on stream, without a copy. If it succeeds it empties d, so a deferred
// Release is right either way.
func (d *LegacyDLPack) Import(stream *Stream) (*Tensor, error) {
	t, err := callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_tensor_from_dlpack_legacy((*C.struct_DLManagedTensor)(d.Pointer), s.stream(stream), out)
	})
	if err == nil {
		d.Pointer = nil
	}
	return t, err
}

// Release runs the producer's deleter, and empties d.
func (d *LegacyDLPack) Release() {
	C.devmat_dlpack_release_legacy((*C.struct_DLManagedTensor)(d.Pointer))
	d.Pointer = nil
}
