"""A worker process: runs the jobs that come in on its standard input, one at a time."""

import contextlib
import ctypes
import faulthandler
import os
import pickle
import signal
import sys
import traceback

from seekers_gui.core.documents import UnreadableError
from seekers_gui.engine.children import become_child

MEMORY_BYTES = 3 << 30

_PR_SET_PDEATHSIG = 1


def main() -> None:
    pipe = become_child()
    _confine()
    while True:
        try:
            seconds, function, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        # This watchdog needs no GIL, so it also ends a parser that hangs in C.
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            answer = pickle.dumps((function(*arguments), None))
        except UnreadableError as error:
            answer = pickle.dumps((None, error))
        except Exception as error:
            unreadable = UnreadableError(f"the parser failed on it ({type(error).__name__})")
            unreadable.add_note(traceback.format_exc())
            answer = pickle.dumps((None, unreadable))
        faulthandler.cancel_dump_traceback_later()
        pipe.write(answer)
        pipe.flush()


def _confine() -> None:
    if sys.platform == "linux":
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        # It fails where the user has set a lower limit, which then holds.
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    if sys.platform != "win32":
        # The loop that holds the sockets, and the window, come first.
        os.nice(2)


if __name__ == "__main__":
    main()
