//! The C interface, one to one. The C reference describes each item.
// ./dev generate writes this file from the C headers.
#![allow(missing_docs, non_camel_case_types)]

use std::ffi::{c_char, c_void};

pub type devmat_status = i32;
pub type devmat_device = u32;
pub type devmat_dtype = i32;
pub type devmat_access = i32;
pub type devmat_unary_op = i32;
pub type devmat_binary_op = i32;
pub type devmat_activation = i32;
pub type devmat_weight_format = i32;
pub type devmat_format = i32;
pub type devmat_layer_kind = i32;
pub type devmat_initializer = i32;
pub type devmat_parameter_part = i32;
pub type devmat_triangle = i32;
pub type devmat_reduce_op = i32;
pub type devmat_loss_kind = i32;
pub type devmat_optimizer_kind = i32;
pub type devmat_progress_event = i32;

pub const DEVMAT_OK: devmat_status = 0;
pub const DEVMAT_ERROR_INVALID_ARGUMENT: devmat_status = 1;
pub const DEVMAT_ERROR_SHAPE: devmat_status = 2;
pub const DEVMAT_ERROR_DTYPE: devmat_status = 3;
pub const DEVMAT_ERROR_INDEX: devmat_status = 4;
pub const DEVMAT_ERROR_DEVICE_MISMATCH: devmat_status = 5;
pub const DEVMAT_ERROR_NO_DEVICE: devmat_status = 6;
pub const DEVMAT_ERROR_OUT_OF_MEMORY: devmat_status = 7;
pub const DEVMAT_ERROR_DEVICE: devmat_status = 8;
pub const DEVMAT_ERROR_DEVICE_LOST: devmat_status = 9;
pub const DEVMAT_ERROR_UNSUPPORTED: devmat_status = 10;
pub const DEVMAT_ERROR_STATE: devmat_status = 11;
pub const DEVMAT_ERROR_NOT_FOUND: devmat_status = 12;
pub const DEVMAT_ERROR_IO: devmat_status = 13;
pub const DEVMAT_ERROR_FORMAT: devmat_status = 14;
pub const DEVMAT_ERROR_INTERNAL: devmat_status = 15;
pub const DEVMAT_ERROR_COMMUNICATION: devmat_status = 16;
pub const DEVMAT_ABI_VERSION: i32 = 2;
pub const DEVMAT_DEVICE_INVALID: devmat_device = 0;
pub const DEVMAT_FLOAT32: devmat_dtype = 1;
pub const DEVMAT_FLOAT64: devmat_dtype = 2;
pub const DEVMAT_FLOAT16: devmat_dtype = 3;
pub const DEVMAT_BFLOAT16: devmat_dtype = 4;
pub const DEVMAT_INT8: devmat_dtype = 5;
pub const DEVMAT_INT16: devmat_dtype = 6;
pub const DEVMAT_INT32: devmat_dtype = 7;
pub const DEVMAT_INT64: devmat_dtype = 8;
pub const DEVMAT_UINT8: devmat_dtype = 9;
pub const DEVMAT_UINT16: devmat_dtype = 10;
pub const DEVMAT_UINT32: devmat_dtype = 11;
pub const DEVMAT_UINT64: devmat_dtype = 12;
pub const DEVMAT_BOOL: devmat_dtype = 13;
pub const DEVMAT_MAX_DIMS: i32 = 8;
pub const DEVMAT_READ_ONLY: u32 = 1;
pub const DEVMAT_TENSOR_CONTIGUOUS: u32 = 2;
pub const DEVMAT_TENSOR_PINNED: u32 = 4;
pub const DEVMAT_ACCESS_READ: devmat_access = 1;
pub const DEVMAT_ACCESS_WRITE: devmat_access = 2;
pub const DEVMAT_DLPACK_NO_SYNC: u32 = 1;
pub const DEVMAT_UNARY_NEGATE: devmat_unary_op = 1;
pub const DEVMAT_UNARY_ABS: devmat_unary_op = 2;
pub const DEVMAT_UNARY_RELU: devmat_unary_op = 3;
pub const DEVMAT_UNARY_SQRT: devmat_unary_op = 4;
pub const DEVMAT_UNARY_EXP: devmat_unary_op = 5;
pub const DEVMAT_UNARY_LOG: devmat_unary_op = 6;
pub const DEVMAT_UNARY_TANH: devmat_unary_op = 7;
pub const DEVMAT_UNARY_SIGMOID: devmat_unary_op = 8;
pub const DEVMAT_UNARY_GELU: devmat_unary_op = 9;
pub const DEVMAT_UNARY_GELU_TANH: devmat_unary_op = 10;
pub const DEVMAT_UNARY_SILU: devmat_unary_op = 11;
pub const DEVMAT_UNARY_SIN: devmat_unary_op = 12;
pub const DEVMAT_UNARY_COS: devmat_unary_op = 13;
pub const DEVMAT_UNARY_FLOOR: devmat_unary_op = 14;
pub const DEVMAT_UNARY_CEIL: devmat_unary_op = 15;
pub const DEVMAT_UNARY_ROUND: devmat_unary_op = 16;
pub const DEVMAT_UNARY_SIGN: devmat_unary_op = 17;
pub const DEVMAT_UNARY_ISNAN: devmat_unary_op = 18;
pub const DEVMAT_UNARY_ISFINITE: devmat_unary_op = 19;
pub const DEVMAT_BINARY_ADD: devmat_binary_op = 1;
pub const DEVMAT_BINARY_SUBTRACT: devmat_binary_op = 2;
pub const DEVMAT_BINARY_MULTIPLY: devmat_binary_op = 3;
pub const DEVMAT_BINARY_DIVIDE: devmat_binary_op = 4;
pub const DEVMAT_BINARY_POWER: devmat_binary_op = 5;
pub const DEVMAT_BINARY_MINIMUM: devmat_binary_op = 6;
pub const DEVMAT_BINARY_MAXIMUM: devmat_binary_op = 7;
pub const DEVMAT_BINARY_EQUAL: devmat_binary_op = 8;
pub const DEVMAT_BINARY_NOT_EQUAL: devmat_binary_op = 9;
pub const DEVMAT_BINARY_LESS: devmat_binary_op = 10;
pub const DEVMAT_BINARY_LESS_EQUAL: devmat_binary_op = 11;
pub const DEVMAT_BINARY_GREATER: devmat_binary_op = 12;
pub const DEVMAT_BINARY_GREATER_EQUAL: devmat_binary_op = 13;
pub const DEVMAT_BINARY_FLOOR_DIVIDE: devmat_binary_op = 14;
pub const DEVMAT_BINARY_REMAINDER: devmat_binary_op = 15;
pub const DEVMAT_ACTIVATION_NONE: devmat_activation = 0;
pub const DEVMAT_ACTIVATION_RELU: devmat_activation = 1;
pub const DEVMAT_ACTIVATION_GELU: devmat_activation = 2;
pub const DEVMAT_ACTIVATION_GELU_TANH: devmat_activation = 3;
pub const DEVMAT_ACTIVATION_SILU: devmat_activation = 4;
pub const DEVMAT_WEIGHT_FORMAT_FLOAT32: devmat_weight_format = 1;
pub const DEVMAT_WEIGHT_FORMAT_FLOAT64: devmat_weight_format = 2;
pub const DEVMAT_WEIGHT_FORMAT_FLOAT16: devmat_weight_format = 3;
pub const DEVMAT_WEIGHT_FORMAT_BFLOAT16: devmat_weight_format = 4;
pub const DEVMAT_WEIGHT_FORMAT_Q4_0: devmat_weight_format = 102;
pub const DEVMAT_WEIGHT_FORMAT_Q5_0: devmat_weight_format = 106;
pub const DEVMAT_WEIGHT_FORMAT_Q5_1: devmat_weight_format = 107;
pub const DEVMAT_WEIGHT_FORMAT_Q8_0: devmat_weight_format = 108;
pub const DEVMAT_WEIGHT_FORMAT_Q4_K: devmat_weight_format = 112;
pub const DEVMAT_WEIGHT_FORMAT_Q5_K: devmat_weight_format = 113;
pub const DEVMAT_WEIGHT_FORMAT_Q6_K: devmat_weight_format = 114;
pub const DEVMAT_FORMAT_NPY: devmat_format = 1;
pub const DEVMAT_FORMAT_NPZ: devmat_format = 2;
pub const DEVMAT_FORMAT_SAFETENSORS: devmat_format = 3;
pub const DEVMAT_FORMAT_GGUF: devmat_format = 4;
pub const DEVMAT_GROUP_NO_NCCL: u32 = 1;
pub const DEVMAT_LAYER_SEQUENTIAL: devmat_layer_kind = 1;
pub const DEVMAT_LAYER_LINEAR: devmat_layer_kind = 2;
pub const DEVMAT_LAYER_LAZY_LINEAR: devmat_layer_kind = 3;
pub const DEVMAT_LAYER_RELU: devmat_layer_kind = 4;
pub const DEVMAT_LAYER_GELU: devmat_layer_kind = 5;
pub const DEVMAT_LAYER_GELU_TANH: devmat_layer_kind = 6;
pub const DEVMAT_LAYER_TANH: devmat_layer_kind = 7;
pub const DEVMAT_LAYER_SIGMOID: devmat_layer_kind = 8;
pub const DEVMAT_LAYER_LAYER_NORM: devmat_layer_kind = 9;
pub const DEVMAT_LAYER_DROPOUT: devmat_layer_kind = 10;
pub const DEVMAT_LAYER_FLATTEN: devmat_layer_kind = 11;
pub const DEVMAT_INITIALIZER_DEFAULT: devmat_initializer = 0;
pub const DEVMAT_INITIALIZER_XAVIER: devmat_initializer = 1;
pub const DEVMAT_INITIALIZER_KAIMING: devmat_initializer = 2;
pub const DEVMAT_PARAMETER_VALUE: devmat_parameter_part = 0;
pub const DEVMAT_PARAMETER_GRADIENT: devmat_parameter_part = 1;
pub const DEVMAT_PARAMETER_FIRST_MOMENT: devmat_parameter_part = 2;
pub const DEVMAT_PARAMETER_SECOND_MOMENT: devmat_parameter_part = 3;
pub const DEVMAT_LOAD_CAST: u32 = 1;
pub const DEVMAT_TRIANGLE_LOWER: devmat_triangle = 1;
pub const DEVMAT_TRIANGLE_UPPER: devmat_triangle = 2;
pub const DEVMAT_CONJUGATE_A: i32 = 1;
pub const DEVMAT_CONJUGATE_B: i32 = 2;
pub const DEVMAT_REDUCE_SUM: devmat_reduce_op = 1;
pub const DEVMAT_REDUCE_MEAN: devmat_reduce_op = 2;
pub const DEVMAT_REDUCE_MIN: devmat_reduce_op = 3;
pub const DEVMAT_REDUCE_MAX: devmat_reduce_op = 4;
pub const DEVMAT_REDUCE_ARGMIN: devmat_reduce_op = 5;
pub const DEVMAT_REDUCE_ARGMAX: devmat_reduce_op = 6;
pub const DEVMAT_REDUCE_NORM: devmat_reduce_op = 7;
pub const DEVMAT_REDUCE_PROD: devmat_reduce_op = 8;
pub const DEVMAT_REDUCE_VARIANCE: devmat_reduce_op = 9;
pub const DEVMAT_REDUCE_STD_DEV: devmat_reduce_op = 10;
pub const DEVMAT_REDUCE_SAMPLE_VARIANCE: devmat_reduce_op = 11;
pub const DEVMAT_REDUCE_SAMPLE_STD_DEV: devmat_reduce_op = 12;
pub const DEVMAT_REDUCE_KEEP_DIMS: u32 = 1;
pub const DEVMAT_TOP_K_SMALLEST: u32 = 1;
pub const DEVMAT_SORT_DESCENDING: u32 = 1;
pub const DEVMAT_ARGSORT_DESCENDING: u32 = 1;
pub const DEVMAT_STREAM_TF32: u32 = 1;
pub const DEVMAT_LOSS_CROSS_ENTROPY: devmat_loss_kind = 1;
pub const DEVMAT_LOSS_MSE: devmat_loss_kind = 2;
pub const DEVMAT_BACKWARD_ACCUMULATE: u32 = 1;
pub const DEVMAT_OPTIMIZER_SGD: devmat_optimizer_kind = 1;
pub const DEVMAT_OPTIMIZER_ADAM: devmat_optimizer_kind = 2;
pub const DEVMAT_OPTIMIZER_ADAMW: devmat_optimizer_kind = 3;
pub const DEVMAT_PROGRESS_STEP: devmat_progress_event = 1;
pub const DEVMAT_PROGRESS_VALIDATION: devmat_progress_event = 2;
pub const DEVMAT_PROGRESS_EPOCH: devmat_progress_event = 3;
pub const DEVMAT_ATTENTION_CAUSAL: u32 = 1;
pub const DEVMAT_ROPE_INTERLEAVED: u32 = 1;

