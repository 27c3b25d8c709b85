using System;

namespace Devmat {

/// <summary>A failed call. Its message says what was tried, and what to do.</summary>
public sealed unsafe class DevmatException : Exception {
  /// <summary>One of C.DEVMAT_ERROR_*.</summary>
  public int Status { get; }

  internal DevmatException(int status, string message) : base(message) { Status = status; }

  /// <summary>Throws if a call of C failed. The message belongs to the thread, so do not await in between.</summary>
  public static void Check(int status) {
    if (status != C.DEVMAT_OK) throw new DevmatException(status, Utf8.Decode(C.devmat_last_error()));
  }
}

}
