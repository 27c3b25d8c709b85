// The one file that differs between the stand-ins for cuBLAS 12 and 13.
namespace cuda_double {

[[gnu::visibility("hidden")]] int cublas_major() { return CUDA_DOUBLE_CUBLAS_MAJOR; }

}  // namespace cuda_double
