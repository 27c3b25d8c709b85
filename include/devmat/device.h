/* Finding devices, and asking about them. */
#ifndef DEVMAT_DEVICE_H
#define DEVMAT_DEVICE_H

#include "devmat/base.h"

DEVMAT_BEGIN_DECLS

/* A device's name: an opaque value, compared with ==. It needs no release. */
typedef uint32_t devmat_device;
#define DEVMAT_DEVICE_INVALID 0 /* refused everywhere */

DEVMAT_API devmat_device devmat_cpu(void);

/* The GPU that CUDA calls `index`, after CUDA_VISIBLE_DEVICES. It is only a name: the GPU need not exist until it is
 * used. A negative index gives DEVMAT_DEVICE_INVALID. With DEVMAT_GPU_PLATFORM=vulkan, this call and the others that
 * speak of GPUs mean Vulkan's devices. */
DEVMAT_API devmat_device devmat_gpu(int32_t index);

/* How many GPUs there are, leaving out those that are known not to work. It never fails. Where NVML can count the
 * cards it does not start CUDA, so a child forked afterwards can still use them. A card that does not work keeps its
 * index: to visit the others, use devmat_try_all_gpus(). */
DEVMAT_API int32_t devmat_num_gpus(void);

/* That GPU if it exists and works, or else the CPU. Starts CUDA, and that card. */
DEVMAT_API devmat_device devmat_try_gpu(int32_t index);

/* All GPUs that work, or the CPU alone. `count` is the total, even if fewer fit; capacity 0 only asks for it. Starts
 * CUDA, and every card. */
DEVMAT_API devmat_status devmat_try_all_gpus(devmat_device* devices, int32_t capacity, int32_t* count);

/* The CPU, then every working device of every platform, counted as by devmat_try_all_gpus(). The key "platform" tells
 * them apart. Starts CUDA and Vulkan. */
DEVMAT_API devmat_status devmat_list_devices(devmat_device* devices, int32_t capacity, int32_t* count);

/* The working GPU with the most free memory, or the CPU if none has `bytes` free. Starts CUDA. */
DEVMAT_API devmat_device devmat_best_device(size_t bytes);

/* A few lines that say which GPUs and libraries were found, or why none was and what to do. Starts CUDA. */
DEVMAT_API devmat_status devmat_gpu_diagnosis(char** out);

/* One default for the whole process: the CPU until it is set. C calls always name their device; the wrappers use this
 * where theirs do not. A device that cannot be used is refused. */
DEVMAT_API devmat_device devmat_default_device(void);
DEVMAT_API devmat_status devmat_set_default_device(devmat_device device);

/* Reads "cpu" and "gpu:1", and in any letter case "cpu:0", "cpu(0)", "gpu", "gpu(1)", "cuda", "cuda:1", "vulkan:1",
 * "/CPU:0", "/GPU:1", "/device:GPU:1" and "/job:localhost/replica:0/task:0/device:GPU:1". */
DEVMAT_API devmat_status devmat_device_parse(const char* text, devmat_device* out);

/* "cpu" or "gpu:1"; or "vulkan:1" or "cuda:1", on a platform that gpu:N does not speak of. */
DEVMAT_API devmat_status devmat_device_to_string(devmat_device device, char** out);

/* A GPU's index; -1 for anything else. */
DEVMAT_API int32_t devmat_device_index(devmat_device device);

/* Facts about a device, by key. get_text reads the integers too. A key that the device does not have, or a reading
 * that it cannot give, is DEVMAT_ERROR_UNSUPPORTED. Sizes are in bytes.
 *
 * Every device:  name (text), platform (text: "cpu", "cuda" or "vulkan"), total_memory, free_memory
 * The CPU:       threads, instruction_set (text)
 * With CUDA:     compute_capability (text, "9.0"), multiprocessors, uuid (text), bus_id (text),
 *                cuda_version (text: the newest that the driver supports), gemm (text: "cuBLAS 13.1.0" or "built-in")
 * With NVML:     driver_version (text), temperature (Celsius), power_milliwatts, power_limit_milliwatts,
 *                utilization (percent)
 * With Vulkan:   type (text: "discrete", "integrated", "virtual", "software" or "other"), vulkan_version (text),
 *                driver_version (text), uuid (text), gemm (text), lacks (text: "", "float64", or why it cannot be used)
 *
 * What devmat itself has done on any device, in this process:
 *   live_bytes, cached_bytes, peak_bytes, memory_limit    the allocator (see memory.h); wrapped memory is not counted
 *   driver_allocations                                    blocks that the cache had to ask the system for
 *   pinned_live_bytes, and so on                          a GPU's pinned host memory
 *   transfers_in, transfers_out, bytes_in, bytes_out      a GPU's copies from and to other devices; pageable memory
 *                                                         moves in transfers of 4 MiB
 *   host_waits                                            times that a thread blocked on the device
 *   strict                                                1 in strict mode
 */
DEVMAT_API devmat_status devmat_device_get_int(devmat_device device, const char* key, int64_t* out);
DEVMAT_API devmat_status devmat_device_get_text(devmat_device device, const char* key, char** out);

/* Sets the counters to 0, and peak_bytes to live_bytes. */
DEVMAT_API devmat_status devmat_device_reset_statistics(devmat_device device);

/* In strict mode (not 0), printing one of the device's tensors or taking its item is DEVMAT_ERROR_STATE. Use it to find
 * the read-backs that stall a loop. Explicit copies still work. */
DEVMAT_API devmat_status devmat_device_set_strict(devmat_device device, int32_t strict);

/* The processes that use a GPU, and the bytes that each holds there (-1 if unknown). Both arrays have room for
 * `capacity`; `count` is the total, even if fewer fit. Needs NVML. */
DEVMAT_API devmat_status devmat_device_processes(devmat_device device, int64_t* pids, int64_t* bytes, int32_t capacity,
                                                 int32_t* count);

/* How many threads the CPU uses, for the whole process. 0 restores the default: DEVMAT_NUM_THREADS, or else
 * OMP_NUM_THREADS, or else what the affinity and the container's quota allow. The CPU's key "threads" reads it. */
DEVMAT_API devmat_status devmat_set_num_threads(int32_t count);

DEVMAT_END_DECLS

#endif
