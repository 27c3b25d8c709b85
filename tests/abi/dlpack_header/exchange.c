/* A tensor goes in and out through DLPack's own declarations, with no cast. */
#include FIRST_HEADER

#include <devmat/devmat.h>
#include <dlpack/dlpack.h>
#include <stdio.h>

#define REQUIRE(condition)                                        \
  if (!(condition)) {                                             \
    printf("failed: %s (%s)\n", #condition, devmat_last_error()); \
    return 1;                                                     \
  }

static void count_deletion(DLManagedTensor* managed) { ++*(int*)managed->manager_ctx; }

int main(void) {
  int16_t values[] = {1, 2, 3, 4, 5, 6, 7};
  int64_t shape[] = {2, 3};
  int deletions = 0;
  DLManagedTensor given = {
      .dl_tensor = {.data = values,
                    .device = {kDLCPU, 0},
                    .ndim = 2,
                    .dtype = {kDLInt, 16, 1},
                    .shape = shape,
                    .byte_offset = sizeof(values[0])},
      .manager_ctx = &deletions,
      .deleter = count_deletion,
  };
  devmat_tensor* t = NULL;
  REQUIRE(devmat_tensor_from_dlpack_legacy(&given, NULL, &t) == DEVMAT_OK);
  REQUIRE(devmat_tensor_dtype(t) == DEVMAT_INT16 && devmat_tensor_data(t) == &values[1]);

#ifdef DLPACK_MAJOR_VERSION
  struct DLManagedTensorVersioned* versioned = NULL;
  REQUIRE(devmat_tensor_to_dlpack(t, 0, NULL, &versioned) == DEVMAT_OK);
  REQUIRE(versioned->version.major == 1 && versioned->flags == 0 && versioned->dl_tensor.data == &values[1]);
  versioned->deleter(versioned);
#endif

  DLManagedTensor* taken = NULL;
  REQUIRE(devmat_tensor_to_dlpack_legacy(t, 0, NULL, &taken) == DEVMAT_OK);
  devmat_tensor_release(t);
  const DLTensor* seen = &taken->dl_tensor;
  REQUIRE(seen->device.device_type == kDLCPU && seen->dtype.code == kDLInt && seen->dtype.bits == 16);
  REQUIRE(seen->ndim == 2 && seen->shape[1] == 3 && ((int16_t*)seen->data)[seen->strides[0]] == 5);
  REQUIRE(deletions == 0);
  taken->deleter(taken);
  REQUIRE(deletions == 1);
  return 0;
}
