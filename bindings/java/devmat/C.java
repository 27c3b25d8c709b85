// ./dev generate writes this file from the headers. The C reference describes each item.
package devmat;

import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import java.nio.Buffer;
import java.util.Map;

/** The C interface, one to one. A result is an array of one element. Keep a callback reachable while C may call it. */
public interface C extends Library {
  C LIB = Native.load("devmat", C.class, Map.of(OPTION_STRING_ENCODING, "UTF-8"));

  int DEVMAT_OK = 0;
  int DEVMAT_ERROR_INVALID_ARGUMENT = 1;
  int DEVMAT_ERROR_SHAPE = 2;
  int DEVMAT_ERROR_DTYPE = 3;
  int DEVMAT_ERROR_INDEX = 4;
  int DEVMAT_ERROR_DEVICE_MISMATCH = 5;
  int DEVMAT_ERROR_NO_DEVICE = 6;
  int DEVMAT_ERROR_OUT_OF_MEMORY = 7;
  int DEVMAT_ERROR_DEVICE = 8;
  int DEVMAT_ERROR_DEVICE_LOST = 9;
  int DEVMAT_ERROR_UNSUPPORTED = 10;
  int DEVMAT_ERROR_STATE = 11;
  int DEVMAT_ERROR_NOT_FOUND = 12;
  int DEVMAT_ERROR_IO = 13;
  int DEVMAT_ERROR_FORMAT = 14;
  int DEVMAT_ERROR_INTERNAL = 15;
  int DEVMAT_ERROR_COMMUNICATION = 16;
  int DEVMAT_ABI_VERSION = 2;
  int DEVMAT_DEVICE_INVALID = 0;
  int DEVMAT_FLOAT32 = 1;
  int DEVMAT_FLOAT64 = 2;
  int DEVMAT_FLOAT16 = 3;
  int DEVMAT_BFLOAT16 = 4;
  int DEVMAT_INT8 = 5;
  int DEVMAT_INT16 = 6;
  int DEVMAT_INT32 = 7;
  int DEVMAT_INT64 = 8;
  int DEVMAT_UINT8 = 9;
  int DEVMAT_UINT16 = 10;
  int DEVMAT_UINT32 = 11;
  int DEVMAT_UINT64 = 12;
  int DEVMAT_BOOL = 13;
  int DEVMAT_MAX_DIMS = 8;
  int DEVMAT_READ_ONLY = 1;
  int DEVMAT_TENSOR_CONTIGUOUS = 2;
  int DEVMAT_TENSOR_PINNED = 4;
  int DEVMAT_ACCESS_READ = 1;
  int DEVMAT_ACCESS_WRITE = 2;
  int DEVMAT_DLPACK_NO_SYNC = 1;
  int DEVMAT_UNARY_NEGATE = 1;
  int DEVMAT_UNARY_ABS = 2;
  int DEVMAT_UNARY_RELU = 3;
  int DEVMAT_UNARY_SQRT = 4;
  int DEVMAT_UNARY_EXP = 5;
  int DEVMAT_UNARY_LOG = 6;
  int DEVMAT_UNARY_TANH = 7;
  int DEVMAT_UNARY_SIGMOID = 8;
  int DEVMAT_UNARY_GELU = 9;
  int DEVMAT_UNARY_GELU_TANH = 10;
  int DEVMAT_UNARY_SILU = 11;
  int DEVMAT_UNARY_SIN = 12;
  int DEVMAT_UNARY_COS = 13;
  int DEVMAT_UNARY_FLOOR = 14;
  int DEVMAT_UNARY_CEIL = 15;
  int DEVMAT_UNARY_ROUND = 16;
  int DEVMAT_UNARY_SIGN = 17;
  int DEVMAT_UNARY_ISNAN = 18;
  int DEVMAT_UNARY_ISFINITE = 19;
  int DEVMAT_BINARY_ADD = 1;
  int DEVMAT_BINARY_SUBTRACT = 2;
  int DEVMAT_BINARY_MULTIPLY = 3;
  int DEVMAT_BINARY_DIVIDE = 4;
  int DEVMAT_BINARY_POWER = 5;
  int DEVMAT_BINARY_MINIMUM = 6;
  int DEVMAT_BINARY_MAXIMUM = 7;
  int DEVMAT_BINARY_EQUAL = 8;
  int DEVMAT_BINARY_NOT_EQUAL = 9;
  int DEVMAT_BINARY_LESS = 10;
  int DEVMAT_BINARY_LESS_EQUAL = 11;
  int DEVMAT_BINARY_GREATER = 12;
  int DEVMAT_BINARY_GREATER_EQUAL = 13;
  int DEVMAT_BINARY_FLOOR_DIVIDE = 14;
  int DEVMAT_BINARY_REMAINDER = 15;
  int DEVMAT_ACTIVATION_NONE = 0;
  int DEVMAT_ACTIVATION_RELU = 1;
  int DEVMAT_ACTIVATION_GELU = 2;
  int DEVMAT_ACTIVATION_GELU_TANH = 3;
  int DEVMAT_ACTIVATION_SILU = 4;
  int DEVMAT_WEIGHT_FORMAT_FLOAT32 = 1;
  int DEVMAT_WEIGHT_FORMAT_FLOAT64 = 2;
  int DEVMAT_WEIGHT_FORMAT_FLOAT16 = 3;
  int DEVMAT_WEIGHT_FORMAT_BFLOAT16 = 4;
  int DEVMAT_WEIGHT_FORMAT_Q4_0 = 102;
  int DEVMAT_WEIGHT_FORMAT_Q5_0 = 106;
  int DEVMAT_WEIGHT_FORMAT_Q5_1 = 107;
  int DEVMAT_WEIGHT_FORMAT_Q8_0 = 108;
  int DEVMAT_WEIGHT_FORMAT_Q4_K = 112;
  int DEVMAT_WEIGHT_FORMAT_Q5_K = 113;
  int DEVMAT_WEIGHT_FORMAT_Q6_K = 114;
  int DEVMAT_FORMAT_NPY = 1;
  int DEVMAT_FORMAT_NPZ = 2;
  int DEVMAT_FORMAT_SAFETENSORS = 3;
  int DEVMAT_FORMAT_GGUF = 4;
  int DEVMAT_GROUP_NO_NCCL = 1;
  int DEVMAT_LAYER_SEQUENTIAL = 1;
  int DEVMAT_LAYER_LINEAR = 2;
  int DEVMAT_LAYER_LAZY_LINEAR = 3;
  int DEVMAT_LAYER_RELU = 4;
  int DEVMAT_LAYER_GELU = 5;
  int DEVMAT_LAYER_GELU_TANH = 6;
  int DEVMAT_LAYER_TANH = 7;
  int DEVMAT_LAYER_SIGMOID = 8;
  int DEVMAT_LAYER_LAYER_NORM = 9;
  int DEVMAT_LAYER_DROPOUT = 10;
  int DEVMAT_LAYER_FLATTEN = 11;
  int DEVMAT_INITIALIZER_DEFAULT = 0;
  int DEVMAT_INITIALIZER_XAVIER = 1;
  int DEVMAT_INITIALIZER_KAIMING = 2;
  int DEVMAT_PARAMETER_VALUE = 0;
  int DEVMAT_PARAMETER_GRADIENT = 1;
  int DEVMAT_PARAMETER_FIRST_MOMENT = 2;
  int DEVMAT_PARAMETER_SECOND_MOMENT = 3;
  int DEVMAT_LOAD_CAST = 1;
  int DEVMAT_TRIANGLE_LOWER = 1;
  int DEVMAT_TRIANGLE_UPPER = 2;
  int DEVMAT_CONJUGATE_A = 1;
  int DEVMAT_CONJUGATE_B = 2;
  int DEVMAT_REDUCE_SUM = 1;
  int DEVMAT_REDUCE_MEAN = 2;
  int DEVMAT_REDUCE_MIN = 3;
  int DEVMAT_REDUCE_MAX = 4;
  int DEVMAT_REDUCE_ARGMIN = 5;
  int DEVMAT_REDUCE_ARGMAX = 6;
  int DEVMAT_REDUCE_NORM = 7;
  int DEVMAT_REDUCE_PROD = 8;
  int DEVMAT_REDUCE_VARIANCE = 9;
  int DEVMAT_REDUCE_STD_DEV = 10;
  int DEVMAT_REDUCE_SAMPLE_VARIANCE = 11;
  int DEVMAT_REDUCE_SAMPLE_STD_DEV = 12;
  int DEVMAT_REDUCE_KEEP_DIMS = 1;
  int DEVMAT_TOP_K_SMALLEST = 1;
  int DEVMAT_SORT_DESCENDING = 1;
  int DEVMAT_ARGSORT_DESCENDING = 1;
  int DEVMAT_STREAM_TF32 = 1;
  int DEVMAT_LOSS_CROSS_ENTROPY = 1;
  int DEVMAT_LOSS_MSE = 2;
  int DEVMAT_BACKWARD_ACCUMULATE = 1;
  int DEVMAT_OPTIMIZER_SGD = 1;
  int DEVMAT_OPTIMIZER_ADAM = 2;
  int DEVMAT_OPTIMIZER_ADAMW = 3;
  int DEVMAT_PROGRESS_STEP = 1;
  int DEVMAT_PROGRESS_VALIDATION = 2;
  int DEVMAT_PROGRESS_EPOCH = 3;
  int DEVMAT_ATTENTION_CAUSAL = 1;
  int DEVMAT_ROPE_INTERLEAVED = 1;

