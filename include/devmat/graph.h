/* Graphs: record a sequence of calls once, and replay it with one call. On a GPU that is a CUDA graph. */
#ifndef DEVMAT_GRAPH_H
#define DEVMAT_GRAPH_H

#include "devmat/base.h"

DEVMAT_BEGIN_DECLS

typedef struct devmat_graph devmat_graph;

/* From now on, calls on `stream` are checked and recorded, and run nothing: reading one of their results before a
 * replay is DEVMAT_ERROR_STATE. The stream must come from devmat_stream_create().
 *
 * A call that would wait, or that needs the host or a second GPU, is DEVMAT_ERROR_STATE, and the recording goes on
 * without it. So is a call outside the recording that reads pinned memory which the recording is to fill.
 * Copies to and from contiguous pinned tensors are recorded. Host data, scalars and seeds are recorded by value, so
 * keep what changes between replays in tensors. */
DEVMAT_API devmat_status devmat_graph_begin(devmat_stream* stream);

/* Ends the recording, even on failure. The graph keeps alive all the memory that its calls used. */
DEVMAT_API devmat_status devmat_graph_end(devmat_stream* stream, devmat_graph** out);

/* Queues the recorded work, on the same memory, on any stream of the graph's device. */
DEVMAT_API devmat_status devmat_graph_replay(const devmat_graph* graph, devmat_stream* stream);

/* Replays that are queued still run. */
DEVMAT_API void devmat_graph_release(devmat_graph* graph);

DEVMAT_END_DECLS

#endif
