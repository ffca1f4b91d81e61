"""BibTeX."""

import logging
import re

from seekers_gui.extract.text import one_line
from seekers_gui.importers.references.records import Reference

_BIBTEX_START = re.compile(r"(?:\s|(?:%|Scopus\b|EXPORT DATE)[^\n]*\n)*+@[a-zA-Z]+\s*[{(]")
_LONGEST_LATEX = 10_000

# Its complaints reach the user as problems.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def is_bibtex(text: str, name: str) -> bool:
    return name.lower().endswith((".bib", ".bibtex")) or bool(_BIBTEX_START.match(text))


def read_bibtex(text: str) -> list[Reference]:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import Entry

    records = []
    for block in parse_string(text).blocks:
        # A repeated key or field is a fault to BibTeX, but the entry is as good an example as any.
        entry = getattr(block, "ignore_error_block", block)
        place = f"line {(block.start_line or 0) + 1}"
        if isinstance(entry, Entry):
            records.append(record := Reference(f"{place} ({one_line(entry.key, 80)})"))
            for field in entry.fields:
                name, value = field.key.lower().replace("howpublished", "url"), str(field.value)
                is_prose = name in ("title", "subtitle", "booktitle", "abstract", "keywords")
                record.fields[name].append(_from_latex(value.strip('"')) if is_prose else _verbatim(value))
        elif entry is None:
            records.append(Reference(place, fault="the entry is damaged; check its braces and commas"))
    return records


def _verbatim(value: str) -> str:
    value = re.sub(r"\\textless ?|\$<\$", "<", re.sub(r"\\textgreater ?|\$>\$", ">", value))
    return re.sub(r'\\url|[\\{}"]', "", value)


def _from_latex(value: str) -> str:
    if "\\" not in value or len(value) > _LONGEST_LATEX:
        return _without_macros(value)
    from pylatexenc.latex2text import LatexNodes2Text

    # Exports leave these unescaped, and LaTeX would drop the rest of the line.
    escaped = re.sub(r"(?<!\\)([%&])", r"\\\1", value)
    try:
        return str(LatexNodes2Text().latex_to_text(escaped))
    except Exception:  # It fails in many ways on macros that lack their arguments.
        return _without_macros(value)


def _without_macros(value: str) -> str:
    return re.sub(r"\\[a-zA-Z]+|[\\{}]", "", value).replace("~", " ")