  interface devmat_tensor_wrap_release_callback extends Callback { void invoke(Pointer p0); }
  interface devmat_communicator_start_sum_callback extends Callback { int invoke(Pointer context, Pointer data, int count, int dtype); }
  interface devmat_communicator_start_broadcast_callback extends Callback { int invoke(Pointer context, Pointer data, int bytes, int root); }
  interface devmat_communicator_poll_callback extends Callback { int invoke(Pointer context, Pointer done); }
  interface devmat_communicator_describe_callback extends Callback { Pointer invoke(Pointer context, int code); }
  interface devmat_communicator_release_callback extends Callback { void invoke(Pointer context); }
  interface devmat_data_batch_callback extends Callback { int invoke(Pointer context, int epoch, long index, Pointer x, Pointer y); }
  interface devmat_data_describe_callback extends Callback { Pointer invoke(Pointer context, int status); }
  interface devmat_fit_options_progress_callback extends Callback { int invoke(Pointer context, devmat_progress progress); }

  @Structure.FieldOrder({"struct_size", "format", "compress", "metadata_keys", "metadata_values", "metadata_count", "reserved"})
  class devmat_save_options extends Structure implements Structure.ByReference {
    public long struct_size;
    public int format;
    public int compress;
    public Pointer metadata_keys;
    public Pointer metadata_values;
    public int metadata_count;
    public int reserved;
    public devmat_save_options() { struct_size = size(); }
  }

