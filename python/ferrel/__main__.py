"""`python3 -m ferrel` is the `ferrel` program, inside this interpreter."""

import os
import signal
import sys

from . import _core


def main() -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would wait for the command's end
    if sys.argv[1:2] == ["verify"]:  # which starts /proc/self/exe again, and that knows no virtual environment
        os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    return _core.main([os.fsencode(word) for word in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
