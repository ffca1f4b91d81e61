"""Measures the reading of pages on the shared data: conformance, text quality, false flags, false merges and speed.

python benchmarks/extraction.py [encodings] [sitemaps] [articles] [modern] [wiki] [webkb] [--shared FOLDER] [--verbose]
"""

import argparse
import base64
import gzip
import json
import lzma
import re
import statistics
import time
from collections import Counter, defaultdict
from pathlib import Path

from seekers_gui.core.fetching import Response
from seekers_gui.extract.decoding import encoding_of
from seekers_gui.extract.fingerprints import fingerprint, near_duplicates
from seekers_gui.extract.reading import read_document

SHARED = Path(__file__).resolve().parents[2] / "shared"
MAX_BYTES = 32 * 2**20
HTML = (("Content-Type", "text/html; charset=utf-8"),)


def timed(costs, function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    costs.append(1000 * (time.process_time() - start))
    return result


def cost(costs):
    return f"{statistics.mean(costs):.2f} ms mean, {statistics.median(costs):.2f} ms median"


def shingles(text):
    tokens = re.findall(r"\w+", text)
    return Counter(tuple(tokens[start : start + 4]) for start in range(max(1, len(tokens) - 3)) if tokens)


def quality(pairs):
    """The article benchmark's own metric, over pairs of a found and a true text."""
    precisions, recalls = [], []
    for found, true in ((shingles(found), shingles(true)) for found, true in pairs):
        common = (found & true).total()
        precisions += [common / found.total()] if found else []
        recalls += [common / true.total()] if true else []
    precision, recall = statistics.mean(precisions), statistics.mean(recalls)
    return f"F1 {2 * precision * recall / (precision + recall):.3f} (precision {precision:.3f}, recall {recall:.3f})"


def encodings(shared):
    cases = [json.loads(line) for line in (shared / "conformance/encodings/cases.jsonl").read_bytes().splitlines()]
    found = [encoding_of(base64.b64decode(case["html_b64"]), markup=True) for case in cases]
    missed = [line for line, (case, name) in enumerate(zip(cases, found, strict=True), 1) if name != case["encoding"]]
    print(f"encodings: {len(cases) - len(missed)} of {len(cases)}; lines missed: {missed}")
    return []


def sitemaps(shared):
    folder = shared / "conformance/sitemaps"
    cases = {name: case for name, case in json.loads((folder / "expected.json").read_bytes()).items() if case["count"]}
    missed = []
    for name, case in cases.items():
        document = read_document(Response(case["base_url"], 200, (), (folder / name).read_bytes()), MAX_BYTES)
        if len(document.links) != case["count"]:
            missed.append(f"{name}: {len(document.links)} links for {case['count']}")
    print(f"sitemaps: {len(cases) - len(missed)} of {len(cases)} counts")
    return missed


def article_pages(shared):
    folder = shared / "conformance/articles"
    for name, truth in json.loads((folder / "ground-truth.json").read_bytes()).items():
        yield Response(truth["url"], 200, HTML, gzip.decompress((folder / f"html/{name}.html.gz").read_bytes())), truth


def modern_pages(shared):
    with lzma.open(shared / "conformance/modern/pages.jsonl.xz", "rt", encoding="utf-8") as lines:
        for page in map(json.loads, lines):
            yield Response(f"http://site.example{page['path']}", 200, HTML, page.pop("html").encode()), page


def articles(shared):
    pairs, costs, flagged, dated = [], [], [], 0
    for response, truth in article_pages(shared):
        document = timed(costs, read_document, response, MAX_BYTES)
        pairs.append((document.text, truth["articleBody"]))
        flagged += [f"{document.flag} {truth['url']}"] if document.flag else []
        dated += bool(document.published)
    print(f"articles: {len(pairs)} pages, {len(flagged)} flagged, {dated} dated; {cost(costs)}")
    for group, chosen in (("all", pairs), ("held out", pairs[1::2]), ("tuned on", pairs[::2])):
        print(f"  {group:24} {quality(chosen)}")
    return flagged


def overlap(found, true):
    found, true = (Counter(re.findall(r"\w+", text.lower())) for text in (found, true))
    return 2 * (found & true).total() / max(1, found.total() + true.total())


def judged(page, document):
    """The page's figures, without those for which it has no true value."""
    day = str(page["publish_date"])[:10] if re.match(r"\d{4}-\d\d-\d\d", str(page["publish_date"])) else ""
    figures = {"text": overlap(document.text, page["main_content"])}
    for name, found, true in (
        ("headline", document.headline, page["title"]),
        ("author", document.author, page["author"]),
    ):
        figures |= {name: overlap(found, str(true)) >= 0.8} if true else {}
    figures |= {"date": document.published == day, "misdated": document.published not in (day, "")} if day else {}
    return figures | {"lost": document.flag not in (None, "listing", "noindex"), "listing": document.flag == "listing"}


def modern(shared):
    groups, costs, flagged = defaultdict(lambda: defaultdict(list)), [], []
    for number, (response, page) in enumerate(modern_pages(shared)):
        document = timed(costs, read_document, response, MAX_BYTES)
        flagged += [f"{document.flag} {page['kind']} {page['path']}"] if document.flag else []
        half = "held out" if number % 2 else "tuned on"
        for name, value in judged(page, document).items():
            for group in (page["kind"], f"{page['kind']}, {half}", "all", f"all, {half}"):
                groups[group][name].append(value)
    print(f"modern: {len(costs)} pages; {cost(costs)}")
    for group, figures in sorted(groups.items()):
        print(f"  {group:24}", *(f"{name} {statistics.mean(values):.3f}" for name, values in figures.items()))
    return flagged


def recorded_web(path):
    read_costs, print_costs, flags, languages, notes, pages = [], [], Counter(), Counter(), [], []
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for page in map(json.loads, lines):
            response = Response(page["url"], 200, HTML, page["html"].encode())
            document = timed(read_costs, read_document, response, MAX_BYTES)
            languages[document.language] += 1
            if document.flag:
                flags[f"{document.flag} ({', '.join(page['labels'])})"] += 1
                notes.append(f"{document.flag} {page['labels']} {page['url']} {document.text[:100]!r}")
            elif mark := timed(print_costs, fingerprint, document.text):
                pages.append((page["url"], document.text, mark))
    exact, near = merges(pages)
    print(f"{path.name.partition('.')[0]}: {len(read_costs)} pages; flags by label: {dict(flags)}")
    print(f"  reading: {cost(read_costs)}; fingerprint: {cost(print_costs)}; languages: {languages.most_common(5)}")
    least = f", of which the least alike share {min(near)[0]:.2f} of their four-word runs" if near else ""
    print(f"  {exact} exact duplicates; {len(near)} near duplicates{least}")
    return notes + [f"{share:.2f} {first} {second}" for share, first, second in sorted(near)]


def merges(pages):
    seen, by_band, exact, near = set(), defaultdict(list), 0, []
    for url, text, mark in pages:
        candidates = (other for band in mark.bands for other in by_band[band])
        if mark.exact in seen:
            exact += 1
        elif twin := next((other for other in candidates if near_duplicates(mark.sketch, other[2].sketch)), None):
            ours, theirs = set(shingles(text.lower())), set(shingles(twin[1].lower()))
            near.append((len(ours & theirs) / len(ours | theirs), twin[0], url))
        else:
            for band in mark.bands:
                by_band[band].append((url, text, mark))
        seen.add(mark.exact)
    return exact, near


PARTS = {
    "encodings": encodings,
    "sitemaps": sitemaps,
    "articles": articles,
    "modern": modern,
    "wiki": lambda shared: recorded_web(shared / "testweb/webs/wiki.jsonl.xz"),
    "webkb": lambda shared: recorded_web(shared / "testweb/webs/webkb.jsonl.xz"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--verbose", action="store_true", help="list each miss, flag and merge")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for part in arguments.parts:
        notes = PARTS[part](arguments.shared)
        if arguments.verbose:
            print("".join(f"    {note}\n" for note in notes), end="")


if __name__ == "__main__":
    main()
