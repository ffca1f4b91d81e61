import json

import pytest

from seekers_gui.core.errors import UserError
from seekers_gui.extract import limits
from seekers_gui.importers.examples import example_from_response, example_from_text, read_examples
from tests.extract import samples
from tests.extract.samples import PROSE, SENTENCE, page, read, reply, shared, zipped

GOOD = {
    "a.pdf": samples.pdf(),
    "b.docx": samples.docx(),
    "c.odt": samples.odt(),
    "d.rtf": samples.RTF,
    "e.epub": samples.epub(),
    "f.mhtml": samples.mhtml(),
    "g.html": page().encode(),
    "h.md": f"---\ntitle: Owls\n---\n# Heading\n{SENTENCE.replace('owl', '**owl**')}".encode(),
    "i.txt": PROSE.encode("utf-16"),
    "j": PROSE.encode(),
}
BAD = {
    "locked.pdf": (samples.pdf(encrypted=True), "encrypted; save a copy"),
    "scan.pdf": (samples.pdf([""]), "OCR"),
    "cut.docx": (samples.docx()[:200], "damaged"),
    "junk.pdf": (b"not a PDF at all", "damaged"),
    "empty.txt": (b"", "empty"),
    "links.txt": (b"https://a.example/\n", "seed list"),
    "numbers.csv": (b"a,b\n1,2\n", "head the column"),
    "app.html": (page("<p>Please enable JavaScript.").encode(), "paste its text"),
}


def write(folder, members):
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def one_file(tmp_path, name, content):
    return read_examples([write(tmp_path, {name: content.encode() if isinstance(content, str) else content}) / name])


@pytest.mark.parametrize("packed", [False, True])
def test_every_format_is_read_and_each_bad_file_is_named_with_its_cause(tmp_path, packed):
    clutter = {".DS_Store": b"\0", "__MACOSX/a.txt": b"x", "~$b.docx": b"\0", "g_files/site.css": b"p {}"}
    members = GOOD | {f"z/{name}": content for name, (content, _) in BAD.items()} | clutter
    reading = read_examples([write(tmp_path, {"all.zip": zipped(members)} if packed else members)])
    assert len(reading.examples) == len(GOOD)
    for example, name in zip(reading.examples, GOOD, strict=True):
        assert example.source.endswith(name)
        assert SENTENCE in example.text
    for problem, (name, (_, cause)) in zip(reading.problems, sorted(BAD.items()), strict=True):
        assert cause in problem.partition(name)[2]


def test_a_missing_path_is_the_users_mistake(tmp_path):
    with pytest.raises(UserError, match=r"no file or folder .*nowhere"):
        read_examples([tmp_path / "nowhere"])


def test_a_file_given_twice_is_read_once(tmp_path):
    assert len(read_examples([write(tmp_path, {"a.txt": b"Owls"}), tmp_path / "a.txt"]).examples) == 1


def test_limits(tmp_path, monkeypatch):
    nested = zipped({"a.txt": "Owls", "b.zip": zipped({"b.txt": "Wrens", "c.zip": zipped({"c.txt": "Tits"})})})
    reading = one_file(tmp_path, "a.zip", nested)
    assert [example.text for example in reading.examples] == ["Owls", "Wrens"]
    assert "unpack" in reading.problems[0]
    monkeypatch.setattr(limits, "EXAMPLES", 1)
    assert "choose fewer" in one_file(tmp_path, "a.zip", nested).problems[0]
    monkeypatch.setattr(limits, "FILE_BYTES", 3)
    assert "too large" in one_file(tmp_path, "a.txt", "Owls").problems[0]


def test_archives_within_an_archive_share_its_cap(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 25_000)
    inner = zipped({"a.txt": "owl " * 2500})
    reading = one_file(tmp_path, "a.zip", zipped({f"{number}.zip": inner for number in range(4)}))
    assert (len(reading.examples), len(reading.problems)) == (2, 2)


