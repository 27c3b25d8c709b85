/* Element types. */
#ifndef DEVMAT_DTYPE_H
#define DEVMAT_DTYPE_H

#include "devmat/base.h"

DEVMAT_BEGIN_DECLS

typedef int32_t devmat_dtype;
#define DEVMAT_FLOAT32 1
#define DEVMAT_FLOAT64 2
#define DEVMAT_FLOAT16 3
#define DEVMAT_BFLOAT16 4
#define DEVMAT_INT8 5
#define DEVMAT_INT16 6
#define DEVMAT_INT32 7
#define DEVMAT_INT64 8
#define DEVMAT_UINT8 9
#define DEVMAT_UINT16 10
#define DEVMAT_UINT32 11
#define DEVMAT_UINT64 12
#define DEVMAT_BOOL 13 /* one byte; anything but 0 is true */

/* The name that NumPy uses, such as "float32"; "unknown" for a value that is no dtype. The string is static. */
DEVMAT_API const char* devmat_dtype_name(devmat_dtype dtype);

/* Bytes per element; 0 for a value that is no dtype. */
DEVMAT_API size_t devmat_dtype_size(devmat_dtype dtype);

DEVMAT_END_DECLS

#endif
