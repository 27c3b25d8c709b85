/* The main job: list the devices, put two matrices on the best one, multiply them and read the result. */
#include <devmat/devmat.h>
#include <stdio.h>
#include <stdlib.h>

static void check(devmat_status status) {
  if (status == DEVMAT_OK) return;
  fprintf(stderr, "%s\n", devmat_last_error());
  exit(1);
}

static void print_device(const char* label, devmat_device device) {
  char* id = NULL;
  char* name = NULL;
  check(devmat_device_to_string(device, &id));
  check(devmat_device_get_text(device, "name", &name));
  printf("%s %s (%s)\n", label, id, name);
  devmat_string_release(id);
  devmat_string_release(name);
}

int main(void) {
  devmat_device found[16];
  int32_t count = 0;
  check(devmat_try_all_gpus(found, 16, &count));
  for (int32_t i = 0; i < count && i < 16; ++i) print_device("found", found[i]);

  const devmat_device device = devmat_try_gpu(0); /* the first GPU, or the CPU */
  const float a_values[2][3] = {{1, 2, 3}, {4, 5, 6}};
  const float b_values[3][2] = {{7, 8}, {9, 10}, {11, 12}};
  const int64_t a_shape[] = {2, 3};
  const int64_t b_shape[] = {3, 2};
  devmat_tensor* a = NULL;
  devmat_tensor* b = NULL;
  devmat_tensor* c = NULL;
  check(devmat_tensor_from_host(a_values, sizeof a_values, a_shape, 2, DEVMAT_FLOAT32, device, NULL, &a));
  check(devmat_tensor_from_host(b_values, sizeof b_values, b_shape, 2, DEVMAT_FLOAT32, device, NULL, &b));
  check(devmat_matmul(a, b, NULL, &c));

  float product[2][2];
  check(devmat_tensor_to_host(c, product, sizeof product, NULL));
  print_device("multiplied on", devmat_tensor_device(c));
  printf("[[%g, %g], [%g, %g]]\n", product[0][0], product[0][1], product[1][0], product[1][1]);

  /* A fault is a status and a message, and the program goes on. */
  devmat_tensor* impossible = NULL;
  if (devmat_matmul(a, a, NULL, &impossible) != DEVMAT_OK) printf("refused: %s\n", devmat_last_error());

  devmat_tensor_release(a);
  devmat_tensor_release(b);
  devmat_tensor_release(c);
  return 0;
}