  @Structure.FieldOrder({"struct_size", "rank", "size", "context", "start_sum", "start_broadcast", "poll", "describe", "release"})
  class devmat_communicator extends Structure implements Structure.ByReference {
    public long struct_size;
    public int rank;
    public int size;
    public Pointer context;
    public devmat_communicator_start_sum_callback start_sum;
    public devmat_communicator_start_broadcast_callback start_broadcast;
    public devmat_communicator_poll_callback poll;
    public devmat_communicator_describe_callback describe;
    public devmat_communicator_release_callback release;
    public devmat_communicator() { struct_size = size(); }
  }

  @Structure.FieldOrder({"struct_size", "communicator", "timeout", "flags", "reserved"})
  class devmat_group_options extends Structure implements Structure.ByReference {
    public long struct_size;
    public devmat_communicator communicator;
    public double timeout;
    public int flags;
    public int reserved;
    public devmat_group_options() { struct_size = size(); }
  }

  @Structure.FieldOrder({"struct_size", "kind", "device", "dtype", "no_bias", "inputs", "outputs", "probability", "epsilon", "seed", "initializer", "reserved"})
  class devmat_layer_options extends Structure implements Structure.ByReference {
    public long struct_size;
    public int kind;
    public int device;
    public int dtype;
    public int no_bias;
    public long inputs;
    public long outputs;
    public double probability;
    public double epsilon;
    public long seed;
    public int initializer;
    public int reserved;
    public devmat_layer_options() { struct_size = size(); }
  }

  @Structure.FieldOrder({"struct_size", "kind", "reserved", "learning_rate", "weight_decay", "momentum", "beta1", "beta2", "epsilon"})
  class devmat_optimizer extends Structure implements Structure.ByReference {
    public long struct_size;
    public int kind;
    public int reserved;
    public double learning_rate;
    public double weight_decay;
    public double momentum;
    public double beta1;
    public double beta2;
    public double epsilon;
    public devmat_optimizer() { struct_size = size(); }
  }

