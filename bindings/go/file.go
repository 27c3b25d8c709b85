package devmat

// #include <devmat/devmat.h>
import "C"

import (
	"sort"
	"unsafe"
)

// Entry describes one tensor of a file.
type Entry struct {
	Name    string
	DType   DType // 0 if devmat has none such
	Shape   Shape
	Problem string // why it cannot be loaded; empty if it can be
	// WeightFormat is that of a quantised tensor, which needs LoadPacked; otherwise 0.
	WeightFormat WeightFormat
}

// File is an open .npy, .npz, .safetensors, GGUF or index of shards. Opening it reads none of the tensors' data.
type File struct {
	*resource
	Entries  []Entry
	Metadata map[string]string
	// TypedMetadata has a GGUF file's values in their own types, such as uint32, []float32 or []string.
	TypedMetadata map[string]any
}

// Open reads a file's list of tensors. Its content decides the format.
func Open(path string) (*File, error) {
	var handle *C.devmat_file
	if err := call(func(s *scope) C.devmat_status { return C.devmat_file_open(s.text(path), &handle) }); err != nil {
		return nil, err
	}
	file := &File{Metadata: map[string]string{}, TypedMetadata: map[string]any{}}
	for i := C.int32_t(0); i < C.devmat_file_tensor_count(handle); i++ {
		sizes := unsafe.Slice((*int64)(unsafe.Pointer(C.devmat_file_tensor_shape(handle, i))), C.devmat_file_tensor_ndim(handle, i))
		file.Entries = append(file.Entries, Entry{C.GoString(C.devmat_file_tensor_name(handle, i)), DType(C.devmat_file_tensor_dtype(handle, i)),
			append(Shape{}, sizes...), C.GoString(C.devmat_file_tensor_problem(handle, i)), WeightFormat(C.devmat_file_tensor_weight_format(handle, i))})
	}
	for i := C.int32_t(0); i < C.devmat_file_metadata_count(handle); i++ {
		key := C.GoString(C.devmat_file_metadata_key(handle, i))
		file.Metadata[key], file.TypedMetadata[key] = C.GoString(C.devmat_file_metadata_value(handle, i)), typedMetadata(handle, i)
	}
	file.resource = newResource(unsafe.Pointer(handle), func(p unsafe.Pointer) { C.devmat_file_release((*C.devmat_file)(p)) })
	return file, nil
}

// Load reads one tensor onto a device. The name of a .npy file's tensor is "".
func (file *File) Load(name string, device Device, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_file_load((*C.devmat_file)(s.hold(file.resource)), s.text(name), device.c(), s.stream(stream), out)
	})
}

// LoadPacked reads a quantised tensor, or packs an (outputs, inputs) matrix of floats.
func (file *File) LoadPacked(name string, device Device, stream *Stream) (*Packed, error) {
	return callForPacked(func(s *scope, out **C.devmat_packed) C.devmat_status {
		return C.devmat_file_load_packed((*C.devmat_file)(s.hold(file.resource)), s.text(name), device.c(), s.stream(stream), out)
	})
}

// LoadAll reads every tensor. It fails if any Entry is quantised or has a Problem: to go without those, Load the others.
func (file *File) LoadAll(device Device, stream *Stream) (map[string]*Tensor, error) {
	tensors := map[string]*Tensor{}
	err := call(func(s *scope) C.devmat_status {
		handle := (*C.devmat_file)(s.hold(file.resource))
		loaded := make([]*C.devmat_tensor, C.devmat_file_tensor_count(handle)+1)
		status := C.devmat_file_load_all(handle, C.devmat_file_tensor_count(handle), device.c(), s.stream(stream), &loaded[0])
		for i, t := range loaded {
			if t != nil {
				tensors[C.GoString(C.devmat_file_tensor_name(handle, C.int32_t(i)))] = newTensor(t)
			}
		}
		return status
	})
	return tensors, err
}

// Save writes one tensor as .npy, atomically.
func Save(path string, t *Tensor, stream *Stream) error {
	return call(func(s *scope) C.devmat_status { return C.devmat_save(s.text(path), s.tensor(t), s.stream(stream)) })
}

// named lends a map's names and tensors in order, so that equal maps give equal files.
func (s *scope) named(tensors map[string]*Tensor) (**C.char, **C.devmat_tensor) {
	names := make([]string, 0, len(tensors))
	for name := range tensors {
		names = append(names, name)
	}
	sort.Strings(names)
	texts := make([]*C.char, len(names)+1)
	list := make([]*Tensor, len(names))
	for i, name := range names {
		texts[i], list[i] = s.text(name), tensors[name]
	}
	return &texts[0], s.tensors(list)
}

// SaveNamed writes tensors atomically, as .npz if the path ends so and as .safetensors otherwise.
func SaveNamed(path string, tensors map[string]*Tensor, stream *Stream) error {
	return call(func(s *scope) C.devmat_status {
		names, handles := s.named(tensors)
		return C.devmat_save_named(s.text(path), names, handles, narrow(len(tensors)), nil, s.stream(stream))
	})
}
