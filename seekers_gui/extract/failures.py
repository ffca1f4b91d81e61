"""Where the parsers' many errors become one."""

import contextlib
import logging
from collections.abc import Iterator

from seekers_gui.core.documents import Fault, UnreadableError

_log = logging.getLogger(__name__)


@contextlib.contextmanager
def only_unreadable() -> Iterator[None]:
    """Turns any failure of a parser into an `UnreadableError`.

    Parsers fail on damaged input in ways that they do not document, and those in Rust with no `Exception` at all.
    """
    try:
        yield
    except (UnreadableError, KeyboardInterrupt, SystemExit, ImportError):
        raise
    except MemoryError as error:
        raise UnreadableError("the file is too large for the memory", Fault.TOO_LARGE) from error
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        _log.debug("A parser failed", exc_info=True)
        raise UnreadableError("the file is damaged", Fault.DAMAGED) from error
