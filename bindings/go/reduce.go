package devmat

// #include <devmat/devmat.h>
import "C"

// ReduceOp makes one value of many.
type ReduceOp int32

func flagIf(wanted bool, flag C.uint32_t) C.uint32_t {
	if wanted {
		return flag
	}
	return 0
}

// Of reduces over the axes, or over all if there are none. With keepDims they stay, with size 1.
func (op ReduceOp) Of(x *Tensor, axes []int, keepDims bool, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_reduce(C.devmat_reduce_op(op), s.tensor(x), narrowAll(axes), narrow(len(axes)),
			flagIf(keepDims, C.DEVMAT_REDUCE_KEEP_DIMS), s.stream(stream), out)
	})
}

// TopK gives the k largest (or smallest) elements along an axis, in order, and their Int64 indices.
func TopK(x *Tensor, k int64, axis int, smallest bool, stream *Stream) (values, indices *Tensor, err error) {
	var positions *C.devmat_tensor
	values, err = callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_top_k(s.tensor(x), C.int64_t(k), narrow(axis), flagIf(smallest, C.DEVMAT_TOP_K_SMALLEST), s.stream(stream), out, &positions)
	})
	if err != nil {
		return nil, nil, err
	}
	return values, newTensor(positions), nil
}
