"""Makes any text fit for a file."""

import json
import re

_SURROGATES = re.compile("[\ud800-\udfff]")
# What XML 1.0 forbids, and the other controls but tab and line feed.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# JSON lets these stand bare, but some readers end a line at them.
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")


def encodable(text: str) -> str:
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


def json_line(value: object) -> bytes:
    line = json.dumps(value, ensure_ascii=False)
    if not line.isascii():
        line = _LINE_ENDS.sub(lambda end: f"\\u{ord(end[0]):04x}", encodable(line))
    return f"{line}\n".encode()
