/* Sums and broadcasts across devices, processes and machines.
 *
 * A group is some devices in each of one or more processes. Each device is a rank; they are numbered process by
 * process. Every process must make the same calls on a group in the same order, one at a time: a call that overlaps
 * another on the same group is refused. Collectives are ordered with other work on their tensors, and cannot be
 * recorded in a graph.
 *
 * If a rank fails or is late, the others get DEVMAT_ERROR_COMMUNICATION within the timeout. The tensors' values are
 * then undefined, and the group can only be released. With NCCL, whose work is queued, the status comes from the
 * group's next call, and once from the next wait on each stream of its GPUs; devmat_device_synchronize() collects it
 * for them all.
 */
#ifndef DEVMAT_GROUP_H
#define DEVMAT_GROUP_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

typedef struct devmat_group devmat_group;

/* A way to reach the other processes; devmat/mpi.h makes one from an MPI_Comm.
 *
 * The callbacks run on the thread that calls the group, outside devmat's locks, with one exchange under way at most.
 * They return 0, or a code of their own for a failure. `data` is host memory of devmat's. If an exchange is given up,
 * it stays valid until the process ends. */
typedef struct devmat_communicator {
  size_t struct_size;
  int32_t rank; /* of this process, from 0 */
  int32_t size; /* the number of processes, up to 1048576 */
  void* context;
  /* Starts to sum over all processes in place. `dtype` is float32, float64, int32 or int64. */
  int32_t (*start_sum)(void* context, void* data, int32_t count, devmat_dtype dtype);
  /* Starts to copy the bytes of process `root` to all others. */
  int32_t (*start_broadcast)(void* context, void* data, int32_t bytes, int32_t root);
  /* Sets `done` to 1 if the exchange has ended, without waiting. If it is NULL, the two above must finish before they
   * return, and time out by themselves. */
  int32_t (*poll)(void* context, int32_t* done);
  /* May be NULL. A failure's code in words, valid until the next callback. */
  const char* (*describe)(void* context, int32_t code);
  /* May be NULL. Runs once, when the group and all that use it have been released; never if devmat_group_create()
   * fails, or in a forked child. */
  void (*release)(void* context);
} devmat_communicator;

/* Uses copies even where NCCL is installed. */
#define DEVMAT_GROUP_NO_NCCL 1U

typedef struct devmat_group_options {
  size_t struct_size;
  const devmat_communicator* communicator; /* copied; NULL for this process alone */
  double timeout;                          /* the seconds to wait for other ranks; 300 by default */
  uint32_t flags;
  uint32_t reserved;
} devmat_group_options;

/* `devices` are distinct GPUs, or the CPU alone; processes may have different numbers and kinds. `options` may be NULL.
 * Waits until every process has called it. */
DEVMAT_API devmat_status devmat_group_create(const devmat_device* devices, int32_t count,
                                             const devmat_group_options* options, devmat_group** out);

/* Waits, for the timeout at most, until the group's queued work has ended. Every process should call it. */
DEVMAT_API void devmat_group_release(devmat_group* group);

/* The rank of this process's first device, whose others follow; the number of ranks in all processes; and the number in
 * this one. Each is 0 for NULL. */
DEVMAT_API int32_t devmat_group_rank(const devmat_group* group);
DEVMAT_API int32_t devmat_group_size(const devmat_group* group);
DEVMAT_API int32_t devmat_group_device_count(const devmat_group* group);

/* One of this process's devices; DEVMAT_DEVICE_INVALID for NULL, or an index out of range. */
DEVMAT_API devmat_device devmat_group_device(const devmat_group* group, int32_t index);

/* How data moves: "nccl"; "copies", within one process; or "host", through the communicator, when each call waits for
 * its streams and for the other processes. "" for NULL. The string is static. */
DEVMAT_API const char* devmat_group_transport(const devmat_group* group);

/* Replaces every rank's tensor by the sum of all; each gets the same bits. `tensors` has one for each of this process's
 * devices, in their order, all of one shape and dtype; no other thread may use them during the call. `streams` is NULL,
 * or has `count` entries. Half types are summed in float32, integers wrap around, and bool is refused. */
DEVMAT_API devmat_status devmat_group_all_reduce(devmat_group* group, devmat_tensor* const* tensors, int32_t count,
                                                 devmat_stream* const* streams);

/* Copies the tensor of rank `root` into those of all others. The arguments are as above, but any dtype will do. */
DEVMAT_API devmat_status devmat_group_broadcast(devmat_group* group, devmat_tensor* const* tensors, int32_t count,
                                                int32_t root, devmat_stream* const* streams);

/* Stops waiting for other ranks, and fails the group in this process. It may overlap another call, and accepts NULL. */
DEVMAT_API void devmat_group_abort(devmat_group* group);

DEVMAT_END_DECLS

#endif
