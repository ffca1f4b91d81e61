"""Paths as users type them."""

import os
from pathlib import Path


def user_path(typed: str | os.PathLike[str]) -> Path:
    """Turns a typed name into a path.

    Only a lone tilde is the home folder. Windows would take Office's "~$paper.docx" for a user's name.
    """
    path = Path(typed)
    return path.expanduser() if path.parts[:1] == ("~",) else path
