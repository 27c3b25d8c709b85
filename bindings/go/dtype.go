package devmat

// #include <devmat/devmat.h>
import "C"

// DType is the type of a tensor's elements.
type DType int32

// The dtypes. Go has no half types: Cast to and from Float32.
const (
	Float32  DType = C.DEVMAT_FLOAT32
	Float64  DType = C.DEVMAT_FLOAT64
	Float16  DType = C.DEVMAT_FLOAT16
	BFloat16 DType = C.DEVMAT_BFLOAT16
	Int8     DType = C.DEVMAT_INT8
	Int16    DType = C.DEVMAT_INT16
	Int32    DType = C.DEVMAT_INT32
	Int64    DType = C.DEVMAT_INT64
	Uint8    DType = C.DEVMAT_UINT8
	Uint16   DType = C.DEVMAT_UINT16
	Uint32   DType = C.DEVMAT_UINT32
	Uint64   DType = C.DEVMAT_UINT64
	Bool     DType = C.DEVMAT_BOOL
)

func (d DType) c() C.devmat_dtype { return C.devmat_dtype(d) }
func (d DType) String() string    { return C.GoString(C.devmat_dtype_name(d.c())) }

// Element is a Go type that has a dtype.
type Element interface {
	float32 | float64 | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | bool
}

// DTypeOf is the dtype of T.
func DTypeOf[T Element]() DType {
	switch any(*new(T)).(type) {
	case float32:
		return Float32
	case float64:
		return Float64
	case int8:
		return Int8
	case int16:
		return Int16
	case int32:
		return Int32
	case int64:
		return Int64
	case uint8:
		return Uint8
	case uint16:
		return Uint16
	case uint32:
		return Uint32
	case uint64:
		return Uint64
	default:
		return Bool
	}
}
