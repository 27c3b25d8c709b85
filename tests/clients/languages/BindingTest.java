import static devmat.C.LIB;
import static devmat.DevmatException.check;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import devmat.C;
import devmat.Device;
import devmat.Tensor;
import java.lang.reflect.Method;
import java.util.Arrays;

// Prints each struct's size, for comparison with C's.
public class BindingTest {
  static void require(boolean condition) {
    if (!condition) throw new AssertionError();
  }

  static void refuses(Runnable body, String words) {
    try {
      body.run();
    } catch (RuntimeException error) {
      if (error.getMessage().contains(words)) return;
      throw error;
    }
    throw new AssertionError(words);
  }

  public static void main(String[] arguments) throws Exception {
    for (Method method : C.class.getMethods()) NativeLibrary.getInstance("devmat").getFunction(method.getName());
    for (Class<?> type : C.class.getClasses()) {
      if (!Structure.class.isAssignableFrom(type)) continue;
      System.out.println(type.getSimpleName() + " " + type.getField("struct_size").get(type.getConstructor().newInstance()));
    }

    Device device = Device.tryGpu(0);
    require(Device.parse(device.toString()).equals(device) && !device.property("name").isEmpty());
    refuses(() -> Device.parse("caf\u00e9"), "caf\u00e9");
    refuses(() -> Device.parse("cpu\0"), "NUL");
    refuses(() -> Tensor.of(new float[3], new long[] {2, 2}, device), "12");
    require(Tensor.of(new float[0], new long[] {0}, device).toFloats().length == 0);
    require(Tensor.of(new float[] {1}, new long[0], device).shape().length == 0);

    Tensor a = Tensor.of(new double[] {1, 2, 3, 4}, new long[] {2, 2}, Device.cpu()).to(device);
    Tensor c = Tensor.zeros(a.shape(), a.dtype(), device);
    Tensor.gemm(2, a, a.transpose(0, 1), 0, c);
    require(Arrays.equals(c.toDoubles(), new double[] {10, 22, 22, 50}));
    require(c.cast(C.DEVMAT_FLOAT32).toFloats()[3] == 50 && c.toString().contains("50"));
    refuses(c::toFloats, "float64, not float32");

    // A struct, and arrays of strings and of handles.
    C.devmat_save_options options = new C.devmat_save_options();
    options.compress = 1;
    String[] names = {"c"};
    int status = c.with(t -> LIB.devmat_save_named("java.safetensors", names, new Pointer[] {t}, 1, options, null));
    refuses(() -> check(status), "cannot be compressed");

    // A callback, which runs when the last owner has gone.
    int[] releases = {0};
    C.devmat_tensor_wrap_release_callback release = context -> ++releases[0];
    try (Memory memory = new Memory(4)) {
      int cpu = Device.cpu().code();
      Tensor wrapped = Tensor.from(
          out -> LIB.devmat_tensor_wrap(memory, null, null, 0, C.DEVMAT_INT32, cpu, 0, release, null, null, out));
      require(wrapped.with(t -> {
        wrapped.close();
        return releases[0] == 0;
      }));
      wrapped.close();
      require(releases[0] == 1);
      refuses(wrapped::shape, "closed");
    }
    java.lang.ref.Reference.reachabilityFence(release);
  }
}
