// devmat from Java, through JNA: java -cp jna.jar Multiply.java
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import java.util.Arrays;

public class Multiply {
  static final int DEVMAT_OK = 0;
  static final int DEVMAT_FLOAT32 = 1;

  // size_t is a long on the 64-bit platforms that devmat runs on.
  public interface Devmat extends Library {
    String devmat_last_error();
    void devmat_string_release(Pointer text);
    int devmat_try_gpu(int index);
    int devmat_try_all_gpus(int[] devices, int capacity, IntByReference count);
    int devmat_device_to_string(int device, PointerByReference out);
    int devmat_tensor_from_host(float[] data, long bytes, long[] shape, int ndim, int dtype, int device, Pointer stream,
        PointerByReference out);
    int devmat_tensor_to_host(Pointer t, float[] data, long bytes, Pointer stream);
    void devmat_tensor_release(Pointer t);
    int devmat_matmul(Pointer a, Pointer b, Pointer stream, PointerByReference out);
  }

  static final Devmat LIB = Native.load("devmat", Devmat.class);

  // The message belongs to the native thread, so a virtual thread must not yield before it is read.
  static void check(int status) {
    if (status != DEVMAT_OK) throw new IllegalStateException(LIB.devmat_last_error());
  }

  static String name(int device) {
    PointerByReference text = new PointerByReference();
    check(LIB.devmat_device_to_string(device, text));
    String name = text.getValue().getString(0);
    LIB.devmat_string_release(text.getValue());
    return name;
  }

  record Tensor(Pointer handle) implements AutoCloseable {
    static Tensor of(int device, long[] shape, float... values) {
      PointerByReference out = new PointerByReference();
      check(LIB.devmat_tensor_from_host(
          values, (long) Float.BYTES * values.length, shape, shape.length, DEVMAT_FLOAT32, device, null, out));
      return new Tensor(out.getValue());
    }

    Tensor times(Tensor other) {
      PointerByReference out = new PointerByReference();
      check(LIB.devmat_matmul(handle, other.handle, null, out));
      return new Tensor(out.getValue());
    }

    @Override
    public void close() {
      LIB.devmat_tensor_release(handle);
    }
  }

  public static void main(String[] arguments) {
    int[] found = new int[16];
    IntByReference count = new IntByReference();
    check(LIB.devmat_try_all_gpus(found, found.length, count));
    Arrays.stream(found).limit(count.getValue()).forEach(device -> System.out.println("found " + name(device)));

    int device = LIB.devmat_try_gpu(0);
    try (Tensor a = Tensor.of(device, new long[] {2, 3}, 1, 2, 3, 4, 5, 6);
        Tensor b = Tensor.of(device, new long[] {3, 2}, 7, 8, 9, 10, 11, 12);
        Tensor c = a.times(b)) {
      float[] product = new float[4];
      check(LIB.devmat_tensor_to_host(c.handle(), product, (long) Float.BYTES * product.length, null));
      System.out.println("multiplied on " + name(device) + ": " + Arrays.toString(product));
      try {
        a.times(a).close();
      } catch (IllegalStateException error) {
        System.out.println("refused: " + error.getMessage());
      }
    }
  }
}
