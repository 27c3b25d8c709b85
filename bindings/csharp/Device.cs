using System;
using System.Linq;
using static Devmat.DevmatException;

namespace Devmat {

/// <summary>The CPU or a GPU.</summary>
public unsafe struct Device : IEquatable<Device> {
  /// <summary>C's devmat_device.</summary>
  public uint Code { get; }

  public Device(uint code) { Code = code; }

  public static Device Cpu => new Device(C.devmat_cpu());
  public static Device Gpu(int index) => new Device(C.devmat_gpu(index));
  /// <summary>That GPU if it works, or else the CPU.</summary>
  public static Device TryGpu(int index) => new Device(C.devmat_try_gpu(index));

  /// <summary>Every GPU that works, or the CPU alone.</summary>
  public static Device[] TryAllGpus() {
    int count = 0;
    uint[] codes;
    do {
      codes = new uint[count + 8];
      fixed (uint* first = codes) Check(C.devmat_try_all_gpus(first, codes.Length, &count));
    } while (count > codes.Length);
    return codes.Take(count).Select(code => new Device(code)).ToArray();
  }

  /// <summary>From a name such as "cpu" or "gpu:1".</summary>
  public static Device Parse(string name) {
    uint code = 0;
    fixed (byte* text = Utf8.Encode(name)) Check(C.devmat_device_parse(text, &code));
    return new Device(code);
  }

  /// <summary>What was found, or why no GPU was.</summary>
  public static string GpuDiagnosis() => Utf8.From(C.devmat_gpu_diagnosis);

  /// <summary>A property such as "name" or "free_memory", as text.</summary>
  public string Property(string key) {
    uint code = Code;
    return Utf8.From(result => {
      fixed (byte* text = Utf8.Encode(key)) return C.devmat_device_get_text(code, text, result);
    });
  }

  public override string ToString() {
    uint code = Code;
    return Utf8.From(result => C.devmat_device_to_string(code, result));
  }

  public bool Equals(Device other) => Code == other.Code;
  public override bool Equals(object other) => other is Device && Equals((Device)other);
  public override int GetHashCode() => (int)Code;
  public static bool operator ==(Device a, Device b) => a.Equals(b);
  public static bool operator !=(Device a, Device b) => !a.Equals(b);
}

}