  @Structure.FieldOrder({"struct_size", "max_epochs", "num_gpus", "gradient_clip_val", "seed", "group"})
  class devmat_trainer_options extends Structure implements Structure.ByReference {
    public long struct_size;
    public int max_epochs;
    public int num_gpus;
    public double gradient_clip_val;
    public long seed;
    public Pointer group;
    public devmat_trainer_options() { struct_size = size(); }
  }

  @Structure.FieldOrder({"struct_size", "x", "y", "batch", "context", "describe"})
  class devmat_data extends Structure implements Structure.ByReference {
    public long struct_size;
    public Pointer x;
    public Pointer y;
    public devmat_data_batch_callback batch;
    public Pointer context;
    public devmat_data_describe_callback describe;
    public devmat_data() { struct_size = size(); }
  }

  @Structure.FieldOrder({"struct_size", "event", "epoch", "done", "batches"})
  class devmat_progress extends Structure implements Structure.ByReference {
    public long struct_size;
    public int event;
    public int epoch;
    public long done;
    public long batches;
    public devmat_progress() { struct_size = size(); }
  }

  @Structure.FieldOrder({"struct_size", "train", "validation", "optimizer", "batch_size", "loss", "no_shuffle", "resume", "reserved", "progress", "context"})
  class devmat_fit_options extends Structure implements Structure.ByReference {
    public long struct_size;
    public devmat_data train;
    public devmat_data validation;
    public devmat_optimizer optimizer;
    public long batch_size;
    public int loss;
    public int no_shuffle;
    public int resume;
    public int reserved;
    public devmat_fit_options_progress_callback progress;
    public Pointer context;
    public devmat_fit_options() { struct_size = size(); }
  }

