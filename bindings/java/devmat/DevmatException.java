package devmat;

import static devmat.C.LIB;

/** A failed call. Its message says what was tried, and what to do. */
public final class DevmatException extends RuntimeException {
  private static final long serialVersionUID = 1;
  private final int status;

  DevmatException(int status, String message) {
    super(message);
    this.status = status;
  }

  /** One of {@code C.DEVMAT_ERROR_*}. */
  public int status() {
    return status;
  }

  /** Throws if a call of {@link C} failed. The message belongs to the native thread, so do not block in between. */
  public static void check(int status) {
    if (status != C.DEVMAT_OK) throw new DevmatException(status, LIB.devmat_last_error());
  }
}
