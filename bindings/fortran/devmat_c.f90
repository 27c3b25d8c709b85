! ./dev generate writes this file from the headers. The C reference describes each item.
!
! The C interface, one to one. Leave out an optional argument to pass NULL, and end a string with c_null_char.
! A constant whose name Fortran cannot tell from a function's or a type's ends in _CONSTANT.
module devmat_c
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int32_t), parameter :: DEVMAT_OK = 0
  integer(c_int32_t), parameter :: DEVMAT_ERROR_INVALID_ARGUMENT = 1
  integer(c_int32_t), parameter :: DEVMAT_ERROR_SHAPE = 2
  integer(c_int32_t), parameter :: DEVMAT_ERROR_DTYPE = 3
  integer(c_int32_t), parameter :: DEVMAT_ERROR_INDEX = 4
  integer(c_int32_t), parameter :: DEVMAT_ERROR_DEVICE_MISMATCH = 5
  integer(c_int32_t), parameter :: DEVMAT_ERROR_NO_DEVICE = 6
  integer(c_int32_t), parameter :: DEVMAT_ERROR_OUT_OF_MEMORY = 7
  integer(c_int32_t), parameter :: DEVMAT_ERROR_DEVICE = 8
  integer(c_int32_t), parameter :: DEVMAT_ERROR_DEVICE_LOST = 9
  integer(c_int32_t), parameter :: DEVMAT_ERROR_UNSUPPORTED = 10
  integer(c_int32_t), parameter :: DEVMAT_ERROR_STATE = 11
  integer(c_int32_t), parameter :: DEVMAT_ERROR_NOT_FOUND = 12
  integer(c_int32_t), parameter :: DEVMAT_ERROR_IO = 13
  integer(c_int32_t), parameter :: DEVMAT_ERROR_FORMAT = 14
  integer(c_int32_t), parameter :: DEVMAT_ERROR_INTERNAL = 15
  integer(c_int32_t), parameter :: DEVMAT_ERROR_COMMUNICATION = 16
  integer(c_int32_t), parameter :: DEVMAT_ABI_VERSION_CONSTANT = 2
  integer(c_int32_t), parameter :: DEVMAT_DEVICE_INVALID = 0
  integer(c_int32_t), parameter :: DEVMAT_FLOAT32 = 1
  integer(c_int32_t), parameter :: DEVMAT_FLOAT64 = 2
  integer(c_int32_t), parameter :: DEVMAT_FLOAT16 = 3
  integer(c_int32_t), parameter :: DEVMAT_BFLOAT16 = 4
  integer(c_int32_t), parameter :: DEVMAT_INT8 = 5
  integer(c_int32_t), parameter :: DEVMAT_INT16 = 6
  integer(c_int32_t), parameter :: DEVMAT_INT32 = 7
  integer(c_int32_t), parameter :: DEVMAT_INT64 = 8
  integer(c_int32_t), parameter :: DEVMAT_UINT8 = 9
  integer(c_int32_t), parameter :: DEVMAT_UINT16 = 10
  integer(c_int32_t), parameter :: DEVMAT_UINT32 = 11
  integer(c_int32_t), parameter :: DEVMAT_UINT64 = 12
  integer(c_int32_t), parameter :: DEVMAT_BOOL = 13
  integer(c_int32_t), parameter :: DEVMAT_MAX_DIMS = 8
  integer(c_int32_t), parameter :: DEVMAT_READ_ONLY = 1
  integer(c_int32_t), parameter :: DEVMAT_TENSOR_CONTIGUOUS_CONSTANT = 2
  integer(c_int32_t), parameter :: DEVMAT_TENSOR_PINNED = 4
  integer(c_int32_t), parameter :: DEVMAT_ACCESS_READ = 1
  integer(c_int32_t), parameter :: DEVMAT_ACCESS_WRITE = 2
  integer(c_int32_t), parameter :: DEVMAT_DLPACK_NO_SYNC = 1
  integer(c_int32_t), parameter :: DEVMAT_UNARY_NEGATE = 1
  integer(c_int32_t), parameter :: DEVMAT_UNARY_ABS = 2
  integer(c_int32_t), parameter :: DEVMAT_UNARY_RELU = 3
  integer(c_int32_t), parameter :: DEVMAT_UNARY_SQRT = 4
  integer(c_int32_t), parameter :: DEVMAT_UNARY_EXP = 5
  integer(c_int32_t), parameter :: DEVMAT_UNARY_LOG = 6
  integer(c_int32_t), parameter :: DEVMAT_UNARY_TANH = 7
  integer(c_int32_t), parameter :: DEVMAT_UNARY_SIGMOID = 8
  integer(c_int32_t), parameter :: DEVMAT_UNARY_GELU = 9
  integer(c_int32_t), parameter :: DEVMAT_UNARY_GELU_TANH = 10
  integer(c_int32_t), parameter :: DEVMAT_UNARY_SILU = 11
  integer(c_int32_t), parameter :: DEVMAT_UNARY_SIN = 12
  integer(c_int32_t), parameter :: DEVMAT_UNARY_COS = 13
  integer(c_int32_t), parameter :: DEVMAT_UNARY_FLOOR = 14
  integer(c_int32_t), parameter :: DEVMAT_UNARY_CEIL = 15
  integer(c_int32_t), parameter :: DEVMAT_UNARY_ROUND = 16
  integer(c_int32_t), parameter :: DEVMAT_UNARY_SIGN = 17
  integer(c_int32_t), parameter :: DEVMAT_UNARY_ISNAN = 18
  integer(c_int32_t), parameter :: DEVMAT_UNARY_ISFINITE = 19
  integer(c_int32_t), parameter :: DEVMAT_BINARY_ADD = 1
  integer(c_int32_t), parameter :: DEVMAT_BINARY_SUBTRACT = 2
  integer(c_int32_t), parameter :: DEVMAT_BINARY_MULTIPLY = 3
  integer(c_int32_t), parameter :: DEVMAT_BINARY_DIVIDE = 4
  integer(c_int32_t), parameter :: DEVMAT_BINARY_POWER = 5
  integer(c_int32_t), parameter :: DEVMAT_BINARY_MINIMUM = 6
  integer(c_int32_t), parameter :: DEVMAT_BINARY_MAXIMUM = 7
  integer(c_int32_t), parameter :: DEVMAT_BINARY_EQUAL = 8
  integer(c_int32_t), parameter :: DEVMAT_BINARY_NOT_EQUAL = 9
  integer(c_int32_t), parameter :: DEVMAT_BINARY_LESS = 10
  integer(c_int32_t), parameter :: DEVMAT_BINARY_LESS_EQUAL = 11
  integer(c_int32_t), parameter :: DEVMAT_BINARY_GREATER = 12
  integer(c_int32_t), parameter :: DEVMAT_BINARY_GREATER_EQUAL = 13
  integer(c_int32_t), parameter :: DEVMAT_BINARY_FLOOR_DIVIDE = 14
  integer(c_int32_t), parameter :: DEVMAT_BINARY_REMAINDER = 15
  integer(c_int32_t), parameter :: DEVMAT_ACTIVATION_NONE = 0
  integer(c_int32_t), parameter :: DEVMAT_ACTIVATION_RELU = 1
  integer(c_int32_t), parameter :: DEVMAT_ACTIVATION_GELU = 2
  integer(c_int32_t), parameter :: DEVMAT_ACTIVATION_GELU_TANH = 3
  integer(c_int32_t), parameter :: DEVMAT_ACTIVATION_SILU = 4
  integer(c_int32_t), parameter :: DEVMAT_WEIGHT_FORMAT_FLOAT32 = 1
  integer(c_int32_t), parameter :: DEVMAT_WEIGHT_FORMAT_FLOAT64 = 2
  integer(c_int32_t), parameter :: DEVMAT_WEIGHT_FORMAT_FLOAT16 = 3
  integer(c_int32_t), parameter :: DEVMAT_WEIGHT_FORMAT_BFLOAT16 = 4
  integer(c_int32_t), parameter :: DEVMAT_WEIGHT_FORMAT_Q4_0 = 102
  integer(c_int32_t), parameter :: DEVMAT_WEIGHT_FORMAT_Q5_0 = 106
  integer(c_int32_t), parameter :: DEVMAT_WEIGHT_FORMAT_Q5_1 = 107
  integer(c_int32_t), parameter :: DEVMAT_WEIGHT_FORMAT_Q8_0 = 108
  integer(c_int32_t), parameter :: DEVMAT_WEIGHT_FORMAT_Q4_K = 112
  integer(c_int32_t), parameter :: DEVMAT_WEIGHT_FORMAT_Q5_K = 113
  integer(c_int32_t), parameter :: DEVMAT_WEIGHT_FORMAT_Q6_K = 114
  integer(c_int32_t), parameter :: DEVMAT_FORMAT_NPY = 1
  integer(c_int32_t), parameter :: DEVMAT_FORMAT_NPZ = 2
  integer(c_int32_t), parameter :: DEVMAT_FORMAT_SAFETENSORS = 3
  integer(c_int32_t), parameter :: DEVMAT_FORMAT_GGUF = 4
  integer(c_int32_t), parameter :: DEVMAT_GROUP_NO_NCCL = 1
  integer(c_int32_t), parameter :: DEVMAT_LAYER_SEQUENTIAL = 1
  integer(c_int32_t), parameter :: DEVMAT_LAYER_LINEAR = 2
  integer(c_int32_t), parameter :: DEVMAT_LAYER_LAZY_LINEAR = 3
  integer(c_int32_t), parameter :: DEVMAT_LAYER_RELU = 4
  integer(c_int32_t), parameter :: DEVMAT_LAYER_GELU = 5
  integer(c_int32_t), parameter :: DEVMAT_LAYER_GELU_TANH = 6
  integer(c_int32_t), parameter :: DEVMAT_LAYER_TANH = 7
  integer(c_int32_t), parameter :: DEVMAT_LAYER_SIGMOID = 8
  integer(c_int32_t), parameter :: DEVMAT_LAYER_LAYER_NORM = 9
  integer(c_int32_t), parameter :: DEVMAT_LAYER_DROPOUT = 10
  integer(c_int32_t), parameter :: DEVMAT_LAYER_FLATTEN = 11
  integer(c_int32_t), parameter :: DEVMAT_INITIALIZER_DEFAULT = 0
  integer(c_int32_t), parameter :: DEVMAT_INITIALIZER_XAVIER = 1
  integer(c_int32_t), parameter :: DEVMAT_INITIALIZER_KAIMING = 2
  integer(c_int32_t), parameter :: DEVMAT_PARAMETER_VALUE = 0
  integer(c_int32_t), parameter :: DEVMAT_PARAMETER_GRADIENT = 1
  integer(c_int32_t), parameter :: DEVMAT_PARAMETER_FIRST_MOMENT = 2
  integer(c_int32_t), parameter :: DEVMAT_PARAMETER_SECOND_MOMENT = 3
  integer(c_int32_t), parameter :: DEVMAT_LOAD_CAST = 1
  integer(c_int32_t), parameter :: DEVMAT_TRIANGLE_LOWER = 1
  integer(c_int32_t), parameter :: DEVMAT_TRIANGLE_UPPER = 2
  integer(c_int32_t), parameter :: DEVMAT_CONJUGATE_A = 1
  integer(c_int32_t), parameter :: DEVMAT_CONJUGATE_B = 2
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_SUM = 1
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_MEAN = 2
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_MIN = 3
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_MAX = 4
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_ARGMIN = 5
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_ARGMAX = 6
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_NORM = 7
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_PROD = 8
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_VARIANCE = 9
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_STD_DEV = 10
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_SAMPLE_VARIANCE = 11
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_SAMPLE_STD_DEV = 12
  integer(c_int32_t), parameter :: DEVMAT_REDUCE_KEEP_DIMS = 1
  integer(c_int32_t), parameter :: DEVMAT_TOP_K_SMALLEST = 1
  integer(c_int32_t), parameter :: DEVMAT_SORT_DESCENDING = 1
  integer(c_int32_t), parameter :: DEVMAT_ARGSORT_DESCENDING = 1
  integer(c_int32_t), parameter :: DEVMAT_STREAM_TF32 = 1
  integer(c_int32_t), parameter :: DEVMAT_LOSS_CROSS_ENTROPY = 1
  integer(c_int32_t), parameter :: DEVMAT_LOSS_MSE = 2
  integer(c_int32_t), parameter :: DEVMAT_BACKWARD_ACCUMULATE = 1
  integer(c_int32_t), parameter :: DEVMAT_OPTIMIZER_SGD = 1
  integer(c_int32_t), parameter :: DEVMAT_OPTIMIZER_ADAM = 2
  integer(c_int32_t), parameter :: DEVMAT_OPTIMIZER_ADAMW = 3
  integer(c_int32_t), parameter :: DEVMAT_PROGRESS_STEP = 1
  integer(c_int32_t), parameter :: DEVMAT_PROGRESS_VALIDATION = 2
  integer(c_int32_t), parameter :: DEVMAT_PROGRESS_EPOCH = 3
  integer(c_int32_t), parameter :: DEVMAT_ATTENTION_CAUSAL = 1
  integer(c_int32_t), parameter :: DEVMAT_ROPE_INTERLEAVED = 1

  type, bind(c) :: devmat_save_options
    integer(c_size_t) :: struct_size = 40
    integer(c_int32_t) :: format = 0
    integer(c_int32_t) :: compress = 0
    type(c_ptr) :: metadata_keys = c_null_ptr
    type(c_ptr) :: metadata_values = c_null_ptr
    integer(c_int32_t) :: metadata_count = 0
    integer(c_int32_t) :: reserved = 0
  end type

  type, bind(c) :: devmat_communicator
    integer(c_size_t) :: struct_size = 64
    integer(c_int32_t) :: rank = 0
    integer(c_int32_t) :: size = 0
    type(c_ptr) :: context = c_null_ptr
    type(c_funptr) :: start_sum = c_null_funptr
    type(c_funptr) :: start_broadcast = c_null_funptr
    type(c_funptr) :: poll = c_null_funptr
    type(c_funptr) :: describe = c_null_funptr
    type(c_funptr) :: release = c_null_funptr
  end type

  type, bind(c) :: devmat_group_options
    integer(c_size_t) :: struct_size = 32
    type(c_ptr) :: communicator = c_null_ptr
    real(c_double) :: timeout = 0
    integer(c_int32_t) :: flags = 0
    integer(c_int32_t) :: reserved = 0
  end type

  type, bind(c) :: devmat_layer_options
    integer(c_size_t) :: struct_size = 72
    integer(c_int32_t) :: kind = 0
    integer(c_int32_t) :: device = 0
    integer(c_int32_t) :: dtype = 0
    integer(c_int32_t) :: no_bias = 0
    integer(c_int64_t) :: inputs = 0
    integer(c_int64_t) :: outputs = 0
    real(c_double) :: probability = 0
    real(c_double) :: epsilon = 0
    integer(c_int64_t) :: seed = 0
    integer(c_int32_t) :: initializer = 0
    integer(c_int32_t) :: reserved = 0
  end type

  type, bind(c) :: devmat_optimizer
    integer(c_size_t) :: struct_size = 64
    integer(c_int32_t) :: kind = 0
    integer(c_int32_t) :: reserved = 0
    real(c_double) :: learning_rate = 0
    real(c_double) :: weight_decay = 0
    real(c_double) :: momentum = 0
    real(c_double) :: beta1 = 0
    real(c_double) :: beta2 = 0
    real(c_double) :: epsilon = 0
  end type

  type, bind(c) :: devmat_trainer_options
    integer(c_size_t) :: struct_size = 40
    integer(c_int32_t) :: max_epochs = 0
    integer(c_int32_t) :: num_gpus = 0
    real(c_double) :: gradient_clip_val = 0
    integer(c_int64_t) :: seed = 0
    type(c_ptr) :: group = c_null_ptr
  end type

  type, bind(c) :: devmat_data
    integer(c_size_t) :: struct_size = 48
    type(c_ptr) :: x = c_null_ptr
    type(c_ptr) :: y = c_null_ptr
    type(c_funptr) :: batch = c_null_funptr
    type(c_ptr) :: context = c_null_ptr
    type(c_funptr) :: describe = c_null_funptr
  end type

  type, bind(c) :: devmat_progress
    integer(c_size_t) :: struct_size = 32
    integer(c_int32_t) :: event = 0
    integer(c_int32_t) :: epoch = 0
    integer(c_int64_t) :: done = 0
    integer(c_int64_t) :: batches = 0
  end type

  type, bind(c) :: devmat_fit_options
    integer(c_size_t) :: struct_size = 72
    type(c_ptr) :: train = c_null_ptr
    type(c_ptr) :: validation = c_null_ptr
    type(c_ptr) :: optimizer = c_null_ptr
    integer(c_int64_t) :: batch_size = 0
    integer(c_int32_t) :: loss = 0
    integer(c_int32_t) :: no_shuffle = 0
    integer(c_int32_t) :: resume = 0
    integer(c_int32_t) :: reserved = 0
    type(c_funptr) :: progress = c_null_funptr
    type(c_ptr) :: context = c_null_ptr
  end type

  abstract interface
    subroutine devmat_tensor_wrap_release_callback(p0) bind(c)
      import
      type(c_ptr), value :: p0
    end subroutine
    function devmat_communicator_start_sum_callback(context, data, count, dtype) bind(c)
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: data
      integer(c_int32_t), value :: count
      integer(c_int32_t), value :: dtype
      integer(c_int32_t) :: devmat_communicator_start_sum_callback
    end function
    function devmat_communicator_start_broadcast_callback(context, data, bytes, root) bind(c)
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: data
      integer(c_int32_t), value :: bytes
      integer(c_int32_t), value :: root
      integer(c_int32_t) :: devmat_communicator_start_broadcast_callback
    end function
    function devmat_communicator_poll_callback(context, done) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), optional :: done
      integer(c_int32_t) :: devmat_communicator_poll_callback
    end function
    function devmat_communicator_describe_callback(context, code) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: code
      type(c_ptr) :: devmat_communicator_describe_callback
    end function
    subroutine devmat_communicator_release_callback(context) bind(c)
      import
      type(c_ptr), value :: context
    end subroutine
    function devmat_data_batch_callback(context, epoch, index, x, y) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: epoch
      integer(c_int64_t), value :: index
      type(c_ptr), optional :: x
      type(c_ptr), optional :: y
      integer(c_int32_t) :: devmat_data_batch_callback
    end function
    function devmat_data_describe_callback(context, status) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: status
      type(c_ptr) :: devmat_data_describe_callback
    end function
    function devmat_fit_options_progress_callback(context, progress) bind(c)
      import
      type(c_ptr), value :: context
      type(devmat_progress), optional, intent(in) :: progress
      integer(c_int32_t) :: devmat_fit_options_progress_callback
    end function
  end interface

  interface
    function devmat_last_error() bind(c)
      import
      type(c_ptr) :: devmat_last_error
    end function
    function devmat_status_name(status) bind(c)
      import
      integer(c_int32_t), value :: status
      type(c_ptr) :: devmat_status_name
    end function
    subroutine devmat_string_release(text) bind(c)
      import
      type(c_ptr), value :: text
    end subroutine
    function devmat_version() bind(c)
      import
      type(c_ptr) :: devmat_version
    end function
    function devmat_abi_version() bind(c)
      import
      integer(c_int32_t) :: devmat_abi_version
    end function
    function devmat_cpu() bind(c)
      import
      integer(c_int32_t) :: devmat_cpu
    end function
    function devmat_gpu(index) bind(c)
      import
      integer(c_int32_t), value :: index
      integer(c_int32_t) :: devmat_gpu
    end function
    function devmat_num_gpus() bind(c)
      import
      integer(c_int32_t) :: devmat_num_gpus
    end function
    function devmat_try_gpu(index) bind(c)
      import
      integer(c_int32_t), value :: index
      integer(c_int32_t) :: devmat_try_gpu
    end function
    function devmat_try_all_gpus(devices, capacity, count) bind(c)
      import
      integer(c_int32_t), optional :: devices(*)
      integer(c_int32_t), value :: capacity
      integer(c_int32_t), optional :: count
      integer(c_int32_t) :: devmat_try_all_gpus
    end function
    function devmat_list_devices(devices, capacity, count) bind(c)
      import
      integer(c_int32_t), optional :: devices(*)
      integer(c_int32_t), value :: capacity
      integer(c_int32_t), optional :: count
      integer(c_int32_t) :: devmat_list_devices
    end function
    function devmat_best_device(bytes) bind(c)
      import
      integer(c_size_t), value :: bytes
      integer(c_int32_t) :: devmat_best_device
    end function
    function devmat_gpu_diagnosis(out) bind(c)
      import
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_gpu_diagnosis
    end function
    function devmat_default_device() bind(c)
      import
      integer(c_int32_t) :: devmat_default_device
    end function
    function devmat_set_default_device(device) bind(c)
      import
      integer(c_int32_t), value :: device
      integer(c_int32_t) :: devmat_set_default_device
    end function
    function devmat_device_parse(text, out) bind(c)
      import
      character(kind=c_char), optional, intent(in) :: text(*)
      integer(c_int32_t), optional :: out
      integer(c_int32_t) :: devmat_device_parse
    end function
    function devmat_device_to_string(device, out) bind(c)
      import
      integer(c_int32_t), value :: device
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_device_to_string
    end function
    function devmat_device_index(device) bind(c)
      import
      integer(c_int32_t), value :: device
      integer(c_int32_t) :: devmat_device_index
    end function
    function devmat_device_get_int(device, key, out) bind(c)
      import
      integer(c_int32_t), value :: device
      character(kind=c_char), optional, intent(in) :: key(*)
      integer(c_int64_t), optional :: out
      integer(c_int32_t) :: devmat_device_get_int
    end function
    function devmat_device_get_text(device, key, out) bind(c)
      import
      integer(c_int32_t), value :: device
      character(kind=c_char), optional, intent(in) :: key(*)
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_device_get_text
    end function
    function devmat_device_reset_statistics(device) bind(c)
      import
      integer(c_int32_t), value :: device
      integer(c_int32_t) :: devmat_device_reset_statistics
    end function
    function devmat_device_set_strict(device, strict) bind(c)
      import
      integer(c_int32_t), value :: device
      integer(c_int32_t), value :: strict
      integer(c_int32_t) :: devmat_device_set_strict
    end function
    function devmat_device_processes(device, pids, bytes, capacity, count) bind(c)
      import
      integer(c_int32_t), value :: device
      integer(c_int64_t), optional :: pids(*)
      integer(c_int64_t), optional :: bytes(*)
      integer(c_int32_t), value :: capacity
      integer(c_int32_t), optional :: count
      integer(c_int32_t) :: devmat_device_processes
    end function
    function devmat_set_num_threads(count) bind(c)
      import
      integer(c_int32_t), value :: count
      integer(c_int32_t) :: devmat_set_num_threads
    end function
    function devmat_dtype_name(dtype) bind(c)
      import
      integer(c_int32_t), value :: dtype
      type(c_ptr) :: devmat_dtype_name
    end function
    function devmat_dtype_size(dtype) bind(c)
      import
      integer(c_int32_t), value :: dtype
      integer(c_size_t) :: devmat_dtype_size
    end function
    function devmat_tensor_empty(shape, ndim, dtype, device, stream, out) bind(c)
      import
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int32_t), value :: ndim
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_empty
    end function
    function devmat_tensor_zeros(shape, ndim, dtype, device, stream, out) bind(c)
      import
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int32_t), value :: ndim
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_zeros
    end function
    function devmat_tensor_ones(shape, ndim, dtype, device, stream, out) bind(c)
      import
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int32_t), value :: ndim
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_ones
    end function
    function devmat_tensor_full(value, shape, ndim, dtype, device, stream, out) bind(c)
      import
      real(c_double), value :: value
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int32_t), value :: ndim
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_full
    end function
    function devmat_tensor_full_into(value, result, stream) bind(c)
      import
      real(c_double), value :: value
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_tensor_full_into
    end function
    function devmat_tensor_empty_pinned(shape, ndim, dtype, peer, out) bind(c)
      import
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int32_t), value :: ndim
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: peer
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_empty_pinned
    end function
    function devmat_tensor_from_host(data, bytes, shape, ndim, dtype, device, stream, out) bind(c)
      import
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int32_t), value :: ndim
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_from_host
    end function
    function devmat_tensor_wrap(data, shape, strides, ndim, dtype, device, flags, release, context, stream, out) &
        bind(c)
      import
      type(c_ptr), value :: data
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int64_t), optional, intent(in) :: strides(*)
      integer(c_int32_t), value :: ndim
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: device
      integer(c_int32_t), value :: flags
      type(c_funptr), value :: release
      type(c_ptr), value :: context
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_wrap
    end function
    subroutine devmat_tensor_retain(t) bind(c)
      import
      type(c_ptr), value :: t
    end subroutine
    subroutine devmat_tensor_release(t) bind(c)
      import
      type(c_ptr), value :: t
    end subroutine
    function devmat_tensor_device(t) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t) :: devmat_tensor_device
    end function
    function devmat_tensor_dtype(t) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t) :: devmat_tensor_dtype
    end function
    function devmat_tensor_flags(t) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t) :: devmat_tensor_flags
    end function
    function devmat_tensor_ndim(t) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t) :: devmat_tensor_ndim
    end function
    function devmat_tensor_size(t) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int64_t) :: devmat_tensor_size
    end function
    function devmat_tensor_shape(t) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr) :: devmat_tensor_shape
    end function
    function devmat_tensor_strides(t) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr) :: devmat_tensor_strides
    end function
    function devmat_tensor_data(t) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr) :: devmat_tensor_data
    end function
    function devmat_tensor_access(t, access, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t), value :: access
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_access
    end function
    function devmat_tensor_from_dlpack(managed, stream, out) bind(c)
      import
      type(c_ptr), value :: managed
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_from_dlpack
    end function
    function devmat_tensor_from_dlpack_legacy(managed, stream, out) bind(c)
      import
      type(c_ptr), value :: managed
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_from_dlpack_legacy
    end function
    function devmat_tensor_to_dlpack(t, flags, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_to_dlpack
    end function
    function devmat_tensor_to_dlpack_legacy(t, flags, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_to_dlpack_legacy
    end function
    subroutine devmat_dlpack_release(managed) bind(c)
      import
      type(c_ptr), value :: managed
    end subroutine
    subroutine devmat_dlpack_release_legacy(managed) bind(c)
      import
      type(c_ptr), value :: managed
    end subroutine
    function devmat_tensor_cast(t, dtype, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t), value :: dtype
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_cast
    end function
    function devmat_tensor_cast_into(t, result, stream) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_tensor_cast_into
    end function
    function devmat_unary(op, x, stream, out) bind(c)
      import
      integer(c_int32_t), value :: op
      type(c_ptr), value :: x
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_unary
    end function
    function devmat_unary_into(op, x, result, stream) bind(c)
      import
      integer(c_int32_t), value :: op
      type(c_ptr), value :: x
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_unary_into
    end function
    function devmat_binary(op, a, b, stream, out) bind(c)
      import
      integer(c_int32_t), value :: op
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_binary
    end function
    function devmat_binary_into(op, a, b, result, stream) bind(c)
      import
      integer(c_int32_t), value :: op
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_binary_into
    end function
    function devmat_binary_scalar(op, a, b, stream, out) bind(c)
      import
      integer(c_int32_t), value :: op
      type(c_ptr), value :: a
      real(c_double), value :: b
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_binary_scalar
    end function
    function devmat_binary_scalar_into(op, a, b, result, stream) bind(c)
      import
      integer(c_int32_t), value :: op
      type(c_ptr), value :: a
      real(c_double), value :: b
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_binary_scalar_into
    end function
    function devmat_scalar_binary(op, a, b, stream, out) bind(c)
      import
      integer(c_int32_t), value :: op
      real(c_double), value :: a
      type(c_ptr), value :: b
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_scalar_binary
    end function
    function devmat_scalar_binary_into(op, a, b, result, stream) bind(c)
      import
      integer(c_int32_t), value :: op
      real(c_double), value :: a
      type(c_ptr), value :: b
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_scalar_binary_into
    end function
    function devmat_clip(x, low, high, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      real(c_double), value :: low
      real(c_double), value :: high
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_clip
    end function
    function devmat_clip_into(x, low, high, result, stream) bind(c)
      import
      type(c_ptr), value :: x
      real(c_double), value :: low
      real(c_double), value :: high
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_clip_into
    end function
    function devmat_where(condition, a, b, stream, out) bind(c)
      import
      type(c_ptr), value :: condition
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_where
    end function
    function devmat_where_into(condition, a, b, result, stream) bind(c)
      import
      type(c_ptr), value :: condition
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_where_into
    end function
    function devmat_linear(x, weight, bias, activation, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: weight
      type(c_ptr), value :: bias
      integer(c_int32_t), value :: activation
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_linear
    end function
    function devmat_linear_into(x, weight, bias, activation, result, stream) bind(c)
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: weight
      type(c_ptr), value :: bias
      integer(c_int32_t), value :: activation
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_linear_into
    end function
    function devmat_pack(b, stream, out) bind(c)
      import
      type(c_ptr), value :: b
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_pack
    end function
    function devmat_pack_weight(weight, stream, out) bind(c)
      import
      type(c_ptr), value :: weight
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_pack_weight
    end function
    subroutine devmat_packed_release(packed) bind(c)
      import
      type(c_ptr), value :: packed
    end subroutine
    function devmat_gemm_packed(alpha, a, b, beta, c, stream) bind(c)
      import
      real(c_double), value :: alpha
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      real(c_double), value :: beta
      type(c_ptr), value :: c
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_gemm_packed
    end function
    function devmat_linear_packed(x, weight, bias, activation, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: weight
      type(c_ptr), value :: bias
      integer(c_int32_t), value :: activation
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_linear_packed
    end function
    function devmat_linear_packed_into(x, weight, bias, activation, result, stream) bind(c)
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: weight
      type(c_ptr), value :: bias
      integer(c_int32_t), value :: activation
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_linear_packed_into
    end function
    function devmat_weight_format_name(format) bind(c)
      import
      integer(c_int32_t), value :: format
      type(c_ptr) :: devmat_weight_format_name
    end function
    function devmat_weight_format_parse(name, out) bind(c)
      import
      character(kind=c_char), optional, intent(in) :: name(*)
      integer(c_int32_t), optional :: out
      integer(c_int32_t) :: devmat_weight_format_parse
    end function
    function devmat_quantize(weight, format, stream, out) bind(c)
      import
      type(c_ptr), value :: weight
      integer(c_int32_t), value :: format
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_quantize
    end function
    function devmat_packed_from_host(data, bytes, shape, ndim, format, device, stream, out) bind(c)
      import
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int32_t), value :: ndim
      integer(c_int32_t), value :: format
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_packed_from_host
    end function
    function devmat_packed_to_host(weight, data, bytes, stream) bind(c)
      import
      type(c_ptr), value :: weight
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_packed_to_host
    end function
    function devmat_packed_to(weight, device, stream, out) bind(c)
      import
      type(c_ptr), value :: weight
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_packed_to
    end function
    function devmat_packed_ndim(weight) bind(c)
      import
      type(c_ptr), value :: weight
      integer(c_int32_t) :: devmat_packed_ndim
    end function
    function devmat_packed_shape(weight) bind(c)
      import
      type(c_ptr), value :: weight
      type(c_ptr) :: devmat_packed_shape
    end function
    function devmat_packed_format(weight) bind(c)
      import
      type(c_ptr), value :: weight
      integer(c_int32_t) :: devmat_packed_format
    end function
    function devmat_packed_device(weight) bind(c)
      import
      type(c_ptr), value :: weight
      integer(c_int32_t) :: devmat_packed_device
    end function
    function devmat_packed_bytes(weight) bind(c)
      import
      type(c_ptr), value :: weight
      integer(c_size_t) :: devmat_packed_bytes
    end function
    function devmat_dequantize(weight, stream, out) bind(c)
      import
      type(c_ptr), value :: weight
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_dequantize
    end function
    function devmat_dequantize_into(weight, result, stream) bind(c)
      import
      type(c_ptr), value :: weight
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_dequantize_into
    end function
    function devmat_gather_rows_packed(weight, indices, stream, out) bind(c)
      import
      type(c_ptr), value :: weight
      type(c_ptr), value :: indices
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_gather_rows_packed
    end function
    function devmat_gather_rows_packed_into(weight, indices, result, stream) bind(c)
      import
      type(c_ptr), value :: weight
      type(c_ptr), value :: indices
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_gather_rows_packed_into
    end function
    function devmat_load(path, name, device, stream, out) bind(c)
      import
      character(kind=c_char), optional, intent(in) :: path(*)
      character(kind=c_char), optional, intent(in) :: name(*)
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_load
    end function
    function devmat_file_open(path, out) bind(c)
      import
      character(kind=c_char), optional, intent(in) :: path(*)
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_file_open
    end function
    function devmat_file_open_memory(data, bytes, out) bind(c)
      import
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_file_open_memory
    end function
    subroutine devmat_file_release(file) bind(c)
      import
      type(c_ptr), value :: file
    end subroutine
    function devmat_file_format(file) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t) :: devmat_file_format
    end function
    function devmat_file_tensor_count(file) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t) :: devmat_file_tensor_count
    end function
    function devmat_file_tensor_name(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      type(c_ptr) :: devmat_file_tensor_name
    end function
    function devmat_file_tensor_dtype(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      integer(c_int32_t) :: devmat_file_tensor_dtype
    end function
    function devmat_file_tensor_stored_dtype(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      type(c_ptr) :: devmat_file_tensor_stored_dtype
    end function
    function devmat_file_tensor_ndim(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      integer(c_int32_t) :: devmat_file_tensor_ndim
    end function
    function devmat_file_tensor_shape(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      type(c_ptr) :: devmat_file_tensor_shape
    end function
    function devmat_file_tensor_bytes(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      integer(c_int64_t) :: devmat_file_tensor_bytes
    end function
    function devmat_file_tensor_weight_format(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      integer(c_int32_t) :: devmat_file_tensor_weight_format
    end function
    function devmat_file_tensor_problem(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      type(c_ptr) :: devmat_file_tensor_problem
    end function
    function devmat_file_metadata_count(file) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t) :: devmat_file_metadata_count
    end function
    function devmat_file_metadata_key(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      type(c_ptr) :: devmat_file_metadata_key
    end function
    function devmat_file_metadata_value(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      type(c_ptr) :: devmat_file_metadata_value
    end function
    function devmat_file_metadata_length(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      integer(c_int64_t) :: devmat_file_metadata_length
    end function
    function devmat_file_metadata_dtype(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      integer(c_int32_t) :: devmat_file_metadata_dtype
    end function
    function devmat_file_metadata_numbers(file, index) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      type(c_ptr) :: devmat_file_metadata_numbers
    end function
    function devmat_file_metadata_string(file, index, item) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      integer(c_int64_t), value :: item
      type(c_ptr) :: devmat_file_metadata_string
    end function
    function devmat_file_metadata_string_bytes(file, index, item) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      integer(c_int64_t), value :: item
      integer(c_int64_t) :: devmat_file_metadata_string_bytes
    end function
    function devmat_file_metadata_array(file, index, item) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: index
      integer(c_int64_t), value :: item
      integer(c_int32_t) :: devmat_file_metadata_array
    end function
    function devmat_file_find(file, name, out) bind(c)
      import
      type(c_ptr), value :: file
      character(kind=c_char), optional, intent(in) :: name(*)
      integer(c_int32_t), optional :: out
      integer(c_int32_t) :: devmat_file_find
    end function
    function devmat_file_load(file, name, device, stream, out) bind(c)
      import
      type(c_ptr), value :: file
      character(kind=c_char), optional, intent(in) :: name(*)
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_file_load
    end function
    function devmat_file_load_packed(file, name, device, stream, out) bind(c)
      import
      type(c_ptr), value :: file
      character(kind=c_char), optional, intent(in) :: name(*)
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_file_load_packed
    end function
    function devmat_file_load_all(file, count, device, stream, tensors) bind(c)
      import
      type(c_ptr), value :: file
      integer(c_int32_t), value :: count
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: tensors(*)
      integer(c_int32_t) :: devmat_file_load_all
    end function
    function devmat_save(path, t, stream) bind(c)
      import
      character(kind=c_char), optional, intent(in) :: path(*)
      type(c_ptr), value :: t
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_save
    end function
    function devmat_save_named(path, names, tensors, count, options, stream) bind(c)
      import
      character(kind=c_char), optional, intent(in) :: path(*)
      type(c_ptr), optional, intent(in) :: names(*)
      type(c_ptr), optional, intent(in) :: tensors(*)
      integer(c_int32_t), value :: count
      type(devmat_save_options), optional, intent(in) :: options
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_save_named
    end function
    function devmat_concatenate(tensors, count, axis, stream, out) bind(c)
      import
      type(c_ptr), optional, intent(in) :: tensors(*)
      integer(c_int32_t), value :: count
      integer(c_int32_t), value :: axis
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_concatenate
    end function
    function devmat_concatenate_into(tensors, count, axis, result, stream) bind(c)
      import
      type(c_ptr), optional, intent(in) :: tensors(*)
      integer(c_int32_t), value :: count
      integer(c_int32_t), value :: axis
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_concatenate_into
    end function
    function devmat_gather_rows(t, indices, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: indices
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_gather_rows
    end function
    function devmat_gather_rows_into(t, indices, result, stream) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: indices
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_gather_rows_into
    end function
    function devmat_write_rows(t, indices, values, stream) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: indices
      type(c_ptr), value :: values
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_write_rows
    end function
    function devmat_add_rows(t, indices, values, stream) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: indices
      type(c_ptr), value :: values
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_add_rows
    end function
    function devmat_select_by_mask(t, mask, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: mask
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_select_by_mask
    end function
    function devmat_flatnonzero(x, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_flatnonzero
    end function
    function devmat_graph_begin(stream) bind(c)
      import
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_graph_begin
    end function
    function devmat_graph_end(stream, out) bind(c)
      import
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_graph_end
    end function
    function devmat_graph_replay(graph, stream) bind(c)
      import
      type(c_ptr), value :: graph
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_graph_replay
    end function
    subroutine devmat_graph_release(graph) bind(c)
      import
      type(c_ptr), value :: graph
    end subroutine
    function devmat_group_create(devices, count, options, out) bind(c)
      import
      integer(c_int32_t), optional, intent(in) :: devices(*)
      integer(c_int32_t), value :: count
      type(devmat_group_options), optional, intent(in) :: options
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_group_create
    end function
    subroutine devmat_group_release(group) bind(c)
      import
      type(c_ptr), value :: group
    end subroutine
    function devmat_group_rank(group) bind(c)
      import
      type(c_ptr), value :: group
      integer(c_int32_t) :: devmat_group_rank
    end function
    function devmat_group_size(group) bind(c)
      import
      type(c_ptr), value :: group
      integer(c_int32_t) :: devmat_group_size
    end function
    function devmat_group_device_count(group) bind(c)
      import
      type(c_ptr), value :: group
      integer(c_int32_t) :: devmat_group_device_count
    end function
    function devmat_group_device(group, index) bind(c)
      import
      type(c_ptr), value :: group
      integer(c_int32_t), value :: index
      integer(c_int32_t) :: devmat_group_device
    end function
    function devmat_group_transport(group) bind(c)
      import
      type(c_ptr), value :: group
      type(c_ptr) :: devmat_group_transport
    end function
    function devmat_group_all_reduce(group, tensors, count, streams) bind(c)
      import
      type(c_ptr), value :: group
      type(c_ptr), optional, intent(in) :: tensors(*)
      integer(c_int32_t), value :: count
      type(c_ptr), optional, intent(in) :: streams(*)
      integer(c_int32_t) :: devmat_group_all_reduce
    end function
    function devmat_group_broadcast(group, tensors, count, root, streams) bind(c)
      import
      type(c_ptr), value :: group
      type(c_ptr), optional, intent(in) :: tensors(*)
      integer(c_int32_t), value :: count
      integer(c_int32_t), value :: root
      type(c_ptr), optional, intent(in) :: streams(*)
      integer(c_int32_t) :: devmat_group_broadcast
    end function
    subroutine devmat_group_abort(group) bind(c)
      import
      type(c_ptr), value :: group
    end subroutine
    function devmat_matmul(a, b, stream, out) bind(c)
      import
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_matmul
    end function
    function devmat_gemm(alpha, a, b, beta, c, stream) bind(c)
      import
      real(c_double), value :: alpha
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      real(c_double), value :: beta
      type(c_ptr), value :: c
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_gemm
    end function
    function devmat_device_set_memory_limit(device, bytes) bind(c)
      import
      integer(c_int32_t), value :: device
      integer(c_size_t), value :: bytes
      integer(c_int32_t) :: devmat_device_set_memory_limit
    end function
    function devmat_device_empty_cache(device) bind(c)
      import
      integer(c_int32_t), value :: device
      integer(c_int32_t) :: devmat_device_empty_cache
    end function
    function devmat_model_create(options, stream, out) bind(c)
      import
      type(devmat_layer_options), optional, intent(in) :: options
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_model_create
    end function
    subroutine devmat_model_release(model) bind(c)
      import
      type(c_ptr), value :: model
    end subroutine
    function devmat_model_append(model, name, layer) bind(c)
      import
      type(c_ptr), value :: model
      character(kind=c_char), optional, intent(in) :: name(*)
      type(c_ptr), value :: layer
      integer(c_int32_t) :: devmat_model_append
    end function
    function devmat_model_layer_count(model, out) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int32_t), optional :: out
      integer(c_int32_t) :: devmat_model_layer_count
    end function
    function devmat_model_layer(model, index, out) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int32_t), value :: index
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_model_layer
    end function
    function devmat_model_to_string(model, out) bind(c)
      import
      type(c_ptr), value :: model
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_model_to_string
    end function
    function devmat_model_device(model, out) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int32_t), optional :: out
      integer(c_int32_t) :: devmat_model_device
    end function
    function devmat_model_to(model, device, dtype, stream) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int32_t), value :: device
      integer(c_int32_t), value :: dtype
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_model_to
    end function
    function devmat_model_initialize(model, initializer, seed, stream) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int32_t), value :: initializer
      integer(c_int64_t), value :: seed
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_model_initialize
    end function
    function devmat_model_predict(model, x, stream, out) bind(c)
      import
      type(c_ptr), value :: model
      type(c_ptr), value :: x
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_model_predict
    end function
    function devmat_model_parameter_count(model, out) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int32_t), optional :: out
      integer(c_int32_t) :: devmat_model_parameter_count
    end function
    function devmat_model_parameter_name(model, index, out) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int32_t), value :: index
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_model_parameter_name
    end function
    function devmat_model_parameter(model, name, part, out) bind(c)
      import
      type(c_ptr), value :: model
      character(kind=c_char), optional, intent(in) :: name(*)
      integer(c_int32_t), value :: part
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_model_parameter
    end function
    function devmat_model_load_state(model, names, tensors, count, flags, stream) bind(c)
      import
      type(c_ptr), value :: model
      type(c_ptr), optional, intent(in) :: names(*)
      type(c_ptr), optional, intent(in) :: tensors(*)
      integer(c_int32_t), value :: count
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_model_load_state
    end function
    function devmat_plan_create(m, n, k, strides, dtype, device, out) bind(c)
      import
      integer(c_int64_t), value :: m
      integer(c_int64_t), value :: n
      integer(c_int64_t), value :: k
      integer(c_int64_t), optional, intent(in) :: strides(*)
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: device
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_plan_create
    end function
    function devmat_plan_run(plan, alpha, a, b, beta, c) bind(c)
      import
      type(c_ptr), value :: plan
      real(c_double), value :: alpha
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      real(c_double), value :: beta
      type(c_ptr), value :: c
      integer(c_int32_t) :: devmat_plan_run
    end function
    subroutine devmat_plan_release(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end subroutine
    function devmat_host_gemm(m, n, k, strides, dtype, alpha, a, b, beta, c) bind(c)
      import
      integer(c_int64_t), value :: m
      integer(c_int64_t), value :: n
      integer(c_int64_t), value :: k
      integer(c_int64_t), optional, intent(in) :: strides(*)
      integer(c_int32_t), value :: dtype
      real(c_double), value :: alpha
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      real(c_double), value :: beta
      type(c_ptr), value :: c
      integer(c_int32_t) :: devmat_host_gemm
    end function
    function devmat_host_gemm_triangle(triangle, n, k, strides, dtype, alpha, a, b, beta, c) bind(c)
      import
      integer(c_int32_t), value :: triangle
      integer(c_int64_t), value :: n
      integer(c_int64_t), value :: k
      integer(c_int64_t), optional, intent(in) :: strides(*)
      integer(c_int32_t), value :: dtype
      real(c_double), value :: alpha
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      real(c_double), value :: beta
      type(c_ptr), value :: c
      integer(c_int32_t) :: devmat_host_gemm_triangle
    end function
    function devmat_host_gemm_complex(m, n, k, strides, dtype, flags, factors, a, b, c) bind(c)
      import
      integer(c_int64_t), value :: m
      integer(c_int64_t), value :: n
      integer(c_int64_t), value :: k
      integer(c_int64_t), optional, intent(in) :: strides(*)
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: flags
      real(c_double), optional, intent(in) :: factors(*)
      type(c_ptr), value :: a
      type(c_ptr), value :: b
      type(c_ptr), value :: c
      integer(c_int32_t) :: devmat_host_gemm_complex
    end function
    function devmat_tensor_to_string(t, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_to_string
    end function
    function devmat_reduce(op, x, axes, count, flags, stream, out) bind(c)
      import
      integer(c_int32_t), value :: op
      type(c_ptr), value :: x
      integer(c_int32_t), optional, intent(in) :: axes(*)
      integer(c_int32_t), value :: count
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_reduce
    end function
    function devmat_reduce_into(op, x, axes, count, flags, result, stream) bind(c)
      import
      integer(c_int32_t), value :: op
      type(c_ptr), value :: x
      integer(c_int32_t), optional, intent(in) :: axes(*)
      integer(c_int32_t), value :: count
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_reduce_into
    end function
    function devmat_cumulative_sum(x, axis, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int32_t), value :: axis
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_cumulative_sum
    end function
    function devmat_cumulative_sum_into(x, axis, result, stream) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int32_t), value :: axis
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_cumulative_sum_into
    end function
    function devmat_softmax(x, axis, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int32_t), value :: axis
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_softmax
    end function
    function devmat_softmax_into(x, axis, result, stream) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int32_t), value :: axis
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_softmax_into
    end function
    function devmat_log_softmax(x, axis, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int32_t), value :: axis
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_log_softmax
    end function
    function devmat_log_softmax_into(x, axis, result, stream) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int32_t), value :: axis
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_log_softmax_into
    end function
    function devmat_top_k(x, k, axis, flags, stream, values, indices) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int64_t), value :: k
      integer(c_int32_t), value :: axis
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: stream
      type(c_ptr), optional :: values
      type(c_ptr), optional :: indices
      integer(c_int32_t) :: devmat_top_k
    end function
    function devmat_top_k_into(x, k, axis, flags, values, indices, stream) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int64_t), value :: k
      integer(c_int32_t), value :: axis
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: values
      type(c_ptr), value :: indices
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_top_k_into
    end function
    function devmat_sort(x, axis, flags, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int32_t), value :: axis
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_sort
    end function
    function devmat_sort_into(x, axis, flags, result, stream) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int32_t), value :: axis
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_sort_into
    end function
    function devmat_argsort(x, axis, flags, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int32_t), value :: axis
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_argsort
    end function
    function devmat_argsort_into(x, axis, flags, result, stream) bind(c)
      import
      type(c_ptr), value :: x
      integer(c_int32_t), value :: axis
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_argsort_into
    end function
    function devmat_tensor_arange(start, stop, step, dtype, device, stream, out) bind(c)
      import
      real(c_double), value :: start
      real(c_double), value :: stop
      real(c_double), value :: step
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_arange
    end function
    function devmat_tensor_arange_into(start, step, result, stream) bind(c)
      import
      real(c_double), value :: start
      real(c_double), value :: step
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_tensor_arange_into
    end function
    function devmat_tensor_identity(size, dtype, device, stream, out) bind(c)
      import
      integer(c_int64_t), value :: size
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_identity
    end function
    function devmat_tensor_identity_into(result, stream) bind(c)
      import
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_tensor_identity_into
    end function
    function devmat_tensor_uniform(low, high, seed, offset, shape, ndim, dtype, device, stream, out) bind(c)
      import
      real(c_double), value :: low
      real(c_double), value :: high
      integer(c_int64_t), value :: seed
      integer(c_int64_t), value :: offset
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int32_t), value :: ndim
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_uniform
    end function
    function devmat_tensor_uniform_into(low, high, seed, offset, result, stream) bind(c)
      import
      real(c_double), value :: low
      real(c_double), value :: high
      integer(c_int64_t), value :: seed
      integer(c_int64_t), value :: offset
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_tensor_uniform_into
    end function
    function devmat_tensor_normal(mean, deviation, seed, offset, shape, ndim, dtype, device, stream, out) bind(c)
      import
      real(c_double), value :: mean
      real(c_double), value :: deviation
      integer(c_int64_t), value :: seed
      integer(c_int64_t), value :: offset
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int32_t), value :: ndim
      integer(c_int32_t), value :: dtype
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_normal
    end function
    function devmat_tensor_normal_into(mean, deviation, seed, offset, result, stream) bind(c)
      import
      real(c_double), value :: mean
      real(c_double), value :: deviation
      integer(c_int64_t), value :: seed
      integer(c_int64_t), value :: offset
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_tensor_normal_into
    end function
    function devmat_stream_create(device, flags, out) bind(c)
      import
      integer(c_int32_t), value :: device
      integer(c_int32_t), value :: flags
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_stream_create
    end function
    function devmat_stream_wrap(device, native, out) bind(c)
      import
      integer(c_int32_t), value :: device
      type(c_ptr), value :: native
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_stream_wrap
    end function
    subroutine devmat_stream_release(stream) bind(c)
      import
      type(c_ptr), value :: stream
    end subroutine
    function devmat_stream_device(stream) bind(c)
      import
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_stream_device
    end function
    function devmat_stream_native(stream) bind(c)
      import
      type(c_ptr), value :: stream
      type(c_ptr) :: devmat_stream_native
    end function
    function devmat_stream_synchronize(stream) bind(c)
      import
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_stream_synchronize
    end function
    function devmat_stream_query(stream, out) bind(c)
      import
      type(c_ptr), value :: stream
      integer(c_int32_t), optional :: out
      integer(c_int32_t) :: devmat_stream_query
    end function
    function devmat_stream_wait_event(stream, event) bind(c)
      import
      type(c_ptr), value :: stream
      type(c_ptr), value :: event
      integer(c_int32_t) :: devmat_stream_wait_event
    end function
    function devmat_device_synchronize(device) bind(c)
      import
      integer(c_int32_t), value :: device
      integer(c_int32_t) :: devmat_device_synchronize
    end function
    function devmat_event_record(stream, out) bind(c)
      import
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_event_record
    end function
    subroutine devmat_event_release(event) bind(c)
      import
      type(c_ptr), value :: event
    end subroutine
    function devmat_event_synchronize(event) bind(c)
      import
      type(c_ptr), value :: event
      integer(c_int32_t) :: devmat_event_synchronize
    end function
    function devmat_event_query(event, out) bind(c)
      import
      type(c_ptr), value :: event
      integer(c_int32_t), optional :: out
      integer(c_int32_t) :: devmat_event_query
    end function
    function devmat_event_elapsed(start, end, out) bind(c)
      import
      type(c_ptr), value :: start
      type(c_ptr), value :: end
      real(c_double), optional :: out
      integer(c_int32_t) :: devmat_event_elapsed
    end function
    function devmat_model_forward(model, x, seed, stream, out) bind(c)
      import
      type(c_ptr), value :: model
      type(c_ptr), value :: x
      integer(c_int64_t), value :: seed
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_model_forward
    end function
    function devmat_loss(loss, output, target, stream, out, gradient) bind(c)
      import
      integer(c_int32_t), value :: loss
      type(c_ptr), value :: output
      type(c_ptr), value :: target
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      type(c_ptr), optional :: gradient
      integer(c_int32_t) :: devmat_loss
    end function
    function devmat_model_backward(model, gradient, flags, stream, input_gradient) bind(c)
      import
      type(c_ptr), value :: model
      type(c_ptr), value :: gradient
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: stream
      type(c_ptr), optional :: input_gradient
      integer(c_int32_t) :: devmat_model_backward
    end function
    function devmat_model_clip_gradients(model, max_norm, stream, norm) bind(c)
      import
      type(c_ptr), value :: model
      real(c_double), value :: max_norm
      type(c_ptr), value :: stream
      type(c_ptr), optional :: norm
      integer(c_int32_t) :: devmat_model_clip_gradients
    end function
    function devmat_optimizer_init(kind, learning_rate, struct_size, out) bind(c)
      import
      integer(c_int32_t), value :: kind
      real(c_double), value :: learning_rate
      integer(c_size_t), value :: struct_size
      type(devmat_optimizer), optional :: out
      integer(c_int32_t) :: devmat_optimizer_init
    end function
    function devmat_model_step(model, optimizer, stream) bind(c)
      import
      type(c_ptr), value :: model
      type(devmat_optimizer), optional, intent(in) :: optimizer
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_model_step
    end function
    function devmat_model_reset_optimizer(model) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int32_t) :: devmat_model_reset_optimizer
    end function
    function devmat_trainer_create(options, out) bind(c)
      import
      type(devmat_trainer_options), optional, intent(in) :: options
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_trainer_create
    end function
    subroutine devmat_trainer_release(trainer) bind(c)
      import
      type(c_ptr), value :: trainer
    end subroutine
    function devmat_trainer_devices(trainer, devices, capacity, count) bind(c)
      import
      type(c_ptr), value :: trainer
      integer(c_int32_t), optional :: devices(*)
      integer(c_int32_t), value :: capacity
      integer(c_int32_t), optional :: count
      integer(c_int32_t) :: devmat_trainer_devices
    end function
    function devmat_trainer_fit(trainer, model, options) bind(c)
      import
      type(c_ptr), value :: trainer
      type(c_ptr), value :: model
      type(devmat_fit_options), optional, intent(in) :: options
      integer(c_int32_t) :: devmat_trainer_fit
    end function
    function devmat_trainer_history(trainer, key, values, capacity, count) bind(c)
      import
      type(c_ptr), value :: trainer
      character(kind=c_char), optional, intent(in) :: key(*)
      real(c_double), optional :: values(*)
      integer(c_int32_t), value :: capacity
      integer(c_int32_t), optional :: count
      integer(c_int32_t) :: devmat_trainer_history
    end function
    function devmat_trainer_save(trainer, model, path) bind(c)
      import
      type(c_ptr), value :: trainer
      type(c_ptr), value :: model
      character(kind=c_char), optional, intent(in) :: path(*)
      integer(c_int32_t) :: devmat_trainer_save
    end function
    function devmat_trainer_load(trainer, model, path, flags) bind(c)
      import
      type(c_ptr), value :: trainer
      type(c_ptr), value :: model
      character(kind=c_char), optional, intent(in) :: path(*)
      integer(c_int32_t), value :: flags
      integer(c_int32_t) :: devmat_trainer_load
    end function
    function devmat_tensor_to(t, device, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_to
    end function
    function devmat_tensor_clone(t, device, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t), value :: device
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_clone
    end function
    function devmat_tensor_contiguous(t, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_contiguous
    end function
    function devmat_tensor_copy_into(t, result, stream) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_tensor_copy_into
    end function
    function devmat_tensor_from_host_into(data, bytes, result, stream) bind(c)
      import
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_tensor_from_host_into
    end function
    function devmat_tensor_to_host(t, data, bytes, stream) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_tensor_to_host
    end function
    function devmat_tensor_item(t, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: stream
      real(c_double), optional :: out
      integer(c_int32_t) :: devmat_tensor_item
    end function
    function devmat_tensor_item_int(t, stream, out) bind(c)
      import
      type(c_ptr), value :: t
      type(c_ptr), value :: stream
      integer(c_int64_t), optional :: out
      integer(c_int32_t) :: devmat_tensor_item_int
    end function
    function devmat_attention(q, k, v, mask, length, scale, flags, stream, out) bind(c)
      import
      type(c_ptr), value :: q
      type(c_ptr), value :: k
      type(c_ptr), value :: v
      type(c_ptr), value :: mask
      type(c_ptr), value :: length
      real(c_double), value :: scale
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_attention
    end function
    function devmat_attention_into(q, k, v, mask, length, scale, flags, result, stream) bind(c)
      import
      type(c_ptr), value :: q
      type(c_ptr), value :: k
      type(c_ptr), value :: v
      type(c_ptr), value :: mask
      type(c_ptr), value :: length
      real(c_double), value :: scale
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_attention_into
    end function
    function devmat_rms_norm(x, weight, epsilon, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: weight
      real(c_double), value :: epsilon
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_rms_norm
    end function
    function devmat_rms_norm_into(x, weight, epsilon, result, stream) bind(c)
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: weight
      real(c_double), value :: epsilon
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_rms_norm_into
    end function
    function devmat_layer_norm(x, weight, bias, epsilon, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: weight
      type(c_ptr), value :: bias
      real(c_double), value :: epsilon
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_layer_norm
    end function
    function devmat_layer_norm_into(x, weight, bias, epsilon, result, stream) bind(c)
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: weight
      type(c_ptr), value :: bias
      real(c_double), value :: epsilon
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_layer_norm_into
    end function
    function devmat_rope(x, positions, factors, base, flags, stream, out) bind(c)
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: positions
      type(c_ptr), value :: factors
      real(c_double), value :: base
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: stream
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_rope
    end function
    function devmat_rope_into(x, positions, factors, base, flags, result, stream) bind(c)
      import
      type(c_ptr), value :: x
      type(c_ptr), value :: positions
      type(c_ptr), value :: factors
      real(c_double), value :: base
      integer(c_int32_t), value :: flags
      type(c_ptr), value :: result
      type(c_ptr), value :: stream
      integer(c_int32_t) :: devmat_rope_into
    end function
    function devmat_tensor_transpose(t, dim0, dim1, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t), value :: dim0
      integer(c_int32_t), value :: dim1
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_transpose
    end function
    function devmat_tensor_permute(t, axes, count, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t), optional, intent(in) :: axes(*)
      integer(c_int32_t), value :: count
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_permute
    end function
    function devmat_tensor_reshape(t, shape, ndim, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int32_t), value :: ndim
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_reshape
    end function
    function devmat_tensor_slice(t, axis, start, stop, step, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t), value :: axis
      integer(c_int64_t), value :: start
      integer(c_int64_t), value :: stop
      integer(c_int64_t), value :: step
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_slice
    end function
    function devmat_tensor_select(t, axis, index, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int32_t), value :: axis
      integer(c_int64_t), value :: index
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_select
    end function
    function devmat_tensor_broadcast(t, shape, ndim, out) bind(c)
      import
      type(c_ptr), value :: t
      integer(c_int64_t), optional, intent(in) :: shape(*)
      integer(c_int32_t), value :: ndim
      type(c_ptr), optional :: out
      integer(c_int32_t) :: devmat_tensor_broadcast
    end function
  end interface
end module
