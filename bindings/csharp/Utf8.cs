using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Devmat {

/// <summary>Strings as the C interface takes and gives them.</summary>
public static unsafe class Utf8 {
  public delegate int Producer(byte** text);

  /// <summary>With the closing NUL.</summary>
  public static byte[] Encode(string text) {
    if (text.IndexOf('\0') < 0) return Encoding.UTF8.GetBytes(text + '\0');
    throw new DevmatException(C.DEVMAT_ERROR_INVALID_ARGUMENT, "a name has a NUL in it; leave that out");
  }

  public static string Decode(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text);

  /// <summary>The string that a call gives through its last argument, which is then released.</summary>
  public static string From(Producer call) {
    byte* text = null;
    DevmatException.Check(call(&text));
    try {
      return Decode(text);
    } finally {
      C.devmat_string_release(text);
    }
  }
}

}
