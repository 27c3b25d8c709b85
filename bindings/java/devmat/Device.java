package devmat;

import static devmat.C.LIB;
import static devmat.DevmatException.check;

import java.util.Arrays;
import java.util.List;

/** The CPU or a GPU. {@code code} is C's devmat_device. */
public record Device(int code) {
  public static Device cpu() {
    return new Device(LIB.devmat_cpu());
  }

  public static Device gpu(int index) {
    return new Device(LIB.devmat_gpu(index));
  }

  /** That GPU if it works, or else the CPU. */
  public static Device tryGpu(int index) {
    return new Device(LIB.devmat_try_gpu(index));
  }

  /** Every GPU that works, or the CPU alone. */
  public static List<Device> tryAllGpus() {
    int[] count = {0};
    int[] codes;
    do {
      codes = new int[count[0] + 8];
      check(LIB.devmat_try_all_gpus(codes, codes.length, count));
    } while (count[0] > codes.length);
    return Arrays.stream(codes, 0, count[0]).mapToObj(Device::new).toList();
  }

  /** From a name such as "cpu" or "gpu:1". */
  public static Device parse(String name) {
    int[] code = {0};
    check(LIB.devmat_device_parse(Calls.whole(name), code));
    return new Device(code[0]);
  }

  /** What was found, or why no GPU was. */
  public static String gpuDiagnosis() {
    return Calls.text(LIB::devmat_gpu_diagnosis);
  }

  /** A property such as "name" or "free_memory", as text. */
  public String property(String key) {
    return Calls.text(out -> LIB.devmat_device_get_text(code, Calls.whole(key), out));
  }

  @Override
  public String toString() {
    return Calls.text(out -> LIB.devmat_device_to_string(code, out));
  }
}
