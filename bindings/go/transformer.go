package devmat

// #include <devmat/devmat.h>
import "C"

import "math"

// AttentionOptions says which keys each query sees.
type AttentionOptions struct {
	Causal bool    // the queries are the last positions, and none sees a later key
	Scale  float64 // 0 is 1 / sqrt(size)
	Mask   *Tensor // nil; bool, where false hides a key; or added to the scores
	Length *Tensor // nil, or how many keys are in use: one integer, or one for each sequence
}

func (o AttentionOptions) scaleAndFlags(q *Tensor) (scale C.double, flags C.uint32_t) {
	scale = C.double(o.Scale)
	if o.Scale == 0 && q != nil && len(q.shape) > 0 && q.Len() > 0 {
		scale = C.double(1 / math.Sqrt(float64(q.shape[len(q.shape)-1])))
	}
	if o.Causal {
		flags = C.DEVMAT_ATTENTION_CAUSAL
	}
	return scale, flags
}

// Attention is softmax(scale * q * transpose(k) + mask) * v, for operands of (..., heads, positions, size).
func Attention(q, k, v *Tensor, options AttentionOptions, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		scale, flags := options.scaleAndFlags(q)
		return C.devmat_attention(s.tensor(q), s.tensor(k), s.tensor(v), s.tensor(options.Mask), s.tensor(options.Length), scale, flags, s.stream(stream), out)
	})
}

// AttentionInto is Attention into an existing tensor.
func AttentionInto(q, k, v *Tensor, options AttentionOptions, into *Tensor, stream *Stream) error {
	return call(func(s *scope) C.devmat_status {
		scale, flags := options.scaleAndFlags(q)
		return C.devmat_attention_into(s.tensor(q), s.tensor(k), s.tensor(v), s.tensor(options.Mask), s.tensor(options.Length), scale, flags, s.tensor(into), s.stream(stream))
	})
}

// RMSNorm is x / sqrt(mean(x * x) + epsilon) * weight, over the last dimension. The weight may be nil.
func RMSNorm(x, weight *Tensor, epsilon float64, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_rms_norm(s.tensor(x), s.tensor(weight), C.double(epsilon), s.stream(stream), out)
	})
}

// LayerNormalize is the RMSNorm of x - mean(x), plus bias. The weight and the bias may be nil.
func LayerNormalize(x, weight, bias *Tensor, epsilon float64, stream *Stream) (*Tensor, error) {
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_layer_norm(s.tensor(x), s.tensor(weight), s.tensor(bias), C.double(epsilon), s.stream(stream), out)
	})
}

// RopeOptions gives the angles of a rotary embedding.
type RopeOptions struct {
	Base        float64 // 0 is 10,000
	Interleaved bool    // a pair is two neighbours, not elements i and i + size / 2
	Factors     *Tensor // nil, or what each pair's frequency is divided by
}

// Rope is the rotary embedding of each row of x, at integer positions that broadcast to its shape without the last size.
func Rope(x, positions *Tensor, options RopeOptions, stream *Stream) (*Tensor, error) {
	if options.Base == 0 {
		options.Base = 1e4
	}
	var flags C.uint32_t
	if options.Interleaved {
		flags = C.DEVMAT_ROPE_INTERLEAVED
	}
	return callForTensor(func(s *scope, out result) C.devmat_status {
		return C.devmat_rope(s.tensor(x), s.tensor(positions), s.tensor(options.Factors), C.double(options.Base), flags, s.stream(stream), out)
	})
}