def test_bibtex_gives_an_example_for_each_entry(tmp_path):
    reading = one_file(tmp_path, "a.bib", samples.BIBTEX + "@misc{cut, title = {No end\n@misc{bare, year = 1}\n")
    first, second = reading.examples
    assert first.text == "The Barn Owl in Münster\nSome 40% of pairs bred twice.\nowls, voles"
    assert first.cited_urls == ("https://doi.org/10.1234/owl_1",)
    assert (second.title, second.cited_urls) == ("Swifts in a Tower", ("https://swifts.example/book",))
    assert "line 6" in reading.problems[0]
    assert "neither title nor abstract" in reading.problems[1]


def test_ris_gives_an_example_for_each_entry(tmp_path):
    first, second = one_file(tmp_path, "a.txt", samples.RIS.replace("\n", "\r\n").encode("utf-8-sig")).examples
    assert first.text == "The barn owl\nIt hunts voles over grassland.\nowls, voles"
    assert (first.cited_urls, second.title) == (("https://doi.org/10.1234/owl",), "Swifts in a tower")


@pytest.mark.parametrize("mark", ["\u00a0 -\u00a0", "  \u2013 "])
def test_ris_from_a_word_processor(tmp_path, mark):
    first, _ = one_file(tmp_path, "a.ris", samples.RIS.replace("  - ", mark).encode()).examples
    assert first.text == "The barn owl\nIt hunts voles over grassland.\nowls, voles"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'Text\n\nid;Title;Text\n1;Owls;"{PROSE}"\n2;Two;"{SENTENCE}"\n'),
        ("a.csv", f'text\n"{PROSE}"\n{SENTENCE}\n'),
        ("a.csv", f"text\n{PROSE}\n{SENTENCE}\n"),
        ("a.tsv", f"Nr\tInhalt\n1\t{PROSE}\n2\t{SENTENCE}\n"),
        ("a.xlsx", samples.xlsx([["Abstract", "Year"], [PROSE, 2001], [], [SENTENCE, 2002]])),
        ("a.xlsx", samples.xlsx([["Gathered in May"]], [["Text"], [PROSE], [SENTENCE]])),
    ],
    ids=range(6),
)
def test_a_table_gives_an_example_for_each_row(tmp_path, name, content):
    reading = one_file(tmp_path, name, content)
    assert ([example.text for example in reading.examples], reading.problems) == ([PROSE.strip(), SENTENCE], [])


def test_a_page_reads_as_in_a_crawl_and_cites_only_other_sites(tmp_path):
    links = '<a href="/own">a</a><a href="https://x.com/share">b</a><a href="http://dx.doi.org/10.1234%2Fa">c</a>'
    markup = page(f'<nav>Menu</nav><p>{PROSE} {links} <a href="https://owls.example/">d</a></p>')
    example = example_from_response(reply(markup))
    assert example.text == read(markup).text == one_file(tmp_path, "a.html", markup).examples[0].text
    assert example.cited_urls == ("https://doi.org/10.1234/a", "https://owls.example/")


def test_pasted_text_cites_urls_and_dois():
    example = example_from_text("Owls\nSee https://a.example/x, and (doi:10.1016/S0006-3207(01)1).", "pasted text")
    assert example.cited_urls == ("https://a.example/x", "https://doi.org/10.1016/S0006-3207(01)1")


def test_a_failed_reply_and_empty_text_are_refused():
    with pytest.raises(UserError, match="status 404"):
        example_from_response(reply(page(), status=404))
    with pytest.raises(UserError, match="no words"):
        example_from_text(" … ", "pasted text")


def test_real_documents():
    folder = shared("conformance/documents")
    for name, case in json.loads((folder / "expected.json").read_bytes()).items():
        reading = read_examples([folder / name])
        assert reading.problems == []
        assert any(case["phrase"] in " ".join(example.text.split()) for example in reading.examples), name


def test_no_sheet_of_examples_is_passed_over_unseen(tmp_path):
    notes, header = [["These texts were collected by hand from the newspapers of two years, for a pilot."]], ["text"]
    (tmp_path / "a.xlsx").write_bytes(samples.xlsx(notes, [header, ["Owls of 2019"]], [header, ["Owls of 2020"]]))
    reading = read_examples([tmp_path / "a.xlsx"])
    assert [example.text for example in reading.examples] == ["Owls of 2019", "Owls of 2020"]
    assert reading.examples[1].source.endswith("a.xlsx, sheet 3, line 2")
    assert ["a.xlsx, sheet 1, was not read" in problem for problem in reading.problems] == [True]
