/* Tensor files: .npy, .npz (stored or deflated), .safetensors and, for reading only, GGUF and the JSON index of a
 * sharded .safetensors model. Reading goes by a file's content, not by its name.
 *
 * Names and metadata are valid UTF-8. They may hold control characters and slashes: escape them before they reach a
 * terminal, and do not use them as paths.
 */
#ifndef DEVMAT_FILE_H
#define DEVMAT_FILE_H

#include "devmat/packed.h"

DEVMAT_BEGIN_DECLS

typedef int32_t devmat_format;
#define DEVMAT_FORMAT_NPY 1 /* one tensor, whose name is "" */
#define DEVMAT_FORMAT_NPZ 2
#define DEVMAT_FORMAT_SAFETENSORS 3 /* one file, or an index with its shards */
#define DEVMAT_FORMAT_GGUF 4

/* ---- Reading ---- */

/* Opens a file and loads one tensor: the same as devmat_file_open() and devmat_file_load(). */
DEVMAT_API devmat_status devmat_load(const char* path, const char* name, devmat_device device, devmat_stream* stream,
                                     devmat_tensor** out);

typedef struct devmat_file devmat_file;

/* Reads and checks the list of a file's tensors, and none of their data. The file stays open until the release. */
DEVMAT_API devmat_status devmat_file_open(const char* path, devmat_file** out);

/* The same for a file's bytes, which are not copied: keep them until the release. */
DEVMAT_API devmat_status devmat_file_open_memory(const void* data, size_t bytes, devmat_file** out);

/* Tensors that were loaded from the file do not depend on it. */
DEVMAT_API void devmat_file_release(devmat_file* file);

/* These never fail: for a NULL file or an index out of range they give 0 or NULL. Strings and arrays belong to the
 * file, and live as long as it does. Tensors are in the order in which the file lists them.
 *
 * A tensor's dtype is 0 if devmat has none such, or it is quantised; its stored dtype is the file's word, such as "<f4"
 * or "F8_E4M3". Its ndim may pass DEVMAT_MAX_DIMS. Its bytes are counted uncompressed. */
DEVMAT_API devmat_format devmat_file_format(const devmat_file* file);
DEVMAT_API int32_t devmat_file_tensor_count(const devmat_file* file);
DEVMAT_API const char* devmat_file_tensor_name(const devmat_file* file, int32_t index);
DEVMAT_API devmat_dtype devmat_file_tensor_dtype(const devmat_file* file, int32_t index);
DEVMAT_API const char* devmat_file_tensor_stored_dtype(const devmat_file* file, int32_t index);
DEVMAT_API int32_t devmat_file_tensor_ndim(const devmat_file* file, int32_t index);
DEVMAT_API const int64_t* devmat_file_tensor_shape(const devmat_file* file, int32_t index);
DEVMAT_API int64_t devmat_file_tensor_bytes(const devmat_file* file, int32_t index);

/* The block format of a tensor that needs devmat_file_load_packed(); 0 for any other. */
DEVMAT_API devmat_weight_format devmat_file_tensor_weight_format(const devmat_file* file, int32_t index);

/* Why that tensor cannot be loaded (its dtype, say) and what to do; NULL if it can be. */
DEVMAT_API const char* devmat_file_tensor_problem(const devmat_file* file, int32_t index);

/* Only .safetensors and GGUF files have metadata. A GGUF file's numbers come as text such as "30" or "1e-05", and its
 * arrays as a summary such as "string[49152]". */
DEVMAT_API int32_t devmat_file_metadata_count(const devmat_file* file);
DEVMAT_API const char* devmat_file_metadata_key(const devmat_file* file, int32_t index);
DEVMAT_API const char* devmat_file_metadata_value(const devmat_file* file, int32_t index);

/* Metadata in its own types. A value is one item or an array of them, and an item is a number, a string or an array.
 *
 * The length is that of an array, and -1 for a single item. The dtype is that of numbers, and otherwise 0. The numbers
 * are aligned, and a bool is 0 or 1. */
DEVMAT_API int64_t devmat_file_metadata_length(const devmat_file* file, int32_t index);
DEVMAT_API devmat_dtype devmat_file_metadata_dtype(const devmat_file* file, int32_t index);
DEVMAT_API const void* devmat_file_metadata_numbers(const devmat_file* file, int32_t index);

/* An item that is a string, or else NULL, and its size without the NUL that follows it. One in an array, such as a
 * token, may hold any bytes. */
DEVMAT_API const char* devmat_file_metadata_string(const devmat_file* file, int32_t index, int64_t item);
DEVMAT_API int64_t devmat_file_metadata_string_bytes(const devmat_file* file, int32_t index, int64_t item);

/* For an item that is an array, the index that these six functions know it by; otherwise 0. */
DEVMAT_API int32_t devmat_file_metadata_array(const devmat_file* file, int32_t index, int64_t item);

/* The index of the tensor with that name, or DEVMAT_ERROR_NOT_FOUND. A NULL name means the file's only tensor. */
DEVMAT_API devmat_status devmat_file_find(const devmat_file* file, const char* name, int32_t* out);

/* Loads the tensor that devmat_file_find() finds, into new memory on `device`. It is row-major, or column-major if it
 * was saved in Fortran order. A GPU gets it through at most 8 MiB of pinned memory; the last copies are only queued. */
DEVMAT_API devmat_status devmat_file_load(const devmat_file* file, const char* name, devmat_device device,
                                          devmat_stream* stream, devmat_tensor** out);

/* Loads a quantised tensor, which devmat_file_load() refuses, or packs an (outputs, inputs) matrix of a float type. */
DEVMAT_API devmat_status devmat_file_load_packed(const devmat_file* file, const char* name, devmat_device device,
                                                 devmat_stream* stream, devmat_packed** out);

/* Loads every tensor, faster than one by one. `count` is the length of `tensors`, and must be
 * devmat_file_tensor_count(). If any has a devmat_file_tensor_problem(), the call fails and names them; to go without
 * those, load the others with devmat_file_load(). A quantised tensor fails it too. On failure, no entry holds a
 * tensor. */
DEVMAT_API devmat_status devmat_file_load_all(const devmat_file* file, int32_t count, devmat_device device,
                                              devmat_stream* stream, devmat_tensor** tensors);

/* ---- Writing ----
 *
 * A save waits for its tensors, which may have any layout and device. It is atomic: whatever happens, `path` holds
 * either its earlier content or the whole new file. NumPy's formats have no bfloat16. */

/* Saves one tensor as .npy. A path that ends in .npz or .safetensors is refused. */
DEVMAT_API devmat_status devmat_save(const char* path, const devmat_tensor* t, devmat_stream* stream);

typedef struct devmat_save_options {
  size_t struct_size;
  devmat_format format;             /* 0: .npz if the path ends so, refused if it ends in .npy, else .safetensors */
  int32_t compress;                 /* not 0: deflate; for .npz only */
  const char* const* metadata_keys; /* for .safetensors only */
  const char* const* metadata_values;
  int32_t metadata_count;
  uint32_t reserved;
} devmat_save_options;

/* Saves `count` tensors under their names, which must differ. `options` may be NULL. The stream serves the tensors on
 * its device, of which there must be one; the others use their default streams. */
DEVMAT_API devmat_status devmat_save_named(const char* path, const char* const* names,
                                           const devmat_tensor* const* tensors, int32_t count,
                                           const devmat_save_options* options, devmat_stream* stream);

DEVMAT_END_DECLS

#endif
