"""Feeds damaged files to Seekers' own parsers, in memory, for a bounded time.

python -m benchmarks.fuzz {pages,indexes,documents,lists} [--minutes 10] [--seed 1]

A finding is an error other than a plain refusal, a refusal that hides an error in Seekers' code, a result that breaks
its contract, or a case that takes too long. Its input is saved in the temporary folder, and the exit status is 1.
"""

import argparse
import contextlib
import faulthandler
import gzip
import io
import logging
import random
import sys
import tempfile
import time
import traceback
import zipfile
from pathlib import Path

from seekers_gui.core.documents import UnreadableError
from seekers_gui.core.errors import UserError
from seekers_gui.core.urls import normalize
from seekers_gui.extract import failures
from seekers_gui.extract.fingerprints import fingerprint, near_duplicates
from seekers_gui.extract.reading import read_document
from seekers_gui.importers import examples, label_files, tables, url_lists
from tests.extract import samples, test_flags
from tests.importers import test_url_lists

SLOW_SECONDS = 5
HUNG_SECONDS = 300
TOKENS = [
    *rb"""< > </ /> " ' & &# &#0; &#xD800; &amp; <!-- --> <![CDATA[ ]]> <? ; , | = % %2e { } \ \u \' [ ] ]( ( ) @ # :
    // :// http:// www. [::1] xn-- 10.1234/ -1 1e999 nan 99999999999999999999 <a <table> <svg> <select> <frameset>
    <template> <plaintext> <div> charset= utf-16 sep=""".split(),
    *(b"\0", b"\r", b"\n", b"\t", b" ", b"\xff\xfe", b"\xef\xbb\xbf", b"\xed\xa0\x80", b"\x1b$B", "İ²٣鸟🦉".encode()),
]
HEADERS = [
    ("X-Robots-Tag", "noai, seekers: noindex, unavailable_after: 25 Jun 2010"),
    ("Content-Signal", "ai-train=no"),
    ("Content-Language", "de-AT"),
    ("Refresh", "0; url='/next'"),
    ("Link", '</a>; rel="canonical"'),
]
RICH_PAGE = samples.page(
    f"""<h1>Owls</h1><nav><a href="/a?q=ü#b" rel="nofollow"><img alt="A"></a></nav><article><p>{samples.PROSE}
    <time datetime="2020-01-02">then</time> <a href="//b.example:81/../c">Größe</a></article><iframe src="f"></iframe>
    <p class="byline">By <a rel="author" href="/ann">Ann Reed</a>, 3 May 2020</p><p><ruby>梟<rt>fukurō</rt></ruby>
    <math><msup><mn>10</mn><mn>3</mn></msup></math></p><h2 id="x">Why?</h2>
    <div hidden itemprop="author">{samples.PROSE}</div>
    <template shadowrootmode="open"><table><tr><td>a<td><ul><li>b</table></template><embed src="e.pdf">
    <button onclick="location='/o'">o</button><div id="comments"><p>{samples.SENTENCE}</div>{test_flags.TEASERS}
    <map><area href="m" alt="M"></map><footer><a href="//creativecommons.org/licenses/by/4.0/">CC</a></footer>""",
    """<meta charset="windows-1252"><base href="/b/"><meta http-equiv="refresh" content="1.5; url='n'">
    <meta name="robots" content="noai"><meta name="date" content="Mon, 06 Sep 2010 00:01:00 +0100">
    <link rel="canonical" href="c"><link rel="alternate" type="application/atom+xml" href="feed">
    <script type="application/ld+json">{"@graph": [{"@type": ["Article"], "datePublished": "2019-02-03",
    "headline": "Owls", "articleBody": "Owls", "author": [{"@id": "a"}]}, {"@id": "a", "name": "Ann"}]}</script>""",
)
LABELS = [["url", "label", "text"], ["https://a.example/", "yes", samples.PROSE], ["b.org/x", 0, samples.SENTENCE]]
LABELS_CSV = "\n".join(";".join(f'"{cell}"' for cell in row) for row in LABELS)


def mutated(data, chance):
    if data.startswith(b"PK") and chance.random() < 0.8:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choice(list(members))
        return samples.zipped(members | {name: mutated(members[name], chance)})
    for _ in range(chance.choice((1, 1, 2, 4, 16))):
        start = chance.randint(0, len(data))
        end = start + chance.choice((0, 0, 1, 4, 40, 4000))
        copied = data[(source := chance.randint(0, len(data))) : source + chance.choice((3, 20, 200))]
        piece = chance.choice((b"", chance.randbytes(2), chance.choice(TOKENS), chance.choice(TOKENS), copied))
        data = data[:start] + piece * (chance.choice((30, 3000)) if chance.random() < 0.01 else 1) + data[end:]
    return data


def check_urls(urls):
    for url in urls:
        assert normalize(url) == url, url


def check_text(*texts):
    for text in texts:
        assert b"\0" not in text.encode()