#[repr(C)]
#[derive(Debug)]
pub struct devmat_tensor { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Debug)]
pub struct devmat_stream { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Debug)]
pub struct DLManagedTensorVersioned { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Debug)]
pub struct DLManagedTensor { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Debug)]
pub struct devmat_packed { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Debug)]
pub struct devmat_file { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct devmat_save_options {
    pub struct_size: usize,
    pub format: devmat_format,
    pub compress: i32,
    pub metadata_keys: *const *const c_char,
    pub metadata_values: *const *const c_char,
    pub metadata_count: i32,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Debug)]
pub struct devmat_graph { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Debug)]
pub struct devmat_group { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct devmat_communicator {
    pub struct_size: usize,
    pub rank: i32,
    pub size: i32,
    pub context: *mut c_void,
    pub start_sum: Option<unsafe extern "C" fn(context: *mut c_void, data: *mut c_void, count: i32, dtype: devmat_dtype) -> i32>,
    pub start_broadcast: Option<unsafe extern "C" fn(context: *mut c_void, data: *mut c_void, bytes: i32, root: i32) -> i32>,
    pub poll: Option<unsafe extern "C" fn(context: *mut c_void, done: *mut i32) -> i32>,
    pub describe: Option<unsafe extern "C" fn(context: *mut c_void, code: i32) -> *const c_char>,
    pub release: Option<unsafe extern "C" fn(context: *mut c_void)>,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct devmat_group_options {
    pub struct_size: usize,
    pub communicator: *const devmat_communicator,
    pub timeout: f64,
    pub flags: u32,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Debug)]
pub struct devmat_model { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct devmat_layer_options {
    pub struct_size: usize,
    pub kind: devmat_layer_kind,
    pub device: devmat_device,
    pub dtype: devmat_dtype,
    pub no_bias: i32,
    pub inputs: i64,
    pub outputs: i64,
    pub probability: f64,
    pub epsilon: f64,
    pub seed: u64,
    pub initializer: devmat_initializer,
    pub reserved: u32,
}

#[repr(C)]
#[derive(Debug)]
pub struct devmat_plan { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Debug)]
pub struct devmat_event { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct devmat_optimizer {
    pub struct_size: usize,
    pub kind: devmat_optimizer_kind,
    pub reserved: u32,
    pub learning_rate: f64,
    pub weight_decay: f64,
    pub momentum: f64,
    pub beta1: f64,
    pub beta2: f64,
    pub epsilon: f64,
}

#[repr(C)]
#[derive(Debug)]
pub struct devmat_trainer { _opaque: [u8; 0] }

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct devmat_trainer_options {
    pub struct_size: usize,
    pub max_epochs: i32,
    pub num_gpus: i32,
    pub gradient_clip_val: f64,
    pub seed: u64,
    pub group: *mut devmat_group,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct devmat_data {
    pub struct_size: usize,
    pub x: *const devmat_tensor,
    pub y: *const devmat_tensor,
    pub batch: Option<unsafe extern "C" fn(context: *mut c_void, epoch: i32, index: i64, x: *mut *mut devmat_tensor, y: *mut *mut devmat_tensor) -> devmat_status>,
    pub context: *mut c_void,
    pub describe: Option<unsafe extern "C" fn(context: *mut c_void, status: devmat_status) -> *const c_char>,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct devmat_progress {
    pub struct_size: usize,
    pub event: devmat_progress_event,
    pub epoch: i32,
    pub done: i64,
    pub batches: i64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct devmat_fit_options {
    pub struct_size: usize,
    pub train: *const devmat_data,
    pub validation: *const devmat_data,
    pub optimizer: *const devmat_optimizer,
    pub batch_size: i64,
    pub loss: devmat_loss_kind,
    pub no_shuffle: i32,
    pub resume: i32,
    pub reserved: u32,
    pub progress: Option<unsafe extern "C" fn(context: *mut c_void, progress: *const devmat_progress) -> i32>,
    pub context: *mut c_void,
}

unsafe extern "C" {
    pub fn devmat_last_error() -> *const c_char;
    pub fn devmat_status_name(status: devmat_status) -> *const c_char;
    pub fn devmat_string_release(text: *mut c_char);
    pub fn devmat_version() -> *const c_char;
    pub fn devmat_abi_version() -> i32;
    pub fn devmat_cpu() -> devmat_device;
    pub fn devmat_gpu(index: i32) -> devmat_device;
    pub fn devmat_num_gpus() -> i32;
    pub fn devmat_try_gpu(index: i32) -> devmat_device;
    pub fn devmat_try_all_gpus(devices: *mut devmat_device, capacity: i32, count: *mut i32) -> devmat_status;
    pub fn devmat_list_devices(devices: *mut devmat_device, capacity: i32, count: *mut i32) -> devmat_status;
    pub fn devmat_best_device(bytes: usize) -> devmat_device;
    pub fn devmat_gpu_diagnosis(out: *mut *mut c_char) -> devmat_status;
    pub fn devmat_default_device() -> devmat_device;
    pub fn devmat_set_default_device(device: devmat_device) -> devmat_status;
    pub fn devmat_device_parse(text: *const c_char, out: *mut devmat_device) -> devmat_status;
    pub fn devmat_device_to_string(device: devmat_device, out: *mut *mut c_char) -> devmat_status;
    pub fn devmat_device_index(device: devmat_device) -> i32;
    pub fn devmat_device_get_int(device: devmat_device, key: *const c_char, out: *mut i64) -> devmat_status;
    pub fn devmat_device_get_text(device: devmat_device, key: *const c_char, out: *mut *mut c_char) -> devmat_status;
    pub fn devmat_device_reset_statistics(device: devmat_device) -> devmat_status;
    pub fn devmat_device_set_strict(device: devmat_device, strict: i32) -> devmat_status;
    pub fn devmat_device_processes(device: devmat_device, pids: *mut i64, bytes: *mut i64, capacity: i32, count: *mut i32) -> devmat_status;
    pub fn devmat_set_num_threads(count: i32) -> devmat_status;
    pub fn devmat_dtype_name(dtype: devmat_dtype) -> *const c_char;
    pub fn devmat_dtype_size(dtype: devmat_dtype) -> usize;
    pub fn devmat_tensor_empty(shape: *const i64, ndim: i32, dtype: devmat_dtype, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_zeros(shape: *const i64, ndim: i32, dtype: devmat_dtype, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_ones(shape: *const i64, ndim: i32, dtype: devmat_dtype, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_full(value: f64, shape: *const i64, ndim: i32, dtype: devmat_dtype, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_full_into(value: f64, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_tensor_empty_pinned(shape: *const i64, ndim: i32, dtype: devmat_dtype, peer: devmat_device, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_from_host(data: *const c_void, bytes: usize, shape: *const i64, ndim: i32, dtype: devmat_dtype, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_wrap(data: *mut c_void, shape: *const i64, strides: *const i64, ndim: i32, dtype: devmat_dtype, device: devmat_device, flags: u32, release: Option<unsafe extern "C" fn(_: *mut c_void)>, context: *mut c_void, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_retain(t: *mut devmat_tensor);
    pub fn devmat_tensor_release(t: *mut devmat_tensor);
    pub fn devmat_tensor_device(t: *const devmat_tensor) -> devmat_device;
    pub fn devmat_tensor_dtype(t: *const devmat_tensor) -> devmat_dtype;
    pub fn devmat_tensor_flags(t: *const devmat_tensor) -> u32;
    pub fn devmat_tensor_ndim(t: *const devmat_tensor) -> i32;
    pub fn devmat_tensor_size(t: *const devmat_tensor) -> i64;
    pub fn devmat_tensor_shape(t: *const devmat_tensor) -> *const i64;
    pub fn devmat_tensor_strides(t: *const devmat_tensor) -> *const i64;
    pub fn devmat_tensor_data(t: *const devmat_tensor) -> *mut c_void;
    pub fn devmat_tensor_access(t: *const devmat_tensor, access: devmat_access, stream: *mut devmat_stream, out: *mut *mut c_void) -> devmat_status;
    pub fn devmat_tensor_from_dlpack(managed: *mut DLManagedTensorVersioned, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_from_dlpack_legacy(managed: *mut DLManagedTensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_to_dlpack(t: *const devmat_tensor, flags: u32, stream: *mut devmat_stream, out: *mut *mut DLManagedTensorVersioned) -> devmat_status;
    pub fn devmat_tensor_to_dlpack_legacy(t: *const devmat_tensor, flags: u32, stream: *mut devmat_stream, out: *mut *mut DLManagedTensor) -> devmat_status;
    pub fn devmat_dlpack_release(managed: *mut DLManagedTensorVersioned);
    pub fn devmat_dlpack_release_legacy(managed: *mut DLManagedTensor);
    pub fn devmat_tensor_cast(t: *const devmat_tensor, dtype: devmat_dtype, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_cast_into(t: *const devmat_tensor, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_unary(op: devmat_unary_op, x: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_unary_into(op: devmat_unary_op, x: *const devmat_tensor, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_binary(op: devmat_binary_op, a: *const devmat_tensor, b: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_binary_into(op: devmat_binary_op, a: *const devmat_tensor, b: *const devmat_tensor, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_binary_scalar(op: devmat_binary_op, a: *const devmat_tensor, b: f64, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_binary_scalar_into(op: devmat_binary_op, a: *const devmat_tensor, b: f64, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_scalar_binary(op: devmat_binary_op, a: f64, b: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_scalar_binary_into(op: devmat_binary_op, a: f64, b: *const devmat_tensor, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_clip(x: *const devmat_tensor, low: f64, high: f64, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_clip_into(x: *const devmat_tensor, low: f64, high: f64, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_where(condition: *const devmat_tensor, a: *const devmat_tensor, b: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_where_into(condition: *const devmat_tensor, a: *const devmat_tensor, b: *const devmat_tensor, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_linear(x: *const devmat_tensor, weight: *const devmat_tensor, bias: *const devmat_tensor, activation: devmat_activation, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_linear_into(x: *const devmat_tensor, weight: *const devmat_tensor, bias: *const devmat_tensor, activation: devmat_activation, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_pack(b: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_packed) -> devmat_status;
    pub fn devmat_pack_weight(weight: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_packed) -> devmat_status;
    pub fn devmat_packed_release(packed: *mut devmat_packed);
    pub fn devmat_gemm_packed(alpha: f64, a: *const devmat_tensor, b: *const devmat_packed, beta: f64, c: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_linear_packed(x: *const devmat_tensor, weight: *const devmat_packed, bias: *const devmat_tensor, activation: devmat_activation, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_linear_packed_into(x: *const devmat_tensor, weight: *const devmat_packed, bias: *const devmat_tensor, activation: devmat_activation, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_weight_format_name(format: devmat_weight_format) -> *const c_char;
    pub fn devmat_weight_format_parse(name: *const c_char, out: *mut devmat_weight_format) -> devmat_status;
    pub fn devmat_quantize(weight: *const devmat_tensor, format: devmat_weight_format, stream: *mut devmat_stream, out: *mut *mut devmat_packed) -> devmat_status;
    pub fn devmat_packed_from_host(data: *const c_void, bytes: usize, shape: *const i64, ndim: i32, format: devmat_weight_format, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_packed) -> devmat_status;
    pub fn devmat_packed_to_host(weight: *const devmat_packed, data: *mut c_void, bytes: usize, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_packed_to(weight: *const devmat_packed, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_packed) -> devmat_status;
    pub fn devmat_packed_ndim(weight: *const devmat_packed) -> i32;
    pub fn devmat_packed_shape(weight: *const devmat_packed) -> *const i64;
    pub fn devmat_packed_format(weight: *const devmat_packed) -> devmat_weight_format;
    pub fn devmat_packed_device(weight: *const devmat_packed) -> devmat_device;
    pub fn devmat_packed_bytes(weight: *const devmat_packed) -> usize;
    pub fn devmat_dequantize(weight: *const devmat_packed, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_dequantize_into(weight: *const devmat_packed, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_gather_rows_packed(weight: *const devmat_packed, indices: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_gather_rows_packed_into(weight: *const devmat_packed, indices: *const devmat_tensor, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_load(path: *const c_char, name: *const c_char, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_file_open(path: *const c_char, out: *mut *mut devmat_file) -> devmat_status;
    pub fn devmat_file_open_memory(data: *const c_void, bytes: usize, out: *mut *mut devmat_file) -> devmat_status;
    pub fn devmat_file_release(file: *mut devmat_file);
    pub fn devmat_file_format(file: *const devmat_file) -> devmat_format;
    pub fn devmat_file_tensor_count(file: *const devmat_file) -> i32;
    pub fn devmat_file_tensor_name(file: *const devmat_file, index: i32) -> *const c_char;
    pub fn devmat_file_tensor_dtype(file: *const devmat_file, index: i32) -> devmat_dtype;
    pub fn devmat_file_tensor_stored_dtype(file: *const devmat_file, index: i32) -> *const c_char;
    pub fn devmat_file_tensor_ndim(file: *const devmat_file, index: i32) -> i32;
    pub fn devmat_file_tensor_shape(file: *const devmat_file, index: i32) -> *const i64;
    pub fn devmat_file_tensor_bytes(file: *const devmat_file, index: i32) -> i64;
    pub fn devmat_file_tensor_weight_format(file: *const devmat_file, index: i32) -> devmat_weight_format;
    pub fn devmat_file_tensor_problem(file: *const devmat_file, index: i32) -> *const c_char;
    pub fn devmat_file_metadata_count(file: *const devmat_file) -> i32;
    pub fn devmat_file_metadata_key(file: *const devmat_file, index: i32) -> *const c_char;
    pub fn devmat_file_metadata_value(file: *const devmat_file, index: i32) -> *const c_char;
    pub fn devmat_file_metadata_length(file: *const devmat_file, index: i32) -> i64;
    pub fn devmat_file_metadata_dtype(file: *const devmat_file, index: i32) -> devmat_dtype;
    pub fn devmat_file_metadata_numbers(file: *const devmat_file, index: i32) -> *const c_void;
    pub fn devmat_file_metadata_string(file: *const devmat_file, index: i32, item: i64) -> *const c_char;
    pub fn devmat_file_metadata_string_bytes(file: *const devmat_file, index: i32, item: i64) -> i64;
    pub fn devmat_file_metadata_array(file: *const devmat_file, index: i32, item: i64) -> i32;
    pub fn devmat_file_find(file: *const devmat_file, name: *const c_char, out: *mut i32) -> devmat_status;
    pub fn devmat_file_load(file: *const devmat_file, name: *const c_char, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_file_load_packed(file: *const devmat_file, name: *const c_char, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_packed) -> devmat_status;
    pub fn devmat_file_load_all(file: *const devmat_file, count: i32, device: devmat_device, stream: *mut devmat_stream, tensors: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_save(path: *const c_char, t: *const devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_save_named(path: *const c_char, names: *const *const c_char, tensors: *const *const devmat_tensor, count: i32, options: *const devmat_save_options, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_concatenate(tensors: *const *const devmat_tensor, count: i32, axis: i32, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_concatenate_into(tensors: *const *const devmat_tensor, count: i32, axis: i32, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_gather_rows(t: *const devmat_tensor, indices: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_gather_rows_into(t: *const devmat_tensor, indices: *const devmat_tensor, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_write_rows(t: *mut devmat_tensor, indices: *const devmat_tensor, values: *const devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_add_rows(t: *mut devmat_tensor, indices: *const devmat_tensor, values: *const devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_select_by_mask(t: *const devmat_tensor, mask: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_flatnonzero(x: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_graph_begin(stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_graph_end(stream: *mut devmat_stream, out: *mut *mut devmat_graph) -> devmat_status;
    pub fn devmat_graph_replay(graph: *const devmat_graph, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_graph_release(graph: *mut devmat_graph);
    pub fn devmat_group_create(devices: *const devmat_device, count: i32, options: *const devmat_group_options, out: *mut *mut devmat_group) -> devmat_status;
    pub fn devmat_group_release(group: *mut devmat_group);
    pub fn devmat_group_rank(group: *const devmat_group) -> i32;
    pub fn devmat_group_size(group: *const devmat_group) -> i32;
    pub fn devmat_group_device_count(group: *const devmat_group) -> i32;
    pub fn devmat_group_device(group: *const devmat_group, index: i32) -> devmat_device;
    pub fn devmat_group_transport(group: *const devmat_group) -> *const c_char;
    pub fn devmat_group_all_reduce(group: *mut devmat_group, tensors: *const *mut devmat_tensor, count: i32, streams: *const *mut devmat_stream) -> devmat_status;
    pub fn devmat_group_broadcast(group: *mut devmat_group, tensors: *const *mut devmat_tensor, count: i32, root: i32, streams: *const *mut devmat_stream) -> devmat_status;
    pub fn devmat_group_abort(group: *mut devmat_group);
    pub fn devmat_matmul(a: *const devmat_tensor, b: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_gemm(alpha: f64, a: *const devmat_tensor, b: *const devmat_tensor, beta: f64, c: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_device_set_memory_limit(device: devmat_device, bytes: usize) -> devmat_status;
    pub fn devmat_device_empty_cache(device: devmat_device) -> devmat_status;
    pub fn devmat_model_create(options: *const devmat_layer_options, stream: *mut devmat_stream, out: *mut *mut devmat_model) -> devmat_status;
    pub fn devmat_model_release(model: *mut devmat_model);
    pub fn devmat_model_append(model: *mut devmat_model, name: *const c_char, layer: *mut devmat_model) -> devmat_status;
    pub fn devmat_model_layer_count(model: *const devmat_model, out: *mut i32) -> devmat_status;
    pub fn devmat_model_layer(model: *const devmat_model, index: i32, out: *mut *mut devmat_model) -> devmat_status;
    pub fn devmat_model_to_string(model: *const devmat_model, out: *mut *mut c_char) -> devmat_status;
    pub fn devmat_model_device(model: *const devmat_model, out: *mut devmat_device) -> devmat_status;
    pub fn devmat_model_to(model: *mut devmat_model, device: devmat_device, dtype: devmat_dtype, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_model_initialize(model: *mut devmat_model, initializer: devmat_initializer, seed: u64, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_model_predict(model: *const devmat_model, x: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_model_parameter_count(model: *const devmat_model, out: *mut i32) -> devmat_status;
    pub fn devmat_model_parameter_name(model: *const devmat_model, index: i32, out: *mut *mut c_char) -> devmat_status;
    pub fn devmat_model_parameter(model: *const devmat_model, name: *const c_char, part: devmat_parameter_part, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_model_load_state(model: *mut devmat_model, names: *const *const c_char, tensors: *const *const devmat_tensor, count: i32, flags: u32, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_plan_create(m: i64, n: i64, k: i64, strides: *const i64, dtype: devmat_dtype, device: devmat_device, out: *mut *mut devmat_plan) -> devmat_status;
    pub fn devmat_plan_run(plan: *const devmat_plan, alpha: f64, a: *const c_void, b: *const c_void, beta: f64, c: *mut c_void) -> devmat_status;
    pub fn devmat_plan_release(plan: *mut devmat_plan);
    pub fn devmat_host_gemm(m: i64, n: i64, k: i64, strides: *const i64, dtype: devmat_dtype, alpha: f64, a: *const c_void, b: *const c_void, beta: f64, c: *mut c_void) -> devmat_status;
    pub fn devmat_host_gemm_triangle(triangle: devmat_triangle, n: i64, k: i64, strides: *const i64, dtype: devmat_dtype, alpha: f64, a: *const c_void, b: *const c_void, beta: f64, c: *mut c_void) -> devmat_status;
    pub fn devmat_host_gemm_complex(m: i64, n: i64, k: i64, strides: *const i64, dtype: devmat_dtype, flags: u32, factors: *const f64, a: *const c_void, b: *const c_void, c: *mut c_void) -> devmat_status;
    pub fn devmat_tensor_to_string(t: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut c_char) -> devmat_status;
    pub fn devmat_reduce(op: devmat_reduce_op, x: *const devmat_tensor, axes: *const i32, count: i32, flags: u32, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_reduce_into(op: devmat_reduce_op, x: *const devmat_tensor, axes: *const i32, count: i32, flags: u32, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_cumulative_sum(x: *const devmat_tensor, axis: i32, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_cumulative_sum_into(x: *const devmat_tensor, axis: i32, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_softmax(x: *const devmat_tensor, axis: i32, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_softmax_into(x: *const devmat_tensor, axis: i32, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_log_softmax(x: *const devmat_tensor, axis: i32, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_log_softmax_into(x: *const devmat_tensor, axis: i32, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_top_k(x: *const devmat_tensor, k: i64, axis: i32, flags: u32, stream: *mut devmat_stream, values: *mut *mut devmat_tensor, indices: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_top_k_into(x: *const devmat_tensor, k: i64, axis: i32, flags: u32, values: *mut devmat_tensor, indices: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_sort(x: *const devmat_tensor, axis: i32, flags: u32, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_sort_into(x: *const devmat_tensor, axis: i32, flags: u32, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_argsort(x: *const devmat_tensor, axis: i32, flags: u32, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_argsort_into(x: *const devmat_tensor, axis: i32, flags: u32, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_tensor_arange(start: f64, stop: f64, step: f64, dtype: devmat_dtype, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_arange_into(start: f64, step: f64, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_tensor_identity(size: i64, dtype: devmat_dtype, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_identity_into(result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_tensor_uniform(low: f64, high: f64, seed: u64, offset: u64, shape: *const i64, ndim: i32, dtype: devmat_dtype, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_uniform_into(low: f64, high: f64, seed: u64, offset: u64, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_tensor_normal(mean: f64, deviation: f64, seed: u64, offset: u64, shape: *const i64, ndim: i32, dtype: devmat_dtype, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_normal_into(mean: f64, deviation: f64, seed: u64, offset: u64, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_stream_create(device: devmat_device, flags: u32, out: *mut *mut devmat_stream) -> devmat_status;
    pub fn devmat_stream_wrap(device: devmat_device, native: *mut c_void, out: *mut *mut devmat_stream) -> devmat_status;
    pub fn devmat_stream_release(stream: *mut devmat_stream);
    pub fn devmat_stream_device(stream: *const devmat_stream) -> devmat_device;
    pub fn devmat_stream_native(stream: *const devmat_stream) -> *mut c_void;
    pub fn devmat_stream_synchronize(stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_stream_query(stream: *mut devmat_stream, out: *mut i32) -> devmat_status;
    pub fn devmat_stream_wait_event(stream: *mut devmat_stream, event: *const devmat_event) -> devmat_status;
    pub fn devmat_device_synchronize(device: devmat_device) -> devmat_status;
    pub fn devmat_event_record(stream: *mut devmat_stream, out: *mut *mut devmat_event) -> devmat_status;
    pub fn devmat_event_release(event: *mut devmat_event);
    pub fn devmat_event_synchronize(event: *const devmat_event) -> devmat_status;
    pub fn devmat_event_query(event: *const devmat_event, out: *mut i32) -> devmat_status;
    pub fn devmat_event_elapsed(start: *const devmat_event, end: *const devmat_event, out: *mut f64) -> devmat_status;
    pub fn devmat_model_forward(model: *mut devmat_model, x: *const devmat_tensor, seed: u64, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_loss(loss: devmat_loss_kind, output: *const devmat_tensor, target: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor, gradient: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_model_backward(model: *mut devmat_model, gradient: *const devmat_tensor, flags: u32, stream: *mut devmat_stream, input_gradient: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_model_clip_gradients(model: *mut devmat_model, max_norm: f64, stream: *mut devmat_stream, norm: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_optimizer_init(kind: devmat_optimizer_kind, learning_rate: f64, struct_size: usize, out: *mut devmat_optimizer) -> devmat_status;
    pub fn devmat_model_step(model: *mut devmat_model, optimizer: *const devmat_optimizer, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_model_reset_optimizer(model: *mut devmat_model) -> devmat_status;
    pub fn devmat_trainer_create(options: *const devmat_trainer_options, out: *mut *mut devmat_trainer) -> devmat_status;
    pub fn devmat_trainer_release(trainer: *mut devmat_trainer);
    pub fn devmat_trainer_devices(trainer: *const devmat_trainer, devices: *mut devmat_device, capacity: i32, count: *mut i32) -> devmat_status;
    pub fn devmat_trainer_fit(trainer: *mut devmat_trainer, model: *mut devmat_model, options: *const devmat_fit_options) -> devmat_status;
    pub fn devmat_trainer_history(trainer: *const devmat_trainer, key: *const c_char, values: *mut f64, capacity: i32, count: *mut i32) -> devmat_status;
    pub fn devmat_trainer_save(trainer: *const devmat_trainer, model: *const devmat_model, path: *const c_char) -> devmat_status;
    pub fn devmat_trainer_load(trainer: *mut devmat_trainer, model: *mut devmat_model, path: *const c_char, flags: u32) -> devmat_status;
    pub fn devmat_tensor_to(t: *const devmat_tensor, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_clone(t: *const devmat_tensor, device: devmat_device, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_contiguous(t: *const devmat_tensor, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_copy_into(t: *const devmat_tensor, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_tensor_from_host_into(data: *const c_void, bytes: usize, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_tensor_to_host(t: *const devmat_tensor, data: *mut c_void, bytes: usize, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_tensor_item(t: *const devmat_tensor, stream: *mut devmat_stream, out: *mut f64) -> devmat_status;
    pub fn devmat_tensor_item_int(t: *const devmat_tensor, stream: *mut devmat_stream, out: *mut i64) -> devmat_status;
    pub fn devmat_attention(q: *const devmat_tensor, k: *const devmat_tensor, v: *const devmat_tensor, mask: *const devmat_tensor, length: *const devmat_tensor, scale: f64, flags: u32, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_attention_into(q: *const devmat_tensor, k: *const devmat_tensor, v: *const devmat_tensor, mask: *const devmat_tensor, length: *const devmat_tensor, scale: f64, flags: u32, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_rms_norm(x: *const devmat_tensor, weight: *const devmat_tensor, epsilon: f64, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_rms_norm_into(x: *const devmat_tensor, weight: *const devmat_tensor, epsilon: f64, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_layer_norm(x: *const devmat_tensor, weight: *const devmat_tensor, bias: *const devmat_tensor, epsilon: f64, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_layer_norm_into(x: *const devmat_tensor, weight: *const devmat_tensor, bias: *const devmat_tensor, epsilon: f64, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_rope(x: *const devmat_tensor, positions: *const devmat_tensor, factors: *const devmat_tensor, base: f64, flags: u32, stream: *mut devmat_stream, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_rope_into(x: *const devmat_tensor, positions: *const devmat_tensor, factors: *const devmat_tensor, base: f64, flags: u32, result: *mut devmat_tensor, stream: *mut devmat_stream) -> devmat_status;
    pub fn devmat_tensor_transpose(t: *const devmat_tensor, dim0: i32, dim1: i32, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_permute(t: *const devmat_tensor, axes: *const i32, count: i32, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_reshape(t: *const devmat_tensor, shape: *const i64, ndim: i32, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_slice(t: *const devmat_tensor, axis: i32, start: i64, stop: i64, step: i64, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_select(t: *const devmat_tensor, axis: i32, index: i64, out: *mut *mut devmat_tensor) -> devmat_status;
    pub fn devmat_tensor_broadcast(t: *const devmat_tensor, shape: *const i64, ndim: i32, out: *mut *mut devmat_tensor) -> devmat_status;
}
