package devmat;

import static devmat.C.LIB;
import static devmat.DevmatException.check;

import com.sun.jna.Pointer;
import java.util.function.ToIntFunction;

/** The C conventions for results and strings. */
final class Calls {
  private Calls() {}

  static Pointer result(ToIntFunction<Pointer[]> call) {
    Pointer[] out = new Pointer[1];
    check(call.applyAsInt(out));
    return out[0];
  }

  static String text(ToIntFunction<Pointer[]> call) {
    Pointer text = result(call);
    try {
      return text.getString(0, "UTF-8");
    } finally {
      LIB.devmat_string_release(text);
    }
  }

  /** C would see only what comes before a NUL. */
  static String whole(String text) {
    if (text.indexOf(0) < 0) return text;
    throw new DevmatException(C.DEVMAT_ERROR_INVALID_ARGUMENT, "a name has a NUL in it; leave that out");
  }
}
