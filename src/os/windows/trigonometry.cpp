// MinGW's own sine and cosine reduce by a π of 64 bits, so a large argument loses every digit. These replace them with
// the system's, which its import library offers only as pointers.
#include <math.h>

extern "C" {
extern double (*__imp_sin)(double);
extern double (*__imp_cos)(double);

double sin(double x) { return __imp_sin(x); }
double cos(double x) { return __imp_cos(x); }
float sinf(float x) { return static_cast<float>(__imp_sin(x)); }
float cosf(float x) { return static_cast<float>(__imp_cos(x)); }
}
