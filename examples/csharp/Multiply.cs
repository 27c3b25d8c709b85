// devmat from C#. docs/languages.md says how to run it.
using System;
using System.Linq;
using Devmat;
using static System.FormattableString;

static class Multiply {
  static void Main() {
    foreach (Device found in Device.TryAllGpus()) Console.WriteLine($"found {found}");

    Device device = Device.TryGpu(0);
    using (Tensor a = Tensor.Of(new float[] {1, 2, 3, 4, 5, 6}, new long[] {2, 3}, device))
    using (Tensor b = Tensor.Of(new float[] {7, 8, 9, 10, 11, 12}, new long[] {3, 2}, device))
    using (Tensor c = a.Matmul(b)) {
      string values = string.Join(", ", c.ToFloats().Select(value => Invariant($"{value:F1}")));
      Console.WriteLine($"multiplied on {c.Device}: [{values}]");
      try {
        a.Matmul(a).Dispose();
      } catch (DevmatException error) {
        Console.WriteLine($"refused: {error.Message}");
      }
    }
  }
}
