"""Imports scikit-learn when it is first needed, since that takes seconds."""

import importlib
import threading

_PARTS = ("cluster", "decomposition", "linear_model", "metrics")
_lock = threading.Lock()


def load_sklearn() -> None:
    """Imports the parts that are used. Call it before any import from scikit-learn.

    Its modules import each other, so two threads that load it at once can each meet the other's unfinished module.
    """
    with _lock:
        for part in _PARTS:
            importlib.import_module(f"sklearn.{part}")
