package devmat;

import static devmat.C.LIB;
import static devmat.DevmatException.check;

import com.sun.jna.Pointer;
import java.lang.ref.Cleaner;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * Owns one reference to a tensor, and may be used and closed from any thread. The collector closes what you forget, but
 * it cannot see device memory. Work goes to the device's default stream.
 */
public final class Tensor implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();
  private final Cleaner.Cleanable cleanable;
  private Pointer handle;

  private Tensor(Pointer owned) {
    handle = owned;
    cleanable = CLEANER.register(this, () -> LIB.devmat_tensor_release(owned));
  }

  /** Owns the tensor that a call of {@link C} writes to the array that it is given. */
  public static Tensor from(ToIntFunction<Pointer[]> call) {
    return new Tensor(Calls.result(call));
  }

  /** Lends the handle for calls of {@link C}. It stays valid until {@code body} returns. */
  public <T> T with(Function<Pointer, T> body) {
    Pointer held;
    synchronized (this) {
      if (handle == null) throw new IllegalStateException("the tensor is closed");
      held = handle;
      LIB.devmat_tensor_retain(held);
    }
    try {
      return body.apply(held);
    } finally {
      LIB.devmat_tensor_release(held);
    }
  }

  @Override
  public synchronized void close() {
    handle = null;
    cleanable.clean();
  }

  /** A copy of row-major values. */
  public static Tensor of(float[] values, long[] shape, Device device) {
    return of(FloatBuffer.wrap(values), C.DEVMAT_FLOAT32, shape, device);
  }

  public static Tensor of(double[] values, long[] shape, Device device) {
    return of(DoubleBuffer.wrap(values), C.DEVMAT_FLOAT64, shape, device);
  }

  private static Tensor of(Buffer values, int dtype, long[] shape, Device device) {
    long bytes = values.capacity() * LIB.devmat_dtype_size(dtype);
    return from(out -> LIB.devmat_tensor_from_host(values, bytes, shape, shape.length, dtype, device.code(), null, out));
  }

  /** {@code dtype} is one such as {@code C.DEVMAT_FLOAT32}. */
  public static Tensor zeros(long[] shape, int dtype, Device device) {
    return from(out -> LIB.devmat_tensor_zeros(shape, shape.length, dtype, device.code(), null, out));
  }

  public Device device() {
    return new Device(with(LIB::devmat_tensor_device));
  }

  public int dtype() {
    return with(LIB::devmat_tensor_dtype);
  }

  public long[] shape() {
    return with(t -> {
      int ndim = LIB.devmat_tensor_ndim(t);
      return ndim == 0 ? new long[0] : LIB.devmat_tensor_shape(t).getLongArray(0, ndim);
    });
  }

  /** The tensor on a device. It shares memory if it is there already, and needs its own close either way. */
  public Tensor to(Device device) {
    return with(t -> from(out -> LIB.devmat_tensor_to(t, device.code(), null, out)));
  }

  public Tensor cast(int dtype) {
    return with(t -> from(out -> LIB.devmat_tensor_cast(t, dtype, null, out)));
  }

  /** A view with two axes swapped. */
  public Tensor transpose(int first, int second) {
    return with(t -> from(out -> LIB.devmat_tensor_transpose(t, first, second, out)));
  }

  public Tensor matmul(Tensor other) {
    return with(a -> other.with(b -> from(out -> LIB.devmat_matmul(a, b, null, out))));
  }

  /** c = alpha * a * b + beta * c. */
  public static void gemm(double alpha, Tensor a, Tensor b, double beta, Tensor c) {
    a.with(x -> b.with(y -> c.with(z -> checked(LIB.devmat_gemm(alpha, x, y, beta, z, null)))));
  }

  /** Waits for the elements of a float32 tensor, and returns them in row-major order. */
  public float[] toFloats() {
    return read(FloatBuffer.allocate(length(C.DEVMAT_FLOAT32))).array();
  }

  /** The same for float64. */
  public double[] toDoubles() {
    return read(DoubleBuffer.allocate(length(C.DEVMAT_FLOAT64))).array();
  }

  @Override
  public String toString() {
    return with(t -> Calls.text(out -> LIB.devmat_tensor_to_string(t, null, out)));
  }

  private int length(int wanted) {
    if (dtype() == wanted) return Math.toIntExact(with(LIB::devmat_tensor_size));
    String names = LIB.devmat_dtype_name(dtype()) + ", not " + LIB.devmat_dtype_name(wanted);
    throw new DevmatException(C.DEVMAT_ERROR_DTYPE, "the tensor is " + names + "; cast() it first");
  }

  private <B extends Buffer> B read(B values) {
    long bytes = values.capacity() * LIB.devmat_dtype_size(dtype());
    with(t -> checked(LIB.devmat_tensor_to_host(t, values, bytes, null)));
    return values;
  }

  private static Void checked(int status) {
    check(status);
    return null;
  }
}
