// ./dev generate writes this file from the headers. The C reference describes each item.
using System;
using System.Runtime.InteropServices;

namespace Devmat {

public struct devmat_tensor { }

public struct devmat_stream { }

public struct DLManagedTensorVersioned { }

public struct DLManagedTensor { }

public struct devmat_packed { }

public struct devmat_file { }

public unsafe struct devmat_save_options {
  public ulong struct_size;
  public int format;
  public int compress;
  public byte** metadata_keys;
  public byte** metadata_values;
  public int metadata_count;
  public uint reserved;
}

public struct devmat_graph { }

public struct devmat_group { }

public unsafe struct devmat_communicator {
  public ulong struct_size;
  public int rank;
  public int size;
  public void* context;
  public IntPtr start_sum;
  public IntPtr start_broadcast;
  public IntPtr poll;
  public IntPtr describe;
  public IntPtr release;
}

public unsafe struct devmat_group_options {
  public ulong struct_size;
  public devmat_communicator* communicator;
  public double timeout;
  public uint flags;
  public uint reserved;
}

public struct devmat_model { }

public unsafe struct devmat_layer_options {
  public ulong struct_size;
  public int kind;
  public uint device;
  public int dtype;
  public int no_bias;
  public long inputs;
  public long outputs;
  public double probability;
  public double epsilon;
  public ulong seed;
  public int initializer;
  public uint reserved;
}

public struct devmat_plan { }

public struct devmat_event { }

public unsafe struct devmat_optimizer {
  public ulong struct_size;
  public int kind;
  public uint reserved;
  public double learning_rate;
  public double weight_decay;
  public double momentum;
  public double beta1;
  public double beta2;
  public double epsilon;
}

public struct devmat_trainer { }

public unsafe struct devmat_trainer_options {
  public ulong struct_size;
  public int max_epochs;
  public int num_gpus;
  public double gradient_clip_val;
  public ulong seed;
  public devmat_group* group;
}

public unsafe struct devmat_data {
  public ulong struct_size;
  public devmat_tensor* x;
  public devmat_tensor* y;
  public IntPtr batch;
  public void* context;
  public IntPtr describe;
}

public unsafe struct devmat_progress {
  public ulong struct_size;
  public int @event;
  public int epoch;
  public long done;
  public long batches;
}

public unsafe struct devmat_fit_options {
  public ulong struct_size;
  public devmat_data* train;
  public devmat_data* validation;
  public devmat_optimizer* optimizer;
  public long batch_size;
  public int loss;
  public int no_shuffle;
  public int resume;
  public uint reserved;
  public IntPtr progress;
  public void* context;
}

// For Marshal.GetFunctionPointerForDelegate. Keep the delegate alive while C may call it.
public unsafe delegate void devmat_tensor_wrap_release_callback(void* p0);
public unsafe delegate int devmat_communicator_start_sum_callback(void* context, void* data, int count, int dtype);
public unsafe delegate int devmat_communicator_start_broadcast_callback(void* context, void* data, int bytes, int root);
public unsafe delegate int devmat_communicator_poll_callback(void* context, int* done);
public unsafe delegate byte* devmat_communicator_describe_callback(void* context, int code);
public unsafe delegate void devmat_communicator_release_callback(void* context);
public unsafe delegate int devmat_data_batch_callback(void* context, int epoch, long index, devmat_tensor** x, devmat_tensor** y);
public unsafe delegate byte* devmat_data_describe_callback(void* context, int status);
public unsafe delegate int devmat_fit_options_progress_callback(void* context, devmat_progress* progress);

/// <summary>The C interface, one to one. Strings are UTF-8.</summary>
public static unsafe class C {
  public const int DEVMAT_OK = 0;
  public const int DEVMAT_ERROR_INVALID_ARGUMENT = 1;
  public const int DEVMAT_ERROR_SHAPE = 2;
  public const int DEVMAT_ERROR_DTYPE = 3;
  public const int DEVMAT_ERROR_INDEX = 4;
  public const int DEVMAT_ERROR_DEVICE_MISMATCH = 5;
  public const int DEVMAT_ERROR_NO_DEVICE = 6;
  public const int DEVMAT_ERROR_OUT_OF_MEMORY = 7;
  public const int DEVMAT_ERROR_DEVICE = 8;
  public const int DEVMAT_ERROR_DEVICE_LOST = 9;
  public const int DEVMAT_ERROR_UNSUPPORTED = 10;
  public const int DEVMAT_ERROR_STATE = 11;
  public const int DEVMAT_ERROR_NOT_FOUND = 12;
  public const int DEVMAT_ERROR_IO = 13;
  public const int DEVMAT_ERROR_FORMAT = 14;
  public const int DEVMAT_ERROR_INTERNAL = 15;
  public const int DEVMAT_ERROR_COMMUNICATION = 16;
  public const int DEVMAT_ABI_VERSION = 2;
  public const uint DEVMAT_DEVICE_INVALID = 0;
  public const int DEVMAT_FLOAT32 = 1;
  public const int DEVMAT_FLOAT64 = 2;
  public const int DEVMAT_FLOAT16 = 3;
  public const int DEVMAT_BFLOAT16 = 4;
  public const int DEVMAT_INT8 = 5;
  public const int DEVMAT_INT16 = 6;
  public const int DEVMAT_INT32 = 7;
  public const int DEVMAT_INT64 = 8;
  public const int DEVMAT_UINT8 = 9;
  public const int DEVMAT_UINT16 = 10;
  public const int DEVMAT_UINT32 = 11;
  public const int DEVMAT_UINT64 = 12;
  public const int DEVMAT_BOOL = 13;
  public const int DEVMAT_MAX_DIMS = 8;
  public const uint DEVMAT_READ_ONLY = 1;
  public const uint DEVMAT_TENSOR_CONTIGUOUS = 2;
  public const uint DEVMAT_TENSOR_PINNED = 4;
  public const int DEVMAT_ACCESS_READ = 1;
  public const int DEVMAT_ACCESS_WRITE = 2;
  public const uint DEVMAT_DLPACK_NO_SYNC = 1;
  public const int DEVMAT_UNARY_NEGATE = 1;
  public const int DEVMAT_UNARY_ABS = 2;
  public const int DEVMAT_UNARY_RELU = 3;
  public const int DEVMAT_UNARY_SQRT = 4;
  public const int DEVMAT_UNARY_EXP = 5;
  public const int DEVMAT_UNARY_LOG = 6;
  public const int DEVMAT_UNARY_TANH = 7;
  public const int DEVMAT_UNARY_SIGMOID = 8;
  public const int DEVMAT_UNARY_GELU = 9;
  public const int DEVMAT_UNARY_GELU_TANH = 10;
  public const int DEVMAT_UNARY_SILU = 11;
  public const int DEVMAT_UNARY_SIN = 12;
  public const int DEVMAT_UNARY_COS = 13;
  public const int DEVMAT_UNARY_FLOOR = 14;
  public const int DEVMAT_UNARY_CEIL = 15;
  public const int DEVMAT_UNARY_ROUND = 16;
  public const int DEVMAT_UNARY_SIGN = 17;
  public const int DEVMAT_UNARY_ISNAN = 18;
  public const int DEVMAT_UNARY_ISFINITE = 19;
  public const int DEVMAT_BINARY_ADD = 1;
  public const int DEVMAT_BINARY_SUBTRACT = 2;
  public const int DEVMAT_BINARY_MULTIPLY = 3;
  public const int DEVMAT_BINARY_DIVIDE = 4;
  public const int DEVMAT_BINARY_POWER = 5;
  public const int DEVMAT_BINARY_MINIMUM = 6;
  public const int DEVMAT_BINARY_MAXIMUM = 7;
  public const int DEVMAT_BINARY_EQUAL = 8;
  public const int DEVMAT_BINARY_NOT_EQUAL = 9;
  public const int DEVMAT_BINARY_LESS = 10;
  public const int DEVMAT_BINARY_LESS_EQUAL = 11;
  public const int DEVMAT_BINARY_GREATER = 12;
  public const int DEVMAT_BINARY_GREATER_EQUAL = 13;
  public const int DEVMAT_BINARY_FLOOR_DIVIDE = 14;
  public const int DEVMAT_BINARY_REMAINDER = 15;
  public const int DEVMAT_ACTIVATION_NONE = 0;
  public const int DEVMAT_ACTIVATION_RELU = 1;
  public const int DEVMAT_ACTIVATION_GELU = 2;
  public const int DEVMAT_ACTIVATION_GELU_TANH = 3;
  public const int DEVMAT_ACTIVATION_SILU = 4;
  public const int DEVMAT_WEIGHT_FORMAT_FLOAT32 = 1;
  public const int DEVMAT_WEIGHT_FORMAT_FLOAT64 = 2;
  public const int DEVMAT_WEIGHT_FORMAT_FLOAT16 = 3;
  public const int DEVMAT_WEIGHT_FORMAT_BFLOAT16 = 4;
  public const int DEVMAT_WEIGHT_FORMAT_Q4_0 = 102;
  public const int DEVMAT_WEIGHT_FORMAT_Q5_0 = 106;
  public const int DEVMAT_WEIGHT_FORMAT_Q5_1 = 107;
  public const int DEVMAT_WEIGHT_FORMAT_Q8_0 = 108;
  public const int DEVMAT_WEIGHT_FORMAT_Q4_K = 112;
  public const int DEVMAT_WEIGHT_FORMAT_Q5_K = 113;
  public const int DEVMAT_WEIGHT_FORMAT_Q6_K = 114;
  public const int DEVMAT_FORMAT_NPY = 1;
  public const int DEVMAT_FORMAT_NPZ = 2;
  public const int DEVMAT_FORMAT_SAFETENSORS = 3;
  public const int DEVMAT_FORMAT_GGUF = 4;
  public const uint DEVMAT_GROUP_NO_NCCL = 1;
  public const int DEVMAT_LAYER_SEQUENTIAL = 1;
  public const int DEVMAT_LAYER_LINEAR = 2;
  public const int DEVMAT_LAYER_LAZY_LINEAR = 3;
  public const int DEVMAT_LAYER_RELU = 4;
  public const int DEVMAT_LAYER_GELU = 5;
  public const int DEVMAT_LAYER_GELU_TANH = 6;
  public const int DEVMAT_LAYER_TANH = 7;
  public const int DEVMAT_LAYER_SIGMOID = 8;
  public const int DEVMAT_LAYER_LAYER_NORM = 9;
  public const int DEVMAT_LAYER_DROPOUT = 10;
  public const int DEVMAT_LAYER_FLATTEN = 11;
  public const int DEVMAT_INITIALIZER_DEFAULT = 0;
  public const int DEVMAT_INITIALIZER_XAVIER = 1;
  public const int DEVMAT_INITIALIZER_KAIMING = 2;
  public const int DEVMAT_PARAMETER_VALUE = 0;
  public const int DEVMAT_PARAMETER_GRADIENT = 1;
  public const int DEVMAT_PARAMETER_FIRST_MOMENT = 2;
  public const int DEVMAT_PARAMETER_SECOND_MOMENT = 3;
  public const uint DEVMAT_LOAD_CAST = 1;
  public const int DEVMAT_TRIANGLE_LOWER = 1;
  public const int DEVMAT_TRIANGLE_UPPER = 2;
  public const int DEVMAT_CONJUGATE_A = 1;
  public const int DEVMAT_CONJUGATE_B = 2;
  public const int DEVMAT_REDUCE_SUM = 1;
  public const int DEVMAT_REDUCE_MEAN = 2;
  public const int DEVMAT_REDUCE_MIN = 3;
  public const int DEVMAT_REDUCE_MAX = 4;
  public const int DEVMAT_REDUCE_ARGMIN = 5;
  public const int DEVMAT_REDUCE_ARGMAX = 6;
  public const int DEVMAT_REDUCE_NORM = 7;
  public const int DEVMAT_REDUCE_PROD = 8;
  public const int DEVMAT_REDUCE_VARIANCE = 9;
  public const int DEVMAT_REDUCE_STD_DEV = 10;
  public const int DEVMAT_REDUCE_SAMPLE_VARIANCE = 11;
  public const int DEVMAT_REDUCE_SAMPLE_STD_DEV = 12;
  public const uint DEVMAT_REDUCE_KEEP_DIMS = 1;
  public const uint DEVMAT_TOP_K_SMALLEST = 1;
  public const uint DEVMAT_SORT_DESCENDING = 1;
  public const uint DEVMAT_ARGSORT_DESCENDING = 1;
  public const uint DEVMAT_STREAM_TF32 = 1;
  public const int DEVMAT_LOSS_CROSS_ENTROPY = 1;
  public const int DEVMAT_LOSS_MSE = 2;
  public const uint DEVMAT_BACKWARD_ACCUMULATE = 1;
  public const int DEVMAT_OPTIMIZER_SGD = 1;
  public const int DEVMAT_OPTIMIZER_ADAM = 2;
  public const int DEVMAT_OPTIMIZER_ADAMW = 3;
  public const int DEVMAT_PROGRESS_STEP = 1;
  public const int DEVMAT_PROGRESS_VALIDATION = 2;
  public const int DEVMAT_PROGRESS_EPOCH = 3;
  public const uint DEVMAT_ATTENTION_CAUSAL = 1;
  public const uint DEVMAT_ROPE_INTERLEAVED = 1;

