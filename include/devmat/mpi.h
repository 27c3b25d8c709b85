/* Groups across MPI processes. This header is not part of devmat.h: your program links MPI (3.0 or later), and devmat
 * does not.
 *
 * It works on its own duplicate of the communicator, with non-blocking calls only, so that a group can time out. MPI is
 * called on the thread that calls the group. Release the group before MPI_Finalize(); after DEVMAT_ERROR_COMMUNICATION
 * call MPI_Abort() instead, since MPI cannot cancel what was given up.
 */
#ifndef DEVMAT_MPI_H
#define DEVMAT_MPI_H

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "devmat/group.h"

/* NOLINTBEGIN(modernize-use-nullptr): this is C too */

/* The names that start with devmat_mpi_detail are not part of the interface. */
typedef struct devmat_mpi_detail_state {
  MPI_Comm given;
  MPI_Comm own;
  MPI_Request request;
  int duplicating; /* `request` is for `own`, and the exchange below waits for it */
  int duplicated;
  void* data;
  int count;
  MPI_Datatype type;
  int root; /* -1 for a sum */
  char text[MPI_MAX_ERROR_STRING];
} devmat_mpi_detail_state;

static inline int32_t devmat_mpi_detail_launch(devmat_mpi_detail_state* s) {
  if (s->root >= 0) return MPI_Ibcast(s->data, s->count, s->type, s->root, s->own, &s->request);
  return MPI_Iallreduce(MPI_IN_PLACE, s->data, s->count, s->type, MPI_SUM, s->own, &s->request);
}

static inline int32_t devmat_mpi_detail_start(void* context, void* data, int count, MPI_Datatype type, int root) {
  devmat_mpi_detail_state* s = (devmat_mpi_detail_state*)context;
  if (s == NULL) return MPI_ERR_NO_MEM;
  s->data = data;
  s->count = count;
  s->type = type;
  s->root = root;
  if (s->duplicated) return devmat_mpi_detail_launch(s);
  s->duplicating = 1;
  return MPI_Comm_idup(s->given, &s->own, &s->request);
}

static inline int32_t devmat_mpi_detail_start_sum(void* context, void* data, int32_t count, devmat_dtype dtype) {
  /* Unsigned sums have the same bits, and may wrap around. */
  MPI_Datatype type = dtype == DEVMAT_FLOAT32   ? MPI_FLOAT
                      : dtype == DEVMAT_FLOAT64 ? MPI_DOUBLE
                      : dtype == DEVMAT_INT32   ? MPI_UINT32_T
                                                : MPI_UINT64_T;
  return devmat_mpi_detail_start(context, data, count, type, -1);
}

static inline int32_t devmat_mpi_detail_start_broadcast(void* context, void* data, int32_t bytes, int32_t root) {
  return devmat_mpi_detail_start(context, data, bytes, MPI_BYTE, root);
}

static inline int32_t devmat_mpi_detail_poll(void* context, int32_t* done) {
  devmat_mpi_detail_state* s = (devmat_mpi_detail_state*)context;
  int ended = 0;
  int code = MPI_Test(&s->request, &ended, MPI_STATUS_IGNORE);
  *done = ended && !s->duplicating;
  if (code != MPI_SUCCESS || !ended || !s->duplicating) return code;
  s->duplicating = 0;
  s->duplicated = 1;
  code = MPI_Comm_set_errhandler(s->own, MPI_ERRORS_RETURN);
  return code != MPI_SUCCESS ? code : devmat_mpi_detail_launch(s);
}

static inline const char* devmat_mpi_detail_describe(void* context, int32_t code) {
  devmat_mpi_detail_state* s = (devmat_mpi_detail_state*)context;
  int length = 0;
  if (s == NULL) return "out of memory";
  return MPI_Error_string(code, s->text, &length) == MPI_SUCCESS ? s->text : NULL;
}

static inline int devmat_mpi_detail_is_running(void) {
  int started = 0;
  int finalized = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finalized);
  return started && !finalized;
}

static inline void devmat_mpi_detail_release(void* context) {
  devmat_mpi_detail_state* s = (devmat_mpi_detail_state*)context;
  if (s == NULL || s->duplicating) return; /* MPI may yet write to it */
  if (s->duplicated && s->request == MPI_REQUEST_NULL && devmat_mpi_detail_is_running()) MPI_Comm_free(&s->own);
  free(s);
}

/* devmat_group_create() across the processes of `comm`, an intracommunicator, which all of them must call. `options`
 * may be NULL; its own communicator is ignored. */
static inline devmat_status devmat_mpi_group_create(MPI_Comm comm, const devmat_device* devices, int32_t count,
                                                    const devmat_group_options* options, devmat_group** out) {
  devmat_mpi_detail_state* state = (devmat_mpi_detail_state*)calloc(1, sizeof(devmat_mpi_detail_state));
  devmat_communicator communicator;
  devmat_group_options ours;
  devmat_status status = DEVMAT_OK;
  int rank = 0;
  int size = 0; /* the library refuses it, and says why */
  if (comm != MPI_COMM_NULL && devmat_mpi_detail_is_running()) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
  }
  if (state != NULL) {
    state->given = comm;
    state->request = MPI_REQUEST_NULL;
  }
  memset(&communicator, 0, sizeof(communicator));
  communicator.struct_size = sizeof(communicator);
  communicator.rank = rank;
  communicator.size = size;
  communicator.context = state;
  communicator.start_sum = devmat_mpi_detail_start_sum;
  communicator.start_broadcast = devmat_mpi_detail_start_broadcast;
  communicator.poll = devmat_mpi_detail_poll;
  communicator.describe = devmat_mpi_detail_describe;
  communicator.release = devmat_mpi_detail_release;
  memset(&ours, 0, sizeof(ours));
  ours.struct_size = sizeof(ours);
  if (options != NULL) {
    const size_t known = options->struct_size < sizeof(ours) ? options->struct_size : sizeof(ours);
    memcpy(&ours, options, known);
    ours.struct_size = known;
  }
  ours.communicator = &communicator;
  status = devmat_group_create(devices, count, &ours, out);
  if (status != DEVMAT_OK) devmat_mpi_detail_release(state);
  return status;
}

/* NOLINTEND(modernize-use-nullptr) */

#endif
