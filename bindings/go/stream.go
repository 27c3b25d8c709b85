package devmat

// #include <devmat/devmat.h>
import "C"

import (
	"time"
	"unsafe"
)

// Stream is a queue of work on one device. Work on the same memory is ordered across streams automatically.
type Stream struct{ *resource }

// StreamFlags are options of a new stream.
type StreamFlags uint32

// TF32 lets the stream's float32 products round their inputs to 10 bits, on cards that can.
const TF32 StreamFlags = C.DEVMAT_STREAM_TF32

// NewStream creates a stream, with flags of 0 or TF32.
func NewStream(device Device, flags StreamFlags) (*Stream, error) {
	var handle *C.devmat_stream
	if err := call(func(*scope) C.devmat_status { return C.devmat_stream_create(device.c(), C.uint32_t(flags), &handle) }); err != nil {
		return nil, err
	}
	return &Stream{newResource(unsafe.Pointer(handle), func(p unsafe.Pointer) { C.devmat_stream_release((*C.devmat_stream)(p)) })}, nil
}

func (s *scope) stream(stream *Stream) *C.devmat_stream {
	if stream == nil {
		return nil
	}
	return (*C.devmat_stream)(s.hold(stream.resource))
}

// Synchronize waits for the stream's work.
func (stream *Stream) Synchronize() error {
	return call(func(s *scope) C.devmat_status { return C.devmat_stream_synchronize(s.stream(stream)) })
}

// Done reports whether all the stream's work has ended.
func (stream *Stream) Done() (bool, error) {
	var done C.int32_t
	err := call(func(s *scope) C.devmat_status { return C.devmat_stream_query(s.stream(stream), &done) })
	return done != 0, err
}

// Event is a point in a stream's work.
type Event struct{ *resource }

func (s *scope) event(event *Event) *C.devmat_event {
	if event == nil {
		return nil
	}
	return (*C.devmat_event)(s.hold(event.resource))
}

// Record makes an event that happens when the work now on the stream has ended.
func (stream *Stream) Record() (*Event, error) {
	var handle *C.devmat_event
	if err := call(func(s *scope) C.devmat_status { return C.devmat_event_record(s.stream(stream), &handle) }); err != nil {
		return nil, err
	}
	return &Event{newResource(unsafe.Pointer(handle), func(p unsafe.Pointer) { C.devmat_event_release((*C.devmat_event)(p)) })}, nil
}

// Wait makes the stream's later work wait for the event.
func (stream *Stream) Wait(event *Event) error {
	return call(func(s *scope) C.devmat_status { return C.devmat_stream_wait_event(s.stream(stream), s.event(event)) })
}

// Synchronize waits for the event.
func (event *Event) Synchronize() error {
	return call(func(s *scope) C.devmat_status { return C.devmat_event_synchronize(s.event(event)) })
}

// Since waits for both events, and returns the time between them.
func (event *Event) Since(start *Event) (time.Duration, error) {
	var seconds C.double
	err := call(func(s *scope) C.devmat_status {
		return C.devmat_event_elapsed(s.event(start), s.event(event), &seconds)
	})
	return time.Duration(float64(seconds) * float64(time.Second)), err
}

// Graph is recorded work, which keeps its tensors' memory alive.
type Graph struct{ *resource }

// NewGraph records what calls queues on the stream, without running it.
func NewGraph(stream *Stream, calls func() error) (graph *Graph, err error) {
	if err = call(func(s *scope) C.devmat_status { return C.devmat_graph_begin(s.stream(stream)) }); err != nil {
		return nil, err
	}
	defer func() { // also after a panic, so that the stream stops recording
		var handle *C.devmat_graph
		ending := call(func(s *scope) C.devmat_status { return C.devmat_graph_end(s.stream(stream), &handle) })
		if err == nil {
			err = ending
		}
		if err != nil {
			C.devmat_graph_release(handle)
			return
		}
		graph = &Graph{newResource(unsafe.Pointer(handle), func(p unsafe.Pointer) { C.devmat_graph_release((*C.devmat_graph)(p)) })}
	}()
	return nil, calls()
}

// Replay queues the recorded work on any stream of its device.
func (graph *Graph) Replay(stream *Stream) error {
	return call(func(s *scope) C.devmat_status {
		return C.devmat_graph_replay((*C.devmat_graph)(s.hold(graph.resource)), s.stream(stream))
	})
}
