using System;
using System.Linq;
using System.Runtime.InteropServices;
using Devmat;

// Prints each struct's size, for comparison with C's.
static unsafe class BindingTest {
  static void Require(bool condition) {
    if (!condition) throw new Exception("a check failed");
  }

  static void Refuses(Action body, string words) {
    try {
      body();
    } catch (Exception error) when (error.Message.Contains(words)) {
      return;
    }
    throw new Exception("no refusal with " + words);
  }

  static void Main() {
    Marshal.PrelinkAll(typeof(C));
    foreach (Type type in typeof(C).Assembly.GetTypes().Where(type => type.GetField("struct_size") != null)) {
      Console.WriteLine($"{type.Name} {Marshal.SizeOf(type)}");
    }

    Device device = Device.TryGpu(0);
    Require(Device.Parse(device.ToString()) == device && device.Property("name") != "");
    Refuses(() => Device.Parse("caf\u00e9"), "caf\u00e9");
    Refuses(() => Device.Parse("cpu\0"), "NUL");
    Refuses(() => Tensor.Of(new float[3], new long[] {2, 2}, device), "12");
    Require(Tensor.Of(new float[0], new long[] {0}, device).ToFloats().Length == 0);
    Require(Tensor.Of(new float[] {1}, new long[0], device).Shape.Length == 0);

    Tensor a = Tensor.Of(new double[] {1, 2, 3, 4}, new long[] {2, 2}, Device.Cpu).To(device);
    Tensor c = Tensor.Zeros(a.Shape, a.DType, device);
    Tensor.Gemm(2, a, a.Transpose(0, 1), 0, c);
    Require(c.ToDoubles().SequenceEqual(new double[] {10, 22, 22, 50}));
    Require(c.Cast(C.DEVMAT_FLOAT32).ToFloats()[3] == 50 && c.ToString().Contains("50"));
    Refuses(() => c.ToFloats(), "float64, not float32");

    // A callback, which runs when the last owner has gone.
    int releases = 0;
    devmat_tensor_wrap_release_callback release = context => ++releases;
    IntPtr done = Marshal.GetFunctionPointerForDelegate(release);
    void* memory = (void*)Marshal.AllocHGlobal(4);
    Tensor wrapped = Tensor.From(result =>
        C.devmat_tensor_wrap(memory, null, null, 0, C.DEVMAT_INT32, Device.Cpu.Code, 0, done, null, null, result));
    Require(wrapped.With(t => {
      wrapped.Dispose();
      return releases == 0;
    }));
    wrapped.Dispose();
    Require(releases == 1);
    Refuses(() => wrapped.ToString(), "closed");
    GC.KeepAlive(release);
    Marshal.FreeHGlobal((IntPtr)memory);
  }
}
