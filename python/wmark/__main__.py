"""The `wm` command."""

import os
import signal
import sys

from wmark import _native


def main() -> int:
    # Python's own handler would only take note, for a moment that never comes.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main([os.fsencode(word) for word in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