def fuzz_response(content_type, data, chance):
    headers = [(name, mutated(value.encode(), chance).decode("latin-1")) for name, value in chance.sample(HEADERS, 2)]
    if chance.random() < 0.2:
        content_type = mutated(f"{content_type}; charset=koi8-r".encode(), chance).decode("latin-1")
    body = gzip.compress(data) if chance.random() < 0.05 else data
    response = samples.reply(body, content_type, headers, chance.choice((200, 200, 403)))
    document = read_document(response, samples.MAX_BYTES)
    check_urls([link.url for link in document.links] + [url for url in (document.canonical, document.refresh) if url])
    check_text(
        document.title,
        document.headline,
        document.author,
        document.text,
        document.comments,
        *(link.anchor + link.context for link in document.links),
    )
    if mark := fingerprint(document.text):
        assert near_duplicates(mark.sketch, mark.sketch)


def fuzz_example(name, data, _chance):
    for found in examples.examples_in(data, name):
        if not isinstance(found, str):
            check_text(found.title, found.text, found.source)
            check_urls(found.cited_urls)


def fuzz_list(name, data, _chance):
    pasted = data.decode(errors="replace")
    check_urls([*url_lists.urls_in_text(pasted).urls, *filter(None, [url_lists.typed_url(pasted[:60])])])
    with contextlib.suppress(UserError, UnreadableError):
        check_urls(row.url for row in label_files.labels_in(tables.table_in(data), name))
    with failures.only_unreadable():
        seeds = url_lists.seeds_in(data, name)
    check_urls(seeds.urls)


TARGETS = {
    "pages": (
        fuzz_response,
        [("text/html", RICH_PAGE)] * 15
        + [("text/html", f'<frameset><frame src="a"><noframes>{samples.PROSE}</noframes></frameset>')] * 2
        + [("text/html", markup) for _, markup in test_flags.STAND_INS]
        + [("", samples.mhtml()), ("text/plain", f"{samples.PROSE} (https://a.example/b) [c](www.c.example)")] * 3,
    ),
    "indexes": (
        fuzz_response,
        [
            *(("text/xml", text) for text in (samples.SITEMAP, samples.RSS, samples.ATOM)),
            ("text/xml", "<sitemapindex><sitemap><loc>/a.xml</loc><lastmod>2020-01-02</lastmod></sitemap>"),
            ("text/plain", "https://a.example/1\nhttps://a.example/2?b=c\n"),
            ("application/gopher-menu", samples.GOPHER),
        ],
    ),
    "documents": (
        fuzz_example,
        [
            *(("a.pdf", samples.pdf()), ("a.docx", samples.docx()), ("a.odt", samples.odt())),
            ("a.pptx", samples.pptx()),
            *(("a.epub", samples.epub()), ("a.rtf", samples.RTF), ("a.bib", samples.BIBTEX), ("a.ris", samples.RIS)),
            ("a.md", f"---\ntitle: Owls\n---\n# A\n{samples.PROSE} [b](https://doi.org/10.1234/b)"),
            ("a.csv", LABELS_CSV),
            ("a.zip", samples.zipped({"a.txt": samples.PROSE, "b/c.zip": samples.zipped({"d.ris": samples.RIS})})),
        ],
    ),
    "lists": (
        fuzz_list,
        [
            *test_url_lists.LISTS.items(),
            *[("a.csv", LABELS_CSV), ("a.txt", "a.org yes\nb.org no")] * 2,
            ("a.xlsx", samples.xlsx(LABELS, links=[("A3", "https://c.example/")])),
            ("a.html", '<a href="/url?q=https://a.example/">a</a><a href="https://bing.com/ck/a?u=a1aHR0cA">b</a>'),
        ],
    ),
}


def finding_in(function, label, data, chance):
    start = time.process_time()
    faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
    try:
        function(label, data, chance)
    except UnreadableError:
        pass
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} at {frame.filename}:{frame.lineno}"
    return f"slow: {label}" if time.process_time() - start > SLOW_SECONDS else None


class HiddenErrors(logging.Handler):
    """Notes each error that was raised in Seekers' own code and then passed off as a damaged file."""

    def __init__(self):
        super().__init__()
        self.found = []

    def emit(self, record):
        frame = traceback.extract_tb(record.exc_info[2])[-1]
        if "seekers_gui" in frame.filename:
            self.found.append(f"hidden {record.exc_info[0].__name__} at {frame.filename}:{frame.lineno}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    function, corpus = TARGETS[arguments.target]
    faulthandler.enable()
    logger = logging.getLogger(failures.__name__)
    logger.setLevel(logging.DEBUG)
    logger.addHandler(hidden := HiddenErrors())
    findings, cases, end = set(), 0, time.monotonic() + 60 * arguments.minutes
    while time.monotonic() < end:
        cases += 1
        chance = random.Random(f"{arguments.seed} {cases}")
        label, sample = chance.choice(corpus)
        data = mutated(sample.encode() if isinstance(sample, str) else sample, chance)
        finding = finding_in(function, label, data, chance) or (hidden.found and hidden.found.pop())
        if finding and finding not in findings:
            findings.add(finding)
            saved = Path(tempfile.gettempdir()) / f"seekers-fuzz-{arguments.target}-{arguments.seed}-{cases}"
            saved.write_bytes(data)
            print(f"{finding} ({label}); input in {saved}", flush=True)
    print(
        f"{arguments.target}: {cases:,} cases in {arguments.minutes:g} minutes "
        f"({time.process_time():.0f} s of CPU), seed {arguments.seed}, {len(findings)} findings"
    )
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
