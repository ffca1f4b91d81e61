"""Starting child processes, and what each does first."""

import os
import signal
import subprocess
import sys
from typing import IO, BinaryIO

# The children already use every core; threads in numerical libraries would only compete with them.
SINGLE_THREADED = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


def start_child(module: str, *arguments: str, errors: IO[bytes] | int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
    """Runs a module of the app, with pipes to talk through. The child must end when its input closes."""
    # -P keeps the working folder, which may be a stranger's project, off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        env=os.environ | SINGLE_THREADED,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def become_child() -> BinaryIO:
    """Returns the pipe to the parent, out of the reach of libraries that print."""
    # Ctrl+C reaches the whole process group, and the parent decides what follows from it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return pipe
