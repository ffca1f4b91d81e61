"""PubMed's and EndNote's XML, and CSL JSON."""

import json
import re

from seekers_gui.extract import xml
from seekers_gui.importers.files import FileError
from seekers_gui.importers.references.records import Reference

_XML_ROOT = re.compile(r"(?:\s|<[?!][^>]*>)*+<(?:(PubmedArticleSet)\b|(xml)>\s*<records\b)")
# Below each record's element. The DOIs and PMIDs of the works that an article cites lie elsewhere.
_XML_PATHS = {
    "PubmedArticle": {
        "title": "MedlineCitation/Article/ArticleTitle",
        "booktitle": "MedlineCitation/Article/VernacularTitle",
        "abstract": "MedlineCitation/*/Abstract/AbstractText | MedlineCitation/OtherAbstract/AbstractText",
        "keywords": "MedlineCitation/KeywordList/Keyword",
        "doi": "PubmedData/ArticleIdList/*[@IdType='doi'] | MedlineCitation/Article/ELocationID[@EIdType='doi']",
        "pmid": "MedlineCitation/PMID",
    },
    "PubmedBookArticle": {
        "title": "BookDocument/ArticleTitle",
        "booktitle": "BookDocument/Book/BookTitle",
        "abstract": "BookDocument/Abstract/AbstractText",
        "keywords": "BookDocument/KeywordList/Keyword",
        "doi": "*/ArticleIdList/*[@IdType='doi']",
        "pmid": "BookDocument/PMID",
    },
    "record": {
        "title": "titles/title",
        "booktitle": "titles/secondary-title",
        "abstract": "abstract",
        "keywords": "keywords/keyword",
        "url": "urls/related-urls/url | urls/web-urls/url",
        "doi": "electronic-resource-num",
    },
}
_AROUND_JSON = re.compile(r"^(?:```|//).*", re.MULTILINE)
_CSL_START = re.compile(r'\s*+(?:\{\s*"items"\s*:\s*+)?\[?\s*+\{\s*"')
_CSL_NAMES = {
    "title": "title",
    "abstract": "abstract",
    "keyword": "keywords",
    "URL": "url",
    "DOI": "doi",
    "PMID": "pmid",
}
# Other JSON has a type and a title too, and its text in a field that would be lost.
_CSL_SIGNS = re.compile(r'"(?:abstract|issued|accessed|container-title|citation-key|family|DOI|URL)"\s*:|"article-')


def is_xml(text: str) -> bool:
    return bool(_XML_ROOT.match(text))


def read_xml(data: bytes, text: str) -> list[Reference]:
    records = []
    for number, element in enumerate(xml.elements(data, tuple(_XML_PATHS)), 1):
        paths = _XML_PATHS[xml.name_of(element)]
        fields = {name: list(map(xml.text_of, element.xpath(path))) for name, path in paths.items()}
        records.append(Reference(f"record {number}", fields))
    if records and not re.search(r"</(?:PubmedArticleSet|xml)>|<PubmedArticleSet ?/>", text[-1000:]):
        records[-1].fault = "the file breaks off in or after it; export the references again"
    return records


def read_csl(text: str) -> list[Reference]:
    """A list of items, one item, or Zotero's object with the list as `items`. Empty if the text is no CSL JSON."""
    text = _AROUND_JSON.sub("", text)
    if not (_CSL_START.match(text) and '"type"' in text and _CSL_SIGNS.search(text)):
        return []
    try:
        whole = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":  # JSON Lines, or prose that begins with JSON.
            return []
        raise FileError(f"its JSON is damaged in line {error.lineno}", "export the references again") from error
    items = whole if isinstance(whole, list) else whole.get("items", [whole])
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        return []
    records = [
        Reference(f"record {number}", {name: _strings(item.get(key)) for key, name in _CSL_NAMES.items()})
        for number, item in enumerate(items, 1)
    ]
    return records if any(record.value("title") or record.value("abstract") for record in records) else []


def _strings(value: object) -> list[str]:
    """Crossref gives some fields as lists."""
    return [str(one) for one in (value if isinstance(value, list) else [value]) if isinstance(one, str | int)]