  String devmat_last_error();
  String devmat_status_name(int status);
  void devmat_string_release(Pointer text);
  String devmat_version();
  int devmat_abi_version();
  int devmat_cpu();
  int devmat_gpu(int index);
  int devmat_num_gpus();
  int devmat_try_gpu(int index);
  int devmat_try_all_gpus(int[] devices, int capacity, int[] count);
  int devmat_list_devices(int[] devices, int capacity, int[] count);
  int devmat_best_device(long bytes);
  int devmat_gpu_diagnosis(Pointer[] out);
  int devmat_default_device();
  int devmat_set_default_device(int device);
  int devmat_device_parse(String text, int[] out);
  int devmat_device_to_string(int device, Pointer[] out);
  int devmat_device_index(int device);
  int devmat_device_get_int(int device, String key, long[] out);
  int devmat_device_get_text(int device, String key, Pointer[] out);
  int devmat_device_reset_statistics(int device);
  int devmat_device_set_strict(int device, int strict);
  int devmat_device_processes(int device, long[] pids, long[] bytes, int capacity, int[] count);
  int devmat_set_num_threads(int count);
  String devmat_dtype_name(int dtype);
  long devmat_dtype_size(int dtype);
  int devmat_tensor_empty(long[] shape, int ndim, int dtype, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_zeros(long[] shape, int ndim, int dtype, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_ones(long[] shape, int ndim, int dtype, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_full(double value, long[] shape, int ndim, int dtype, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_full_into(double value, Pointer result, Pointer stream);
  int devmat_tensor_empty_pinned(long[] shape, int ndim, int dtype, int peer, Pointer[] out);
  int devmat_tensor_from_host(Pointer data, long bytes, long[] shape, int ndim, int dtype, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_from_host(Buffer data, long bytes, long[] shape, int ndim, int dtype, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_wrap(Pointer data, long[] shape, long[] strides, int ndim, int dtype, int device, int flags, devmat_tensor_wrap_release_callback release, Pointer context, Pointer stream, Pointer[] out);
  void devmat_tensor_retain(Pointer t);
  void devmat_tensor_release(Pointer t);
  int devmat_tensor_device(Pointer t);
  int devmat_tensor_dtype(Pointer t);
  int devmat_tensor_flags(Pointer t);
  int devmat_tensor_ndim(Pointer t);
  long devmat_tensor_size(Pointer t);
  Pointer devmat_tensor_shape(Pointer t);
  Pointer devmat_tensor_strides(Pointer t);
  Pointer devmat_tensor_data(Pointer t);
  int devmat_tensor_access(Pointer t, int access, Pointer stream, Pointer[] out);
  int devmat_tensor_from_dlpack(Pointer managed, Pointer stream, Pointer[] out);
  int devmat_tensor_from_dlpack_legacy(Pointer managed, Pointer stream, Pointer[] out);
  int devmat_tensor_to_dlpack(Pointer t, int flags, Pointer stream, Pointer[] out);
  int devmat_tensor_to_dlpack_legacy(Pointer t, int flags, Pointer stream, Pointer[] out);
  void devmat_dlpack_release(Pointer managed);
  void devmat_dlpack_release_legacy(Pointer managed);
  int devmat_tensor_cast(Pointer t, int dtype, Pointer stream, Pointer[] out);
  int devmat_tensor_cast_into(Pointer t, Pointer result, Pointer stream);
  int devmat_unary(int op, Pointer x, Pointer stream, Pointer[] out);
  int devmat_unary_into(int op, Pointer x, Pointer result, Pointer stream);
  int devmat_binary(int op, Pointer a, Pointer b, Pointer stream, Pointer[] out);
  int devmat_binary_into(int op, Pointer a, Pointer b, Pointer result, Pointer stream);
  int devmat_binary_scalar(int op, Pointer a, double b, Pointer stream, Pointer[] out);
  int devmat_binary_scalar_into(int op, Pointer a, double b, Pointer result, Pointer stream);
  int devmat_scalar_binary(int op, double a, Pointer b, Pointer stream, Pointer[] out);
  int devmat_scalar_binary_into(int op, double a, Pointer b, Pointer result, Pointer stream);
  int devmat_clip(Pointer x, double low, double high, Pointer stream, Pointer[] out);
  int devmat_clip_into(Pointer x, double low, double high, Pointer result, Pointer stream);
  int devmat_where(Pointer condition, Pointer a, Pointer b, Pointer stream, Pointer[] out);
  int devmat_where_into(Pointer condition, Pointer a, Pointer b, Pointer result, Pointer stream);
  int devmat_linear(Pointer x, Pointer weight, Pointer bias, int activation, Pointer stream, Pointer[] out);
  int devmat_linear_into(Pointer x, Pointer weight, Pointer bias, int activation, Pointer result, Pointer stream);
  int devmat_pack(Pointer b, Pointer stream, Pointer[] out);
  int devmat_pack_weight(Pointer weight, Pointer stream, Pointer[] out);
  void devmat_packed_release(Pointer packed);
  int devmat_gemm_packed(double alpha, Pointer a, Pointer b, double beta, Pointer c, Pointer stream);
  int devmat_linear_packed(Pointer x, Pointer weight, Pointer bias, int activation, Pointer stream, Pointer[] out);
  int devmat_linear_packed_into(Pointer x, Pointer weight, Pointer bias, int activation, Pointer result, Pointer stream);
  String devmat_weight_format_name(int format);
  int devmat_weight_format_parse(String name, int[] out);
  int devmat_quantize(Pointer weight, int format, Pointer stream, Pointer[] out);
  int devmat_packed_from_host(Pointer data, long bytes, long[] shape, int ndim, int format, int device, Pointer stream, Pointer[] out);
  int devmat_packed_from_host(Buffer data, long bytes, long[] shape, int ndim, int format, int device, Pointer stream, Pointer[] out);
  int devmat_packed_to_host(Pointer weight, Pointer data, long bytes, Pointer stream);
  int devmat_packed_to_host(Pointer weight, Buffer data, long bytes, Pointer stream);
  int devmat_packed_to(Pointer weight, int device, Pointer stream, Pointer[] out);
  int devmat_packed_ndim(Pointer weight);
  Pointer devmat_packed_shape(Pointer weight);
  int devmat_packed_format(Pointer weight);
  int devmat_packed_device(Pointer weight);
  long devmat_packed_bytes(Pointer weight);
  int devmat_dequantize(Pointer weight, Pointer stream, Pointer[] out);
  int devmat_dequantize_into(Pointer weight, Pointer result, Pointer stream);
  int devmat_gather_rows_packed(Pointer weight, Pointer indices, Pointer stream, Pointer[] out);
  int devmat_gather_rows_packed_into(Pointer weight, Pointer indices, Pointer result, Pointer stream);
  int devmat_load(String path, String name, int device, Pointer stream, Pointer[] out);
  int devmat_file_open(String path, Pointer[] out);
  int devmat_file_open_memory(Pointer data, long bytes, Pointer[] out);
  void devmat_file_release(Pointer file);
  int devmat_file_format(Pointer file);
  int devmat_file_tensor_count(Pointer file);
  String devmat_file_tensor_name(Pointer file, int index);
  int devmat_file_tensor_dtype(Pointer file, int index);
  String devmat_file_tensor_stored_dtype(Pointer file, int index);
  int devmat_file_tensor_ndim(Pointer file, int index);
  Pointer devmat_file_tensor_shape(Pointer file, int index);
  long devmat_file_tensor_bytes(Pointer file, int index);
  int devmat_file_tensor_weight_format(Pointer file, int index);
  String devmat_file_tensor_problem(Pointer file, int index);
  int devmat_file_metadata_count(Pointer file);
  String devmat_file_metadata_key(Pointer file, int index);
  String devmat_file_metadata_value(Pointer file, int index);
  long devmat_file_metadata_length(Pointer file, int index);
  int devmat_file_metadata_dtype(Pointer file, int index);
  Pointer devmat_file_metadata_numbers(Pointer file, int index);
  String devmat_file_metadata_string(Pointer file, int index, long item);
  long devmat_file_metadata_string_bytes(Pointer file, int index, long item);
  int devmat_file_metadata_array(Pointer file, int index, long item);
  int devmat_file_find(Pointer file, String name, int[] out);
  int devmat_file_load(Pointer file, String name, int device, Pointer stream, Pointer[] out);
  int devmat_file_load_packed(Pointer file, String name, int device, Pointer stream, Pointer[] out);
  int devmat_file_load_all(Pointer file, int count, int device, Pointer stream, Pointer[] tensors);
  int devmat_save(String path, Pointer t, Pointer stream);
  int devmat_save_named(String path, String[] names, Pointer[] tensors, int count, devmat_save_options options, Pointer stream);
  int devmat_concatenate(Pointer[] tensors, int count, int axis, Pointer stream, Pointer[] out);
  int devmat_concatenate_into(Pointer[] tensors, int count, int axis, Pointer result, Pointer stream);
  int devmat_gather_rows(Pointer t, Pointer indices, Pointer stream, Pointer[] out);
  int devmat_gather_rows_into(Pointer t, Pointer indices, Pointer result, Pointer stream);
  int devmat_write_rows(Pointer t, Pointer indices, Pointer values, Pointer stream);
  int devmat_add_rows(Pointer t, Pointer indices, Pointer values, Pointer stream);
  int devmat_select_by_mask(Pointer t, Pointer mask, Pointer stream, Pointer[] out);
  int devmat_flatnonzero(Pointer x, Pointer stream, Pointer[] out);
  int devmat_graph_begin(Pointer stream);
  int devmat_graph_end(Pointer stream, Pointer[] out);
  int devmat_graph_replay(Pointer graph, Pointer stream);
  void devmat_graph_release(Pointer graph);
  int devmat_group_create(int[] devices, int count, devmat_group_options options, Pointer[] out);
  void devmat_group_release(Pointer group);
  int devmat_group_rank(Pointer group);
  int devmat_group_size(Pointer group);
  int devmat_group_device_count(Pointer group);
  int devmat_group_device(Pointer group, int index);
  String devmat_group_transport(Pointer group);
  int devmat_group_all_reduce(Pointer group, Pointer[] tensors, int count, Pointer[] streams);
  int devmat_group_broadcast(Pointer group, Pointer[] tensors, int count, int root, Pointer[] streams);
  void devmat_group_abort(Pointer group);
  int devmat_matmul(Pointer a, Pointer b, Pointer stream, Pointer[] out);
  int devmat_gemm(double alpha, Pointer a, Pointer b, double beta, Pointer c, Pointer stream);
  int devmat_device_set_memory_limit(int device, long bytes);
  int devmat_device_empty_cache(int device);
  int devmat_model_create(devmat_layer_options options, Pointer stream, Pointer[] out);
  void devmat_model_release(Pointer model);
  int devmat_model_append(Pointer model, String name, Pointer layer);
  int devmat_model_layer_count(Pointer model, int[] out);
  int devmat_model_layer(Pointer model, int index, Pointer[] out);
  int devmat_model_to_string(Pointer model, Pointer[] out);
  int devmat_model_device(Pointer model, int[] out);
  int devmat_model_to(Pointer model, int device, int dtype, Pointer stream);
  int devmat_model_initialize(Pointer model, int initializer, long seed, Pointer stream);
  int devmat_model_predict(Pointer model, Pointer x, Pointer stream, Pointer[] out);
  int devmat_model_parameter_count(Pointer model, int[] out);
  int devmat_model_parameter_name(Pointer model, int index, Pointer[] out);
  int devmat_model_parameter(Pointer model, String name, int part, Pointer[] out);
  int devmat_model_load_state(Pointer model, String[] names, Pointer[] tensors, int count, int flags, Pointer stream);
  int devmat_plan_create(long m, long n, long k, long[] strides, int dtype, int device, Pointer[] out);
  int devmat_plan_run(Pointer plan, double alpha, Pointer a, Pointer b, double beta, Pointer c);
  void devmat_plan_release(Pointer plan);
  int devmat_host_gemm(long m, long n, long k, long[] strides, int dtype, double alpha, Pointer a, Pointer b, double beta, Pointer c);
  int devmat_host_gemm_triangle(int triangle, long n, long k, long[] strides, int dtype, double alpha, Pointer a, Pointer b, double beta, Pointer c);
  int devmat_host_gemm_complex(long m, long n, long k, long[] strides, int dtype, int flags, double[] factors, Pointer a, Pointer b, Pointer c);
  int devmat_tensor_to_string(Pointer t, Pointer stream, Pointer[] out);
  int devmat_reduce(int op, Pointer x, int[] axes, int count, int flags, Pointer stream, Pointer[] out);
  int devmat_reduce_into(int op, Pointer x, int[] axes, int count, int flags, Pointer result, Pointer stream);
  int devmat_cumulative_sum(Pointer x, int axis, Pointer stream, Pointer[] out);
  int devmat_cumulative_sum_into(Pointer x, int axis, Pointer result, Pointer stream);
  int devmat_softmax(Pointer x, int axis, Pointer stream, Pointer[] out);
  int devmat_softmax_into(Pointer x, int axis, Pointer result, Pointer stream);
  int devmat_log_softmax(Pointer x, int axis, Pointer stream, Pointer[] out);
  int devmat_log_softmax_into(Pointer x, int axis, Pointer result, Pointer stream);
  int devmat_top_k(Pointer x, long k, int axis, int flags, Pointer stream, Pointer[] values, Pointer[] indices);
  int devmat_top_k_into(Pointer x, long k, int axis, int flags, Pointer values, Pointer indices, Pointer stream);
  int devmat_sort(Pointer x, int axis, int flags, Pointer stream, Pointer[] out);
  int devmat_sort_into(Pointer x, int axis, int flags, Pointer result, Pointer stream);
  int devmat_argsort(Pointer x, int axis, int flags, Pointer stream, Pointer[] out);
  int devmat_argsort_into(Pointer x, int axis, int flags, Pointer result, Pointer stream);
  int devmat_tensor_arange(double start, double stop, double step, int dtype, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_arange_into(double start, double step, Pointer result, Pointer stream);
  int devmat_tensor_identity(long size, int dtype, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_identity_into(Pointer result, Pointer stream);
  int devmat_tensor_uniform(double low, double high, long seed, long offset, long[] shape, int ndim, int dtype, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_uniform_into(double low, double high, long seed, long offset, Pointer result, Pointer stream);
  int devmat_tensor_normal(double mean, double deviation, long seed, long offset, long[] shape, int ndim, int dtype, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_normal_into(double mean, double deviation, long seed, long offset, Pointer result, Pointer stream);
  int devmat_stream_create(int device, int flags, Pointer[] out);
  int devmat_stream_wrap(int device, Pointer native_, Pointer[] out);
  void devmat_stream_release(Pointer stream);
  int devmat_stream_device(Pointer stream);
  Pointer devmat_stream_native(Pointer stream);
  int devmat_stream_synchronize(Pointer stream);
  int devmat_stream_query(Pointer stream, int[] out);
  int devmat_stream_wait_event(Pointer stream, Pointer event);
  int devmat_device_synchronize(int device);
  int devmat_event_record(Pointer stream, Pointer[] out);
  void devmat_event_release(Pointer event);
  int devmat_event_synchronize(Pointer event);
  int devmat_event_query(Pointer event, int[] out);
  int devmat_event_elapsed(Pointer start, Pointer end, double[] out);
  int devmat_model_forward(Pointer model, Pointer x, long seed, Pointer stream, Pointer[] out);
  int devmat_loss(int loss, Pointer output, Pointer target, Pointer stream, Pointer[] out, Pointer[] gradient);
  int devmat_model_backward(Pointer model, Pointer gradient, int flags, Pointer stream, Pointer[] input_gradient);
  int devmat_model_clip_gradients(Pointer model, double max_norm, Pointer stream, Pointer[] norm);
  int devmat_optimizer_init(int kind, double learning_rate, long struct_size, devmat_optimizer out);
  int devmat_model_step(Pointer model, devmat_optimizer optimizer, Pointer stream);
  int devmat_model_reset_optimizer(Pointer model);
  int devmat_trainer_create(devmat_trainer_options options, Pointer[] out);
  void devmat_trainer_release(Pointer trainer);
  int devmat_trainer_devices(Pointer trainer, int[] devices, int capacity, int[] count);
  int devmat_trainer_fit(Pointer trainer, Pointer model, devmat_fit_options options);
  int devmat_trainer_history(Pointer trainer, String key, double[] values, int capacity, int[] count);
  int devmat_trainer_save(Pointer trainer, Pointer model, String path);
  int devmat_trainer_load(Pointer trainer, Pointer model, String path, int flags);
  int devmat_tensor_to(Pointer t, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_clone(Pointer t, int device, Pointer stream, Pointer[] out);
  int devmat_tensor_contiguous(Pointer t, Pointer stream, Pointer[] out);
  int devmat_tensor_copy_into(Pointer t, Pointer result, Pointer stream);
  int devmat_tensor_from_host_into(Pointer data, long bytes, Pointer result, Pointer stream);
  int devmat_tensor_from_host_into(Buffer data, long bytes, Pointer result, Pointer stream);
  int devmat_tensor_to_host(Pointer t, Pointer data, long bytes, Pointer stream);
  int devmat_tensor_to_host(Pointer t, Buffer data, long bytes, Pointer stream);
  int devmat_tensor_item(Pointer t, Pointer stream, double[] out);
  int devmat_tensor_item_int(Pointer t, Pointer stream, long[] out);
  int devmat_attention(Pointer q, Pointer k, Pointer v, Pointer mask, Pointer length, double scale, int flags, Pointer stream, Pointer[] out);
  int devmat_attention_into(Pointer q, Pointer k, Pointer v, Pointer mask, Pointer length, double scale, int flags, Pointer result, Pointer stream);
  int devmat_rms_norm(Pointer x, Pointer weight, double epsilon, Pointer stream, Pointer[] out);
  int devmat_rms_norm_into(Pointer x, Pointer weight, double epsilon, Pointer result, Pointer stream);
  int devmat_layer_norm(Pointer x, Pointer weight, Pointer bias, double epsilon, Pointer stream, Pointer[] out);
  int devmat_layer_norm_into(Pointer x, Pointer weight, Pointer bias, double epsilon, Pointer result, Pointer stream);
  int devmat_rope(Pointer x, Pointer positions, Pointer factors, double base, int flags, Pointer stream, Pointer[] out);
  int devmat_rope_into(Pointer x, Pointer positions, Pointer factors, double base, int flags, Pointer result, Pointer stream);
  int devmat_tensor_transpose(Pointer t, int dim0, int dim1, Pointer[] out);
  int devmat_tensor_permute(Pointer t, int[] axes, int count, Pointer[] out);
  int devmat_tensor_reshape(Pointer t, long[] shape, int ndim, Pointer[] out);
  int devmat_tensor_slice(Pointer t, int axis, long start, long stop, long step, Pointer[] out);
  int devmat_tensor_select(Pointer t, int axis, long index, Pointer[] out);
  int devmat_tensor_broadcast(Pointer t, long[] shape, int ndim, Pointer[] out);
}
