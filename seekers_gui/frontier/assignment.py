"""Which worker fetches from which host."""

import hashlib
from collections.abc import Iterable


def worker_for(host: str, workers: Iterable[str]) -> str:
    """Consistent hashing, in its rendezvous form: each worker draws a lot for the host, and the highest wins.

    So the shares are even, and only the hosts of a worker that joins or leaves move.
    """
    return max(workers, key=lambda worker: hashlib.blake2b(f"{worker} {host}".encode(), digest_size=8).digest())
