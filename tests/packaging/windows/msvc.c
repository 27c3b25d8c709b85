/* Built for MSVC's ABI, with no C runtime, since Microsoft's cannot be had here. Exits with the product, 11. */
#include <devmat/devmat.h>

int _fltused; /* NOLINT: the C runtime's name */
__declspec(dllimport) void ExitProcess(unsigned status);

void start(void) {
  static const double a[] = {1, 2};
  static const double b[] = {3, 4};
  static const int64_t shape[] = {2};
  devmat_tensor *x, *y, *z;
  double product = 0;
  if (devmat_tensor_from_host(a, sizeof(a), shape, 1, DEVMAT_FLOAT64, devmat_cpu(), NULL, &x) ||
      devmat_tensor_from_host(b, sizeof(b), shape, 1, DEVMAT_FLOAT64, devmat_cpu(), NULL, &y) ||
      devmat_matmul(x, y, NULL, &z) || devmat_tensor_item(z, NULL, &product)) {
    ExitProcess(1);
  }
  ExitProcess((unsigned)product);
}
