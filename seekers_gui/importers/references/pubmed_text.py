"""PubMed's "Abstract (text)" and "Summary (text)". They have no tags, so a part is known by its place."""

import re

from seekers_gui.importers.references.records import Reference

_PARAGRAPH = re.compile(r"^[ \t]*\S.*(?:\n[ \t]*\S.*)*", re.MULTILINE)
_NUMBER = re.compile(r"\d+[.:]\s+")
_PMID = re.compile(r"\bPMID:\s+(\d+)")
_PMID_LINE = re.compile(r"^PMID:\s\d+", re.MULTILINE)
_DOI = re.compile(r"\bdoi:\s+(\S+)", re.IGNORECASE)
# The date that follows a journal's name.
_DATE = re.compile(r"\. (?:1[89]|20)\d\d(?:[;.:]|-\d| [A-Z][a-z]{2,5}\b)")
_NOTE = re.compile(
    r"(?:Author information|Collaborators|Conflict of interest statement|DOI|PMCID|PMID|In):"
    r"|©|Copyright\b|\[Article in "
    r"|(?:Comment|Erratum|Update|Retraction|Republished|Corrected and republished|Expression of concern) "
    r"(?:in|on|of|for|from)\b"
)


def read_pubmed_text(text: str) -> list[Reference]:
    """Reads PubMed's text exports. It gives nothing if the text is in neither format."""
    if not _PMID.search(text):
        return []
    paragraphs, line, end = [], 1, 0
    for match in _PARAGRAPH.finditer(text):
        line, end = line + text.count("\n", end, match.start()), match.start()
        paragraphs.append((line, match[0].strip()))
    if all(re.match(r"\d+:\s", paragraph) and _PMID.search(paragraph) for _, paragraph in paragraphs):
        return [_summary(line, paragraph) for line, paragraph in paragraphs]
    return _abstracts(paragraphs)


def _summary(line: int, paragraph: str) -> Reference:
    """The authors, if there are any, the title and the journal are a sentence each."""
    citation = _unfolded(_NUMBER.sub("", paragraph, count=1))
    sentences = re.split(r"(?<=[.?!]) ", _DATE.split(citation, maxsplit=1)[0])
    title = " ".join(sentences[1:-1]) or sentences[0]
    fields = {"title": [title], "doi": _DOI.findall(citation)[:1], "pmid": _PMID.findall(citation)[:1]}
    return Reference(f"line {line}", fields)


def _abstracts(paragraphs: list[tuple[int, str]]) -> list[Reference]:
    """Reads the format with abstracts. Each record ends with its PMID, but for a statement of conflicts of interest."""
    groups: list[tuple[int, list[str]]] = []
    ended = True
    for line, paragraph in paragraphs:
        if ended and (_NUMBER.match(paragraph) or not groups):
            groups.append((line, []))
        elif ended and not any(_NOTE.match(one) for one in (paragraph, groups[-1][1][-1]) if "PMID" not in one):
            return []  # Someone's notes on a paper, which are to be read whole.
        groups[-1][1].append(paragraph)
        ended = any(map(_PMID_LINE.search, groups[-1][1][-20:]))
    first = _unfolded(groups[0][1][0])
    if not _PMID_LINE.search("\n".join(groups[0][1])) or not (_NUMBER.match(first) or _DATE.search(first[:200])):
        return []
    return [_abstract(*group) for group in groups]


def _abstract(line: int, paragraphs: list[str]) -> Reference:
    """The citation, the title, the authors and the abstract, with notes between. A book has no citation first."""
    end = next((place for place, one in enumerate(paragraphs) if _PMID_LINE.search(one)), len(paragraphs) - 1)
    parts = [_unfolded(one) for one in paragraphs[: end + 1] if not _NOTE.match(one)]
    # A notice of retraction may stand before the citation.
    start = next((place + 1 for place, part in enumerate(parts[:2]) if _DATE.search(part)), 0)
    fields = {
        "title": parts[start : start + 1] if start else [_NUMBER.sub("", one, count=1) for one in parts[:1]],
        "abstract": parts[start + 2 :],
        "doi": _DOI.findall(paragraphs[end])[:1] or _DOI.findall(" ".join(parts[:start]))[:1],
        "pmid": _PMID.findall(paragraphs[end])[:1],
    }
    return Reference(f"line {line}", fields)


def _unfolded(paragraph: str) -> str:
    """PubMed also folds a line after a hyphen, even within a DOI."""
    return " ".join(re.sub(r"(?<=\S-)[ \t]*\n", "", paragraph).split())
