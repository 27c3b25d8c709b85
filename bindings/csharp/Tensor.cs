using System;
using System.Runtime.InteropServices;
using static Devmat.DevmatException;

namespace Devmat {

/// <summary>
/// Owns one reference to a tensor, and may be used and disposed of from any thread. The collector releases what you
/// forget, but it cannot see device memory. Work goes to the device's default stream.
/// </summary>
public sealed unsafe class Tensor : SafeHandle {
  public delegate int Producer(devmat_tensor** result);
  public delegate T User<T>(devmat_tensor* tensor);

  Tensor() : base(IntPtr.Zero, true) { }

  public override bool IsInvalid => handle == IntPtr.Zero;

  protected override bool ReleaseHandle() {
    C.devmat_tensor_release((devmat_tensor*)handle);
    return true;
  }

  /// <summary>Owns the tensor that a call of C gives through its last argument.</summary>
  public static Tensor From(Producer call) {
    var tensor = new Tensor();
    devmat_tensor* result = null;
    Check(call(&result));
    tensor.SetHandle((IntPtr)result);
    return tensor;
  }

  /// <summary>Lends the handle for calls of C. It stays valid until the body returns.</summary>
  public T With<T>(User<T> body) {
    bool held = false;
    try {
      DangerousAddRef(ref held);
      return body((devmat_tensor*)handle);
    } finally {
      if (held) DangerousRelease();
    }
  }

  /// <summary>A copy of row-major values.</summary>
  public static Tensor Of(float[] values, long[] shape, Device device) {
    fixed (void* data = values) return Of(data, values.LongLength, C.DEVMAT_FLOAT32, shape, device);
  }

  public static Tensor Of(double[] values, long[] shape, Device device) {
    fixed (void* data = values) return Of(data, values.LongLength, C.DEVMAT_FLOAT64, shape, device);
  }

  static Tensor Of(void* data, long count, int dtype, long[] shape, Device device) => From(result => {
    ulong bytes = (ulong)count * C.devmat_dtype_size(dtype);
    fixed (long* sizes = shape) {
      return C.devmat_tensor_from_host(data, bytes, sizes, shape.Length, dtype, device.Code, null, result);
    }
  });

  /// <summary>The dtype is one such as C.DEVMAT_FLOAT32.</summary>
  public static Tensor Zeros(long[] shape, int dtype, Device device) => From(result => {
    fixed (long* sizes = shape) return C.devmat_tensor_zeros(sizes, shape.Length, dtype, device.Code, null, result);
  });

  public Device Device => new Device(With(t => C.devmat_tensor_device(t)));
  public int DType => With(t => C.devmat_tensor_dtype(t));

  public long[] Shape => With(t => {
    var shape = new long[C.devmat_tensor_ndim(t)];
    for (int i = 0; i < shape.Length; ++i) shape[i] = C.devmat_tensor_shape(t)[i];
    return shape;
  });

  /// <summary>The tensor on a device. It shares memory if it is there already, and is disposed of either way.</summary>
  public Tensor To(Device device) => With(t => From(result => C.devmat_tensor_to(t, device.Code, null, result)));

  public Tensor Cast(int dtype) => With(t => From(result => C.devmat_tensor_cast(t, dtype, null, result)));

  /// <summary>A view with two axes swapped.</summary>
  public Tensor Transpose(int first, int second) =>
      With(t => From(result => C.devmat_tensor_transpose(t, first, second, result)));

  public Tensor Matmul(Tensor other) => With(a => other.With(b => From(result => C.devmat_matmul(a, b, null, result))));

  /// <summary>c = alpha * a * b + beta * c.</summary>
  public static void Gemm(double alpha, Tensor a, Tensor b, double beta, Tensor c) =>
      Check(a.With(x => b.With(y => c.With(z => C.devmat_gemm(alpha, x, y, beta, z, null)))));

  /// <summary>Waits for the elements of a float32 tensor, and returns them in row-major order.</summary>
  public float[] ToFloats() {
    var values = new float[Length(C.DEVMAT_FLOAT32)];
    fixed (void* data = values) Read(data, (ulong)values.LongLength * sizeof(float));
    return values;
  }

  /// <summary>The same for float64.</summary>
  public double[] ToDoubles() {
    var values = new double[Length(C.DEVMAT_FLOAT64)];
    fixed (void* data = values) Read(data, (ulong)values.LongLength * sizeof(double));
    return values;
  }

  public override string ToString() => With(t => Utf8.From(result => C.devmat_tensor_to_string(t, null, result)));

  long Length(int wanted) {
    if (DType == wanted) return With(t => C.devmat_tensor_size(t));
    string names = Utf8.Decode(C.devmat_dtype_name(DType)) + ", not " + Utf8.Decode(C.devmat_dtype_name(wanted));
    throw new DevmatException(C.DEVMAT_ERROR_DTYPE, "the tensor is " + names + "; Cast() it first");
  }

  void Read(void* data, ulong bytes) => Check(With(t => C.devmat_tensor_to_host(t, data, bytes, null)));
}

}
