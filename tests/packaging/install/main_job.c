/* Multiplies Fashion-MNIST's images by each other on try_gpu(0), and compares with a plain loop.
 *   main_job IDX_FILE */
#include <devmat/devmat.h>
#include <stdio.h>

enum { kHeaderBytes = 16, kImages = 300, kPixels = 28 * 28 };

static unsigned char pixels[kImages][kPixels];
static float product[kImages][kImages];

static int agrees(int i, int j) {
  double sum = 0;
  for (int k = 0; k < kPixels; ++k) sum += pixels[i][k] * pixels[j][k];
  return sum > 0 && product[i][j] >= sum * (1 - 1e-5) && product[i][j] <= sum * (1 + 1e-5);
}

int main(int argc, char** argv) {
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL) return 2;
  const int whole = fseek(file, kHeaderBytes, SEEK_SET) == 0 && fread(pixels, sizeof(pixels), 1, file) == 1;
  fclose(file);
  if (!whole) return 2;

  const devmat_device device = devmat_try_gpu(0);
  const int64_t shape[] = {kImages, kPixels};
  devmat_tensor* t[4] = {NULL};
  char* name = NULL;
  char* gemm = NULL;
  int failed = devmat_tensor_from_host(pixels, sizeof(pixels), shape, 2, DEVMAT_UINT8, device, NULL, &t[0]) ||
               devmat_tensor_cast(t[0], DEVMAT_FLOAT32, NULL, &t[1]) || devmat_tensor_transpose(t[1], 0, 1, &t[2]) ||
               devmat_matmul(t[1], t[2], NULL, &t[3]) || devmat_tensor_to_host(t[3], product, sizeof(product), NULL) ||
               devmat_device_to_string(device, &name) ||
               devmat_device_get_text(device, device == devmat_cpu() ? "instruction_set" : "gemm", &gemm);
  if (failed) puts(devmat_last_error());
  for (int i = 0; i < kImages * kImages && !failed; ++i) failed = !agrees(i / kImages, i % kImages);
  if (!failed) printf("The product is right on %s through %s\n", name, gemm);
  for (int i = 0; i < 4; ++i) devmat_tensor_release(t[i]);
  devmat_string_release(name);
  devmat_string_release(gemm);
  return failed;
}
