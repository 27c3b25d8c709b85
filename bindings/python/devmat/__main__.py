"""The `devmat` command, which is a program inside the package."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "devmat")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which the program would inherit
    os.execv(program, ["devmat", *sys.argv[1:]])


if __name__ == "__main__":
    main()
