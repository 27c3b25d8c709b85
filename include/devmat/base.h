/* What all of the interface shares: handles, statuses, strings and versions.
 *
 * These rules hold for every function unless its comment says otherwise:
 * - It may be called from any thread, and every handle may be used from any thread, from several at once. But the CPU
 *   works in the calling thread, so if one thread writes to a CPU tensor's memory while another reads or writes it,
 *   ordering the two calls is up to you.
 * - It never aborts, exits or prints. If it returns a status other than DEVMAT_OK, devmat_last_error() says why and
 *   what to do, and a call that was refused has changed nothing. It checks every value, but must trust that a pointer
 *   that is not NULL is live, and leads to as much as you say. An array of length 0 may be NULL.
 * - It computes with IEEE 754's defaults, whatever the thread's rounding direction, floating-point traps and
 *   flush-to-zero mode, and leaves those as they were.
 * - Results come last. On failure a result that is a pointer is set to NULL, and a number to 0.
 * - A call whose name ends in _into writes to an existing tensor, `result`, which comes after the inputs.
 * - The caller owns each handle and string that comes back through a result, and frees it with its release function.
 *   Release functions accept NULL. Arguments are only borrowed, for the length of the call.
 * - Strings end with a NUL. They are UTF-8, except that outside Windows a path is whatever bytes the system takes.
 * - A struct starts with `struct_size`. Set the struct to zeros, then set struct_size to its sizeof; `reserved` stays
 *   0. An older library accepts a longer struct if the fields that it does not know are 0.
 * - A callback must return: no exception, panic or longjmp may pass through devmat.
 * - A call that takes a stream queues its work there and returns; NULL is the device's default stream. Work is ordered
 *   after all earlier work on the same memory, on any stream, and keeps that memory alive. On the CPU, the work is done
 *   when the call returns.
 */
#ifndef DEVMAT_BASE_H
#define DEVMAT_BASE_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(devmat_EXPORTS)
#define DEVMAT_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define DEVMAT_API __attribute__((visibility("default")))
#else
#define DEVMAT_API
#endif

#ifdef __cplusplus
#define DEVMAT_BEGIN_DECLS extern "C" {
#define DEVMAT_END_DECLS }
#else
#define DEVMAT_BEGIN_DECLS
#define DEVMAT_END_DECLS
#endif

DEVMAT_BEGIN_DECLS

typedef struct devmat_tensor devmat_tensor;
typedef struct devmat_stream devmat_stream;

/* Later versions may add codes: treat any that you do not know as a failure. */
typedef int32_t devmat_status;
#define DEVMAT_OK 0
#define DEVMAT_ERROR_INVALID_ARGUMENT 1 /* NULL, an unknown code or flag, a result that cannot be written */
#define DEVMAT_ERROR_SHAPE 2            /* sizes that do not fit together, are negative or overflow */
#define DEVMAT_ERROR_DTYPE 3            /* dtypes that differ or do not suit the call; a value that does not fit one */
#define DEVMAT_ERROR_INDEX 4            /* an axis, index or label out of range */
#define DEVMAT_ERROR_DEVICE_MISMATCH 5  /* operands or a stream on different devices */
#define DEVMAT_ERROR_NO_DEVICE 6        /* that GPU is not there, or cannot be used */
#define DEVMAT_ERROR_OUT_OF_MEMORY 7    /* on a device or on the host; the library stays usable */
#define DEVMAT_ERROR_DEVICE 8           /* the driver or a vendor library failed; trying again may work */
#define DEVMAT_ERROR_DEVICE_LOST 9      /* that GPU cannot be used again in this process; the CPU still can */
#define DEVMAT_ERROR_UNSUPPORTED 10     /* valid, but not possible for this device, layout, file or version */
#define DEVMAT_ERROR_STATE 11           /* not allowed just now: while recording a graph, or in strict mode */
#define DEVMAT_ERROR_NOT_FOUND 12       /* no such file or name */
#define DEVMAT_ERROR_IO 13              /* reading or writing a file failed */
#define DEVMAT_ERROR_FORMAT 14          /* a file is damaged, or is not a tensor file */
#define DEVMAT_ERROR_INTERNAL 15        /* a bug in devmat */
#define DEVMAT_ERROR_COMMUNICATION 16   /* a rank of a group has failed, is late or makes other calls */

/* The message of this thread's last failure, in UTF-8; "" before any. The library owns it, and it is valid until this
 * thread's next failure. A language whose tasks change threads must read it in the same C call, or pin the thread. */
DEVMAT_API const char* devmat_last_error(void);

/* A status's name, such as "DEVMAT_ERROR_SHAPE"; "unknown" for any other value. The string is static. */
DEVMAT_API const char* devmat_status_name(devmat_status status);

/* Frees a string that came back through a `char** out` result. */
DEVMAT_API void devmat_string_release(char* text);

/* The library's version, such as "0.2.0". The string is static. */
DEVMAT_API const char* devmat_version(void);

/* The interface only grows, and this number grows with it: a library whose devmat_abi_version() is at least the
 * DEVMAT_ABI_VERSION of your headers has all that they declare. */
#define DEVMAT_ABI_VERSION 2
DEVMAT_API int32_t devmat_abi_version(void);

DEVMAT_END_DECLS

#endif
