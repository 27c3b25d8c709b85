package devmat

// #include <devmat/devmat.h>
import "C"

import "unsafe"

// metadataItems copies a value's numbers: one of them, or for an array a slice.
func metadataItems[T any](numbers unsafe.Pointer, length C.int64_t) any {
	if length < 0 {
		return *(*T)(numbers)
	}
	return append([]T{}, unsafe.Slice((*T)(numbers), length)...)
}

var metadataReaders = map[C.devmat_dtype]func(unsafe.Pointer, C.int64_t) any{
	C.DEVMAT_BOOL: metadataItems[bool], C.DEVMAT_FLOAT32: metadataItems[float32], C.DEVMAT_FLOAT64: metadataItems[float64],
	C.DEVMAT_INT8: metadataItems[int8], C.DEVMAT_INT16: metadataItems[int16], C.DEVMAT_INT32: metadataItems[int32], C.DEVMAT_INT64: metadataItems[int64],
	C.DEVMAT_UINT8: metadataItems[uint8], C.DEVMAT_UINT16: metadataItems[uint16], C.DEVMAT_UINT32: metadataItems[uint32], C.DEVMAT_UINT64: metadataItems[uint64],
}

func typedMetadata(file *C.devmat_file, index C.int32_t) any {
	length := C.devmat_file_metadata_length(file, index)
	if read := metadataReaders[C.devmat_file_metadata_dtype(file, index)]; read != nil {
		return read(C.devmat_file_metadata_numbers(file, index), length)
	}
	text := func(item int) string {
		return C.GoStringN(C.devmat_file_metadata_string(file, index, C.int64_t(item)), C.int(C.devmat_file_metadata_string_bytes(file, index, C.int64_t(item))))
	}
	if length < 0 {
		return text(0)
	}
	if C.devmat_file_metadata_array(file, index, 0) != 0 {
		arrays := make([]any, length)
		for i := range arrays {
			arrays[i] = typedMetadata(file, C.devmat_file_metadata_array(file, index, C.int64_t(i)))
		}
		return arrays
	}
	texts := make([]string, length)
	for i := range texts {
		texts[i] = text(i)
	}
	return texts
}