  [DllImport("devmat")] public static extern byte* devmat_last_error();
  [DllImport("devmat")] public static extern byte* devmat_status_name(int status);
  [DllImport("devmat")] public static extern void devmat_string_release(byte* text);
  [DllImport("devmat")] public static extern byte* devmat_version();
  [DllImport("devmat")] public static extern int devmat_abi_version();
  [DllImport("devmat")] public static extern uint devmat_cpu();
  [DllImport("devmat")] public static extern uint devmat_gpu(int index);
  [DllImport("devmat")] public static extern int devmat_num_gpus();
  [DllImport("devmat")] public static extern uint devmat_try_gpu(int index);
  [DllImport("devmat")] public static extern int devmat_try_all_gpus(uint* devices, int capacity, int* count);
  [DllImport("devmat")] public static extern int devmat_list_devices(uint* devices, int capacity, int* count);
  [DllImport("devmat")] public static extern uint devmat_best_device(ulong bytes);
  [DllImport("devmat")] public static extern int devmat_gpu_diagnosis(byte** @out);
  [DllImport("devmat")] public static extern uint devmat_default_device();
  [DllImport("devmat")] public static extern int devmat_set_default_device(uint device);
  [DllImport("devmat")] public static extern int devmat_device_parse(byte* text, uint* @out);
  [DllImport("devmat")] public static extern int devmat_device_to_string(uint device, byte** @out);
  [DllImport("devmat")] public static extern int devmat_device_index(uint device);
  [DllImport("devmat")] public static extern int devmat_device_get_int(uint device, byte* key, long* @out);
  [DllImport("devmat")] public static extern int devmat_device_get_text(uint device, byte* key, byte** @out);
  [DllImport("devmat")] public static extern int devmat_device_reset_statistics(uint device);
  [DllImport("devmat")] public static extern int devmat_device_set_strict(uint device, int strict);
  [DllImport("devmat")] public static extern int devmat_device_processes(uint device, long* pids, long* bytes, int capacity, int* count);
  [DllImport("devmat")] public static extern int devmat_set_num_threads(int count);
  [DllImport("devmat")] public static extern byte* devmat_dtype_name(int dtype);
  [DllImport("devmat")] public static extern ulong devmat_dtype_size(int dtype);
  [DllImport("devmat")] public static extern int devmat_tensor_empty(long* shape, int ndim, int dtype, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_zeros(long* shape, int ndim, int dtype, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_ones(long* shape, int ndim, int dtype, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_full(double value, long* shape, int ndim, int dtype, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_full_into(double value, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_tensor_empty_pinned(long* shape, int ndim, int dtype, uint peer, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_from_host(void* data, ulong bytes, long* shape, int ndim, int dtype, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_wrap(void* data, long* shape, long* strides, int ndim, int dtype, uint device, uint flags, IntPtr release, void* context, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern void devmat_tensor_retain(devmat_tensor* t);
  [DllImport("devmat")] public static extern void devmat_tensor_release(devmat_tensor* t);
  [DllImport("devmat")] public static extern uint devmat_tensor_device(devmat_tensor* t);
  [DllImport("devmat")] public static extern int devmat_tensor_dtype(devmat_tensor* t);
  [DllImport("devmat")] public static extern uint devmat_tensor_flags(devmat_tensor* t);
  [DllImport("devmat")] public static extern int devmat_tensor_ndim(devmat_tensor* t);
  [DllImport("devmat")] public static extern long devmat_tensor_size(devmat_tensor* t);
  [DllImport("devmat")] public static extern long* devmat_tensor_shape(devmat_tensor* t);
  [DllImport("devmat")] public static extern long* devmat_tensor_strides(devmat_tensor* t);
  [DllImport("devmat")] public static extern void* devmat_tensor_data(devmat_tensor* t);
  [DllImport("devmat")] public static extern int devmat_tensor_access(devmat_tensor* t, int access, devmat_stream* stream, void** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_from_dlpack(DLManagedTensorVersioned* managed, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_from_dlpack_legacy(DLManagedTensor* managed, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_to_dlpack(devmat_tensor* t, uint flags, devmat_stream* stream, DLManagedTensorVersioned** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_to_dlpack_legacy(devmat_tensor* t, uint flags, devmat_stream* stream, DLManagedTensor** @out);
  [DllImport("devmat")] public static extern void devmat_dlpack_release(DLManagedTensorVersioned* managed);
  [DllImport("devmat")] public static extern void devmat_dlpack_release_legacy(DLManagedTensor* managed);
  [DllImport("devmat")] public static extern int devmat_tensor_cast(devmat_tensor* t, int dtype, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_cast_into(devmat_tensor* t, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_unary(int op, devmat_tensor* x, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_unary_into(int op, devmat_tensor* x, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_binary(int op, devmat_tensor* a, devmat_tensor* b, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_binary_into(int op, devmat_tensor* a, devmat_tensor* b, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_binary_scalar(int op, devmat_tensor* a, double b, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_binary_scalar_into(int op, devmat_tensor* a, double b, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_scalar_binary(int op, double a, devmat_tensor* b, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_scalar_binary_into(int op, double a, devmat_tensor* b, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_clip(devmat_tensor* x, double low, double high, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_clip_into(devmat_tensor* x, double low, double high, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_where(devmat_tensor* condition, devmat_tensor* a, devmat_tensor* b, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_where_into(devmat_tensor* condition, devmat_tensor* a, devmat_tensor* b, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_linear(devmat_tensor* x, devmat_tensor* weight, devmat_tensor* bias, int activation, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_linear_into(devmat_tensor* x, devmat_tensor* weight, devmat_tensor* bias, int activation, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_pack(devmat_tensor* b, devmat_stream* stream, devmat_packed** @out);
  [DllImport("devmat")] public static extern int devmat_pack_weight(devmat_tensor* weight, devmat_stream* stream, devmat_packed** @out);
  [DllImport("devmat")] public static extern void devmat_packed_release(devmat_packed* packed);
  [DllImport("devmat")] public static extern int devmat_gemm_packed(double alpha, devmat_tensor* a, devmat_packed* b, double beta, devmat_tensor* c, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_linear_packed(devmat_tensor* x, devmat_packed* weight, devmat_tensor* bias, int activation, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_linear_packed_into(devmat_tensor* x, devmat_packed* weight, devmat_tensor* bias, int activation, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern byte* devmat_weight_format_name(int format);
  [DllImport("devmat")] public static extern int devmat_weight_format_parse(byte* name, int* @out);
  [DllImport("devmat")] public static extern int devmat_quantize(devmat_tensor* weight, int format, devmat_stream* stream, devmat_packed** @out);
  [DllImport("devmat")] public static extern int devmat_packed_from_host(void* data, ulong bytes, long* shape, int ndim, int format, uint device, devmat_stream* stream, devmat_packed** @out);
  [DllImport("devmat")] public static extern int devmat_packed_to_host(devmat_packed* weight, void* data, ulong bytes, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_packed_to(devmat_packed* weight, uint device, devmat_stream* stream, devmat_packed** @out);
  [DllImport("devmat")] public static extern int devmat_packed_ndim(devmat_packed* weight);
  [DllImport("devmat")] public static extern long* devmat_packed_shape(devmat_packed* weight);
  [DllImport("devmat")] public static extern int devmat_packed_format(devmat_packed* weight);
  [DllImport("devmat")] public static extern uint devmat_packed_device(devmat_packed* weight);
  [DllImport("devmat")] public static extern ulong devmat_packed_bytes(devmat_packed* weight);
  [DllImport("devmat")] public static extern int devmat_dequantize(devmat_packed* weight, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_dequantize_into(devmat_packed* weight, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_gather_rows_packed(devmat_packed* weight, devmat_tensor* indices, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_gather_rows_packed_into(devmat_packed* weight, devmat_tensor* indices, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_load(byte* path, byte* name, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_file_open(byte* path, devmat_file** @out);
  [DllImport("devmat")] public static extern int devmat_file_open_memory(void* data, ulong bytes, devmat_file** @out);
  [DllImport("devmat")] public static extern void devmat_file_release(devmat_file* file);
  [DllImport("devmat")] public static extern int devmat_file_format(devmat_file* file);
  [DllImport("devmat")] public static extern int devmat_file_tensor_count(devmat_file* file);
  [DllImport("devmat")] public static extern byte* devmat_file_tensor_name(devmat_file* file, int index);
  [DllImport("devmat")] public static extern int devmat_file_tensor_dtype(devmat_file* file, int index);
  [DllImport("devmat")] public static extern byte* devmat_file_tensor_stored_dtype(devmat_file* file, int index);
  [DllImport("devmat")] public static extern int devmat_file_tensor_ndim(devmat_file* file, int index);
  [DllImport("devmat")] public static extern long* devmat_file_tensor_shape(devmat_file* file, int index);
  [DllImport("devmat")] public static extern long devmat_file_tensor_bytes(devmat_file* file, int index);
  [DllImport("devmat")] public static extern int devmat_file_tensor_weight_format(devmat_file* file, int index);
  [DllImport("devmat")] public static extern byte* devmat_file_tensor_problem(devmat_file* file, int index);
  [DllImport("devmat")] public static extern int devmat_file_metadata_count(devmat_file* file);
  [DllImport("devmat")] public static extern byte* devmat_file_metadata_key(devmat_file* file, int index);
  [DllImport("devmat")] public static extern byte* devmat_file_metadata_value(devmat_file* file, int index);
  [DllImport("devmat")] public static extern long devmat_file_metadata_length(devmat_file* file, int index);
  [DllImport("devmat")] public static extern int devmat_file_metadata_dtype(devmat_file* file, int index);
  [DllImport("devmat")] public static extern void* devmat_file_metadata_numbers(devmat_file* file, int index);
  [DllImport("devmat")] public static extern byte* devmat_file_metadata_string(devmat_file* file, int index, long item);
  [DllImport("devmat")] public static extern long devmat_file_metadata_string_bytes(devmat_file* file, int index, long item);
  [DllImport("devmat")] public static extern int devmat_file_metadata_array(devmat_file* file, int index, long item);
  [DllImport("devmat")] public static extern int devmat_file_find(devmat_file* file, byte* name, int* @out);
  [DllImport("devmat")] public static extern int devmat_file_load(devmat_file* file, byte* name, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_file_load_packed(devmat_file* file, byte* name, uint device, devmat_stream* stream, devmat_packed** @out);
  [DllImport("devmat")] public static extern int devmat_file_load_all(devmat_file* file, int count, uint device, devmat_stream* stream, devmat_tensor** tensors);
  [DllImport("devmat")] public static extern int devmat_save(byte* path, devmat_tensor* t, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_save_named(byte* path, byte** names, devmat_tensor** tensors, int count, devmat_save_options* options, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_concatenate(devmat_tensor** tensors, int count, int axis, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_concatenate_into(devmat_tensor** tensors, int count, int axis, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_gather_rows(devmat_tensor* t, devmat_tensor* indices, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_gather_rows_into(devmat_tensor* t, devmat_tensor* indices, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_write_rows(devmat_tensor* t, devmat_tensor* indices, devmat_tensor* values, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_add_rows(devmat_tensor* t, devmat_tensor* indices, devmat_tensor* values, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_select_by_mask(devmat_tensor* t, devmat_tensor* mask, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_flatnonzero(devmat_tensor* x, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_graph_begin(devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_graph_end(devmat_stream* stream, devmat_graph** @out);
  [DllImport("devmat")] public static extern int devmat_graph_replay(devmat_graph* graph, devmat_stream* stream);
  [DllImport("devmat")] public static extern void devmat_graph_release(devmat_graph* graph);
  [DllImport("devmat")] public static extern int devmat_group_create(uint* devices, int count, devmat_group_options* options, devmat_group** @out);
  [DllImport("devmat")] public static extern void devmat_group_release(devmat_group* group);
  [DllImport("devmat")] public static extern int devmat_group_rank(devmat_group* group);
  [DllImport("devmat")] public static extern int devmat_group_size(devmat_group* group);
  [DllImport("devmat")] public static extern int devmat_group_device_count(devmat_group* group);
  [DllImport("devmat")] public static extern uint devmat_group_device(devmat_group* group, int index);
  [DllImport("devmat")] public static extern byte* devmat_group_transport(devmat_group* group);
  [DllImport("devmat")] public static extern int devmat_group_all_reduce(devmat_group* group, devmat_tensor** tensors, int count, devmat_stream** streams);
  [DllImport("devmat")] public static extern int devmat_group_broadcast(devmat_group* group, devmat_tensor** tensors, int count, int root, devmat_stream** streams);
  [DllImport("devmat")] public static extern void devmat_group_abort(devmat_group* group);
  [DllImport("devmat")] public static extern int devmat_matmul(devmat_tensor* a, devmat_tensor* b, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_gemm(double alpha, devmat_tensor* a, devmat_tensor* b, double beta, devmat_tensor* c, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_device_set_memory_limit(uint device, ulong bytes);
  [DllImport("devmat")] public static extern int devmat_device_empty_cache(uint device);
  [DllImport("devmat")] public static extern int devmat_model_create(devmat_layer_options* options, devmat_stream* stream, devmat_model** @out);
  [DllImport("devmat")] public static extern void devmat_model_release(devmat_model* model);
  [DllImport("devmat")] public static extern int devmat_model_append(devmat_model* model, byte* name, devmat_model* layer);
  [DllImport("devmat")] public static extern int devmat_model_layer_count(devmat_model* model, int* @out);
  [DllImport("devmat")] public static extern int devmat_model_layer(devmat_model* model, int index, devmat_model** @out);
  [DllImport("devmat")] public static extern int devmat_model_to_string(devmat_model* model, byte** @out);
  [DllImport("devmat")] public static extern int devmat_model_device(devmat_model* model, uint* @out);
  [DllImport("devmat")] public static extern int devmat_model_to(devmat_model* model, uint device, int dtype, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_model_initialize(devmat_model* model, int initializer, ulong seed, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_model_predict(devmat_model* model, devmat_tensor* x, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_model_parameter_count(devmat_model* model, int* @out);
  [DllImport("devmat")] public static extern int devmat_model_parameter_name(devmat_model* model, int index, byte** @out);
  [DllImport("devmat")] public static extern int devmat_model_parameter(devmat_model* model, byte* name, int part, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_model_load_state(devmat_model* model, byte** names, devmat_tensor** tensors, int count, uint flags, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_plan_create(long m, long n, long k, long* strides, int dtype, uint device, devmat_plan** @out);
  [DllImport("devmat")] public static extern int devmat_plan_run(devmat_plan* plan, double alpha, void* a, void* b, double beta, void* c);
  [DllImport("devmat")] public static extern void devmat_plan_release(devmat_plan* plan);
  [DllImport("devmat")] public static extern int devmat_host_gemm(long m, long n, long k, long* strides, int dtype, double alpha, void* a, void* b, double beta, void* c);
  [DllImport("devmat")] public static extern int devmat_host_gemm_triangle(int triangle, long n, long k, long* strides, int dtype, double alpha, void* a, void* b, double beta, void* c);
  [DllImport("devmat")] public static extern int devmat_host_gemm_complex(long m, long n, long k, long* strides, int dtype, uint flags, double* factors, void* a, void* b, void* c);
  [DllImport("devmat")] public static extern int devmat_tensor_to_string(devmat_tensor* t, devmat_stream* stream, byte** @out);
  [DllImport("devmat")] public static extern int devmat_reduce(int op, devmat_tensor* x, int* axes, int count, uint flags, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_reduce_into(int op, devmat_tensor* x, int* axes, int count, uint flags, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_cumulative_sum(devmat_tensor* x, int axis, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_cumulative_sum_into(devmat_tensor* x, int axis, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_softmax(devmat_tensor* x, int axis, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_softmax_into(devmat_tensor* x, int axis, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_log_softmax(devmat_tensor* x, int axis, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_log_softmax_into(devmat_tensor* x, int axis, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_top_k(devmat_tensor* x, long k, int axis, uint flags, devmat_stream* stream, devmat_tensor** values, devmat_tensor** indices);
  [DllImport("devmat")] public static extern int devmat_top_k_into(devmat_tensor* x, long k, int axis, uint flags, devmat_tensor* values, devmat_tensor* indices, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_sort(devmat_tensor* x, int axis, uint flags, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_sort_into(devmat_tensor* x, int axis, uint flags, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_argsort(devmat_tensor* x, int axis, uint flags, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_argsort_into(devmat_tensor* x, int axis, uint flags, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_tensor_arange(double start, double stop, double step, int dtype, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_arange_into(double start, double step, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_tensor_identity(long size, int dtype, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_identity_into(devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_tensor_uniform(double low, double high, ulong seed, ulong offset, long* shape, int ndim, int dtype, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_uniform_into(double low, double high, ulong seed, ulong offset, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_tensor_normal(double mean, double deviation, ulong seed, ulong offset, long* shape, int ndim, int dtype, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_normal_into(double mean, double deviation, ulong seed, ulong offset, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_stream_create(uint device, uint flags, devmat_stream** @out);
  [DllImport("devmat")] public static extern int devmat_stream_wrap(uint device, void* native, devmat_stream** @out);
  [DllImport("devmat")] public static extern void devmat_stream_release(devmat_stream* stream);
  [DllImport("devmat")] public static extern uint devmat_stream_device(devmat_stream* stream);
  [DllImport("devmat")] public static extern void* devmat_stream_native(devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_stream_synchronize(devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_stream_query(devmat_stream* stream, int* @out);
  [DllImport("devmat")] public static extern int devmat_stream_wait_event(devmat_stream* stream, devmat_event* @event);
  [DllImport("devmat")] public static extern int devmat_device_synchronize(uint device);
  [DllImport("devmat")] public static extern int devmat_event_record(devmat_stream* stream, devmat_event** @out);
  [DllImport("devmat")] public static extern void devmat_event_release(devmat_event* @event);
  [DllImport("devmat")] public static extern int devmat_event_synchronize(devmat_event* @event);
  [DllImport("devmat")] public static extern int devmat_event_query(devmat_event* @event, int* @out);
  [DllImport("devmat")] public static extern int devmat_event_elapsed(devmat_event* start, devmat_event* end, double* @out);
  [DllImport("devmat")] public static extern int devmat_model_forward(devmat_model* model, devmat_tensor* x, ulong seed, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_loss(int loss, devmat_tensor* output, devmat_tensor* target, devmat_stream* stream, devmat_tensor** @out, devmat_tensor** gradient);
  [DllImport("devmat")] public static extern int devmat_model_backward(devmat_model* model, devmat_tensor* gradient, uint flags, devmat_stream* stream, devmat_tensor** input_gradient);
  [DllImport("devmat")] public static extern int devmat_model_clip_gradients(devmat_model* model, double max_norm, devmat_stream* stream, devmat_tensor** norm);
  [DllImport("devmat")] public static extern int devmat_optimizer_init(int kind, double learning_rate, ulong struct_size, devmat_optimizer* @out);
  [DllImport("devmat")] public static extern int devmat_model_step(devmat_model* model, devmat_optimizer* optimizer, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_model_reset_optimizer(devmat_model* model);
  [DllImport("devmat")] public static extern int devmat_trainer_create(devmat_trainer_options* options, devmat_trainer** @out);
  [DllImport("devmat")] public static extern void devmat_trainer_release(devmat_trainer* trainer);
  [DllImport("devmat")] public static extern int devmat_trainer_devices(devmat_trainer* trainer, uint* devices, int capacity, int* count);
  [DllImport("devmat")] public static extern int devmat_trainer_fit(devmat_trainer* trainer, devmat_model* model, devmat_fit_options* options);
  [DllImport("devmat")] public static extern int devmat_trainer_history(devmat_trainer* trainer, byte* key, double* values, int capacity, int* count);
  [DllImport("devmat")] public static extern int devmat_trainer_save(devmat_trainer* trainer, devmat_model* model, byte* path);
  [DllImport("devmat")] public static extern int devmat_trainer_load(devmat_trainer* trainer, devmat_model* model, byte* path, uint flags);
  [DllImport("devmat")] public static extern int devmat_tensor_to(devmat_tensor* t, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_clone(devmat_tensor* t, uint device, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_contiguous(devmat_tensor* t, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_copy_into(devmat_tensor* t, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_tensor_from_host_into(void* data, ulong bytes, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_tensor_to_host(devmat_tensor* t, void* data, ulong bytes, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_tensor_item(devmat_tensor* t, devmat_stream* stream, double* @out);
  [DllImport("devmat")] public static extern int devmat_tensor_item_int(devmat_tensor* t, devmat_stream* stream, long* @out);
  [DllImport("devmat")] public static extern int devmat_attention(devmat_tensor* q, devmat_tensor* k, devmat_tensor* v, devmat_tensor* mask, devmat_tensor* length, double scale, uint flags, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_attention_into(devmat_tensor* q, devmat_tensor* k, devmat_tensor* v, devmat_tensor* mask, devmat_tensor* length, double scale, uint flags, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_rms_norm(devmat_tensor* x, devmat_tensor* weight, double epsilon, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_rms_norm_into(devmat_tensor* x, devmat_tensor* weight, double epsilon, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_layer_norm(devmat_tensor* x, devmat_tensor* weight, devmat_tensor* bias, double epsilon, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_layer_norm_into(devmat_tensor* x, devmat_tensor* weight, devmat_tensor* bias, double epsilon, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_rope(devmat_tensor* x, devmat_tensor* positions, devmat_tensor* factors, double @base, uint flags, devmat_stream* stream, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_rope_into(devmat_tensor* x, devmat_tensor* positions, devmat_tensor* factors, double @base, uint flags, devmat_tensor* result, devmat_stream* stream);
  [DllImport("devmat")] public static extern int devmat_tensor_transpose(devmat_tensor* t, int dim0, int dim1, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_permute(devmat_tensor* t, int* axes, int count, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_reshape(devmat_tensor* t, long* shape, int ndim, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_slice(devmat_tensor* t, int axis, long start, long stop, long step, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_select(devmat_tensor* t, int axis, long index, devmat_tensor** @out);
  [DllImport("devmat")] public static extern int devmat_tensor_broadcast(devmat_tensor* t, long* shape, int ndim, devmat_tensor** @out);
}

}
